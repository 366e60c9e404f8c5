"""Searches for a law that breaks a radius, when the estimator can only be run.

A law has two values, so a sample is a count of the rarer one, in a random order. Drawing that count
from one of its tails, whose probability is known, shows failures far rarer than 1/trials.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from ...estimators.arrays import Floats, Ints
from ...estimators.formula import evaluate
from ..claim import Check, Context, Task
from ..figure import Figure, Series
from ..instances.laws import Finite
from ..instances.model import Model
from ..stats import binomial_limits, quantile_limits
from ..verdict import Control, Finding, Power, Status
from .exact import binomial_terms
from .subjects import SIDES, Setting, Subject
from .worst_law import Regime, extreme_law, mirrored, starting_points

_OFFSET = 10.0  # Under a central moment the mean is free, and is this many times v^(1/p).
_WORTH_REFINING = 0.7
_TRIALS = 700
_SIZES = np.unique(np.r_[1:400, np.geomspace(400, 20_000, 200).astype(int)])


class Attack(Model):
    """A setting, and the counts of the law's first value on which the trials are conditioned."""

    setting: Setting
    counts: tuple[int, int]
    trials: int = Field(ge=1, le=10**6)


class Measured(NamedTuple):
    attack: Attack
    radius: float
    miss: float  # The one that is exceeded with probability δ,
    surely: float  # and a lower limit on it.
    chance: float  # A lower limit on the probability of passing the radius.
    error: str = ""

    @property
    def violated(self) -> bool:
        return self.chance > self.attack.setting.delta

    @property
    def ratio(self) -> float:
        return self.miss / self.radius if self.radius > 0 else math.inf


def _shortfalls(
    subject: Subject, attack: Attack, rng: np.random.Generator
) -> tuple[Floats, float, str]:
    """The mean less each estimate, the probability of the condition, and any error raised."""
    setting, counts = attack.setting, np.arange(attack.counts[0], attack.counts[1] + 1)
    assert isinstance(setting.law, Finite)
    trials = attack.trials
    (rare, usual), (chance, _) = setting.law.atoms
    weights = _binomial(counts, setting.n, chance)
    samples = np.full((trials, setting.n), usual)
    for row, count in zip(
        samples, rng.choice(counts, trials, p=weights / weights.sum()), strict=True
    ):
        row[rng.choice(setting.n, count, replace=False)] = rare
    try:
        with np.errstate(all="ignore"):
            found = subject.batch(samples, setting.epsilon, setting.v, setting.delta)
    except Exception as error:  # The estimator is the user's.
        return np.full(trials, np.nan), float(weights.sum()), f"{type(error).__name__}: {error}"
    return setting.law.mean - found, float(weights.sum()), ""


def measure(subject: Subject, attack: Attack, seed: int, alpha: float) -> Measured:
    """The worse of the two sides. An estimate that is no number misses on both."""
    setting, trials = attack.setting, attack.trials
    radius = float(evaluate(subject.radius.expression, setting.values))
    shortfalls, mass, error = _shortfalls(subject, attack, np.random.default_rng(seed))
    found = []
    for side, misses in zip(SIDES, (shortfalls, -shortfalls), strict=True):
        misses = np.where(np.isnan(misses), np.inf, misses)
        miss = quantile_limits(misses, min(setting.delta / mass, 1 - 1e-9), alpha / 2)
        chance = mass * binomial_limits(int((~(misses <= radius)).sum()), trials, alpha / 2).low
        sided = attack.model_copy(update={"setting": setting.model_copy(update={"side": side})})
        found.append(Measured(sided, radius, miss.estimate, miss.low, chance, error))
    return max(found, key=lambda each: (each.violated, each.miss))


class _Shape(NamedTuple):
    """Of a two-point law, as `extreme_law` takes it, and the tail of the counts to draw from."""

    chance: float
    spare: float
    is_mirrored: bool
    is_upper: bool
    mass: float


