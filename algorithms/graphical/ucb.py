"""RUN and RUNE: the index policy with a robust estimator."""

import math
from dataclasses import dataclass

import numpy as np

from ...estimators.bank import Bank
from ...estimators.median import medians_of_means
from ...estimators.truncated import truncated_means
from ..policy import Algorithm
from ..problem import Problem
from ..variant import Variant
from .graph import without_edges
from .index import IndexPolicy, Schedule
from .leader import LeaderPolicy, sped_up

_LOG_LAST_ROUND = 63 * math.log(2)


@dataclass
class IndexLearner:
    kernel: LeaderPolicy

    def renew(self) -> None:
        self.kernel = self.kernel.grown()


def index_policy(bank: Bank, schedule: Schedule, variant: Variant) -> IndexLearner:
    shared = np.array([schedule.shared_level(1)])
    plain = IndexPolicy(bank, schedule, np.ones(1, np.int64), shared, variant.side_observations)
    return IndexLearner(sped_up(plain))


def schedule_for(problem: Problem, variant: Variant, power: float) -> Schedule:
    """The level log(|N(i)|/δ), where δ is t^-power unless the variant fixes it."""
    offsets = np.log([float(len(others)) for others in problem.neighbors])
    if variant.delta is not None:
        return Schedule(offsets - math.log(variant.delta), 0.0, 2)
    return Schedule(offsets, float(power), 1 if variant.keep_first_round else 2)


def last_level(schedule: Schedule) -> float:
    """A level that no run will pass."""
    return float(schedule.offsets.max() + schedule.slope * _LOG_LAST_ROUND)


def _rune_tem(problem: Problem, variant: Variant) -> IndexLearner:
    """Equations 14-15."""
    schedule = schedule_for(problem, variant, power=4)
    bank = truncated_means(
        problem.n_arms,
        problem.epsilon,
        problem.v,
        constant=5 * variant.multiplier,
        last_level=last_level(schedule) if variant.retruncate else 0.0,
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
        problem.v,
        multiplier=variant.multiplier,
        least_block=int(variant.short_blocks),
    )
    return index_policy(bank, schedule_for(problem, variant, power=4), variant)


_COMMON = ("multiplier", "delta", "side_observations")
_TRUNCATING = (*_COMMON, "retruncate", "keep_first_round")

run_tem = Algorithm("run-tem", "RUN-TEM", "raw", _TRUNCATING, _run_tem)
rune_tem = Algorithm("rune-tem", "RUNE-TEM", "raw", _TRUNCATING, _rune_tem)
rune_mom = Algorithm(
    "rune-mom", "RUNE-MoM", "central", (*_COMMON, "short_blocks"), _rune_mom, keeps_samples=True
)
