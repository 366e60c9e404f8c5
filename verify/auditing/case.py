"""One input for a target, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from ...algorithms.history import History
from ...algorithms.problem import Problem
from ...estimators.arrays import Floats
from ..instances.landscapes import Peak
from ..instances.model import Model
from .target import Kind


class StoredProblem(Model):
    """The `problem` that a factory is called with."""

    horizon: int = Field(ge=1)
    n_arms: int = 0
    neighbors: list[list[int]] = Field(default_factory=list)
    dim: int = 0
    epsilon: float = 1.0
    v: float = 1.0
    delta: float = 0.05
    seed: int = 0

    def as_problem(self) -> Problem:
        return Problem(**dict(self))


class Case(Model):
    """`foreign.playing.scripted` says how tapes are read. An estimator gets each in turn."""

    kind: Kind
    problem: StoredProblem
    tapes: list[list[float]] = Field(min_length=1)
    rounds: int = Field(ge=1)
    runs: int = Field(default=1, ge=1)  # For a statistical rule; see `probes.recording`.
    peaks: list[Peak] = Field(default_factory=list)
    side_rewards: list[float] = Field(default_factory=list)  # In place of the neighbours' tapes.
    least_samples: int = 1  # An estimator may refuse fewer.
    companion: "Case | None" = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.problem.as_problem()
        has_arms = self.kind in ("arms", "graph")
        if not all(self.tapes) or (has_arms and len(self.tapes) != self.problem.n_arms):
            raise ValueError("each arm needs a tape with at least one value")
        return self

    def but(self, **changes: Any) -> "Case":
        """With these fields of the case, or of its problem."""
        told = {name: changes.pop(name) for name in StoredProblem.model_fields if name in changes}
        return self.model_copy(update={"problem": self.problem.model_copy(update=told), **changes})

    def lasting(self, horizon: int) -> "Case":
        return self.but(horizon=horizon, rounds=horizon)

    def rewards_of(self, arm: int, count: int) -> Floats:
        tape = np.array(self.tapes[arm][: max(count, 1)])
        return tape[np.minimum(np.arange(count), len(tape) - 1)]

    def __str__(self) -> str:
        if self.kind == "estimator":
            sizes = sorted(map(len, self.tapes))
            if len(self.tapes) == 1 and sizes[0] <= 8:
                return f"the samples {_listed(self.tapes[0])}"
            return f"{sizes[0]:,}" + f" to {sizes[-1]:,}" * (sizes[0] < sizes[-1]) + " samples"
        constant = all(len(tape) == 1 for tape in self.tapes)
        if self.peaks:
            top = max(self.peaks, key=lambda peak: peak.height)
            return f"a {'noise-free' if constant else 'noisy'} peak at {_listed(top.at)}"
        if constant:
            return f"constant rewards {_listed([tape[0] for tape in self.tapes])}"
        return f"{len(self.tapes)} arms with varying rewards"


def _listed(values: Sequence[float]) -> str:
    return f"[{', '.join(f'{value:.4g}' for value in values)}]"


@dataclass(frozen=True)
class Outcome:
    """It falls short of the case's rounds or tapes if the target was too slow."""

    case: Case
    choices: list[Any]
    rewards: list[float]  # In a cube only.
    estimates: list[float | None]

    @property
    def answers(self) -> list[Any]:
        return self.choices or self.estimates

    @property
    def is_whole(self) -> bool:
        due = len(self.case.tapes) if self.case.kind == "estimator" else self.case.rounds
        return len(self.answers) == due

    def history(self) -> History:
        case, choices = self.case, np.array(self.choices)
        if case.peaks:
            return History.of_points(choices, np.array(self.rewards))
        rounds = [np.flatnonzero(np.isin(choices, near)) + 1 for near in case.problem.neighbors]
        return History(choices, rounds, [case.rewards_of(a, len(r)) for a, r in enumerate(rounds)])