def _attack(subject: Subject, regime: Regime, v: float, shape: _Shape, trials: int) -> Attack:
    unit, counts = v ** (1 / (1 + regime.epsilon)), np.arange(regime.n + 1)
    law = extreme_law(subject.moment, regime.epsilon, shape.chance, shape.spare)
    law = mirrored(law) if shape.is_mirrored else law
    law = law.changed(
        scale=unit * (1 - 1e-11), shift=_OFFSET * unit * (subject.moment == "central")
    )
    order = counts[::-1] if shape.is_upper else counts
    reached = np.cumsum(_binomial(order, regime.n, shape.chance)).searchsorted(shape.mass)
    low, high = sorted((int(order[0]), int(order[min(int(reached), regime.n)])))
    return Attack(
        setting=Setting(law=law, v=v, **regime._asdict()), counts=(low, high), trials=trials
    )


def search(
    subject: Subject, regime: Regime, v: float, scale: int, seed: int, alpha: float
) -> Measured:
    """Heats pick a case. Fresh trials then judge it, so the search costs no false alarms."""

    def tried(shape: _Shape, trials: int, heat: int, risk: float = 0.5) -> Measured:
        return measure(
            subject, _attack(subject, regime, v, shape, trials * scale), seed + heat, risk
        )

    def best(shapes: Iterable[_Shape], count: int, trials: int, heat: int) -> list[_Shape]:
        return sorted(shapes, key=lambda shape: -tried(shape, trials, heat).miss)[:count]

    judged = []
    for mass in (1.08 * regime.delta, 4 * regime.delta, *[1.0] * (regime.delta >= 0.05)):
        starts = starting_points(subject.moment, regime, 12)
        ways = product(starts, (False, True), (False, True)[: 1 + (mass < 1)])
        shapes = [_Shape(*start, flip, upper, mass) for start, flip, upper in ways]
        (leader,) = best(best(shapes, 5, 6 if mass < 1 else 20, 1), 1, 40, 2)
        if tried(leader, 40, 2).ratio > _WORTH_REFINING:
            near = (
                leader._replace(chance=min(leader.chance * 1.08**k, 0.95)) for k in range(-4, 5)
            )
            (leader,) = best(near, 1, 300, 3)
        found = tried(leader, _TRIALS, 0, alpha / 6)
        if found.ratio > 1 and not found.violated:
            found = tried(leader, _TRIALS * max(20 // scale, 2), 0, alpha / 6)
        judged.append(found)
    return max(judged, key=lambda each: (each.violated, each.miss))


def _binomial(counts: Ints, n: int, chance: float) -> Floats:
    return binomial_terms(np.array(n), counts, chance, 1 - chance)


def regimes(subject: Subject, largest: int) -> Iterator[Regime]:
    """Within the stated range, and above all at its lower edge."""
    for epsilon, delta in product((1.0, 0.5, 0.3), (0.1, 1e-4, 1e-9)):
        values: dict[str, Any] = {"epsilon": epsilon, "delta": delta, "v": 1.0, "n": _SIZES}
        rules = (evaluate(rule, values) for rule in subject.radius.preconditions)
        allowed = _SIZES[np.all(np.broadcast_arrays(_SIZES, *rules), axis=0)]
        if allowed.size:
            blocks = math.ceil(-8 * math.log(delta))  # A median of means drops most at 2k - 1.
            wanted = {0.1: (2 * allowed[0] - 1, 2 * blocks - 1, 300, largest), 1e-4: (5, 500)}
            sizes = (allowed[0], *wanted.get(delta, ()))
            nearest = {int(allowed[np.abs(allowed - size).argmin()]) for size in sizes}
            yield from (Regime(epsilon, delta, size) for size in sorted(nearest))


@dataclass(frozen=True, kw_only=True)
class BlackBox(Check):
    subject: Subject
    only: Attack | None = None

    @property
    def method(self) -> str:
        return (
            "For ε from 0.3 to 1, δ from 1e-9 to 0.1 and n from the least allowed, a search over "
            "two-point laws at the moment bound. Fresh trials judge the worst, with exact binomial "
            "limits. Controls: the estimate 0, and a hundredth of the radius."
        )

    def narrowed_to(self, case: Mapping[str, Any]) -> Check:
        return replace(self, only=Attack.parse(case))

    def tasks(self, context: Context) -> Sequence[Task]:
        subject, scale = self.subject, context.effort.scale
        if self.only:
            regime = Regime(self.only.setting.epsilon, self.only.setting.delta, self.only.setting.n)
            seed = context.seed_for(regime)
            return [partial(measure, subject, self.only, seed, context.alpha)]
        found = list(regimes(subject, 3000 * min(scale, 6)))
        tasks = []
        for number, regime in enumerate(found):
            v = (1.0, 100.0, 0.01)[number % 3]
            v = 1.0 if subject.radius.unmet(v=v, **regime._asdict()) else v
            seed, alpha = context.seed_for(regime), context.alpha / len(found)
            tasks.append(partial(search, subject, regime, v, scale, seed, alpha))
        return tasks

    def conclude(self, context: Context, results: Sequence[Measured]) -> Finding:
        if broken := [each for each in results if each.violated]:
            return self._refuted(max(broken, key=lambda each: each.ratio))
        if self.only and (unmet := self.subject.unmet(self.only.setting)):
            return Finding(Status.NOT_APPLICABLE, f"It needs {unmet}.")
        worst = max(results, key=lambda each: each.ratio)
        refutable = max(each.surely / each.radius for each in results)
        reach = _OFFSET if self.subject.moment == "central" else 1.0
        idle = max(
            reach * each.attack.setting.v ** (1 / (1 + each.attack.setting.epsilon)) / each.radius
            for each in results
        )
        status = Status.INCONCLUSIVE if worst.ratio > 1 else Status.SUPPORTED
        return Finding(
            Status.VACUOUS if idle <= 1 else status,
            f"On {worst.attack.setting}, the deviation at probability δ is about {worst.miss:.4g} "
            f"and the radius {worst.radius:.4g}. No law found came closer."
            + " Even the estimate 0 is within the radius."
            * (idle <= 1),
            worst.ratio,
            [
                Control("the estimate 0", idle > 1, idle),
                Control("a hundredth of the radius", refutable > 0.01, 100 * worst.ratio),
            ],
            [Power("radius", refutable)] if 0 < refutable < 1 else [],
            figures=[self._figure(results)],
        )

    def _refuted(self, worst: Measured) -> Finding:
        setting = worst.attack.setting
        if unmet := self.subject.unmet(setting):
            return Finding(Status.NOT_APPLICABLE, f"It needs {unmet}.")
        summary = (
            f"On {setting}, the radius is {worst.radius:.4g}, and is passed on the {setting.side} "
            f"side with probability at least {worst.chance:.3g}."
        )
        if worst.error or not math.isfinite(worst.ratio):
            cause = f"the estimator raises {worst.error}" if worst.error else "it gives no number"
            summary = f"On {setting}, {cause}. Is a condition on n or δ missing from `requires`?"
        case = worst.attack.to_json()
        return Finding(Status.REFUTED, summary, worst.ratio, case=case)

    def _figure(self, results: Sequence[Measured]) -> Figure:
        sizes = np.array([each.attack.setting.n for each in results])
        deltas = np.array([each.attack.setting.delta for each in results])
        ratio, low = np.array([(each.ratio, each.surely / each.radius) for each in results]).T
        series = [
            Series(
                f"δ = {delta:g}", sizes[at], ratio[at], np.maximum(low[at], 0), ratio[at], "points"
            )
            for delta in np.unique(deltas)
            for at in [deltas == delta]
        ]
        limit = Series("the radius", [sizes.min(), sizes.max()], [1, 1], style="limit")
        title = f"Worst laws for {self.subject.name}, with lower limits"
        return Figure(
            title, "samples, n", "deviation over the radius", (*series, limit), log_y=False
        )
