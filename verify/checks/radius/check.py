"""The check of a radius, for our estimators and users' alike: on given cases, or by a search."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np

from ....estimators.formula import Formula, evaluate
from ...claim import Check, Claim, Context, Effort, Task
from ...figure import Figure, Series
from ...guarantee import ATTAINED
from ...instances.bandit import AssumptionError
from ...instances.instance import Instance
from ...instances.laws import rounding_of_mean
from ...verdict import Control, Finding, Power, Status
from ..not_applicable import NotApplicable
from . import exact_search, sampled_search
from .exact_search import Regime
from .measuring import (
    Attack,
    Measurement,
    code_follows_its_law,
    measure_attack,
    measure_exactly,
    measure_sampled,
)
from .subjects import RadiusCase, RadiusClaim

_SEARCH_STEPS = 30
_MOST_LAWS = 12
_MOST_SAMPLES = 20_000
Target = Regime | RadiusCase | Attack  # A regime leaves the law to a search.


@dataclass(frozen=True, kw_only=True)
class RadiusCheck(Check):
    """Without `cases` or `regimes`, it searches the whole range that the radius states."""

    subject: RadiusClaim
    regimes: tuple[Regime, ...] = ()
    cases: Callable[[], Sequence[RadiusCase | Attack]] | None = None  # Put off: moments take time.
    trials: int = 0  # Of each case. With 0, a case is computed from the estimator's exact law.
    # Wrong claims, each with the regime to search, or None for this check's own cases.
    controls: tuple[tuple[RadiusClaim, Regime | None], ...] = ()
    repair: RadiusClaim | None = None  # For a printed form: what stands in its place.

    def stating(self, claim: Claim) -> Check:
        if isinstance(claim.formula, Formula):
            return replace(self, subject=replace(self.subject, radius=claim.formula))
        return self

    @cached_property
    def _cases(self) -> Sequence[RadiusCase | Attack]:
        return self.cases() if self.cases else ()

    def _targets(self, effort: Effort) -> Sequence[Target]:
        largest = 3000 * min(effort.scale, 6)
        return self._cases or self.regimes or list(sampled_search.regimes(self.subject, largest))

    @property
    def method(self) -> str:
        if self.trials:
            how = (
                f"Monte Carlo on {len(self._cases)} cases, {self.trials:,} trials each at quick "
                "effort, with exact binomial limits on both sides"
            )
        elif self.cases:
            how = (
                f"The exact probability that {self.subject.name} passes the radius, on "
                f"{self._cases[0]}. Running code must match that law"
            )
        elif self.subject.law_of:
            how = (
                f"In {len(self.regimes)} settings of ε, δ and n, a search over two-point laws at "
                "the moment bound, computed exactly. Running code must match the exact law on "
                "the worst"
            )
        else:
            how = (
                "A search over two-point laws at the limit of the assumption, with ε, δ and n "
                "out to the edges of the stated range. Fresh trials judge the worst, with exact "
                "binomial limits"
            )
        wrong = [control.name for control, _ in self.controls] or [_HUNDREDTH]
        return f"{how}. Controls: {', '.join([_ZERO, *wrong])}."

    def narrowed_to(self, case: Mapping[str, Any]) -> Check:
        stored = Attack.parse(case) if "counts" in case else RadiusCase.parse(case)
        if unmet := self.subject.unmet(stored.setting if isinstance(stored, Attack) else stored):
            return NotApplicable(name=self.name, reason=f"It needs {unmet}.")
        return replace(self, cases=lambda: (stored,), controls=())

    def tasks(self, context: Context) -> Sequence[Task]:
        targets = self._targets(context.effort)
        jobs = [(self.subject, target) for target in targets]
        for control, regime in self.controls:
            jobs += [(control, target) for target in ([regime] if regime else targets)]
        shared = replace(context, alpha=context.alpha / (len(targets) + 1))
        return [partial(self._measure, *job, number, shared) for number, job in enumerate(jobs)]

    def _measure(
        self, subject: RadiusClaim, target: Target, number: int, context: Context
    ) -> Measurement:
        scale, alpha = context.effort.scale, context.alpha
        if isinstance(target, Attack):
            regime = Regime(target.setting.epsilon, target.setting.delta, target.setting.n)
            return measure_attack(subject, target, context.seed_for(regime), alpha)
        if isinstance(target, RadiusCase) and self.trials:
            seed = context.seed_for(target.changed(side="lower").to_json())
            return measure_sampled(subject, target, self.trials * scale, seed, alpha)
        if isinstance(target, RadiusCase):
            return measure_exactly(subject, target)
        if subject.law_of:
            seed = context.seed_for(subject.name, target)
            return measure_exactly(
                subject, exact_search.search(subject, target, _SEARCH_STEPS * scale, seed).setting
            )
        v = (1.0, 100.0, 0.01)[number % 3]
        v = 1.0 if subject.radius.unmet(v=v, **target._asdict()) else v
        return sampled_search.search(subject, target, v, scale, context.seed_for(target), alpha)

    def conclude(self, context: Context, results: Sequence[Measurement]) -> Finding:
        count = len(self._targets(context.effort))
        found, rest = results[:count], iter(results[count:])
        worst = max(found, key=lambda each: (each.violated, each.ratio))
        if unmet := self.subject.unmet(worst.case):
            return Finding(Status.NOT_APPLICABLE, f"It needs {unmet}.")
        code = (self.subject, worst.case, context.seed_for("code"), context.alpha / (count + 1))
        if worst.is_exact and not code_follows_its_law(*code):
            summary = (
                f"The code of {self.subject.name} does not follow its exact law on {worst.case}."
            )
            return Finding(Status.REFUTED, summary, worst.ratio, case=worst.witness)
        evidence = {
            "probability": worst.chance.estimate if worst.is_exact else worst.chance._asdict(),
            "delta": worst.case.delta,
            "radius": worst.radius,
            "miss": worst.miss.estimate,
            "setting": worst.case.to_json(),
        }
        if worst.violated:
            return Finding(
                Status.REFUTED,
                self._describe(worst),
                worst.ratio,
                case=worst.witness,
                evidence=evidence,
            )
        for each in found:
            if rounding_of_mean(each.case.law, each.case.n) > each.radius / 10 > 0:
                return Finding(
                    Status.INCONCLUSIVE,
                    f"On {each.case}, the radius is at the limit of floating point.",
                )
        refutable = max(each.miss.low / each.radius for each in found)
        idle = max(self._farthest_mean(each.case) / each.radius for each in found)
        controls = [Control(_ZERO, idle > 1, idle)]
        for control, regime in self.controls:
            wrong = list(islice(rest, 1 if regime else count))
            controls.append(
                Control(control.name, any(m.violated for m in wrong), max(m.ratio for m in wrong))
            )
        if not (self.controls or self.cases):
            controls.append(Control(_HUNDREDTH, refutable > 0.01, 100 * worst.ratio))
        is_over = worst.ratio > 1 + ATTAINED
        status, summary = (
            Status.INCONCLUSIVE if is_over else Status.SUPPORTED,
            self._describe(worst),
        )
        if idle <= 1:
            status, summary = Status.VACUOUS, self._why_vacuous(found)
        elif not self.cases:
            summary += " No law found came closer."
        power = [Power("radius", refutable)] if 0 < refutable < 1 else []
        return Finding(
            status,
            summary,
            worst.ratio,
            controls,
            power,
            evidence=evidence,
            figures=[self._figure(found)],
        )

    def _farthest_mean(self, case: RadiusCase) -> float:
        """From 0, among the laws that this check covers."""
        assumption = self.subject.assumption
        if self.cases:
            return abs(case.law.mean)
        unit = case.v ** (1 / assumption.order(case.epsilon)) if assumption.uses_v else 1.0
        return float(unit * (sampled_search.OFFSET if assumption.allows_shifts else 1))

    def _describe(self, worst: Measurement) -> str:
        case, chance = worst.case, worst.chance
        if worst.violated and (worst.error or not math.isfinite(worst.ratio)):
            cause = f"the estimator raises {worst.error}" if worst.error else "it gives no number"
            return f"On {case}, {cause}. Is a condition on n or δ missing from `requires`?"
        about = "" if worst.is_exact else "about "
        text = (
            f"On {case}, the deviation at probability δ is {about}{worst.miss.estimate:.4g} and "
            f"the radius {worst.radius:.4g}"
        )
        if worst.is_exact:
            text += f", which is passed with probability {chance.estimate:.3g}"
        elif worst.violated:
            text += (
                f", which is passed on the {case.side} side with probability at least "
                f"{chance.low:.3g}"
            )
        if self.repair and (unmet := self.repair.unmet(case)):
            text += f". The repair needs {unmet}"
        elif self.repair:
            text += f". Repaired: {measure_exactly(self.repair, case).chance.estimate:.2g}"
        return f"{text}."

    def _why_vacuous(self, found: Sequence[Measurement]) -> str:
        case = max((each.case for each in found), key=self._farthest_mean)
        sizes = np.round(np.geomspace(case.n, 1e300, 70_000))
        radii = evaluate(self.subject.radius.expression, {**case.values, "n": sizes})
        enough = sizes[np.broadcast_to(radii, sizes.shape) < self._farthest_mean(case)]
        until = f" It would not be from about n = {enough[0]:.3g}." if enough.size else ""
        return f"Even the estimate 0 is within the radius at n = {case.n:,}.{until}"

    def _figure(self, found: Sequence[Measurement]) -> Figure:
        sizes, deltas = np.array([(each.case.n, each.case.delta) for each in found]).T
        ratio, low = np.array([(each.ratio, each.miss.low / each.radius) for each in found]).T
        series = [
            Series(
                f"δ = {delta:g}", sizes[at], ratio[at], np.maximum(low[at], 0), ratio[at], "points"
            )
            for delta in np.unique(deltas)
            for at in [deltas == delta]
        ]
        limit = Series("the radius", [sizes.min() / 1.5, sizes.max() * 1.5], [1, 1], style="limit")
        title = f"Deviations of {self.subject.name} at probability δ, with lower limits"
        return Figure(
            title, "samples, n", "deviation over the radius", (*series, limit), log_y=False
        )


_ZERO, _HUNDREDTH = "the estimate 0", "a hundredth of the radius"


def radius_on_problem(
    subject: RadiusClaim, claim: Claim, instance: Instance, effort: Effort
) -> Sequence[Check]:
    """The check on a user's arms: the distinct laws with the largest moments."""
    try:
        v = instance.moment_bound(subject.assumption)
    except AssumptionError as error:
        return [NotApplicable(name="problem", reason=str(error))]
    by_moment = np.argsort(instance.moments(subject.assumption), kind="stable")[::-1]
    laws = list(dict.fromkeys(instance.arms[arm] for arm in by_moment))[:_MOST_LAWS]
    n = min(instance.horizon, _MOST_SAMPLES * min(effort.scale, 5))
    cases = [
        RadiusCase(law=law, epsilon=instance.epsilon, v=v, delta=instance.delta, n=n)
        for law in laws
    ]
    if unmet := subject.unmet(cases[0]):
        return [
            NotApplicable(name="problem", reason=f"It needs {unmet}, and n is the horizon, {n}.")
        ]
    return [
        RadiusCheck(name="problem", subject=subject, cases=lambda: cases, trials=400).stating(claim)
    ]
