"""Proves a radius for every law, with a certificate."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sympy import Expr

from ...estimators.symbols import p
from ..certificates import finding
from ..certificates.checking import holds
from ..certificates.forms import Certificate
from ..claim import Check, Context, SingleTask
from ..instances.model import Model
from ..verdict import Control, Finding, Power, Status
from .deviation import ExactDeviation
from .subjects import MEDIAN_OF_MEANS, TRUNCATED_MEAN, Setting, Subject


class Constant(NamedTuple):
    """The printed constant of a radius, which grows as its `exponent`."""

    subject: Subject
    stated: float
    exponent: Expr
    refuted: float  # A value that the search over laws refutes.
    certify_at: Callable[[float, float, int], Certificate]  # From ε, δ and n.

    def with_value(self, value: float) -> Subject:
        radius = self.subject.radius.times((value / self.stated) ** self.exponent)
        return self.subject.with_radius(self.subject.name, radius)


OF_TRUNCATED = Constant(TRUNCATED_MEAN, 5, p / p, 1.0, lambda e, _, n: finding.truncated(e, n))
OF_MEDIAN = Constant(MEDIAN_OF_MEANS, 12, 1 / p, 2.0, finding.median_at)


class Counterexample(Model):
    constant: float
    setting: Setting


@dataclass(frozen=True, kw_only=True)
class Certified(SingleTask):
    constant: Constant = field(repr=False)
    value: float
    search: Callable[[], Certificate] = field(repr=False)

    @property
    def method(self) -> str:
        return (
            f"A certificate for the constant {self.value:g} is found numerically, and checked in "
            "interval arithmetic. Controls: the same certificate for 1% less than its best "
            f"constant, and for {self.constant.refuted:g}, which a law refutes."
        )

    def narrowed_to(self, case: Mapping[str, Any]) -> Check:
        stored = Counterexample.parse(case)
        subject = self.constant.with_value(stored.constant)
        return ExactDeviation(name=self.name, subject=subject, setting=stored.setting)

    def find(self, context: Context) -> Finding:
        best = self.search()
        claimed, ratio = best.changed(constant=self.value), best.constant / self.value
        if not (holds(best) and holds(claimed)):
            summary = f"No certificate was found for {self.value:g}; the best is {best.constant:g}."
            return Finding(Status.INCONCLUSIVE, summary, ratio)
        failure = "δ" if best.power == 1 else f"δ^{best.power:g}"
        wrong = (0.99 * best.constant, self.constant.refuted)
        return Finding(
            Status.PROVED,
            f"With the constant {self.value:g}, {self.constant.subject.name} fails with "
            f"probability at most {failure} a side, for every law, {best.scope}. Even "
            f"{best.constant:g} would do.",
            ratio,
            [Control(f"the constant {c:.4g}", not holds(best.changed(constant=c))) for c in wrong],
            [Power("constant", 0.99 * ratio)],
            evidence={"certificate": claimed.model_dump()},
        )
