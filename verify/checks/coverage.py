"""Checks a radius by Monte Carlo, on laws that have no exact treatment."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ...estimators.arrays import Floats
from ..claim import Check, Context, Effort, Task
from ..figure import Figure, Series
from ..instances.bandit import AssumptionError
from ..instances.instance import Instance
from ..instances.laws import rounding_of_mean
from ..stats import Range, binomial_limits, quantile_limits
from ..verdict import Control, Finding, Power, Status
from .subjects import SIDES, Setting, Subject, zero_for
from .unmet import Unmet

_MOST_LAWS = 12
_MOST_SAMPLES = 20_000


class Measured(NamedTuple):
    setting: Setting
    radius: float
    chance: Range  # Of a miss beyond the radius.
    miss: Range  # The one exceeded with probability δ.

    @property
    def violated(self) -> bool:
        return self.chance.low > self.setting.delta


def measure(subject: Subject, setting: Setting, trials: int, seed: int, alpha: float) -> Measured:
    """The worse of the two sides."""
    radius = subject.radius(**setting.values)
    rounding = rounding_of_mean(setting.law, setting.n)
    shortfalls = subject.sampled_misses(setting.changed(side="lower"), trials, seed)

    def on(side: str, misses: Floats) -> Measured:
        misses = np.where(np.isnan(misses), np.inf, misses)
        chance = binomial_limits(int((misses > radius + rounding).sum()), trials, alpha / 2)
        miss = quantile_limits(misses, setting.delta, alpha / 2)
        return Measured(setting.changed(side=side), radius, chance, miss)

    sides = map(on, SIDES, (shortfalls, -shortfalls))
    return max(sides, key=lambda side: (side.violated, side.miss.estimate))


@dataclass(frozen=True, kw_only=True)
class Coverage(Check):
    subject: Subject
    cases: Callable[[], tuple[Setting, ...]]  # A moment may need quadrature, so it is put off.
    controls: tuple[Subject, ...] = ()
    trials: int = 2000

    @cached_property
    def settings(self) -> tuple[Setting, ...]:
        return self.cases()

    @property
    def method(self) -> str:
        return (
            f"Monte Carlo with the running code on {len(self.settings)} cases, {self.trials:,} "
            "trials each at quick effort, with exact binomial limits on both sides. Controls: "
            f"{', '.join(control.name for control in self._controls)}."
        )

    @property
    def _controls(self) -> tuple[Subject, ...]:
        return (zero_for(self.subject), *self.controls)

    def narrowed_to(self, case: Mapping[str, Any]) -> Check:
        setting = Setting.parse(case)
        if unmet := self.subject.unmet(setting):
            return Unmet(name=self.name, reason=f"It needs {unmet}.")
        return replace(self, cases=lambda: (setting,), controls=())

    def tasks(self, context: Context) -> Sequence[Task]:
        trials, alpha = self.trials * context.effort.scale, context.alpha / len(self.settings)
        return [
            partial(
                measure,
                subject,
                setting,
                trials,
                context.seed_for(setting.changed(side="lower").to_json()),
                alpha,
            )
            for subject in (self.subject, *self._controls)
            for setting in self.settings
        ]

    def conclude(self, context: Context, results: Sequence[Measured]) -> Finding:
        count = len(self.settings)
        found, *controlled = (results[i : i + count] for i in range(0, len(results), count))
        worst = max(found, key=lambda case: (case.violated, _ratio(case)))
        controls = [
            Control(control.name, any(case.violated for case in cases), max(map(_ratio, cases)))
            for control, cases in zip(self._controls, controlled, strict=True)
        ]
        summary = (
            f"The radius was passed in {worst.chance.estimate:.2%} of trials (limits "
            f"{worst.chance.low:.2%} to {worst.chance.high:.2%}) on {worst.setting}."
        )
        status = Status.REFUTED if worst.violated else Status.SUPPORTED
        blurred = [c for c in found if rounding_of_mean(c.setting.law, c.setting.n) > c.radius / 10]
        if blurred and not worst.violated:
            limit = f"On {blurred[0].setting}, the radius is at the limit of floating point."
            return Finding(Status.INCONCLUSIVE, limit)
        if not worst.violated and not controls[0].refuted:
            status, summary = Status.VACUOUS, self._why_vacuous()
        elif not worst.violated and worst.chance.estimate > worst.setting.delta:
            status = Status.INCONCLUSIVE
        refutable = max(case.miss.low / case.radius for case in found)
        return Finding(
            status,
            summary,
            max(map(_ratio, found)),
            controls,
            [Power("radius", refutable)] if 0 < refutable < 1 else [],
            worst.setting.to_json() if worst.violated else None,
            {"probability": worst.chance._asdict(), "setting": worst.setting.to_json()},
            [self._figure(found)],
        )

    def _why_vacuous(self) -> str:
        setting = max(self.settings, key=lambda setting: abs(setting.law.mean))
        sizes = np.round(np.geomspace(setting.n, 1e300, 70_000))
        radii = self.subject.radius(
            epsilon=setting.epsilon, v=setting.v, delta=setting.delta, n=sizes
        )
        enough = sizes[radii < abs(setting.law.mean)]
        until = f" It would not be from about n = {enough[0]:.3g}." if enough.size else ""
        return f"Even the estimate 0 is within the radius at n = {setting.n:,}.{until}"

    def _figure(self, found: Sequence[Measured]) -> Figure:
        radii = np.array([case.radius for case in found])
        miss, low, high = np.array([case.miss for case in found]).T
        span = [radii.min() / 1.5, radii.max() * 1.5]
        return Figure(
            f"Sampled deviations of {self.subject.name}",
            "stated radius",
            "deviation at probability δ",
            (
                Series("measured, with limits", radii, miss, low, high, "points"),
                Series("the radius", span, span, style="limit"),
            ),
        )


def coverage_on(subject: Subject, instance: Instance, effort: Effort) -> Sequence[Check]:
    """The check on a user's arms: the distinct laws with the largest moments."""
    try:
        v = instance.moment_bound(subject.moment)
    except AssumptionError as error:
        return [Unmet(name="problem", reason=str(error))]
    by_moment = np.argsort(instance.moments(subject.moment), kind="stable")[::-1]
    laws = list(dict.fromkeys(instance.arms[arm] for arm in by_moment))[:_MOST_LAWS]
    n = min(instance.horizon, _MOST_SAMPLES * min(effort.scale, 5))
    settings = tuple(
        Setting(law=law, epsilon=instance.epsilon, v=v, delta=instance.delta, n=n) for law in laws
    )
    if unmet := subject.unmet(settings[0]):
        return [Unmet(name="problem", reason=f"It needs {unmet}, and n is the horizon, {n}.")]
    return [Coverage(name="problem", subject=subject, cases=lambda: settings, trials=400)]


def _ratio(case: Measured) -> float:
    return case.miss.estimate / case.radius
