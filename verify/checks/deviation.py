"""Checks of a radius by exact violation probabilities on finite laws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..claim import Check, Context, SingleTask, Task
from ..figure import Figure, Series
from ..stats import binomial_limits
from ..verdict import Control, Finding, Power, Status
from . import worst_law
from .subjects import Setting, Subject
from .worst_law import Regime, Worst

_SEARCH_STEPS = 30
_CROSS_CHECK_VALUES = 2_000_000


@dataclass(frozen=True, kw_only=True)
class ExactDeviation(SingleTask):
    """The probability of a miss beyond the radius, on one finite law."""

    subject: Subject
    setting: Setting
    repair: Subject | None = None  # For a printed form: what stands in its place.

    @property
    def method(self) -> str:
        return (
            f"The exact probability that {self.subject.name} passes the radius on the "
            f"{self.setting.side} side, for {self.setting}. Running code must match that law."
        )

    def narrowed_to(self, case: Mapping[str, Any]) -> Check:
        return ExactDeviation(name=self.name, subject=self.subject, setting=Setting.parse(case))

    def find(self, context: Context) -> Finding:
        subject, setting = self.subject, self.setting
        if unmet := subject.unmet(setting):
            return Finding(Status.NOT_APPLICABLE, f"It needs {unmet}.")
        radius = subject.radius(**setting.values)
        misses = subject.exact_misses(setting)
        chance, miss = misses.probability_above(radius), misses.exceeded_with(setting.delta)
        if not self._code_agrees(context):
            summary = f"The code of {subject.name} does not follow its exact law on {setting}."
            return Finding(Status.REFUTED, summary, miss / radius, case=setting.to_json())
        violated = chance > setting.delta
        summary = (
            f"On {setting}, the deviation at probability δ is {miss:.4g} and the radius "
            f"{radius:.4g}, which is passed with probability {chance:.3g}."
        )
        evidence = {"probability": chance, "delta": setting.delta, "radius": radius, "miss": miss}
        if self.repair:
            summary += f" {self._under_repair(self.repair)}"
        return Finding(
            Status.REFUTED if violated else Status.SUPPORTED,
            summary,
            miss / radius,
            power=[] if violated else [Power("radius", miss / radius)],
            case=setting.to_json() if violated else None,
            evidence=evidence,
        )

    def _under_repair(self, repair: Subject) -> str:
        if unmet := repair.unmet(self.setting):
            return f"The repair needs {unmet}."
        radius = repair.radius(**self.setting.values)
        return f"Repaired: {repair.exact_misses(self.setting).probability_above(radius):.2g}."

    def _code_agrees(self, context: Context) -> bool:
        """Whether the code reaches and passes some quantiles as often as the exact law says."""
        setting = self.setting
        trials = max(50, min(20_000, _CROSS_CHECK_VALUES // setting.n))
        sampled = self.subject.sampled_misses(setting, trials, context.seed_for("code"))
        misses = self.subject.exact_misses(setting)
        rounding = 1e-9 * np.abs(misses.values).max()
        quantiles = [misses.exceeded_with(tail) for tail in (setting.delta, 0.1, 0.5, 0.9)]
        points = np.add.outer(quantiles, (-rounding, rounding)).ravel()
        alpha = context.alpha / (2 * len(points))
        for point in points:
            seen = binomial_limits(int((sampled > point).sum()), trials, alpha)
            if not seen.low - 1e-9 <= misses.probability_above(point) <= seen.high + 1e-9:
                return False
        return True


@dataclass(frozen=True, kw_only=True)
class WorstLaw(Check):
    """Searches for the law that comes closest to breaking a radius."""

    subject: Subject
    regimes: tuple[Regime, ...]
    controls: tuple[tuple[Subject, Regime], ...]

    @property
    def method(self) -> str:
        return (
            f"In {len(self.regimes)} settings of ε, δ and n, a search over two-point laws at the "
            "moment bound for the largest miss that has probability above δ, computed exactly. "
            "Running code must match the exact law on the worst one. Controls: "
            f"{', '.join(control.name for control, _ in self.controls)}."
        )

    def tasks(self, context: Context) -> Sequence[Task]:
        searches = [(self.subject, regime) for regime in self.regimes] + list(self.controls)
        steps = _SEARCH_STEPS * context.effort.scale
        return [
            partial(
                worst_law.search, subject, regime, steps, context.seed_for(subject.name, regime)
            )
            for subject, regime in searches
        ]

    def narrowed_to(self, case: Mapping[str, Any]) -> Check:
        return ExactDeviation(name=self.name, subject=self.subject, setting=Setting.parse(case))

    def conclude(self, context: Context, results: Sequence[Worst]) -> Finding:
        found, controlled = results[: len(self.regimes)], results[len(self.regimes) :]
        worst = max(found, key=lambda result: result.ratio)
        finding = self.narrowed_to(worst.setting.to_json()).run(context)
        return Finding(
            finding.status,
            f"{finding.summary} No law found came closer.",
            finding.tightness,
            [
                Control(control.name, result.ratio > 1, result.ratio)
                for (control, _), result in zip(self.controls, controlled, strict=True)
            ],
            finding.power,
            finding.case,
            {**finding.evidence, "setting": worst.setting.to_json()},
            [self._figure(found)],
        )

    def _figure(self, found: Sequence[Worst]) -> Figure:
        radii = np.array([self.subject.radius(**worst.setting.values) for worst in found])
        misses = radii * [worst.ratio for worst in found]
        epsilons = np.array([worst.setting.epsilon for worst in found])
        span = [radii.min(), radii.max()]
        points = [
            Series(f"ε = {e:g}", radii[epsilons == e], misses[epsilons == e], style="points")
            for e in np.unique(epsilons)
        ]
        return Figure(
            f"Worst laws for {self.subject.name} (exact)",
            "stated radius",
            "deviation at probability δ",
            (*points, Series("the radius", span, span, style="limit")),
        )
