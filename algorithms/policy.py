"""The step interface, and how an algorithm provides it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from pydantic import TypeAdapter, ValidationError

from ..estimators.catalog import Moment
from ..estimators.errors import InputError, unknown
from .problem import Problem
from .variant import Variant

Kind = Literal["arms", "graph", "lipschitz"]


class Policy(Protocol):
    """One round is `select`, then `observe_neighbor` for each other neighbour, then `observe`."""

    def select(self) -> int: ...

    def observe_neighbor(self, arm: int, reward: float) -> None: ...

    def observe(self, arm: int, reward: float) -> None: ...


class PolicyKernel(Policy, Protocol):
    """The part of a policy that runs in every round, and so is compiled."""

    def is_waiting(self) -> bool:
        """Whether its learner must `renew` it before the next round."""


class Learner(Protocol):
    """A kernel, and the rare work that is left to Python, such as planning an epoch."""

    @property
    def kernel(self) -> PolicyKernel: ...

    def renew(self) -> None: ...


class SteppedPolicy:
    """Runs a learner under Python, checking what it is given."""

    def __init__(self, learner: Learner, n_arms: int) -> None:
        self._learner = learner
        self._n_arms = n_arms

    def select(self) -> int:
        return int(self._ready().select())

    def observe_neighbor(self, arm: int, reward: float) -> None:
        self._check(arm, reward)
        self._ready().observe_neighbor(arm, reward)

    def observe(self, arm: int, reward: float) -> None:
        self._check(arm, reward)
        self._ready().observe(arm, reward)

    def _ready(self) -> PolicyKernel:
        if self._learner.kernel.is_waiting():
            self._learner.renew()
        return self._learner.kernel

    def _check(self, arm: int, reward: float) -> None:
        if not 0 <= arm < self._n_arms:
            raise InputError(f"arm {arm} is not in 0..{self._n_arms - 1}")
        if not math.isfinite(reward):
            raise InputError(f"the reward of arm {arm} must be finite, not {reward}")


@dataclass(frozen=True)
class Algorithm:
    """A factory of policies: call it with a Problem, and any of its `parameters` by keyword."""

    name: str
    title: str
    moment: Moment | None  # The moment that the problem's v must bound, if it uses v.
    parameters: tuple[str, ...]
    build: Callable[[Problem, Variant], Learner] = field(repr=False)
    kind: Kind = "graph"  # Of kind "arms", it ignores side observations.
    keeps_samples: bool = False
    draws_lots: bool = False  # Its choices are random even when the rewards are not.
    leaps: bool = False  # It plans so few stretches that a simulation can draw each at once.

    def __call__(self, problem: Problem, **parameters: Any) -> Policy:
        require_arms(problem)
        return SteppedPolicy(self.build(problem, self.variant(**parameters)), problem.n_arms)

    def variant(self, **parameters: Any) -> Variant:
        """The variant with these parameters, which may be given as text."""
        for name in parameters:
            if name not in self.parameters:
                raise InputError(f"{self.name}: {unknown('parameter', name, self.parameters)}")
        try:
            return _VARIANTS.validate_python(parameters)
        except ValidationError as error:
            first = error.errors()[0]
            cause = first.get("ctx", {}).get("error") or f"{first['loc'][0]}: {first['msg']}"
            raise InputError(f"{self.name}: {cause}") from None


_VARIANTS = TypeAdapter(Variant)


def require_arms(problem: Problem) -> None:
    if problem.n_arms < 1:
        raise InputError("this algorithm needs a problem with at least one arm")
