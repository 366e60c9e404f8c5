"""The value of a stated regret bound on an instance."""

import math
from dataclasses import dataclass
from functools import cache, singledispatch
from itertools import count

import numpy as np
import sympy
from numpy.typing import ArrayLike

from ...algorithms.statements import (
    CoverBound,
    DominationBound,
    EpochBound,
    IndependenceBound,
    NetBound,
    RegretBound,
    ScaleBound,
)
from ...estimators import symbols
from ...estimators.arrays import Floats
from ...estimators.catalog import Moment
from ...estimators.formula import evaluate
from .bandit import AssumptionError
from .cover import Clique, Cost, cheapest_cover
from .independence import heaviest_independent_set
from .instance import Instance
from .invariants import domination_number, independence_number
from .kinds import AnyInstance
from .lipschitz_values import value_on
from .solver import Budget, Solution
from .value import BoundValue


@dataclass(frozen=True)
class _Setting:
    instance: Instance
    known: dict[str, float]
    seconds: float | None

    def total(self, expression: sympy.Expr, horizons: ArrayLike, **terms: ArrayLike) -> Floats:
        """At each horizon, the sum of the expression over the terms' values."""
        values = {**self.known, **terms, "horizon": np.asarray(horizons, np.float64)[..., None]}
        shape = np.broadcast_shapes(*map(np.shape, values.values()))
        return np.asarray(np.broadcast_to(evaluate(expression, values), shape).sum(axis=-1))


def bound_value(
    bound: RegretBound, instance: AnyInstance, moment: Moment | None, seconds: float | None = None
) -> BoundValue:
    """Raises AssumptionError if the instance breaks one of the bound's assumptions."""
    problem = instance.told(moment)
    known = {name: getattr(problem, name) for name in ("epsilon", "v", "delta", "n_arms")}
    if isinstance(instance, Instance):
        gaps = instance.gaps
        known |= {"gap_max": gaps.max(), "gap_min": gaps[gaps > 0].min(initial=math.inf)}
    if isinstance(instance, Instance) == isinstance(bound, NetBound | ScaleBound):
        wanted = "a Lipschitz problem" if isinstance(instance, Instance) else "a problem with arms"
        raise AssumptionError(f"this bound needs {wanted}")
    for condition in bound.preconditions:
        if not evaluate(condition, known | {"horizon": instance.horizon}):
            raise AssumptionError(f"{bound.citation or 'the bound'} needs {condition}")
    if not isinstance(instance, Instance):
        found = value_on(bound, instance.landscape, known, instance.horizon)
    elif bound.unit_rewards and not instance.has_unit_rewards:
        raise AssumptionError("this bound needs every reward to lie in [0, 1]")
    else:
        found = _value(bound, _Setting(instance, known, seconds))
    _require_finite(found.value)
    return found


def _require_finite(value: float) -> None:
    if not math.isfinite(value):
        raise AssumptionError("the bound is too large for floating point; epsilon is too small")


@singledispatch
def _value(bound: RegretBound, setting: _Setting) -> BoundValue:
    raise TypeError(type(bound))


@_value.register
def _(bound: CoverBound, setting: _Setting) -> BoundValue:
    instance, gaps = setting.instance, setting.instance.gaps
    suboptimal, sizes = gaps[gaps > 0], np.ones(instance.n_arms)
    if bound.per_clique.has(symbols.neighborhood):
        sizes[:] = [len(others) for others in instance.neighbors]

    def cost(gap_min: Floats, gap_max: Floats, size: Floats) -> Floats:
        clique = {"gap_min": gap_min, "gap_max": gap_max, "neighborhood": size}
        costs = evaluate(bound.per_clique, {**setting.known, **clique, "horizon": instance.horizon})
        return np.broadcast_to(costs, np.broadcast_shapes(*map(np.shape, clique.values())))

    _require_finite(cost(suboptimal, suboptimal, sizes[gaps > 0]).sum())
    if bound.one_clique:
        cover = _whole_graph(instance, cost)
    elif bound.per_clique == 0:
        cover = Solution(0.0, 0.0, ())
    else:
        cover = cheapest_cover(instance.adjacent, gaps, sizes, cost, Budget(setting.seconds))
    shapes = [(gaps[c[0]], gaps[c[-1]], sizes[list(c)].max()) for c in cover.parts]
    least, most, size = np.array(shapes).reshape(-1, 3).T

    def rest(horizons: ArrayLike) -> Floats:
        per_arm = setting.total(bound.per_arm, horizons, gap=suboptimal)
        return per_arm + setting.total(bound.once, horizons)

    def curve(horizons: ArrayLike) -> Floats:
        return rest(horizons) + setting.total(
            bound.per_clique, horizons, gap_min=least, gap_max=most, neighborhood=size
        )

    fixed = float(rest(instance.horizon))
    return BoundValue(fixed + cover.upper, fixed + cover.lower, cover.exact, curve, cover.parts)


