"""The check of one step: a counterexample, or a proof, or else the ranges that were searched."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import mpmath
import sympy

from ....estimators.errors import InputError
from ...claim import Context, SingleTask
from ...intervals import Interval, precision
from ...verdict import Control, Finding, Power, Status
from .proving import prove
from .search import Judged, Outcome, Point, judge_anywhere, search
from .statement import Step

ATTAINED = 1 - 1e-6  # From this ratio up, no halving of boxes could separate the sides.
_NUDGE = 1e-6


@dataclass(frozen=True, kw_only=True)
class StepCheck(SingleTask):
    step: Step
    point: Point | None = None  # A witness's, which is then the only one judged.

    @property
    def method(self) -> str:
        return (
            "Searches over many orders of magnitude for a counterexample, which interval "
            "arithmetic must confirm. Then tries to prove the step, symbolically or by intervals. "
            "Control: the step tightened to twice its closest approach."
        )

    def narrowed_to(self, case: Mapping[str, Any]) -> "StepCheck":
        try:
            point = {name: Fraction(text) for name, text in case["point"].items()}
        except (KeyError, AttributeError, TypeError, ValueError, ArithmeticError):
            raise InputError("the witness of a step needs a point, with a number each") from None
        return replace(self, point=point)

    def find(self, context: Context) -> Finding:
        return replace(self._decide(context), is_algebra=True)

    def _decide(self, context: Context) -> Finding:
        if self.point is not None:
            judged = judge_anywhere(self.step, self.point)
            if judged and judged.fails:
                return _refutation(judged)
            return Finding(Status.INCONCLUSIVE, "The witness's point is no counterexample.")
        seed, scale = context.seed_for("points"), context.effort.scale
        outcome = search(self.step, seed, scale)
        if outcome.counterexample:
            return _refutation(outcome.counterexample)
        if outcome.not_real:
            summary = f"A side is not real at {outcome.not_real}. Add a condition to exclude that."
            return Finding(Status.INCONCLUSIVE, summary)
        if not outcome.points:
            summary = "No point was found that meets the conditions and gives both sides a value."
            return Finding(Status.INCONCLUSIVE, summary)
        return self._standing(outcome, seed, scale)

    def _standing(self, outcome: Outcome, seed: int, scale: int) -> Finding:
        proof = prove(self.step, scale, (outcome.ratio or 0.0) > ATTAINED)
        evidence = {"proof": proof, "points": outcome.points, "ranges": outcome.ranges}
        summary = f"Proved {proof}." if proof else _searched(outcome)
        closest = None if outcome.closest is None else judge_anywhere(self.step, outcome.closest)
        ratio = closest.ratio if closest else None
        if closest and ratio:
            is_positive = closest.larger > 0
            wrong, near = (x if is_positive else 1 / x for x in (ratio / 2, ratio * (1 - _NUDGE)))
            name, control = f"the larger side ×{wrong:.3g}", self.step.times(_decimal(wrong, 3))
            nearest = judge_anywhere(self.step.times(_decimal(near, 9)), closest.point)
            power = [Power("larger side", near)] if nearest and nearest.fails else []
            evidence["closest"] = closest.shown
        else:
            cut = _decimal(2 * max(outcome.least_slack, 0.0) + 1, 3)
            name = f"the larger side less {float(cut):.3g}"
            control, power = replace(self.step, larger=self.step.larger - cut), []
        caught = search(control, seed).counterexample
        controls = [Control(name, caught is not None, caught.ratio if caught else None)]
        status = Status.PROVED if proof else Status.SUPPORTED
        return Finding(status, summary, ratio, controls, power, evidence=evidence)


def _decimal(number: float, digits: int) -> sympy.Rational:
    return sympy.Rational(f"{number:.{digits}g}")


def _text(value: Interval, digits: int) -> str:
    with precision(4 * digits + 16), mpmath.workdps(digits + 4):
        return str(mpmath.nstr(mpmath.mpf(value.mid), digits)).removesuffix(".0")


def _refutation(judged: Judged) -> Finding:
    for digits in (6, 12, 24, 48):  # Enough to tell the sides apart.
        smaller, larger = _text(judged.smaller, digits), _text(judged.larger, digits)
        if smaller != larger:
            break
    place = f" at {judged.shown}" if judged.shown else ""
    summary = (
        f"It fails{place}: the side that should be smaller is {smaller}, and the other is "
        f"{larger}. Interval arithmetic confirms it."
    )
    evidence = {"smaller": smaller, "larger": larger}
    return Finding(Status.REFUTED, summary, judged.ratio, case=judged.case, evidence=evidence)


def _searched(outcome: Outcome) -> str:
    ranges = ", ".join(f"{x} from {a:.3g} to {b:.3g}" for x, (a, b) in outcome.ranges.items())
    summary = f"Not proved, but no counterexample in {outcome.points:,} tries"
    pole = f" A side has no value at {outcome.pole}." if outcome.pole else ""
    return f"{summary}, with {ranges}.{pole}" if ranges else f"Not proved, and not refuted.{pole}"
