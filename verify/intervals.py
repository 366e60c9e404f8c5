"""Interval arithmetic whose results always hold the true value.

mpmath rounds sums, products and quotients outwards. Its exp, log and powers are computed with a
few guard digits and then rounded, so now and then they miss by an ulp. Here they are widened.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mpmath import iv

Interval = Any
_ULPS = 4
_LARGEST_EXPONENT = 2**400  # mpmath's time grows with the digits of exp's argument.


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Intervals computed inside have ends of this many bits."""
    before, iv.prec = iv.prec, bits
    try:
        yield
    finally:
        iv.prec = before


def widened(value: Interval) -> Interval:
    slack = iv.mpf(_ULPS) / 2 ** (iv.prec - 1)
    return value * iv.mpf([(1 - slack).a, (1 + slack).b])


def exp(value: Interval) -> Interval:
    """The exponential, which is never widened across 1, so that exp(x) - 1 keeps x's sign."""
    value, limit = iv.mpf(value), _LARGEST_EXPONENT
    if value.a < -limit or value.b > limit:
        within = exp(iv.mpf([min(max(end, -limit), limit) for end in (value.a, value.b)]))
        return iv.mpf([0 if value.a < -limit else within.a, "inf" if value.b > limit else within.b])
    result = widened(iv.exp(value))
    low = max(result.a, 1) if value.a >= 0 else result.a
    return iv.mpf([low, min(result.b, 1) if value.b <= 0 else result.b])


def log(value: Interval) -> Interval:
    return widened(iv.log(value))


def power(base: Interval, exponent: Interval) -> Interval:
    return widened(iv.mpf(base) ** exponent)


def surely_at_most(value: Interval, limit: Interval) -> bool:
    return bool(iv.mpf(value).b <= iv.mpf(limit).a)
