"""The special functions that a step may use, in floating point and in intervals."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import mpmath
import numpy as np
import scipy
import sympy
from mpmath import iv

from ...intervals import Interval, widened

_GUARD_BITS = 40


class Special(NamedTuple):
    """A function of one argument, which is continuous for arguments in (above, below)."""

    floating: Callable[[Any], Any]
    enclosure: Callable[[Interval], Interval]
    above: float = -math.inf
    below: float = math.inf

    def where_enclosed(self, x: Any) -> Any:
        """In floating point, and NaN where intervals could confirm nothing."""
        return np.where((self.above < x) & (x < self.below), self.floating(x), np.nan)


def _monotone(function: Callable[[Any], Any], value: Interval) -> Interval:
    with mpmath.workprec(iv.prec + _GUARD_BITS):
        ends = sorted(function(mpmath.mpf(end)) for end in (value.a, value.b))
    return widened(iv.mpf(ends))


def _widened(function: Callable[[Interval], Interval], value: Interval) -> Interval:
    return widened(function(value))


def _harmonic(x: Any) -> Any:
    return scipy.special.digamma(x + 1) + np.euler_gamma


# Past this size mpmath's time grows with the argument, or its ends are infinite.
_LARGE = 1e120
SPECIAL = {
    sympy.sin: Special(np.sin, partial(_widened, iv.sin), -_LARGE, _LARGE),
    sympy.cos: Special(np.cos, partial(_widened, iv.cos), -_LARGE, _LARGE),
    sympy.atan: Special(np.arctan, partial(_monotone, mpmath.atan)),
    sympy.erf: Special(lambda x: scipy.special.erf(x), partial(_monotone, mpmath.erf)),
    sympy.erfc: Special(
        lambda x: scipy.special.erfc(x), partial(_monotone, mpmath.erfc), below=_LARGE
    ),
    sympy.gamma: Special(lambda x: scipy.special.gamma(x), partial(_widened, iv.gamma), 0, _LARGE),
    sympy.zeta: Special(lambda x: scipy.special.zeta(x), partial(_monotone, mpmath.zeta), 1),
    sympy.harmonic: Special(_harmonic, partial(_monotone, mpmath.harmonic), -1),
    sympy.LambertW: Special(
        lambda x: scipy.special.lambertw(x).real, partial(_monotone, mpmath.lambertw), -0.367879
    ),
}
# Each of these is read as an expression in the others.
REWRITTEN = {
    **dict.fromkeys((sympy.sinh, sympy.cosh, sympy.tanh), sympy.exp),
    **dict.fromkeys((sympy.factorial, sympy.binomial), sympy.gamma),
}
