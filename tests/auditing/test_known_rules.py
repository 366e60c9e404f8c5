"""The rules of well-known policies, and naming a policy that claims no name.

benchmarks/audits.py runs the whole corpus, on many seeds.
"""

from pathlib import Path

import pytest

from banditcheck.verify import audit
from banditcheck.verify.auditing import battery

TARGETS = Path(__file__).parents[1] / "targets"


@pytest.fixture(autouse=True)
def _time_enough(monkeypatch):
    monkeypatch.setattr(battery, "_SECONDS", 200.0)


def rule(target, algorithm):
    report = audit(f"{TARGETS}/{target}", kind="arms", algorithm=algorithm, checks=["rule"])
    return report["audit.rule"]


@pytest.mark.parametrize(
    ("name", "algorithm"), [("GreedyWithRandomTies", "epsilon-greedy"), ("Moss", "moss")]
)
def test_a_correct_policy_keeps_to_its_rule(name, algorithm):
    assert rule(f"well_known.py:{name}", algorithm).status == "supported"


@pytest.mark.parametrize(
    ("name", "algorithm", "cause"),
    [
        ("ExploresMore", "epsilon-greedy", "explore=0.12"),
        ("NoFailures", "thompson-beta", "failures never counted"),
        ("OwnCount", "ucb1", "arm's own count"),
    ],
)
def test_a_slip_is_caught_and_named(name, algorithm, cause):
    verdict = rule(f"well_known_faulty.py:{name}", algorithm)
    assert verdict.status == "refuted"
    assert cause in verdict.summary


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("well_known.py:EpsilonGreedy", "--as epsilon-greedy --param explore=0.1"),
        ("well_known_faulty.py:MossDoubled", "--as moss --param multiplier=2"),
    ],
)
def test_a_policy_without_a_name_is_recognised(target, options):
    report = audit(f"{TARGETS}/{target}", kind="arms")
    assert report.ok
    assert f"({options})" in report["audit.runs"].summary
