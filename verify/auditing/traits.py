"""What a target declares of itself, beyond what is asked of every one."""

import math
from typing import Any, Self

from pydantic import ConfigDict, Field, field_serializer, field_validator, model_validator

from ..instances.landscapes import MOST_DIMENSIONS
from ..instances.model import Model


class Traits(Model):
    model_config = ConfigDict(allow_inf_nan=True)

    learns: bool = True
    rewards: tuple[float, float] | None = None  # By default [0, 1], or the named algorithm's.
    binary: bool = False  # It takes only rewards of 0 and 1.
    dim: int = Field(default=1, ge=1, le=MOST_DIMENSIONS)
    heavy_tails: bool = False
    recovers: bool = False
    sublinear: bool = False
    shift_invariant: bool = False
    scale_invariant: bool = False
    side_observations: bool = False
    fair_ties: bool = False

    @field_validator("rewards", mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        if value == "real":
            return -math.inf, math.inf
        return value.strip("[]()").split(",") if isinstance(value, str) else value

    @field_serializer("rewards", when_used="json-unless-none")
    def _as_text(self, limits: tuple[float, float]) -> str:
        return f"{limits[0]!r},{limits[1]!r}"  # JSON has no infinity.

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.rewards and not self.rewards[0] < self.rewards[1]:
            raise ValueError("rewards must be LOW,HIGH with LOW below HIGH, or real")
        return self
