"""Audits of a sample of the corpus; benchmarks/audits.py runs it all."""

import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from banditcheck.algorithms import ALGORITHMS
from banditcheck.estimators import InputError
from banditcheck.verify import adapter_template, audit, replay

TARGETS = Path(__file__).parents[1] / "targets"


def faults(report):
    return {verdict.id: verdict.summary for verdict in report if verdict.status == "refuted"}


@pytest.mark.parametrize(
    ("name", "kind", "algorithm"),
    [
        ("Ucb1RandomTies", "arms", "ucb1"),
        ("RuneTemEarlyClock", "graph", "rune-tem"),
        ("raae_owning_its_loop", "graph", "raae-mom"),
        ("AdtmAnywhere", "lipschitz", "adtm"),
        ("MomSpread", "estimator", "mom"),
        ("Thompson", "arms", None),
        ("Uniform", "arms", "uniform"),
    ],
)
def test_a_correct_target_passes_and_every_control_is_refuted(name, kind, algorithm):
    report = audit(f"{TARGETS}/correct.py:{name}", kind=kind, algorithm=algorithm)
    assert not faults(report)
    assert all(control.refuted for verdict in report for control in verdict.controls)
    assert report["audit.runs"].status == "supported"
    assert algorithm is None or report["audit.rule"].status == "supported"


@pytest.mark.parametrize(
    ("name", "kind", "algorithm", "check", "cause"),
    [
        ("OnePercent", "graph", "rune-tem", "rule", "multiplier=1.01"),
        ("LogBaseTwo", "arms", "ucb1", "rule", "multiplier=1.201"),
        ("NoDegree", "graph", "rune-tem", "rule", "RUN-TEM"),
        ("SweepsEveryArm", "graph", "raae-tem", "rule", "without side observations"),
        ("OneRadius", "lipschitz", "adtm", "rule", "optimism=1"),
        ("EmptyBlocks", "estimator", "mom", "rule", "empty blocks"),
        ("SortsInPlace", "estimator", None, "runs", "in place"),
        ("LogZero", "arms", None, "runs", "math domain error|expected a positive"),
        ("ColdStart", "arms", None, "best-arm", "cold-start"),
        ("SharedCounts", "arms", None, "isolation", "default argument"),
        ("Unseeded", "arms", None, "seed", "problem.seed"),
        ("UnfairTies", "arms", None, "fair-ties", "argmax"),
        ("TurnsToNan", "arms", None, "best-arm", "NaN"),
        ("LastArmLeftOut", "arms", None, "reach", "one short"),
    ],
)
def test_a_fault_has_a_cause_a_witness_and_a_test(name, kind, algorithm, check, cause, tmp_path):
    report = audit(f"{TARGETS}/faulty.py:{name}", kind=kind, algorithm=algorithm, out=tmp_path)
    assert any(words in faults(report)[f"audit.{check}"] for words in cause.split("|"))
    witness = report.witnesses[f"audit.{check}"]
    assert replay(witness).reproduced
    test = witness.with_name(f"test_audit_{check.replace('-', '_')}.py")
    done = subprocess.run([sys.executable, "-I", "-S", test], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(("Assertion", "ValueError", "BreachError"))
    if check == "rule":
        assert sum(map(len, json.loads(witness.read_text())["case"]["input"]["tapes"])) < 40


def test_after_a_fix_the_witness_and_the_test_pass(tmp_path, cli):
    source = (TARGETS / "policies.py").read_text("utf-8")
    (mine := tmp_path / "mine.py").write_text(source.replace("sqrt(2 *", "sqrt(8 *"), "utf-8")
    claim = (f"{mine}:UCB1", "--kind", "arms", "--as", "ucb1")
    assert cli("audit", *claim, "--out", tmp_path).exit_code == 1
    assert cli("audit", *claim, "--param", "multiplier=2").exit_code == 0
    mine.write_text(source, "utf-8")
    assert cli("replay", tmp_path / "witnesses" / "audit.rule.json").exit_code == 1
    subprocess.run([sys.executable, tmp_path / "witnesses" / "test_audit_rule.py"], check=True)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("while True: pass", "no answer"),
        ("__import__('os')._exit(3)", "status 3"),
        ("exit()", "SystemExit"),
        ("return 'left'", "'left'"),
        ("return float('nan')", "nan"),
        ("return len(bytearray(2**33))", "memory"),
    ],
)
def test_a_target_that_breaks_down_leaves_no_process(body, message, write, tmp_path):
    source = f"""
import os, subprocess
class Policy:
    def __init__(self, problem):
        with open({str(tmp_path / "pids")!r}, "a") as file:
            print(os.getpid(), subprocess.Popen(["sleep", "60"]).pid, file=file)
    def observe(self, arm, reward): pass
    def select(self):
        print('{{"choices": []}}')
        {body}
"""
    report = audit(f"{write('broken.py', source)}:Policy", kind="arms", timeout=1)
    assert message in faults(report)["audit.runs"]
    assert len(report.verdicts) == 4
    pids = ",".join((tmp_path / "pids").read_text().split())
    states = subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True, text=True)
    assert all(state.startswith("Z") for state in states.stdout.split())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nowhere.py:A --kind arms", "no file"),
        ("{}/policies.py --kind arms", "file.py:name"),
        ("{}/policies.py:Missing --kind arms", "Missing"),
        ("no_such_module:A --kind arms", "No module"),
        ("{}/policies.py:Tem --kind arms", "no select"),
        ("{}/policies.py:UCB1 --kind arm", "did you mean 'arms'"),
        ("{}/policies.py:UCB1 --kind arms --as adtm", "of kind lipschitz"),
        ("{}/policies.py:UCB1 --kind arms --declare lerns", "did you mean 'learns'"),
        ("{}/policies.py:UCB1 --kind arms --init c=2", "--init"),
        ("{}/policies.py:UCB1 --kind arms --python /nowhere", "no Python"),
    ],
)
def test_bad_usage(words, message, cli):
    result = cli("audit", *(word.format(TARGETS) for word in words.split()))
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_class_that_lives_in_no_file(tmp_path):
    notebook = {"__name__": "__main__"}
    exec(adapter_template("arms").replace("return max(", "return min("), notebook)
    report = audit(notebook["Adapter"], kind="arms", out=tmp_path)
    assert list(faults(report)) == ["audit.best-arm"]
    with pytest.raises(InputError, match="not defined in a file"):
        replay(report.witnesses["audit.best-arm"])
    assert replay(report.witnesses["audit.best-arm"], notebook["Adapter"]).reproduced


