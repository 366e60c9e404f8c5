"""Health, false blame, declarations and references, each on a fault and on its correct twin."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from banditcheck.estimators import InputError
from banditcheck.verify import audit, replay
from banditcheck.verify.auditing import battery
from banditcheck.verify.auditing.remarks import Remarks
from banditcheck.verify.auditing.session import InProcess
from banditcheck.verify.auditing.spec import AuditSpec

TARGETS = Path(__file__).parents[1] / "targets"
MINE = f"{TARGETS}/in_production.py"


def checked(name, check, *declares, kind="arms", **options):
    declared = dict.fromkeys(declares, True)
    report = audit(f"{MINE}:{name}", kind=kind, declares=declared, checks=[check], **options)
    assert [verdict.id for verdict in report] == [f"audit.{check}"]
    return report, report[f"audit.{check}"]


def assert_fails_again(report, check):
    witness = report.witnesses[f"audit.{check}"]
    assert replay(witness).reproduced
    test = witness.with_name(f"test_audit_{check.replace('-', '_')}.py")
    done = subprocess.run([sys.executable, test], capture_output=True, text=True)
    assert done.stderr.splitlines()[-1].startswith("AssertionError")


@pytest.mark.parametrize(
    ("name", "check", "declares", "options", "cause"),
    [
        ("OverflowsToTheLastArm", "best-arm", "", {}, "turned to NaN in round 14,"),
        ("CreditsItsLastChoice", "delayed", "delayed", {}, "ignores its argument"),
        ("Exp3AtTodaysChance", "delayed-rule", "delayed", {"algorithm": "exp3"}, "present chance"),
        ("UCB1", "ignores-nan", "ignores_nan", {}, "`total` turned to NaN in round 50"),
        ("NanAsZero", "ignores-nan", "ignores_nan delayed", {}, "as 0"),
        ("SavesNoClock", "saves", "saves", {}, "`t` was 301, and in the copy is 2"),
        ("trimmed_unsorted", "heavy-tails", "heavy_tails", {"kind": "estimator"}, "sorting"),
        ("capped_above", "heavy-tails", "heavy_tails", {"kind": "estimator"}, "one side"),
        ("WiderByATenth", "against", "", {"against": f"{MINE}:UCB1"}, "same history"),
        # The reference cannot follow the target, so the target follows it.
        ("Thompson", "against", "", {"against": f"{MINE}:Exp3"}, "same history"),
    ],
)
def test_a_fault_has_its_cause(name, check, declares, options, cause, tmp_path):
    report, verdict = checked(name, check, *declares.split(), **options, out=tmp_path)
    assert verdict.status == "refuted"
    assert cause in verdict.summary
    assert_fails_again(report, check)


@pytest.mark.parametrize(
    ("name", "check", "declares", "options"),
    [
        ("KeepsAHarmlessNan", "best-arm", "", {}),
        ("Thompson", "best-arm", "", {}),
        ("Minimises", "rule", "losses", {"algorithm": "ucb1"}),
        ("Exp3", "delayed", "delayed", {}),
        ("UCB1", "delayed-rule", "delayed", {"algorithm": "ucb1"}),
        ("Exp3", "ignores-nan", "ignores_nan delayed", {}),
        ("CountsItsChoices", "ignores-nan", "ignores_nan", {}),
        ("trimmed", "ignores-nan", "ignores_nan", {"kind": "estimator"}),
        ("ThompsonInNumpy", "saves", "saves delayed", {}),
        ("trimmed", "heavy-tails", "heavy_tails", {"kind": "estimator"}),
        ("UCB1", "against", "", {"against": f"{MINE}:TiesFromTheTop"}),
        ("Thompson", "against", "", {"against": f"{MINE}:ThompsonInNumpy"}),
    ],
)
def test_a_twin_passes_with_no_warning(name, check, declares, options):
    assert checked(name, check, *declares.split(), **options)[1].strictly_as_expected


def test_a_nan_is_named_with_its_round_and_what_was_printed():
    verdict = checked("SaysItsIndexIsNan", "best-arm")[1]
    assert "the attribute `scale` turned to NaN in round 700" in verdict.summary
    assert "“Scaling down.”" in verdict.summary
    assert "RuntimeWarning: invalid value" in verdict.warnings[0]


def test_only_the_first_distinct_lines_are_quoted():
    remarks = Remarks()
    for text in (b"round 1\nround 2\n/a/b.py:3: UserWarn", b"ing: odd\n  warn(x)\n", b"x\ny\nz\n"):
        remarks.hear(text)
    remarks.hear(b"index is nan\n")
    assert remarks.as_note == "It printed “round 1”, then “x”, then “y”."
    assert list(remarks.warnings.values()) == ["b.py:3: UserWarning: odd", "index is nan"]


@pytest.mark.parametrize("name", ["RefusesFractions", "AnyRewardIsAWin", "WinsFromATwentieth"])
def test_a_policy_for_coins_is_warned_and_not_blamed(name):
    verdict = checked(name, "best-arm")[1]
    assert verdict.status == "supported"
    assert "--declare binary" in verdict.warnings[0]


def test_fractions_are_a_fault_once_they_are_declared():
    report = audit(f"{MINE}:RefusesFractions", kind="arms", declares={"rewards": (0, 1)})
    assert report["audit.runs"].status == "refuted"


@pytest.mark.parametrize(
    ("name", "words"), [("SignsAsPowers", "NaN in round 1"), ("CancellingVarianceRaises", "root")]
)
def test_a_nan_from_fractions_is_never_excused(name, words):
    verdict = checked(name, "best-arm")[1]
    assert verdict.status == "refuted"
    assert words in verdict.summary


def test_lock_in_is_a_warning(cli):
    words = ("audit", f"{MINE}:Greedy", "--kind", "arms", "--check", "best-arm")
    result = cli(*words, "--json", "--strict")
    (found,) = json.loads(result.stdout)["results"]
    assert (result.exit_code, found["verdict"]) == (1, "supported")
    assert "lock" in found["warnings"][0]


def test_a_check_that_is_cut_short_is_inconclusive(monkeypatch, write):
    source = """
