"""The plain mean."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .kernel import kernel


def batch(samples: Floats) -> Floats:
    return np.asarray(samples.mean(axis=-1))


@kernel
class PlainMeans(NamedTuple):
    """Incremental means with radius scale·(level/n)^power."""

    counts: Ints
    totals: Floats
    scale: float
    power: float

    def add(self, arm: int, sample: float, level: float) -> None:
        self.counts[arm] += 1
        self.totals[arm] += sample

    def estimate(self, arm: int, level: float) -> float:
        return float(self.totals[arm] / max(self.counts[arm], 1))

    def is_ready(self, arm: int, level: float) -> bool:
        return bool(self.counts[arm] > 0)

    def is_steady(self, arm: int, level: float, later: float) -> bool:
        return True

    def is_full(self) -> bool:
        return False

    def grown(self) -> "PlainMeans":
        return self


def plain_means(n_arms: int, scale: float, power: float = 0.5) -> PlainMeans:
    return PlainMeans(np.zeros(n_arms, np.int64), np.zeros(n_arms), float(scale), float(power))
