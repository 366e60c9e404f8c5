"""Holds measured regret against a stated bound on its expectation, or on most runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...algorithms.algorithm import Algorithm
from ...algorithms.statements import RegretBound
from ...algorithms.variant import Variant
from ...estimators.formula import evaluate
from ..claim import Check, Context, Effort, Task
from ..figure import Figure, Series
from ..instances.bandit import ROUNDING, AssumptionError
from ..instances.bounds import bound_value
from ..instances.kinds import AnyInstance
from ..instances.model import Model
from ..instances.value import BoundValue, informative_from
from ..simulation.leaping import can_leap
from ..trace import Trace
from ..verdict import Control, Finding, Power, Status
from .expectation import Expectation, Experiment, expectations
from .unmet import Unmet

# The most observations that one run on a user's problem may make.
_OBSERVATIONS = {Effort.QUICK: 6e7, Effort.STANDARD: 6e8, Effort.DEEP: 2e10}

_AT_THE_LIMIT = "But these gaps are at the limit of floating point, so rounding could be the cause."


class _Case(Model):
    instance: AnyInstance
    variant: Variant
    runs: int
    condition_on: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Regret(Check):
    """Uniform play is always a control: if it meets the bound, the check is vacuous."""

    experiment: Experiment
    bound: RegretBound
    about: str  # The instance, in a few words.
    controls: Mapping[str, Variant] = field(default_factory=dict)
    repair: RegretBound | None = None  # For a printed form: the bound that stands in its place.
    fixed_runs: bool = False  # More effort does not add runs.

    @property
    def method(self) -> str:
        experiment, instance = self.experiment, self.experiment.instance
        strata = " Conditions on each first sample." if experiment.condition_on else ""
        return (
            f"Regret of {experiment} on {self.about} "
            f"(ε={instance.epsilon:g}, T={instance.horizon:,}).{strata} "
            f"Controls: {', '.join(['uniform play', *self.controls])}."
        )

    def narrowed_to(self, case: Mapping[str, Any]) -> Check:
        stored = _Case.parse(case)
        experiment = Experiment(
            self.experiment.algorithm,
            stored.instance,
            stored.variant,
            stored.runs,
            stored.condition_on,
        )
        return replace(self, experiment=experiment, controls={})

    def _experiments(self, context: Context) -> list[Experiment]:
        scale = 1 if self.fixed_runs else context.effort.scale
        subject = replace(self.experiment, runs=self.experiment.runs * scale)
        if self.bound.failure is not None:
            tail = evaluate(self.bound.failure, {"delta": subject.instance.delta})
            subject = replace(subject, tail=float(tail))
        return [subject, *(replace(subject, variant=variant) for variant in self.controls.values())]

    def tasks(self, context: Context) -> Sequence[Task]:
        seed = context.seed_for("runs")
        return [run for experiment in self._experiments(context) for run in experiment.tasks(seed)]

    def conclude(self, context: Context, results: Sequence[Trace]) -> Finding:
        experiments = self._experiments(context)
        regret, *controlled = expectations(experiments, results, context.alpha)
        instance, moment = experiments[0].instance, self.experiment.algorithm.moment
        bound = bound_value(self.bound, instance, moment)
        limit, uniform = bound.value, instance.uniform_regret
        if limit <= 0 < uniform:  # As log T is at T = 1.
            limit = 1e-300
        if limit == 0:
            return Finding(Status.VACUOUS, "Every arm is optimal, so no policy has any regret.")
        controls = [Control("uniform play", uniform > limit, uniform / limit)] + [
            Control(name, control.lower > limit, control.mean / limit)
            for name, control in zip(self.controls, controlled, strict=True)
        ]
        status, summary = self._judge(regret, bound, instance)
        if self.repair:
            summary += (
                f" Repaired, the bound is {bound_value(self.repair, instance, moment).value:,.6g}."
            )
        violated = status == Status.REFUTED
        return Finding(
            status,
            summary,
            regret.mean / limit,
            controls,
            [Power("bound", regret.lower / limit)] if 1e-3 < regret.lower / limit <= 1 else [],
            self._case(instance) if violated else None,
            {
                "regret": regret.mean,
                "regret_at_least": regret.lower,
                "bound": limit,
                "bound_exact": bound.exact,
                "bound_at_least": bound.lower,
                "uniform_regret": uniform,
                "horizon": instance.horizon,
                "informative_from": informative_from(bound, uniform / instance.horizon),
                "runs": len(results) // len(experiments),
            },
            [
                self._figure(
                    regret, dict(zip(self.controls, controlled, strict=True)), bound, instance
                )
            ],
        )

    def _judge(
        self, regret: Expectation, bound: BoundValue, instance: AnyInstance
    ) -> tuple[Status, str]:
        value = f"{bound.value:,.6g}"
        if not bound.exact:
            value = f"between {bound.lower:,.6g} and {value} (it could not be computed exactly)"
        summary = f"On {self.about}, regret is {regret.mean:,.6g} and the bound {value}."
        if regret.lower > bound.value * (1 + ROUNDING):
            if instance.sum_rounding > 0.01 * regret.mean / instance.horizon:
                return Status.INCONCLUSIVE, f"{summary} {_AT_THE_LIMIT}"
            return Status.REFUTED, f"{summary} The regret is at least {regret.lower:,.6g}."
        if instance.uniform_regret <= bound.value:
            start = informative_from(bound, instance.uniform_regret / instance.horizon)
            when = f"from T = {start:.3g}" if start else "at no horizon"
            return Status.VACUOUS, (
                f"{summary} Uniform play loses only {instance.uniform_regret:,.6g}; "
                f"the bound is informative {when}."
            )
        is_over = regret.mean > bound.value * (1 + ROUNDING)
        return Status.INCONCLUSIVE if is_over else Status.SUPPORTED, summary

    def _case(self, instance: AnyInstance) -> dict[str, Any]:
        return {
            "instance": instance.to_json(),
            "variant": self.experiment.variant.changes(),
            "runs": self.experiment.runs,
            "condition_on": list(self.experiment.condition_on),
        }

    def _figure(
        self,
        regret: Expectation,
        controls: Mapping[str, Expectation],
        bound: BoundValue,
        instance: AnyInstance,
    ) -> Figure:
        late = regret.checkpoints >= min(10, instance.horizon)
        rounds, title = regret.checkpoints[late], self.experiment.algorithm.title
        uniform = rounds * (instance.uniform_regret / instance.horizon)
        return Figure(
            f"{title} on {self.about}",
            "round",
            "regret",
            (
                Series(f"{title}: mean and range of runs", rounds, *regret.curves[:, late]),
                *(Series(name, rounds, runs.curves[0, late]) for name, runs in controls.items()),
                Series("uniform play", rounds, uniform),
                Series("bound", rounds, np.asarray(bound.curve(rounds)), style="limit"),
            ),
        )


def affordable_horizon(algorithm: Algorithm, instance: AnyInstance, effort: Effort) -> int:
    """The problem's horizon, or as much of it as one run may take at this effort."""
    allowed = _OBSERVATIONS[effort]
    if not algorithm.is_compiled:
        allowed /= 100
    if algorithm.keeps_samples:
        allowed = min(allowed, _OBSERVATIONS[Effort.QUICK] * min(effort.scale, 2))
    if instance.most_observations <= allowed or can_leap(algorithm, instance):
        return instance.horizon
    return int(instance.horizon * allowed / instance.most_observations)


