"""The index policies that came before RUNE: UCB1, UCB-N, UCB-NE and Robust UCB."""

import math
from dataclasses import replace

from ...estimators.empirical import plain_means
from ...estimators.median import medians_of_means
from ..algorithm import Algorithm
from ..index.learner import IndexLearner, index_policy, schedule_for
from ..index.robust import robust_ucb
from ..problem import Problem, without_edges
from ..variant import Variant


def _ucb_ne(problem: Problem, variant: Variant) -> IndexLearner:
    """The radius √(level/2n), which is √(2·log(|N(i)|^(1/4)·t)/n)."""
    bank = plain_means(problem.n_arms, variant.multiplier / math.sqrt(2))
    return index_policy(bank, schedule_for(problem, variant, power=4), variant)


def _ucb_n(problem: Problem, variant: Variant) -> IndexLearner:
    return _ucb_ne(without_edges(problem), variant)


def _ucb1(problem: Problem, variant: Variant) -> IndexLearner:
    return _ucb_n(problem, replace(variant, side_observations=False))


def _robust_ucb_mom(problem: Problem, variant: Variant) -> IndexLearner:
    """With δ = t^-2, and ⌊min(8·log(e^(1/8)/δ), n/2)⌋ blocks."""
    schedule = schedule_for(without_edges(problem), variant, power=2)
    bank = medians_of_means(
        problem.n_arms,
        problem.epsilon,
        problem.v,
        multiplier=variant.multiplier,
        level_factor=16,
        least_block=2,
    )
    schedule = schedule._replace(offsets=schedule.offsets + 1 / 8)
    return index_policy(bank, schedule, replace(variant, side_observations=False))


_ALONE = ("multiplier", "delta")
_ON_A_GRAPH = (*_ALONE, "side_observations")

ucb1 = Algorithm("ucb1", "UCB1", None, _ALONE, _ucb1, "arms")
ucb_n = Algorithm("ucb-n", "UCB-N", None, _ON_A_GRAPH, _ucb_n)
ucb_ne = Algorithm("ucb-ne", "UCB-NE", None, _ON_A_GRAPH, _ucb_ne)
robust_ucb_tem = Algorithm("robust-ucb-tem", "Robust UCB (TEM)", "raw", _ALONE, robust_ucb, "arms")
robust_ucb_mom = Algorithm(
    "robust-ucb-mom",
    "Robust UCB (MoM)",
    "central",
    _ALONE,
    _robust_ucb_mom,
    "arms",
    keeps_samples=True,
)
