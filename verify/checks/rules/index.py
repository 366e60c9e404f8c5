"""The rule of an index policy: no arm's index is above that of the arm pulled."""

from dataclasses import dataclass

import numpy as np

from ....algorithms.problem import Problem
from ....algorithms.statements import Index
from ....algorithms.variant import Variant
from ....estimators.arrays import Floats, Ints
from ....estimators.formula import evaluate
from ...trace import History
from . import estimates
from .rule import TOLERANCE, Breach, Ruling


@dataclass(frozen=True)
class IndexRule:
    index: Index

    def __call__(self, history: History, problem: Problem, variant: Variant) -> Ruling:
        choices = history.choices
        rounds = np.arange(1, len(choices) + 1)
        deltas = self._deltas(rounds, variant)
        pulled, highest = np.empty(len(choices)), np.full(len(choices), -np.inf)
        leaders, sizes = np.zeros_like(choices), np.full(len(choices), 1e-300)
        for arm in range(problem.n_arms):
            estimate, bonus = self._parts(history, problem, variant, arm, deltas)
            index = estimate + bonus
            np.copyto(pulled, index, where=choices == arm)
            leaders[index > highest] = arm
            np.maximum(highest, index, out=highest)
            np.maximum(sizes, np.abs(estimate) + bonus, out=sizes, where=np.isfinite(index))
        behind = np.flatnonzero(pulled < highest)
        shortfalls = (highest[behind] - pulled[behind]) / (TOLERANCE * sizes[behind])
        breaches, closest = behind[shortfalls > 1], float(shortfalls.max(initial=0.0))
        if not breaches.size:
            return Ruling(None, closest)
        first = breaches[0]
        seen = f"pulled arm {choices[first]}, whose index is {pulled[first]:.8g}"
        expected = f"arm {leaders[first]} has {highest[first]:.8g}"
        return Ruling(Breach(int(first) + 1, seen, expected), closest)

    def _deltas(self, rounds: Ints, variant: Variant) -> Floats:
        delta = variant.delta or evaluate(self.index.confidence.expression, {"t": rounds})
        return np.broadcast_to(delta, rounds.shape)

    def _parts(
        self, history: History, problem: Problem, variant: Variant, arm: int, deltas: Floats
    ) -> tuple[Floats, Floats]:
        """The arm's estimate and bonus in each round, from the observations before it."""
        arrivals = history.rounds[arm]
        counts = np.cumsum(np.bincount(arrivals, minlength=len(deltas)))[: len(deltas)]
        known = {
            "epsilon": problem.epsilon,
            "v": problem.v,
            "neighborhood": len(problem.neighbors[arm]),
        }
        seen = estimates.Observations(
            history.rewards[arm], counts, deltas, deltas[arrivals - 1], known
        )
        bonus = variant.multiplier * seen.value(self.index.bonus, np.maximum(counts, 1), deltas)
        return self._estimates(seen, variant), np.where(counts > 0, bonus, np.inf)

    def _estimates(self, seen: estimates.Observations, variant: Variant) -> Floats:
        if self.index.blocks:
            blocks = np.maximum(seen.value(self.index.blocks, seen.counts, seen.deltas), 1)
            if variant.short_blocks:
                blocks = np.minimum(blocks, np.maximum(seen.counts, 1))
            return estimates.medians_of_means(seen, blocks.astype(np.int64))
        if self.index.threshold and variant.retruncate:
            return estimates.truncated_anew(seen, self.index.threshold)
        if self.index.threshold:
            return estimates.truncated_on_arrival(seen, self.index.threshold)
        return estimates.plain_means(seen)
