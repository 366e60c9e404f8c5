"""Evaluates formulas in mpmath, at horizons and chances far outside floating point."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import mpmath
import sympy
from mpmath import mpf

from ....estimators.special_forms import closed_form

Number = Any  # A float, or an mpf.


@lru_cache(maxsize=1024)
def _compiled(expression: sympy.Basic) -> tuple[list[str], Callable[..., Any]]:
    symbols = sorted(expression.free_symbols, key=str)
    closed = expression.replace(lambda x: isinstance(x, sympy.Sum | sympy.Product), _closed)
    return [s.name for s in symbols], sympy.lambdify(symbols, closed, "mpmath")


def _closed(node: sympy.Sum | sympy.Product) -> sympy.Expr:
    """NaN without a closed form, since the terms may be astronomically many."""
    found = closed_form(node)
    return sympy.nan if found is None else found


def precisely(expression: Any, values: Mapping[str, Number]) -> Number:
    """At mpmath's present precision. NaN where it is no real number."""
    names, function = _compiled(sympy.sympify(expression))
    try:
        found = function(*(mpf(values[name]) for name in names))
        return found if isinstance(found, bool) else mpf(found)
    except (ArithmeticError, TypeError, ValueError, NameError):
        return mpmath.nan


def digits_for(log_horizon: float) -> int:
    """Enough to tell T from T - 1, and for a difference of order 1/T to keep some digits."""
    return 40 + int(min(log_horizon, 10_000) * 0.87)


def shown(number: Number) -> str:
    """For a reader: a power of e where a power of 10 would be unreadable."""
    if number and abs(mpmath.log(abs(number))) > 700:
        return f"e^{float(mpmath.log(number)):,.0f}"
    return f"{float(number):,.6g}"


def as_ratio(top: Number, bottom: Number) -> float:
    """Capped, so that it stays a float. A bound of 0 or less is passed by any regret."""
    if not top > 0:
        return 0.0
    return float(min(top / bottom, 1e300)) if bottom > 0 else 1e300
