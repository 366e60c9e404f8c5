"""The value of a stated regret bound on an instance."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...algorithms.statements import CoverBound
from ...estimators import symbols
from ...estimators.arrays import Floats
from ...estimators.catalog import Moment
from ...estimators.formula import evaluate
from .cover import Clique, Cost, cheapest_cover
from .instance import AssumptionError, Instance
from .solver import Budget, Solution

_FARTHEST_HORIZON = 1e300


@dataclass(frozen=True)
class BoundValue:
    """`value` is always a valid bound. Unless `exact`, the stated one lies in [lower, value]."""

    value: float
    lower: float
    exact: bool
    # A valid bound at other horizons, with the cover that is best at this one.
    curve: Callable[[ArrayLike], Floats]
    cover: tuple[Clique, ...] = ()


def bound_value(
    bound: CoverBound, instance: Instance, moment: Moment | None, seconds: float | None = None
) -> BoundValue:
    problem = instance.told(moment)
    gaps = instance.gaps
    known = {"epsilon": problem.epsilon, "v": problem.v, "n_arms": problem.n_arms}
    for condition in bound.preconditions:
        if not evaluate(condition, known | {"horizon": instance.horizon}):
            raise AssumptionError(f"{bound.citation} needs {condition}")
    sizes = np.ones(instance.n_arms)
    if bound.per_clique.has(symbols.neighborhood):
        sizes[:] = [len(others) for others in instance.neighbors]

    def cost(
        gap_min: Floats, gap_max: Floats, size: Floats, horizon: ArrayLike = instance.horizon
    ) -> Floats:
        clique = {"gap_min": gap_min, "gap_max": gap_max, "neighborhood": size, "horizon": horizon}
        shape = np.broadcast_shapes(*map(np.shape, clique.values()))
        return np.broadcast_to(evaluate(bound.per_clique, known | clique), shape)

    suboptimal = gaps[gaps > 0]
    if not np.isfinite(cost(suboptimal, suboptimal, sizes[gaps > 0]).sum()):
        raise AssumptionError("the bound is too large for floating point; epsilon is too small")
    if bound.one_clique:
        cover = _whole_graph(instance, cost)
    elif bound.per_clique == 0:
        cover = Solution(0.0, 0.0, ())
    else:
        cover = cheapest_cover(instance.graph, gaps, sizes, cost, Budget(seconds))
    per_arm = evaluate(bound.per_arm, known | {"gap": suboptimal})
    rest = float(np.broadcast_to(per_arm, suboptimal.shape).sum())
    shapes = [(gaps[c[0]], gaps[c[-1]], sizes[list(c)].max()) for c in cover.parts]
    gap_min, gap_max, size = np.array(shapes).reshape(-1, 3).T

    def curve(horizons: ArrayLike) -> Floats:
        column = np.asarray(horizons, np.float64)[..., None]
        return np.asarray(rest + cost(gap_min, gap_max, size, column).sum(axis=-1))

    return BoundValue(rest + cover.upper, rest + cover.lower, cover.exact, curve, cover.parts)


def _whole_graph(instance: Instance, cost: Cost) -> Solution[Clique]:
    if any(len(others) < instance.n_arms for others in instance.neighbors):
        raise AssumptionError("this bound needs a complete graph")
    gaps = instance.gaps
    arms = tuple(arm for arm in np.argsort(gaps).tolist() if gaps[arm] > 0)
    if not arms:
        return Solution(0.0, 0.0, ())
    total = float(cost(gaps[arms[0]], gaps[arms[-1]], np.array(instance.n_arms)))
    return Solution(total, total, (arms,))


def informative_from(value: BoundValue, uniform_rate: float) -> float | None:
    """The horizon from which the bound stays below uniform play's regret, `uniform_rate`·T."""
    horizons = np.geomspace(1, _FARTHEST_HORIZON, 1001)
    vacuous = np.flatnonzero(value.curve(horizons) >= uniform_rate * horizons)
    if not vacuous.size:
        return 1.0
    if vacuous[-1] == len(horizons) - 1:
        return None
    low, high = horizons[vacuous[-1] : vacuous[-1] + 2]
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if value.curve(middle) >= uniform_rate * middle else (low, middle)
        )
    return float(math.ceil(high))
