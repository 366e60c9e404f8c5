"""SDTM: Robust UCB with the truncated mean, on a fixed net."""

import math
from dataclasses import dataclass, replace

from ...estimators.arrays import Floats
from ..algorithm import Algorithm
from ..index.learner import IndexLearner
from ..index.robust import robust_ucb
from ..problem import Problem
from ..variant import Variant
from .space import space_of


@dataclass
class _OnNet(IndexLearner):
    points: Floats


def _resolution(problem: Problem, dim: int) -> float:
    """Equation 9, with C = 1. It is 0 in a finite space, so every point is an arm there."""
    epsilon, horizon, p = problem.epsilon, problem.horizon, 1 + problem.epsilon
    top = (4 * problem.v * horizon) ** (1 / p) * (16 * math.log(max(horizon, 2))) ** (epsilon / p)
    return math.pow(top * dim * epsilon / (2 * horizon * p), p / (dim * epsilon + p))


def _sdtm(problem: Problem, variant: Variant) -> _OnNet:
    """Algorithm 1, with equations 7-8."""
    space = space_of(problem)
    points = space.net(variant.resolution or _resolution(problem, space.covering_dimension()))
    on_net = replace(problem, n_arms=len(points), neighbors=(), dim=0, distances=())
    return _OnNet(robust_ucb(on_net, variant).kernel, points)


sdtm = Algorithm("sdtm", "SDTM", "raw", ("multiplier", "delta", "resolution"), _sdtm, "lipschitz")
