"""Estimates and confidence intervals for users' own samples."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import bank
from .arrays import Floats
from .catalog import ESTIMATORS
from .errors import InputError, look_up
from .ranges import require_in_range


class Interval(NamedTuple):
    """The mean lies in [low, high] with probability at least 1 - delta."""

    estimate: float
    low: float
    high: float


def estimate(
    samples: ArrayLike, estimator: str = "mom", *, epsilon: float, v: float, delta: float = 0.05
) -> float:
    """The estimate as the paper defines it, tuned to miss on one side with probability delta."""
    require_in_range(epsilon=epsilon, v=v, delta=delta)
    batch = look_up("estimator", estimator, ESTIMATORS).batch
    return float(batch(_as_samples(samples), epsilon, v, delta))


def confidence_interval(
    samples: ArrayLike, estimator: str = "mom", *, epsilon: float, v: float, delta: float = 0.05
) -> Interval:
    """An estimate with its two-sided interval, which spends delta/2 on each side.

    The samples must be independent and alike, in an order unrelated to their values. `v` bounds
    E|X|^(1+epsilon) for "tem", and E|X-μ|^(1+epsilon) for "mom" and "mean".

    >>> confidence_interval([1.0, 3.0] * 50, "mean", epsilon=1, v=1, delta=0.04)
    Interval(estimate=2.0, low=1.0, high=3.0)
    """
    require_in_range(delta=delta)
    values = _as_samples(samples)
    centre = estimate(values, estimator, epsilon=epsilon, v=v, delta=delta / 2)
    radius = ESTIMATORS[estimator].radius(epsilon=epsilon, v=v, delta=delta / 2, n=len(values))
    return Interval(centre, centre - radius, centre + radius)


class RunningInterval:
    """`confidence_interval`, one sample at a time.

    Each interval holds for a sample size fixed in advance, not at all sizes at once.
    """

    def __init__(
        self, estimator: str = "mom", *, epsilon: float, v: float, delta: float = 0.05
    ) -> None:
        require_in_range(epsilon=epsilon, v=v, delta=delta)
        start = look_up("estimator", estimator, ESTIMATORS).incremental
        self._bank, self._level = start(epsilon, v, delta / 2)

    def add(self, sample: float) -> None:
        if not math.isfinite(sample):
            raise InputError(f"a sample must be finite, not {sample}")
        self._bank.add(0, float(sample), self._level)
        if self._bank.is_full():
            self._bank = self._bank.grown()

    def interval(self) -> Interval:
        """Unbounded, with a NaN estimate, while there are too few samples."""
        radius = bank.radius(self._bank, 0, self._level)
        if math.isinf(radius):
            return Interval(math.nan, -math.inf, math.inf)
        centre = self._bank.estimate(0, self._level)
        return Interval(centre, centre - radius, centre + radius)


def _as_samples(samples: ArrayLike) -> Floats:
    try:
        values = np.asarray(samples, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"the samples must be numbers: {error}") from None
    if values.ndim != 1 or values.size == 0:
        raise InputError(
            f"the samples must be a flat, non-empty sequence, not shape {values.shape}"
        )
    if (bad := np.flatnonzero(~np.isfinite(values))).size:
        raise InputError(f"sample {bad[0]} is {values[bad[0]]}; every sample must be finite")
    return values
