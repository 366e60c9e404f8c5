"""The rule of uniform play. Pairs of rounds are counted too, so that a fixed schedule fails."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from ...estimators.arrays import Ints
from ..history import History
from ..problem import Problem
from .rewards import RewardRange, Trial
from .rule import OURS, Breach, Reading, Rule, Ruling

_CELLS_A_SIDE = 3


@dataclass(frozen=True)
class UniformRule(Rule):
    """Its `multiplier` is the weight of the first arm, where every other has 1."""

    suspects = "for a biased draw, a fixed cycle, or a use of the rewards"
    nudged_constant = "the first arm's chance"
    is_statistical, learns = True, False
    side_observations: bool = False

    def __call__(self, history: History, problem: Problem, reading: Reading = OURS) -> Ruling:
        cells, count = _cells(history, problem)
        chances = np.r_[self.multiplier, np.ones(count - 1)] / (self.multiplier + count - 1)
        pairs, closest = cells[: len(cells) // 2 * 2].reshape(-1, 2), 0.0
        tests: dict[str, tuple[Any, Any]] = {"pulls": (cells, chances)}
        if count**2 <= len(pairs):
            tests["pairs of choices"] = pairs @ [count, 1], np.outer(chances, chances).ravel()
        for name, (seen, odds) in tests.items():
            counts = np.bincount(seen, minlength=len(odds))
            tails = np.minimum(
                scipy.special.bdtr(counts, len(seen), odds),
                scipy.special.bdtrc(counts - 1, len(seen), odds),
            )
            allowed = self.false_alarms / (4 * len(odds))
            closest = max(closest, math.log(max(tails.min(), 1e-300)) / math.log(allowed))
            if closest > 1:
                expected = f"each should number about {len(seen) // len(odds):,}"
                shown = f"{counts[:25].tolist()}{'...' if len(counts) > 25 else ''}"
                return Ruling(Breach(len(cells), f"had uneven {name}, {shown}", expected), closest)
        return Ruling(None, closest)

    @property
    def uses_horizon(self) -> bool:
        return False

    def trials(self, rewards: RewardRange, rng: np.random.Generator) -> Iterator[Trial]:
        for n_arms in (3, 5):
            if rewards.dim:
                peak = rewards.peak(rng.random(rewards.dim).round(2).tolist())
                yield Trial([[0.0]], 20_000, 20_000, {}, peaks=[peak])
            else:
                tapes = rewards.placed(
                    rng.random((n_arms, 500)) ** np.arange(1, n_arms + 1)[:, None]
                )
                yield Trial(list(tapes), 20_000, 20_000, {})


def _cells(history: History, problem: Problem) -> tuple[Ints, int]:
    """Each choice as one of some equally likely cells, and their number."""
    if history.points is None:
        return history.choices, problem.n_arms
    places = history.points[history.choices].ravel()
    if len(problem.distances):
        return places.astype(np.int64), len(problem.distances)
    return np.minimum(places * _CELLS_A_SIDE, _CELLS_A_SIDE - 1).astype(np.int64), _CELLS_A_SIDE
