"""Uniform play: the policy that learns nothing, against which a bound is vacuous or not."""

import numpy as np

from ..estimators.empirical import plain_means
from .planned import Estimates, Planner, Stretch
from .policy import Algorithm, Learner
from .problem import Problem
from .variant import Variant

_DRAWN_AT_ONCE = 4096


class _RandomArms:
    level = 0.0

    def __init__(self, problem: Problem) -> None:
        self._rng, self._deaf = problem.generator(), np.zeros(problem.n_arms, np.bool_)

    def next_stretch(self, estimates: Estimates) -> Stretch:
        arms = self._rng.integers(len(self._deaf), size=_DRAWN_AT_ONCE)
        return Stretch(arms, len(arms), self._deaf)


def _uniform(problem: Problem, variant: Variant) -> Learner:
    return Planner(_RandomArms(problem), plain_means(problem.n_arms, 0.0))


uniform = Algorithm("uniform", "uniform play", None, (), _uniform, kind="arms", draws_lots=True)