def _whole_graph(instance: Instance, cost: Cost) -> Solution[Clique]:
    if any(len(others) < instance.n_arms for others in instance.neighbors):
        raise AssumptionError("this bound needs a complete graph")
    gaps = instance.gaps
    arms = tuple(arm for arm in np.argsort(gaps).tolist() if gaps[arm] > 0)
    if not arms:
        return Solution(0.0, 0.0, ())
    total = float(cost(gaps[arms[0]], gaps[arms[-1]], np.array(instance.n_arms)))
    return Solution(total, total, (arms,))


@_value.register
def _(bound: IndependenceBound, setting: _Setting) -> BoundValue:
    instance, gaps = setting.instance, np.sort(setting.instance.gaps)
    alpha = independence_number(instance.adjacent, setting.seconds)

    def curve(horizons: ArrayLike, size: float = alpha.upper) -> Floats:
        per_arm = setting.total(bound.per_arm, horizons, gap=gaps[gaps > 0][: int(size)])
        return per_arm + setting.total(bound.once, horizons, independence=size)

    value, lower = (float(curve(instance.horizon, size)) for size in (alpha.upper, alpha.lower))
    return BoundValue(value, lower, alpha.exact, curve)


@_value.register
def _(bound: DominationBound, setting: _Setting) -> BoundValue:
    instance = setting.instance
    dominating = domination_number(instance.adjacent, setting.seconds)
    gaps, largest = instance.gaps[list(dominating.parts)], max(map(len, instance.neighbors))

    def curve(horizons: ArrayLike) -> Floats:
        per_arm = setting.total(bound.per_arm, horizons, gap=gaps[gaps > 0])
        return per_arm + setting.total(bound.once, horizons, neighborhood=largest)

    value = float(curve(instance.horizon))
    return BoundValue(value, value if dominating.exact else 0.0, dominating.exact, curve)


@_value.register
def _(bound: EpochBound, setting: _Setting) -> BoundValue:
    instance, gaps, budget = setting.instance, setting.instance.gaps, Budget(setting.seconds)
    graph = instance.adjacent

    @cache
    def heaviest(arms: tuple[int, ...]) -> Solution[int]:
        return heaviest_independent_set(graph, {arm: gaps[arm] for arm in arms}, budget)

    sets: list[Solution[int]] = []
    for epoch in count(1):
        widest = evaluate(bound.widest_gap, setting.known | {"epoch": epoch})
        arms = np.flatnonzero((gaps > 0) & ((gaps <= widest) | (epoch == 1)))
        if not arms.size:
            break
        sets.append(heaviest(tuple(arms.tolist())))
    weighted = bound.sweeps * sympy.Symbol("weight")
    uppers, lowers = [each.upper for each in sets], [each.lower for each in sets]

    def curve(horizons: ArrayLike, weights: ArrayLike = uppers) -> Floats:
        epochs = np.arange(1, len(sets) + 1)
        return np.asarray(
            gaps.max() + setting.total(weighted, horizons, epoch=epochs, weight=weights)
        )

    value, lower = (float(curve(instance.horizon, weights)) for weights in (uppers, lowers))
    return BoundValue(value, lower, all(each.exact for each in sets), curve)
