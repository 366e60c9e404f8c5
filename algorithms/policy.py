"""The step interface, and how an algorithm provides it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

from pydantic import TypeAdapter, ValidationError

from ..estimators.catalog import Moment
from ..estimators.errors import InputError, unknown
from .problem import Problem
from .variant import Variant


class Policy(Protocol):
    """One round is `select`, then `observe_neighbor` for each other neighbour, then `observe`."""

    def select(self) -> int: ...

    def observe_neighbor(self, arm: int, reward: float) -> None: ...

    def observe(self, arm: int, reward: float) -> None: ...


class PolicyKernel(Policy, Protocol):
    """A policy that also runs compiled."""

    def is_full(self) -> bool:
        """Whether it must be replaced by `grown()` before the next round."""

    def grown(self) -> Self: ...


class SteppedPolicy:
    """Runs a kernel under Python, checking what it is given."""

    def __init__(self, kernel: PolicyKernel, n_arms: int) -> None:
        self._kernel = kernel
        self._n_arms = n_arms

    def select(self) -> int:
        return int(self._kernel.select())

    def observe_neighbor(self, arm: int, reward: float) -> None:
        self._prepare(arm, reward)
        self._kernel.observe_neighbor(arm, reward)

    def observe(self, arm: int, reward: float) -> None:
        self._prepare(arm, reward)
        self._kernel.observe(arm, reward)

    def _prepare(self, arm: int, reward: float) -> None:
        if not 0 <= arm < self._n_arms:
            raise InputError(f"arm {arm} is not in 0..{self._n_arms - 1}")
        if not math.isfinite(reward):
            raise InputError(f"the reward of arm {arm} must be finite, not {reward}")
        if self._kernel.is_full():
            self._kernel = self._kernel.grown()


@dataclass(frozen=True)
class Algorithm:
    """A factory of policies: call it with a Problem, and any of its `parameters` by keyword."""

    name: str
    title: str
    moment: Moment | None  # The moment that the problem's v must bound, if it uses v.
    parameters: tuple[str, ...]
    build: Callable[[Problem, Variant], PolicyKernel] = field(repr=False)
    keeps_samples: bool = False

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
