"""An arm's estimate before each round, recomputed from the stated formulas."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ....estimators.arrays import Floats, Ints
from ....estimators.formula import Formula, evaluate


@dataclass(frozen=True)
class Observations:
    """One arm's rewards, as they stood at a series of moments in time order."""

    rewards: Floats
    counts: Ints  # How many had been seen at each moment.
    deltas: Floats  # δ at each moment; it never rises.
    arrival_deltas: Floats  # δ when each reward arrived.
    known: Mapping[str, ArrayLike]  # The formulas' other values.

    def value(self, formula: Formula, n: ArrayLike, delta: ArrayLike) -> Floats:
        result = evaluate(formula.expression, {**self.known, "n": n, "delta": delta})
        return np.broadcast_to(result, np.broadcast_shapes(np.shape(n), np.shape(delta)))


def plain_means(seen: Observations) -> Floats:
    return _means(seen.rewards, seen.counts)


def truncated_on_arrival(seen: Observations, threshold: Formula) -> Floats:
    numbers = np.arange(1, len(seen.rewards) + 1)
    kept = np.abs(seen.rewards) <= seen.value(threshold, numbers, seen.arrival_deltas)
    return _means(np.where(kept, seen.rewards, 0.0), seen.counts)


def truncated_anew(seen: Observations, threshold: Formula) -> Floats:
    """Every sample is judged at the current δ, so each counts during one stretch of moments."""
    numbers, moments = np.arange(1, len(seen.rewards) + 1), len(seen.counts)
    arrives = np.searchsorted(seen.counts, numbers)
    expires = np.full(len(numbers), moments)
    doubtful = np.flatnonzero(
        np.abs(seen.rewards) > seen.value(threshold, numbers, seen.deltas[-1])
    )
    low, high = arrives[doubtful], expires[doubtful]
    while (open_ := low < high).any():
        middle = np.minimum((low + high) // 2, moments - 1)
        limit = seen.value(threshold, numbers[doubtful], seen.deltas[middle])
        kept = np.abs(seen.rewards[doubtful]) <= limit
        low, high = np.where(open_ & kept, middle + 1, low), np.where(open_ & ~kept, middle, high)
    expires[doubtful] = low
    counted = np.where(arrives < expires, seen.rewards, 0.0)
    changes = np.bincount(arrives, counted, moments + 1) - np.bincount(
        expires, counted, moments + 1
    )
    return np.asarray(np.cumsum(changes[:-1]) / np.maximum(seen.counts, 1))


def medians_of_means(seen: Observations, blocks: Ints) -> Floats:
    """With `blocks[m]` blocks at moment m, the remainder dropped; infinite if n is less."""
    totals = np.cumsum(np.r_[0.0, seen.rewards], dtype=np.longdouble)
    sizes = seen.counts // blocks
    new = np.r_[True, (np.diff(blocks) != 0) | (np.diff(sizes) != 0)]
    layout_blocks, layout_sizes = blocks[new], sizes[new]
    medians = np.full(len(layout_blocks), np.inf)
    for count in np.unique(layout_blocks):
        rows = np.flatnonzero((layout_blocks == count) & (layout_sizes > 0))
        size = layout_sizes[rows, None]
        sums = np.diff(totals[size * np.arange(count + 1)], axis=1).astype(np.float64)
        medians[rows] = np.median(sums / size, axis=1)
    return np.asarray(medians[np.cumsum(new) - 1])


def _means(rewards: Floats, counts: Ints) -> Floats:
    return np.asarray(np.cumsum(np.r_[0.0, rewards])[counts] / np.maximum(counts, 1))
