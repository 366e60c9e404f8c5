"""The rule of an index policy: no arm's index is above that of the arm pulled."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ....algorithms.problem import Problem
from ....algorithms.statements import Index
from ....algorithms.variant import Variant
from ....estimators.arrays import Floats, Ints
from ....estimators.formula import evaluate
from ...trace import History
from . import estimates
from .estimates import SIDES, Observations
from .rule import OURS, TOLERANCE, Breach, Reading, Ruling


class Contest:
    """In each round, the pulled arm's highest possible index against the others' lowest."""

    def __init__(self, choices: Ints) -> None:
        self._choices, self._leaders = choices, np.zeros_like(choices)
        self._pulled, self._highest = np.full((2, len(choices)), -np.inf)
        self._sizes = np.full(len(choices), 1e-300)

    def enter(self, arm: int, low: Floats, high: Floats, bonus: Floats) -> None:
        index = low + bonus
        np.copyto(self._pulled, high + bonus, where=self._choices == arm)
        self._leaders[index > self._highest] = arm
        np.maximum(self._highest, index, out=self._highest)
        np.maximum(self._sizes, np.abs(low) + bonus, out=self._sizes, where=np.isfinite(index))

    def ruling(self, name: Callable[[int], str], free_rounds: int = 0) -> Ruling:
        behind = np.flatnonzero(self._pulled < self._highest)
        behind = behind[behind >= free_rounds]
        with np.errstate(over="ignore"):
            shortfalls = self._highest[behind] - self._pulled[behind]
            shortfalls /= self._sizes[behind] * TOLERANCE
        breaches, closest = behind[shortfalls > 1], float(shortfalls.max(initial=0.0))
        if not breaches.size:
            return Ruling(None, closest)
        first = int(breaches[0])
        seen = f"pulled {name(self._choices[first])}, whose index is {self._pulled[first]:.8g}"
        expected = f"{name(self._leaders[first])} has {self._highest[first]:.8g}"
        return Ruling(Breach(first + 1, seen, expected), closest)


@dataclass(frozen=True)
class IndexRule:
    index: Index
    side_observations: bool = True
    sharp: Index | None = None

    def __call__(
        self, history: History, problem: Problem, variant: Variant, reading: Reading = OURS
    ) -> Ruling:
        if variant.sharp and self.sharp:
            return IndexRule(self.sharp)(history, problem, variant, reading)
        if not (self.side_observations and variant.side_observations):
            history = history.without_side_observations()
        if variant.keep_first_round:
            reading = reading._replace(first_round="as-printed")
        rounds, contest = np.arange(1, len(history.choices) + 1), Contest(history.choices)
        deltas = self._deltas(rounds + reading.clock, variant, reading)
        arrival_deltas = self._deltas(rounds + reading.arrival_clock, variant, reading)
        if reading.first_round == "zeroed":
            arrival_deltas = np.where(rounds + reading.arrival_clock > 1, arrival_deltas, 0.0)
        for arm, arrivals in enumerate(history.rounds):
            counts = np.cumsum(np.bincount(arrivals, minlength=len(rounds)))[: len(rounds)]
            size = len(problem.neighbors[arm])
            seen = Observations(
                history.rewards[arm],
                history.slack[arm] if history.slack else 0.0,
                counts,
                deltas,
                arrival_deltas[arrivals - 1],
                {"epsilon": problem.epsilon, "v": problem.v, "neighborhood": size},
            )
            last_seen, now = np.r_[1, arrivals][counts], deltas
            if reading.stale_indices:
                now = self._deltas(last_seen + reading.clock, variant, reading)
            bonus = variant.multiplier * seen.value(self.index.bonus, np.maximum(counts, 1), now)
            if reading.lazy_blocks is not None:
                then = last_seen + reading.lazy_blocks
                seen = replace(seen, deltas=self._deltas(then, variant, reading))
            low, high = (self._estimates(seen, variant, reading, side) for side in SIDES)
            contest.enter(arm, low, high, np.where(counts > 0, bonus, np.inf))
        return contest.ruling(history.name_of, reading.forced_start * len(history.rounds))

    def _deltas(self, rounds: Ints, variant: Variant, reading: Reading) -> Floats:
        if variant.delta:
            return np.full(len(rounds), variant.delta)
        deltas = evaluate(self.index.confidence.expression, {"t": rounds})
        return np.where((rounds <= 1) & (reading.first_round != "as-second"), 1.0, deltas)

    def _estimates(
        self, seen: Observations, variant: Variant, reading: Reading, side: int
    ) -> Floats:
        index = self.index
        if index.blocks:
            blocks = np.maximum(seen.value(index.blocks, seen.counts, seen.deltas), 1)
            if variant.short_blocks:
                blocks = np.minimum(blocks, np.maximum(seen.counts, 1))
            return estimates.medians_of_means(seen, blocks.astype(np.int64), reading, side)
        if index.threshold and (variant.retruncate or index.retruncates):
            return estimates.truncated_anew(seen, index.threshold, side)
        if index.threshold:
            return estimates.truncated_on_arrival(seen, index.threshold, side)
        return estimates.plain_means(seen, side)
