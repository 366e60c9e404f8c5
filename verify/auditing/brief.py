"""What an audit holds a target to, and the rewards that it may use."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from ...algorithms import ALGORITHMS
from ...algorithms.algorithm import Algorithm
from ...algorithms.problem import neighborhoods
from ...algorithms.variant import Variant
from ...estimators.arrays import Floats
from ...estimators.catalog import ESTIMATORS, Moment
from ...estimators.errors import look_up
from ..instances.landscapes import Peak
from ..instances.model import Model
from .case import Case, Told
from .target import Kind
from .traits import Traits


class Brief(Model):
    kind: Kind
    name: str | None = None  # The algorithm or estimator that it claims to be,
    parameters: dict[str, Any] = Field(default_factory=dict)  # in this variant.
    traits: Traits = Field(default_factory=Traits)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.parameters and (self.name is None or self.kind == "estimator"):
            raise ValueError(
                "--param picks a variant of the algorithm that --as names; "
                "--init passes a value to the target"
            )
        if self.name and self.kind == "estimator":
            look_up("estimator", self.name, ESTIMATORS)
        elif self.name:
            look_up("algorithm", self.name, ALGORITHMS).variant(**self.parameters)
            if (
                self.algorithm.kind != "any"
                and (self.algorithm.kind == "lipschitz") != self.in_cube
            ):
                raise ValueError(f"{self.name} is of kind {self.algorithm.kind}, not {self.kind}")
        if self.traits.binary and self.in_cube:
            raise ValueError("binary rewards are audited only on arms, graphs and estimators")
        return self

    @property
    def in_cube(self) -> bool:
        return self.kind == "lipschitz"

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[str(self.name)]

    @property
    def variant(self) -> Variant:
        return self.algorithm.variant(**self.parameters)

    @property
    def moment(self) -> Moment | None:
        if self.name is None:
            return None
        return (ESTIMATORS[self.name] if self.kind == "estimator" else self.algorithm).moment

    @property
    def learns(self) -> bool:
        return self.traits.learns and self.name != "uniform"

    @cached_property
    def limits(self) -> tuple[float, float]:
        """Of any one reward."""
        unbounded = (self.moment or self.traits.heavy_tails) and not self.traits.binary
        return self.traits.rewards or ((-math.inf, math.inf) if unbounded else (0.0, 1.0))

    @cached_property
    def span(self) -> tuple[float, float]:
        """Where ordinary rewards lie."""
        low, high = self.limits
        if math.isfinite(high - low):
            return low, high
        start = min(max(0.0, low), high - 1)
        return start, start + 1

    def placed(self, shares: ArrayLike) -> Floats:
        """Rewards, from their places between 0 and 1 in the span."""
        low, high = self.span
        return self.allowed(low + (high - low) * np.asarray(shares, np.float64))

    def allowed(self, rewards: ArrayLike) -> Floats:
        within = np.clip(np.asarray(rewards, np.float64), *self.limits)
        return np.round(within) if self.traits.binary else within

    def case(
        self,
        tapes: Sequence[ArrayLike],
        horizon: int,
        edges: Sequence[tuple[int, int]] = (),
        peaks: Sequence[Peak] = (),
        **told: Any,
    ) -> Case:
        """Unless v is given, it bounds both moments of the values that the tapes hold."""
        rows = [np.asarray(tape, np.float64) for tape in tapes]
        if self.in_cube:
            told["dim"] = len(peaks[0].at)
        elif self.kind != "estimator":
            kept = edges if self.kind == "graph" else ()
            told |= {"n_arms": len(rows), "neighbors": neighborhoods(len(rows), kept)}
        if "v" not in told:
            order = 1 + told.get("epsilon", 1.0)
            ends = [end for peak in peaks for end in (peak.height, peak.height - peak.slope)]
            raw = max(np.mean(np.abs(row + end) ** order) for row in rows for end in ends or [0])
            central = max(np.mean(np.abs(row - row.mean()) ** order) for row in rows)
            largest = central if self.moment == "central" else max(raw, central)
            told["v"] = float(f"{1.01 * max(largest, 0.01):.3g}")
        return Case(
            kind=self.kind,
            problem=Told(horizon=horizon, **told),
            tapes=[row.tolist() for row in rows],
            rounds=horizon,
            peaks=list(peaks),
        )

    def peak(self, at: Sequence[float], top: float = 1.0, drop: float = 1.0) -> Peak:
        """At most 1-Lipschitz, and within the span."""
        low, high = self.span
        height = min(high - low, 1.0)
        return Peak(at=tuple(at), height=low + top * height, slope=drop * height)
