"""Slips that show in a formula itself, before anything is simulated."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import sympy
from sympy import Expr, Rational

from ...estimators import symbols
from ...estimators.assumptions import Assumption
from ..claim import Context, SingleTask
from ..verdict import Control, Finding, Status

Point = dict[sympy.Symbol, Expr]
_ROUNDING = 1e-12
_STEP = 16  # Large, so that a floor or a ceiling in the formula is not taken for a trend.
_FALLING, _RISING = (symbols.n, symbols.delta), (symbols.v, symbols.horizon)
_GAPS = (symbols.gap, symbols.gap_min, symbols.gap_max)


@dataclass(frozen=True, kw_only=True)
class Shape(SingleTask):
    expression: Expr
    conditions: tuple[sympy.Basic, ...]
    scales: bool  # It should follow the rewards' unit.
    assumption: Assumption
    is_radius: bool = False

    @property
    def method(self) -> str:
        return (
            "At exact points, the formula must scale with the rewards' unit, and move the right "
            "way in n, δ, v and T. A radius must not be below what any estimator can reach. "
            "Control: the formula times (n/v)^9."
        )

    def find(self, context: Context) -> Finding:
        if slip := self.slip():
            return slip
        wrong = replace(self, expression=self.expression * (symbols.n / symbols.v) ** 9)
        control = Control("the formula times (n/v)^9", wrong.slip() is not None)
        return Finding(
            Status.SUPPORTED, "The formula scales and moves as it should.", 0.0, [control]
        )

    def slip(self) -> Finding | None:
        for point in self._points():
            if summary := self._slip_at(point):
                used = self.expression.free_symbols | {symbols.epsilon}
                case = {symbol.name: float(x) for symbol, x in point.items() if symbol in used}
                where = ", ".join(f"{name}={x:g}" for name, x in case.items())
                return Finding(Status.REFUTED, f"At {where}, {summary}", case=case)
        return None

    def _points(self) -> Iterator[Point]:
        epsilons, deltas = (
            (1, Rational(1, 2), Rational(3, 10)),
            (Rational(1, 100), Rational(1, 10**6)),
        )
        for size, epsilon, delta in product((10**3, 10**6, 10**15, 10**60), epsilons, deltas):
            point = dict.fromkeys(_GAPS, Rational(1, 4)) | {symbols.n_arms: 3, symbols.v: 2}
            point |= {symbols.neighborhood: 2, symbols.epsilon: epsilon, symbols.delta: delta}
            point |= {symbols.n: size, symbols.horizon: size}
            yield {symbol: sympy.sympify(value) for symbol, value in point.items()}

    def _value(self, point: Point) -> float | None:
        """None outside the stated range, or where it is no positive number."""
        if not all(rule.xreplace(point) == sympy.true for rule in self.conditions):
            return None
        value = self.expression.xreplace(point).evalf(30)
        return float(value) if value.is_positive else None

    def _slip_at(self, point: Point) -> str | None:
        if not (value := self._value(point)):
            return None
        order = self.assumption.order(point[symbols.epsilon])
        larger = {gap: 10 * point[gap] for gap in _GAPS} | {symbols.v: 10**order * point[symbols.v]}
        moved = self._value(point | larger)
        if self.scales and moved and abs(moved / value / 10 - 1) > _ROUNDING:
            return (
                f"rewards 10 times as large multiply it by {moved / value:.4g}, not 10. Check the "
                "powers of v and of the gaps; or pass scales=False if the unit is fixed."
            )
        for symbol in (*_FALLING, *_RISING):
            moved = self._value(point | {symbol: _STEP * point[symbol]})
            if moved and (moved / value - 1) * (1 if symbol in _FALLING else -1) > _ROUNDING:
                return (
                    f"it moves the wrong way: {_STEP}·{symbol} gives {moved / value:.4g} times it."
                )
        if self.is_radius and value < (floor := self._floor(point)):
            return (
                f"it is {value:.4g}, but no estimator has a radius below {floor:.4g}: two laws "
                "whose means are twice that apart each give only zeros with probability above 2δ. "
                "Check the exponent and the constant."
            )
        return None

    def _floor(self, point: Point) -> float:
        """The mean of a law that is 0 but for one rare value, at the moment bound."""
        epsilon, delta, n, v = (point[getattr(symbols, x)] for x in ("epsilon", "delta", "n", "v"))
        level = -sympy.log(Rational(201, 100) * delta).evalf(30)
        chance = float(level / (n + level))  # (1 - chance)^n ≥ exp(-level)
        if not self.assumption.uses_v:  # Only one of the two laws can leave 0.
            return chance / 2
        return chance * float(self.assumption.farthest(0.0, chance, float(epsilon), float(v), 1))
