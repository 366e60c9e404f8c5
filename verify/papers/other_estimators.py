"""Catoni's estimator and the trimmed mean, stated as a user would state them."""

import math

import numpy as np
import scipy
from sympy import Eq, floor, log, sqrt

from ...estimators.arrays import Floats
from ...estimators.symbols import delta, epsilon, n, v
from ..stating import estimator_claim, robust_ucb


def catoni(samples: Floats, epsilon: float, v: float, delta: float) -> float:
    """The root of Σ ψ(α(x - θ)), with the widest influence function."""
    size, level = len(samples), -math.log(delta)
    alpha = math.sqrt(2 * level * (size - 2 * level) / v) / size
    values, counts = np.unique(samples, return_counts=True)

    def influence(centre: float) -> float:
        x = alpha * (values - centre)
        return float(counts @ np.copysign(np.log1p(np.abs(x) + x * x / 2), x))

    # The default tolerance is absolute, and would swamp rewards in a small unit.
    precision = max(1e-12 * math.sqrt(v / size), math.ulp(0))
    return float(
        scipy.optimize.brentq(influence, values[0], values[-1], xtol=precision, maxiter=2000)
    )


def trimmed_mean(samples: Floats, epsilon: float, v: float, delta: float) -> float:
    """One half is clipped at two quantiles of the other, and averaged."""
    half, cut = len(samples) // 2, math.ceil(16 * math.log(8 / delta) / 3)
    ordered = np.sort(samples[half : 2 * half])
    return float(np.clip(samples[:half], ordered[cut - 1], ordered[-cut]).mean())


CATONI = estimator_claim(
    catoni,
    radius=sqrt(2 * v * log(1 / delta) / (n - 2 * log(1 / delta))),
    moment="central",
    requires=[Eq(epsilon, 1), n > 2 * log(1 / delta)],
    citation="Catoni (2012); we could not open it, and derive the constant in docs/proofs.md",
)
TRIMMED_MEAN = estimator_claim(
    trimmed_mean,
    radius=9 * sqrt(v * log(8 / delta) / floor(n / 2)),
    moment="central",
    requires=[Eq(epsilon, 1), n >= 64 * log(8 / delta) / 3 + 6],  # The quantiles must not cross.
    name="trimmed-mean",
    citation="Lugosi and Mendelson (2019); we could not confirm the constants 9 and 16/3",
)
CLAIMS = (CATONI, TRIMMED_MEAN)
ALGORITHMS = {each.name: each for each in map(robust_ucb, CLAIMS)}
