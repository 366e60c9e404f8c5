"""A policy in plain Python, as an algorithm that the simulator can play."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..estimators.catalog import Moment
from ..estimators.errors import InputError
from .algorithm import Algorithm
from .problem import Problem
from .variant import Variant


class _Foreign:
    """It is its own kernel, which is never compiled."""

    def __init__(
        self, factory: Callable[[Any], Any], name: str, problem: Problem, _: Variant
    ) -> None:
        # The rewards are drawn from the run's seed, so the policy must get another.
        problem = replace(problem, seed=int(problem.generator().integers(2**32)))
        random.seed(problem.seed)
        np.random.seed(problem.seed)  # noqa: NPY002
        self._name, self._n_arms, self.kernel = name, problem.n_arms, self
        own = replace(problem, neighbors=[list(near) for near in problem.neighbors])
        self._policy = self._call(lambda: factory(own))

    def _call(self, function: Callable[[], Any]) -> Any:
        try:
            return function()
        except Exception as error:  # The policy is the user's.
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"{self._name} raised {cause}; try banditcheck audit") from None

    def select(self) -> int:
        arm = self._call(lambda: self._policy.select())
        if not (isinstance(arm, int | np.integer) and 0 <= arm < self._n_arms):
            raise InputError(f"{self._name} chose {arm!r}, which is not in 0..{self._n_arms - 1}")
        return int(arm)

    def observe_neighbor(self, arm: int, reward: float) -> None:
        if hasattr(self._policy, "observe_neighbor"):
            self._call(lambda: self._policy.observe_neighbor(int(arm), float(reward)))

    def observe(self, arm: int, reward: float) -> None:
        self._call(lambda: self._policy.observe(int(arm), float(reward)))

    def is_waiting(self) -> bool:
        return False

    def renew(self) -> None:
        """It never waits."""


def as_algorithm(factory: Callable[[Any], Any], name: str, moment: Moment | None) -> Algorithm:
    build = partial(_Foreign, factory, name)
    return Algorithm(name, name, moment, (), build, draws_lots=True, is_compiled=False)
