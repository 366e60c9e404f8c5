"""RUN and RUNE: the index policy with a robust estimator."""

from ...estimators.median import medians_of_means
from ...estimators.truncated import truncated_means
from ..algorithm import Algorithm
from ..index.learner import IndexLearner, index_policy, last_level, schedule_for
from ..problem import Problem, without_edges
from ..variant import Variant


def _rune_tem(problem: Problem, variant: Variant) -> IndexLearner:
    """Equations 14-15."""
    schedule = schedule_for(problem, variant, power=4)
    bank = truncated_means(
        problem.n_arms,
        problem.epsilon,
        problem.v,
        constant=(1.8 if variant.sharp else 5) * variant.multiplier,
        last_level=last_level(schedule) if variant.retruncate or variant.sharp else 0.0,
    )
    return index_policy(bank, schedule, variant)


def _run_tem(problem: Problem, variant: Variant) -> IndexLearner:
    """Equations 3 and 8: RUNE-TEM with |N(i)| = 1 in the logarithm."""
    return _rune_tem(without_edges(problem), variant)


def _rune_mom(problem: Problem, variant: Variant) -> IndexLearner:
    """Equations 20 and 25."""
    bank = medians_of_means(
        problem.n_arms,
        problem.epsilon,
        problem.v * (6.3 / 12 if variant.sharp else 1),
        multiplier=variant.multiplier,
        least_block=int(variant.short_blocks),
    )
    return index_policy(bank, schedule_for(problem, variant, power=4), variant)


_COMMON = ("multiplier", "delta", "side_observations")
_TRUNCATING = (*_COMMON, "retruncate", "keep_first_round")

run_tem = Algorithm("run-tem", "RUN-TEM", "raw", _TRUNCATING, _run_tem)
rune_tem = Algorithm("rune-tem", "RUNE-TEM", "raw", (*_TRUNCATING, "sharp"), _rune_tem)
rune_mom = Algorithm(
    "rune-mom",
    "RUNE-MoM",
    "central",
    (*_COMMON, "short_blocks", "sharp"),
    _rune_mom,
    keeps_samples=True,
)
