"""The upper confidence limit of KL-UCB, as a sympy function."""

import numpy as np
import scipy
import sympy
from numpy.typing import ArrayLike

from ...estimators.arrays import Floats


def _by_bisection(mean: ArrayLike, level: ArrayLike) -> Floats:
    """For rules and plots. Policies use `elementary.kl_root`, which is written apart."""
    centre, level = np.broadcast_arrays(np.asarray(mean, np.float64), np.asarray(level, np.float64))
    low, width = centre.copy(), 1 - centre
    for _ in range(48):
        width = width / 2
        middle = low + width
        kl = scipy.special.rel_entr(centre, middle) + scipy.special.rel_entr(1 - centre, 1 - middle)
        low = np.where(kl <= level, middle, low)
    low = np.where(level == 0, centre, low)
    return np.where((centre >= 0) & (centre <= 1) & (level >= 0), low, np.nan)


class kl_upper(sympy.Function):  # type: ignore[misc]  # noqa: N801
    """kl_upper(mean, level) is the largest q with kl(mean, q) ≤ level, for coins."""

    nargs = 2
    is_real = True
    _imp_ = staticmethod(_by_bisection)
