"""What every problem has: a horizon, and a bound on the moments of its rewards."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

from pydantic import model_validator

from ...algorithms.problem import Problem
from ...estimators.catalog import Moment
from ...estimators.errors import InputError
from ...estimators.ranges import require_in_range
from .. import limits
from .laws import Law, rounding_of_mean
from .model import Model
from .tapes import is_constant

# Relative. Moments this close differ only by rounding.
ROUNDING = 1e-12


class AssumptionError(InputError):
    """The problem is well formed, but breaks an assumption of what was asked of it."""


class Bandit(Model):
    """`v` bounds the moments of order 1 + epsilon; by default, the least that the laws allow."""

    epsilon: float
    horizon: int
    v: float | None = None
    delta: float = 0.05

    @model_validator(mode="after")
    def _check_settings(self) -> Self:
        require_in_range(epsilon=self.epsilon, horizon=self.horizon, delta=self.delta)
        if self.v is not None:
            require_in_range(v=self.v)
        limits.require_within("horizon", self.horizon, limits.HORIZON)
        return self

    @property
    @abstractmethod
    def laws(self) -> Sequence[Law]:
        """Among these are the laws with the largest moments."""

    @abstractmethod
    def label(self, place: int) -> str:
        """Names the arm that has this one of the `laws`."""

    @property
    @abstractmethod
    def uniform_regret(self) -> float:
        """The expected regret of uniform play."""

    @property
    @abstractmethod
    def most_observations(self) -> int: ...

    @abstractmethod
    def shifted(self, by: float) -> Self: ...

    @abstractmethod
    def _structure(self) -> dict[str, Any]:
        """What a learner is told of the arms."""

    @cached_property
    def _moments(self) -> dict[Moment, list[float]]:
        return {}

    def moments(self, kind: Moment) -> list[float]:
        """Each arm's moment of order 1 + epsilon. An infinite one is bad input."""
        if kind not in self._moments:
            of = {law: law.moment(kind, 1 + self.epsilon) for law in set(self.laws)}
            for arm, law in enumerate(self.laws):
                if not math.isfinite(of[law]) and law.tail_index > 1 + self.epsilon + ROUNDING:
                    raise InputError(
                        f"the moment of order {1 + self.epsilon:g} of {self.label(arm)} overflows "
                        "floating point; measure the rewards in a larger unit"
                    )
                if not math.isfinite(of[law]):
                    raise InputError(
                        f"{self.label(arm)} has an infinite moment of order {1 + self.epsilon:g}; "
                        "lower epsilon, or give it a lighter tail"
                    )
            self._moments[kind] = [of[law] for law in self.laws]
        return self._moments[kind]

    def moment_bound(self, kind: Moment) -> float:
        """The v for a result that assumes this kind of moment. Raises AssumptionError if none."""
        moments = self.moments(kind)
        largest = max(moments)
        if self.v is None and largest == 0:
            raise AssumptionError(f"every {kind} moment is 0, so v has no default; give a value")
        if self.v is not None and largest > self.v * (1 + ROUNDING):
            raise AssumptionError(
                f"{self.label(moments.index(largest))} has a {kind} moment of {largest:.10g} "
                f"(order {1 + self.epsilon:g}), above v = {self.v:.10g}"
            )
        return self.v or largest

    def told(self, moment: Moment | None, seed: int = 0) -> Problem:
        """What a learner that assumes this kind of moment is told."""
        return Problem(
            **self._structure(),
            epsilon=self.epsilon,
            v=self.moment_bound(moment) if moment else self.v or 1.0,
            delta=self.delta,
            horizon=self.horizon,
            seed=seed,
        )

    @cached_property
    def sum_rounding(self) -> float:
        """How far rounding moves a running mean of the rewards; its errors add up as √T."""
        return max(
            rounding_of_mean(law, math.isqrt(min(self.horizon, 10**9))) for law in set(self.laws)
        )

    @property
    def is_certain(self) -> bool:
        """Whether every reward is its mean."""
        return all(map(is_constant, self.laws))
