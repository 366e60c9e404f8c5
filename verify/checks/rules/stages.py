"""The rule of UCB-LP. The order of the pulls within a stage is free."""

import math
from functools import cached_property

import numpy as np
import scipy

from ....algorithms.graphical import lp_bounds as stated
from ....algorithms.problem import Problem
from ....algorithms.variant import Variant
from ....estimators.arrays import Flags, Floats
from ....estimators.formula import Formula, evaluate
from ...instances.solver import incidence
from ...trace import History
from . import estimates
from .epochs import EpochWalk
from .estimates import SIDES, Observations
from .rule import OURS, Breach, Reading, Ruling


class _Stages(EpochWalk):
    @cached_property
    def covers(self) -> "scipy.sparse.csc_array":
        return incidence(self.problem.neighbors)

    def shares(self, tilt: float = 0.0) -> Floats:
        """An optimum of the linear programme, with its costs slightly tilted."""
        arms = self.problem.n_arms
        costs = 1 + tilt * np.random.default_rng(0).random(arms)
        return np.asarray(scipy.optimize.linprog(costs, A_ub=-self.covers, b_ub=-np.ones(arms)).x)

    def value(self, formula: Formula, epoch: int, n: int = 1) -> float:
        return float(evaluate(formula.expression, self.known | {"epoch": epoch, "n": n}))

    def wanted(self, epoch: int) -> int:
        """Observations of each active arm by the end of this stage."""
        scaled = (
            self.variant.multiplier * self.value(stated.OBSERVATIONS, e + 1) for e in range(epoch)
        )
        return max((max(1, math.ceil(each)) for each in scaled), default=0)

    def epoch_end(self, epoch: int, start: int, active: Flags) -> int | Breach:
        if epoch > self.value(stated.STAGES, epoch):
            return self.staying(start, active)
        more, shares = self.wanted(epoch) - self.wanted(epoch - 1), self.shares()
        quotas = active * more
        if shares.sum() <= 2 * active.sum() * self.value(stated.GAP_SOUGHT, epoch) + 1e-9:
            useful = self.covers @ active.astype(np.float64) > 0
            quotas = np.ceil(np.round(shares * useful * more, 6)).astype(np.int64)
        return self.within(quotas, start, int(quotas.sum()), epoch)

    def limits(self, epoch: int, seen: Observations) -> tuple[float, float, float]:
        low, high = (estimates.plain_means(seen, side)[0] for side in SIDES)
        squared = self.value(stated.SQUARED_RADIUS, epoch, seen.counts[0])
        return low, high, math.sqrt(self.variant.multiplier * squared)


def stage_rule(
    history: History, problem: Problem, variant: Variant, reading: Reading = OURS
) -> Ruling:
    stages = _Stages(history, problem, variant, reading)
    ruling = stages.ruling()
    if ruling.breach and not np.allclose(stages.shares(1e-4), stages.shares(-1e-4), atol=1e-6):
        return Ruling(
            None, undecided="the linear programme has more than one optimum on this graph"
        )
    return ruling
