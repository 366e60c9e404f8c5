"""Checks that two expressions are the same, symbolically."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import sympy

from ...claim import Check, Claim, Context, SingleTask
from ...verdict import Control, Finding, Power, Status

Side: TypeAlias = (
    sympy.Expr | Callable[[Any], sympy.Expr]
)  # A function is given the claim's own formula.
_POINTS = 8
_NUDGE = 1 + sympy.Rational(1, 10**9)


@dataclass(frozen=True, kw_only=True)
class Identity(SingleTask):
    """Proved if sympy reduces the difference to 0; refuted by a point at which they differ."""

    left: Side
    right: Side
    meaning: str
    controls: Mapping[str, sympy.Expr]  # Wrong right-hand sides.
    formula: Any = None

    def stating(self, claim: Claim) -> Check:
        return replace(self, formula=claim.formula)

    @cached_property
    def _sides(self) -> tuple[sympy.Expr, sympy.Expr]:
        left, right = (
            side if isinstance(side, sympy.Basic) else side(self.formula)
            for side in (self.left, self.right)
        )
        return left, right

    @property
    def method(self) -> str:
        return f"A symbolic identity: {self.meaning}. Controls: {', '.join(self.controls)}."

    def find(self, context: Context) -> Finding:
        return replace(self._compare(*self._sides, context), is_algebra=True)

    def _compare(self, left: sympy.Expr, right: sympy.Expr, context: Context) -> Finding:
        point, ratio = self._farthest_apart(right, context)
        if _differs(ratio):
            summary = f"It is not so that {self.meaning}: the ratio is {ratio:.6g} at {point}."
            return Finding(Status.REFUTED, summary, ratio, case=point)
        controls = [
            Control(name, _differs(ratio), ratio)
            for name, wrong in self.controls.items()
            for _, ratio in [self._farthest_apart(wrong, context)]
        ]
        sharp = _differs(self._farthest_apart(right * _NUDGE, context)[1])
        power = [Power("constant", float(_NUDGE))] if sharp else []
        if _reduces_to_equal(left, right):
            return Finding(Status.PROVED, f"Identically, {self.meaning}.", ratio, controls, power)
        summary = f"At {_POINTS} points, though not symbolically, {self.meaning}."
        return Finding(Status.SUPPORTED, summary, ratio, controls, power)

    def _farthest_apart(
        self, right: sympy.Expr, context: Context
    ) -> tuple[dict[str, float], float]:
        rng = np.random.default_rng(context.seed_for("points"))
        left = self._sides[0]
        symbols = sorted(left.free_symbols | right.free_symbols, key=str)
        tries = []
        for _ in range(_POINTS):
            point = {symbol: _in_range(symbol, rng) for symbol in symbols}
            ratio = float((left / right).evalf(30, subs=point))
            tries.append(({symbol.name: float(x) for symbol, x in point.items()}, ratio))
        return max(tries, key=lambda entry: abs(entry[1] - 1))


def _in_range(symbol: sympy.Symbol, rng: np.random.Generator) -> sympy.Rational:
    if symbol.name in ("epsilon", "delta") or symbol.name.startswith("gap"):
        return sympy.Rational(int(rng.integers(10, 100)), 100)
    return sympy.Integer(int(rng.integers(2, 50)))


def _differs(ratio: float) -> bool:
    return abs(ratio - 1) > 1e-14


def _reduces_to_equal(left: sympy.Expr, right: sympy.Expr) -> bool:
    if sympy.expand(left - right) == 0:
        return True
    # Products of powers are easiest to compare by their logarithms.
    logarithm = sympy.expand_log(sympy.log(left) - sympy.log(right), force=True)
    return bool(sympy.simplify(logarithm) == 0 or sympy.simplify(left - right) == 0)