import time
class Slow:
    def __init__(self, problem): pass
    def observe(self, arm, reward): time.sleep(0.002)
    def select(self): return 0
"""
    monkeypatch.setattr(battery, "_SECONDS", 0.0)
    (verdict,) = audit(f"{write('slow.py', source)}:Slow", kind="arms", checks=["runs"])
    assert verdict.status == "inconclusive"
    assert "time ran out" in verdict.summary


def test_rewards_arrive_when_the_history_says():
    heard = []

    class Listener:
        def __init__(self, problem):
            self.round = 0

        def select(self):
            self.round += 1
            return self.round % 2

        def observe(self, arm, reward):
            heard.append((self.round, arm, reward))

    case = AuditSpec(kind="arms").case([[0.25, 0.5], [0.75, 1]], 6).but(lags=[0, 2], batch=2)
    history = InProcess(Listener).play(case.but(losses=True), 1).history()
    assert heard == [(2, 0, 0.75), (4, 1, 0.25), (4, 0, 0.5), (6, 1, 0.0), (6, 0, 0.5)]
    assert [each.tolist() for each in history.rounds] == [[2, 4, 6], [4, 6, 6]]


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("trimmed", {"kind": "estimator", "declares": {"recovers": True}}, "adds no check"),
        ("trimmed", {"kind": "estimator", "declares": {"losses": True}}, "adds no check"),
        ("UCB1", {"declares": {"side_observations": True}}, "it is for graph"),
        ("UCB1", {"declares": {"binary": True, "heavy_tails": True}}, "binary rewards"),
        ("UCB1", {"checks": ["best_arms"]}, "did you mean 'best-arm'"),
        ("UCB1", {"against": f"{MINE}:Missing"}, "Missing"),
        ("UCB1", {"against_init": {"c": 2}}, "need --against"),
    ],
)
def test_what_cannot_be_checked_is_refused(target, options, message):
    with pytest.raises(InputError, match=message):
        audit(f"{MINE}:{target}", **{"kind": "arms", **options})


def test_a_witness_finds_its_reference_after_a_move(tmp_path, monkeypatch):
    shutil.copytree(TARGETS, tmp_path / "old")
    monkeypatch.chdir(tmp_path / "old")
    options = {"kind": "estimator", "checks": ["against"], "out": "results"}
    audit("policies.py:Mom", against="policies.py:Tem", **options)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").rename("new")
    assert replay("new/results/witnesses/audit.against.json").reproduced


def test_a_worker_that_shares_its_callers_group_ends_only_itself():
    """The caller has a session of its own, so that nothing else could be hit."""
    worker = "from banditcheck.verify.foreign.serving import _end; _end()"
    caller = (
        f"import subprocess, sys; subprocess.run([sys.executable, '-c', {worker!r}], check=True)"
    )
    assert subprocess.run([sys.executable, "-c", caller], start_new_session=True).returncode == 0
