"""The running form of any estimator: keep every sample, and estimate anew when asked."""

from typing import Self

import numpy as np

from .arm_estimates import ArmEstimates
from .estimator import Estimator


class KeptSamples:
    """One arm's `ArmEstimates`, in plain Python. Its level is always 1."""

    power = 0.0

    def __init__(self, estimator: Estimator, epsilon: float, v: float, delta: float) -> None:
        self._estimator, self._samples = estimator, list[float]()
        self._known = {"epsilon": epsilon, "v": v, "delta": delta}
        self.counts = np.zeros(1, np.int64)
        estimator.radius(**self._known, n=10**15)  # It refuses an ε that no n can mend.

    @property
    def scale(self) -> float:
        return float(self._estimator.radius(**self._known, n=len(self._samples)))

    def add(self, arm: int, sample: float, level: float) -> None:
        self._samples.append(sample)
        self.counts[0] += 1

    def is_ready(self, arm: int, level: float) -> bool:
        n = len(self._samples)
        return n > 0 and not self._estimator.radius.unmet(**self._known, n=n)

    def estimate(self, arm: int, level: float) -> float:
        return float(self._estimator.batch(np.array(self._samples), *self._known.values()))

    def is_steady(self, arm: int, level: float, later: float) -> bool:
        return True

    def is_full(self) -> bool:
        return False

    def grown(self) -> Self:
        return self


def kept_samples(
    estimator: Estimator, epsilon: float, v: float, delta: float
) -> tuple[ArmEstimates, float]:
    return KeptSamples(estimator, epsilon, v, delta), 1.0
