"""The record of one run."""

from dataclasses import dataclass

from ..estimators.arrays import Floats, Ints


@dataclass(frozen=True)
class History:
    """All that a learner did and saw, whether simulated or recorded elsewhere."""

    choices: Ints  # The arm pulled in rounds 1, 2, ...
    rounds: list[Ints]  # For each arm, the rounds in which it was observed,
    rewards: list[Floats]  # and what was seen.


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
