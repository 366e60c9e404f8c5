"""A bound inside O(·). No finite run refutes one; only a ratio that is unbounded in closed form."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import sympy
from pydantic import Field
from sympy import Expr, Rational, log, oo

from ....algorithms.statements import NetBound
from ....estimators.arrays import Floats
from ...claim import Context
from ...guarantee import Guarantee
from ..regret.order import STEEPEST
from .argument import Against, Argument, Shown
from .plans import NARROWING
from .scope import Scope
from .search import Ladder
from .stated import EqualGaps

_S = sympy.Symbol("s", positive=True)


def grows_without_limit(ratio: Expr, symbol: sympy.Symbol = _S) -> bool:
    return bool(_limit(ratio, symbol) == oo)


def _limit(expression: Expr, symbol: sympy.Symbol) -> Expr:
    try:
        return sympy.limit(expression, symbol, oo)
    except (NotImplementedError, ValueError, TypeError, RecursionError, sympy.PoleError):
        return sympy.nan


def in_closed_form(guarantee: Guarantee, arms: EqualGaps) -> Expr | None:
    """The bound on a family whose numbers are sympy expressions."""
    if (parts := guarantee.bound.without_edges()) is None:
        return None
    values = {name: sympy.sympify(x) for name, x in arms.values.items()}
    per_arm, once = (
        part.xreplace({s: values[s.name] for s in part.free_symbols})
        for part in map(sympy.sympify, parts)
    )
    return (arms.n_arms - 1) * per_arm + once


def _is_covered(guarantee: Guarantee, arms: EqualGaps, far: Mapping[sympy.Symbol, Any]) -> bool:
    """Whether the family's far members meet the claim's conditions."""
    values = {name: sympy.sympify(x).xreplace(far) for name, x in arms.values.items()}
    rules = guarantee.bound.preconditions
    return all(
        rule.xreplace({s: values[s.name] for s in rule.free_symbols}) == sympy.true
        for rule in rules
    )


class BelowFloor(Argument):
    """The stated order is below that of a floor, so that no constant can mend it."""

    kind: Literal["order"] = "order"
    floor: Literal["horizon", "arms", "logarithm", "gap"]
    epsilon: float = Field(gt=0, le=1)
    size: int = Field(default=2, ge=1)  # The arms, or the cube's dimension.

    def prepared(self, guarantee: Guarantee, context: Context) -> Against:
        story = (
            self._by_gap(guarantee)
            if self.floor in ("logarithm", "gap")
            else self._minimax(guarantee)
        )
        return lambda stated: (
            Shown(1e300, lambda: f"No policy has this order. {story}") if story else None
        )

    def _told(self, guarantee: Guarantee, rounds: Expr) -> tuple[dict[str, Any], Expr]:
        """With the exponent of T in the gap that can just be resolved."""
        epsilon = sympy.nsimplify(self.epsilon)
        told = {"epsilon": epsilon, "v": 1, "delta": Rational(1, 20), "horizon": rounds}
        return told, epsilon / (1 + epsilon) if guarantee.assumption.uses_epsilon else Rational(
            1, 2
        )

    def _minimax(self, guarantee: Guarantee) -> str | None:
        """The family of `MinimaxFloor`, on which every policy loses a fixed share of ΔT."""
        cells, rounds = (_S, _S**3) if self.floor == "arms" else (self.size, _S)
        told, rate = self._told(guarantee, rounds)
        in_cube = guarantee.bound.setting == "lipschitz"
        gap = (
            rounds ** (-rate / (1 + rate * self.size)) if in_cube else (cells / rounds) ** rate
        ) / 8
        is_heavy = guarantee.assumption.uses_epsilon
        variance = gap ** (2 - 1 / rate) if is_heavy else Rational(1, 4)
        arms = EqualGaps(
            told,
            2 if in_cube else cells,
            gap,
            (gap if is_heavy else Rational(1, 2)) + gap,
            variance,
            self.size,
        )
        bound = in_closed_form(guarantee, arms)
        if bound is None or not _is_covered(guarantee, arms, {_S: sympy.Integer(10) ** 60}):
            return None
        if not grows_without_limit(gap * rounds / bound):
            return None
        where = f"[0, 1]^{self.size}" if in_cube else f"K = {cells} arms"
        return (
            f"On {where} with T = {rounds}, ε = {self.epsilon:g} and a hidden gap of {gap}, every "
            f"policy loses a fixed share of {gap * rounds}. That over the stated {bound} grows "
            "without limit in s."
        )

    def _by_gap(self, guarantee: Guarantee) -> str | None:
        """Lai and Robbins: a policy within any multiple of a logarithm loses about Δ·log T/kl."""
        inverse = sympy.Symbol("m", positive=True)
        gap = 1 / inverse if self.floor == "gap" else Rational(1, 8)
        told, rate = self._told(guarantee, sympy.exp(_S))
        is_heavy = guarantee.assumption.uses_epsilon
        middle, variance = (
            (3 * gap, gap ** (2 - 1 / rate)) if is_heavy else (Rational(1, 2), Rational(1, 4))
        )
        pair = (EqualGaps(told, 2, gap, middle, variance), EqualGaps(told, 2, gap, middle + gap))
        far = {_S: sympy.Integer(10) ** 4, inverse: sympy.Integer(10) ** 6}
        one, other = (in_closed_form(guarantee, arms) for arms in pair)
        if (
            one is None
            or other is None
            or not all(_is_covered(guarantee, arms, far) for arms in pair)
        ):
            return None
        if _limit(log(one + other) / _S, _S) != 0:
            return None
        per_logarithm, floor = _limit(one / _S, _S), gap ** (1 - 1 / rate)
        if per_logarithm != 0 and not (
            self.floor == "gap" and grows_without_limit(floor / per_logarithm, inverse)
        ):
            return None
        return (
            f"On two arms with ε = {self.epsilon:g} and the gap {gap}, every policy whose regret "
            f"is below each power of T loses a fixed share of {floor}·log T. As T grows, the "
            f"stated order is only {per_logarithm}·log T."
        )


def order_floors(guarantee: Guarantee, scope: Scope) -> Iterator[BelowFloor]:
    bound = guarantee.bound
    if bound.failure is not None or isinstance(bound, NetBound) or guarantee.only_if:
        return
    for epsilon in scope.epsilons[:2]:
        if guarantee.bound.setting == "lipschitz":
            yield from (
                BelowFloor(floor="horizon", epsilon=epsilon, size=dim) for dim in scope.dims
            )
        else:
            floors: tuple[Any, ...] = ("horizon", "arms", "logarithm", "gap")
            yield from (
                BelowFloor(floor=floor, epsilon=epsilon, size=scope.n_arms) for floor in floors
            )


class Trend(NamedTuple):
    """The largest constant that was forced up to each value of a quantity."""

    quantity: str
    at: Floats
    constants: Floats
    exponent: float  # Over the last stretch.

    @property
    def is_growing(self) -> bool:
        return self.exponent > STEEPEST


def trend(
    quantity: str, points: Iterable[tuple[float, float]], stretch: float, is_uneven: bool = False
) -> Trend | None:
    pairs = np.array(sorted(p for p in points if math.isfinite(p[0]) and p[0] > 0)).reshape(-1, 2)
    at, last = np.unique(pairs[:, 0]), np.maximum.accumulate(pairs[:, 1])
    constants = last[np.searchsorted(pairs[:, 0], at, "right") - 1]
    stretch = max(stretch, math.sqrt(at[-1] / at[0]) if is_uneven and at.size else 0)
    earlier = np.flatnonzero((at <= at[-1:] / stretch) & (constants > 0))
    if not earlier.size:
        return None
    rise = math.log(constants[-1] / constants[earlier[-1]])
    return Trend(quantity, at, constants, rise / math.log(at[-1] / at[earlier[-1]]))


def trends(ladders: Sequence[Ladder], epsilon: float) -> list[Trend]:
    """At one ε, since the constant may depend on it. One lucky run is no growth."""
    rungs = [(x.plan, rung) for x in ladders if x.plan.epsilon == epsilon for rung in x.steps]
    steady = [
        (plan, rung) for plan, rung in rungs if rung.is_certain or not rung.reading.case().scripts
    ]
    narrowing = (x.steps[-1] for x in ladders if x.plan.family == NARROWING and x.steps)
    learnt = [rung for rung in narrowing if rung.reading.regret < 0.5 * rung.uniform]
    found = (
        trend("T", ((rung.horizon, rung.reading.ratio) for _, rung in steady), 4),
        trend("K", ((plan.n_arms, rung.reading.ratio) for plan, rung in steady), 3),
        trend(
            "1/Δ", ((1 / x.reading.least_gap, x.reading.ratio) for x in learnt), 4, is_uneven=True
        ),
    )
    return list(filter(None, found))
