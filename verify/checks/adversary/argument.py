"""A way to show that regret is large. Its fields are all that a witness needs to store."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import mpmath
from pydantic import Field, PositiveFloat

from ....estimators.assumptions import Assumption
from ...claim import Context
from ...guarantee import Guarantee
from ...instances.model import Model
from .precise import Number, digits_for, shown
from .stated import StatedBound


class Shown(NamedTuple):
    """What an argument shows of one bound."""

    ratio: float  # The regret that it forces, over the bound.
    story: Callable[[], str]  # The argument in a few sentences, for a reader to check.


Against = Callable[[StatedBound], Shown | None]  # None if that claim does not cover its instance.


class Argument(Model):
    kind: str

    @abstractmethod
    def prepared(self, guarantee: Guarantee, context: Context) -> Against:
        """Does the work that depends on the policy alone, so that several bounds can share it."""

    def to_case(self) -> dict[str, Any]:
        return {"kind": self.kind, **self.to_json()}


class FarArgument(Argument):
    """One that plays no long run, so that its horizon may be astronomical."""

    epsilon: float = Field(gt=0, le=1)
    v: PositiveFloat = 1.0
    delta: float = Field(default=0.05, gt=0, lt=1)
    log_horizon: float = Field(gt=0, le=1e7)

    @property
    def told(self) -> dict[str, Number]:
        """At mpmath's present precision."""
        rounds = mpmath.nint(mpmath.exp(self.log_horizon))
        return {"epsilon": self.epsilon, "v": self.v, "delta": self.delta, "horizon": rounds}

    def setting_words(self, assumption: Assumption) -> str:
        tail = f", ε = {self.epsilon:g}" if assumption.uses_epsilon else ""
        scale = f", v = {self.v:g}" if assumption.uses_v else ""
        return f"T = {shown(self.told['horizon'])}{tail}{scale}"

    @abstractmethod
    def _prepared(self, guarantee: Guarantee) -> Against | None: ...

    def prepared(self, guarantee: Guarantee, context: Context) -> Against:
        """A ratio above 1 is computed again with digits enough to rule out cancellation."""

        @cache
        def at(digits: int) -> Against | None:
            with mpmath.workdps(digits):
                return self._prepared(guarantee)

        def against(stated: StatedBound) -> Shown | None:
            for digits in (40, digits_for(self.log_horizon)):
                with mpmath.workdps(digits):
                    judge = at(digits)
                    found = judge and judge(stated)
                if not found or found.ratio <= 1:
                    break
            return found

        return against
