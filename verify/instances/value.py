"""A bound's value on one instance, and where it stands against others as the horizon grows."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ...estimators.arrays import Floats

Curve = Callable[[ArrayLike], Floats]

_HORIZONS = np.geomspace(1, 1e300, 1001)


@dataclass(frozen=True)
class BoundValue:
    """`value` is always a valid bound. Unless `exact`, the stated one lies in [lower, value]."""

    value: float
    lower: float
    exact: bool
    curve: Curve  # A valid bound at other horizons, with any cover that is best at this one.
    cover: tuple[tuple[int, ...], ...] = ()


def crossings(first: Curve, second: Curve) -> list[tuple[float, bool]]:
    """Each horizon up to 1e300 at which the order changes, and whether `first` is lower after."""

    def excess(log_horizon: float) -> float:
        horizon = math.exp(log_horizon)
        return float(first(horizon) - second(horizon)) or math.ulp(0)

    below = first(_HORIZONS) < second(_HORIZONS) * (1 - 1e-12)
    found = []
    for place in np.flatnonzero(np.diff(below)):
        low, high = np.log(_HORIZONS[place : place + 2])
        changes = (excess(low) < 0) != (excess(high) < 0)
        root = scipy.optimize.bisect(excess, low, high, xtol=1e-14) if changes else high
        found.append((float(math.ceil(math.exp(root))), bool(below[place + 1])))
    return found


def informative_from(value: BoundValue, uniform_rate: float) -> float | None:
    """The horizon from which the bound stays below uniform play's regret, `uniform_rate`·T."""
    if value.curve(_HORIZONS[-1]) >= uniform_rate * _HORIZONS[-1]:
        return None
    found = crossings(value.curve, lambda horizons: uniform_rate * np.asarray(horizons))
    return found[-1][0] if found else 1.0