def regret_on(experiment: Experiment, bound: RegretBound, effort: Effort) -> Check:
    """The check on a user's problem. A horizon too long for this effort is cut, and it says so."""
    instance, algorithm = experiment.instance, experiment.algorithm
    try:
        value = bound_value(bound, instance, algorithm.moment)
    except AssumptionError as error:
        return Unmet(name="problem", reason=str(error))
    about, horizon = "this problem", affordable_horizon(algorithm, instance, effort)
    if horizon < instance.horizon:
        start = informative_from(value, instance.uniform_regret / instance.horizon)
        if start and horizon < start <= instance.horizon:
            return _too_long(
                instance, start, effort, algorithm.keeps_samples or not algorithm.is_compiled
            )
        about = f"this problem's first {horizon:,} rounds"
        experiment = replace(experiment, instance=instance.changed(horizon=horizon))
    return Regret(name="problem", experiment=experiment, bound=bound, about=about)


def _too_long(instance: AnyInstance, start: float, effort: Effort, is_limited: bool) -> Check:
    needed = start * instance.most_observations / instance.horizon
    enough = [level for level in Effort if _OBSERVATIONS[level] > needed and level != effort]
    reason = f"The bound is informative from T = {start:.3g}, which"
    if enough and not is_limited:
        return Unmet(
            name="problem", reason=f"{reason} needs --effort {enough[0]}.", status=Status.SKIPPED
        )
    return Unmet(
        name="problem", reason=f"{reason} is too long to simulate.", status=Status.INCONCLUSIVE
    )
