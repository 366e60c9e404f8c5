"""Wording and checks that the paper's regret claims share."""

from collections.abc import Sequence

from ....algorithms.algorithm import Algorithm
from ....algorithms.statements import RegretBound
from ....algorithms.variant import Variant
from ...checks.conduct import Conduct
from ...checks.expectation import Experiment
from ...checks.regret import regret_on
from ...checks.unmet import Unmet
from ...claim import Check, Effort
from ...instances.instance import Instance
from ...verdict import Status

RAW = "Independent rewards with E|X|^(1+ε) ≤ v on every arm, and an undirected graph."
CENTRAL = "Independent rewards with E|X-μ|^(1+ε) ≤ v on every arm, and an undirected graph."
ASSUMPTIONS = {
    "raw": RAW,
    "central": CENTRAL,
    None: "Independent rewards in [0, 1], and an undirected graph.",
}
FEW_INSTANCES = (
    "It covers a few instances and horizons. The bound would pass a radius that is too small; "
    "only the per-round rule catches that."
)
ORDER_ONLY = "No finite horizon settles an O(·). Growth as slow as a power of log T would pass."
_AS_STATED = Variant()
GREEDY, BLIND = "greedy play", "ignoring side observations"


def conduct(
    algorithm: Algorithm, instance: Instance, name: str = "rule", retruncate: bool = False
) -> Conduct:
    """The per-round rule, with a control for each wrong variant that the algorithm has."""
    wrong: dict[str, tuple[str, object]] = {
        GREEDY: ("multiplier", 0.0),
        "a fixed δ": ("delta", 1e-4),
        BLIND: ("side_observations", False),
        "the other truncation": ("retruncate", not retruncate),
    }
    return Conduct(
        name=name,
        algorithm=algorithm,
        instance=instance,
        variant=Variant(retruncate=retruncate),
        controls={
            title: {key: value}
            for title, (key, value) in wrong.items()
            if key in algorithm.parameters
        },
    )


def on_problem(
    algorithm: Algorithm,
    bound: RegretBound,
    instance: Instance,
    effort: Effort,
    variant: Variant = _AS_STATED,
) -> Sequence[Check]:
    regret = regret_on(Experiment(algorithm, instance, variant, runs=2), bound, effort)
    if isinstance(regret, Unmet) and regret.status == Status.NOT_APPLICABLE:
        return [regret]
    if algorithm.leaps:  # A short run would end within the first epoch, and show nothing.
        return [regret]
    rounds = min(instance.horizon, 20_000, 2_000_000 // instance.n_arms)
    rule = Conduct(
        name="problem-rule",
        algorithm=algorithm,
        instance=instance.changed(horizon=rounds),
        variant=variant,
        controls={GREEDY: {"multiplier": 0.0}},
    )
    return [regret, rule]
