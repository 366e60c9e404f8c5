"""Interval arithmetic whose results always hold the true value.

mpmath rounds sums, products and quotients outwards. Its exp, log and powers are computed with a
few guard digits and then rounded, so now and then they miss by an ulp. Here they are widened.
"""

from typing import Any

from mpmath import iv

Interval = Any
_ULPS = 4


def widened(value: Interval) -> Interval:
    slack = iv.mpf(_ULPS) / 2 ** (iv.prec - 1)
    return value * iv.mpf([(1 - slack).a, (1 + slack).b])


def exp(value: Interval) -> Interval:
    return widened(iv.exp(value))


def log(value: Interval) -> Interval:
    return widened(iv.log(value))


def power(base: Interval, exponent: Interval) -> Interval:
    return widened(iv.mpf(base) ** exponent)


def surely_at_most(value: Interval, limit: Interval) -> bool:
    return bool(iv.mpf(value).b <= iv.mpf(limit).a)
