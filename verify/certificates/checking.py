"""Checks a certificate. Every number is an interval, so rounding cannot make a proof."""

import math
from collections.abc import Callable

from mpmath import iv

from ..intervals import Interval, exp, log, power, surely_at_most
from .forms import Certificate, MedianAnywhere, MedianAt, Truncated

_NARROWEST = 2.0**-22
_MOST_CELLS = 60_000


def holds(certificate: Certificate) -> bool:
    if isinstance(certificate, Truncated):
        return _truncated(certificate)
    if isinstance(certificate, MedianAt):
        return _median_at(certificate)
    return _median_anywhere(certificate)


def _truncated(proof: Truncated) -> bool:
    """G(y) ≤ u·c - m for every y. Each cell's bound takes each monotone factor at its worse end."""
    u, p = iv.mpf(proof.tilt), 1 + iv.mpf(proof.epsilon)
    limit = u * proof.constant - proof.power

    def gains(low: Interval, high: Interval) -> Interval:
        kept = (exp(u * high) - 1 - u * high) / power(high, p)
        if not low > 0:
            return kept
        dropped = (1 - 1 / (proof.least_n * power(low, p))).a
        return kept - (exp(u * low) - 1) * max(dropped, iv.mpf(0))

    def losses(low: Interval, high: Interval) -> Interval:
        bend = (exp(-u * low) - 1 + u * low) / low**2 if low > 0 else u**2 / 2
        return bend * power(high, 2 - p) + 1 - exp(-u * high)

    return surely_at_most(u, limit) and _everywhere(gains, limit) and _everywhere(losses, limit)


def _everywhere(bound_on: Callable[[Interval, Interval], Interval], limit: Interval) -> bool:
    """On [0, 1], by halving the cells on which the bound is too coarse."""
    cells = [(0.0, 1.0)]
    for _ in range(_MOST_CELLS):
        if not cells:
            return True
        low, high = cells.pop()
        if not surely_at_most(bound_on(iv.mpf(low), iv.mpf(high)), limit):
            if high - low < _NARROWEST:
                return False
            cells += [(low, (low + high) / 2), ((low + high) / 2, high)]
    return False


def _least_moment(chance: Interval, epsilon: Interval) -> Interval:
    """Of a centred variable that reaches 1 with this chance."""
    return chance * (1 + power(chance / (1 - chance), epsilon))


def _median_at(proof: MedianAt) -> bool:
    q, epsilon, level = iv.mpf(proof.chance), iv.mpf(proof.epsilon), -log(proof.delta)

    def with_blocks(k: int) -> bool:
        if not (size := proof.n // k):
            return False
        tail = sum(math.comb(k, j) * q**j * (1 - q) ** (k - j) for j in range((k + 1) // 2, k + 1))
        summing = iv.mpf(1) if proof.epsilon == 1 else 2 - iv.mpf(1) / size
        moment = summing * power(proof.n / (size * (8 * level + 1)), epsilon) / proof.constant
        likely = surely_at_most(tail, power(proof.delta, proof.power))
        return likely and surely_at_most(moment, _least_moment(q, epsilon))

    ends = {math.ceil(float(end)) for end in ((8 * level).a, (8 * level).b)}
    return all(with_blocks(max(k, 1)) for k in ends)


def _median_anywhere(proof: MedianAnywhere) -> bool:
    q = iv.mpf(proof.chance)
    likely = surely_at_most((4 * q * (1 - q)) ** 4, exp(-iv.mpf(proof.power)))
    moment = iv.mpf(9) / 4 / proof.constant
    return likely and surely_at_most(moment, _least_moment(q, iv.mpf(proof.epsilon)))
