"""The record of one run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..estimators.arrays import Floats, Ints


@dataclass(frozen=True)
class History:
    """All that a learner did and saw, whether simulated or recorded elsewhere."""

    choices: Ints  # The arm pulled in rounds 1, 2, ...
    rounds: list[Ints]  # For each arm, the rounds in which it was observed,
    rewards: list[Floats]  # and what was seen.
    slack: list[Floats] | None = None  # How far each reward may have been rounded.

    def without_side_observations(self) -> "History":
        own = [self.choices[rounds - 1] == arm for arm, rounds in enumerate(self.rounds)]

        def kept(columns: Sequence[Any]) -> list[Any]:
            return [column[rows] for column, rows in zip(columns, own, strict=True)]

        return History(
            self.choices, kept(self.rounds), kept(self.rewards), self.slack and kept(self.slack)
        )


@dataclass(frozen=True)
class Trace:
    """A simulated run. Regret is pseudo-regret: the sum of the pulled arms' gaps."""

    checkpoints: Ints
    curve: Floats  # Regret after each checkpoint's round.
    pulls: Ints
    deterministic: bool  # Nothing random was drawn, so every seed gives this run.
    history: History | None = None

    @property
    def regret(self) -> float:
        return float(self.curve[-1])


def checkpoints(horizon: int, count: int = 40) -> Ints:
    """Rounds at which regret is noted, spaced to suit both linear and logarithmic axes."""
    spread = np.r_[np.geomspace(1, horizon, count), np.linspace(1, horizon, count)]
    rounds = np.unique(np.round(spread).astype(np.int64))
    return np.append(rounds[rounds < horizon], horizon)
