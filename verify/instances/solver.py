"""Exact optimisation within a budget, or a labelled interval when the budget runs out."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import scipy

from ...estimators.arrays import Floats

T = TypeVar("T")

_TOLERANCE = 1e-9
_MOST_BRANCHED = 3000  # With more sets, one node can take minutes, so only a clock can limit it.


@dataclass(frozen=True)
class Solution(Generic[T]):
    """The optimum lies in [lower, upper]. `parts` attain one end, and certify it."""

    lower: float
    upper: float
    parts: tuple[T, ...]

    @property
    def exact(self) -> bool:
        return self.lower >= self.upper * (1 - _TOLERANCE)

    @staticmethod
    def total(pieces: "Sequence[Solution[T]]") -> "Solution[T]":
        return Solution(
            math.fsum(piece.lower for piece in pieces),
            math.fsum(piece.upper for piece in pieces),
            tuple(part for piece in pieces for part in piece.parts),
        )


class Budget:
    """Limits on one search. Without `seconds` it counts only work, so that results repeat."""

    def __init__(self, seconds: float | None = None) -> None:
        self.is_timed = seconds is not None
        self._deadline = math.inf if seconds is None else time.monotonic() + seconds
        self._work = 400_000.0 if seconds is None else 100_000.0 * min(max(seconds, 4), 200)
        self._nodes = 200 if seconds is None else 10**9

    @property
    def spent(self) -> bool:
        return self._work < 0 or time.monotonic() >= self._deadline

    def spend(self, work: float) -> bool:
        """Whether the budget covers this much more."""
        self._work -= work
        return not self.spent

    def solver_options(self) -> dict[str, float]:
        seconds = max(self._deadline - time.monotonic(), 0.0)
        return {"mip_rel_gap": 0.0, "node_limit": self._nodes, "time_limit": seconds}


def cheapest_set_cover(
    sets: Sequence[tuple[int, ...]],
    costs: Floats,
    known: Solution[tuple[int, ...]],
    budget: Budget,
) -> Solution[tuple[int, ...]]:
    """Improve on a known solution. The sets must include an optimal cover."""
    useful = np.flatnonzero(costs <= known.upper * (1 + _TOLERANCE))
    # The solver's tolerances are absolute, so the optimum is scaled to well above them.
    unit = known.upper / 1e6
    members = incidence([sets[i] for i in useful.tolist()])
    if len(useful) > _MOST_BRANCHED:
        known = _with_relaxation(members, costs[useful], known, budget)
        if known.exact or not budget.is_timed:
            return known
    result = scipy.optimize.milp(
        costs[useful] / unit,
        constraints=scipy.optimize.LinearConstraint(members, lb=1),
        integrality=np.ones(len(useful)),
        bounds=scipy.optimize.Bounds(0, 1),
        options=budget.solver_options(),
    )
    if result.x is None:
        return known
    chosen = useful[result.x > 0.5]
    upper, parts = min(
        (math.fsum(costs[chosen]), tuple(sets[i] for i in chosen)), (known.upper, known.parts)
    )
    lower = upper if result.status == 0 else max(known.lower, result.mip_dual_bound * unit)
    return Solution(min(lower, upper), upper, parts)


def _with_relaxation(
    members: "scipy.sparse.csc_array", costs: Floats, known: Solution[T], budget: Budget
) -> Solution[T]:
    """Raise the lower limit to the optimum over fractional covers."""
    options = {"time_limit": budget.solver_options()["time_limit"]}
    unit, needs = costs.max(), -np.ones(members.shape[0])
    result = scipy.optimize.linprog(
        costs / unit, -members, needs, method="highs-ipm", options=options
    )
    lower = result.fun * unit * (1 - 1e-7) if result.success else 0.0
    return Solution(max(known.lower, lower), known.upper, known.parts)


def incidence(sets: Sequence[Sequence[int]]) -> "scipy.sparse.csc_array":
    """A column for each set, and a row for each element that occurs, in increasing order."""
    _, rows = np.unique(np.concatenate(list(sets)), return_inverse=True)
    starts = np.cumsum([0, *map(len, sets)])
    return scipy.sparse.csc_array(
        (np.ones(len(rows)), rows.astype(np.int32), starts.astype(np.int32))
    )