@pytest.mark.parametrize("kind", ["arms", "graph", "lipschitz", "estimator"])
def test_each_template_passes(kind, cli, tmp_path):
    path = tmp_path / "glue.py"
    assert cli("adapter", path, "--kind", kind).exit_code == 0
    assert cli("adapter", path, "--kind", kind).exit_code == 2
    name = next(name for name in runpy.run_path(str(path)) if name.lower() == "adapter")
    assert cli("audit", f"{path}:{name}", "--kind", kind).exit_code == 0


def test_our_own_policy_is_judged_like_a_strangers():
    assert not faults(audit(ALGORITHMS["ucb-lp"], kind="graph", algorithm="ucb-lp"))


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_a_program_in_another_language(tmp_path):
    report = audit(f"cmd:node '{TARGETS}/ucb1.js' 8", kind="arms", algorithm="ucb1", out=tmp_path)
    assert "multiplier=2" in faults(report)["audit.rule"]
    assert report["audit.best-arm"].status == "supported"
    witness = report.witnesses["audit.rule"]
    assert not replay(witness, f"cmd:node '{TARGETS}/ucb1.js'").reproduced


def test_the_plugin_makes_one_test_of_each_check(write, tmp_path):
    source = """
import pytest, policies

class Mine(policies.UCB1):
    declares = {"fair_ties": True}

@pytest.mark.banditcheck(Mine, kind="arms")
def test_mine(audit_check):
    audit_check()
"""
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", write("test_mine.py", source)],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(TARGETS), *sys.path])},
        capture_output=True,
        text=True,
    )
    assert "1 failed, 4 passed" in done.stdout
    assert "test_mine[fair-ties]" in done.stdout
