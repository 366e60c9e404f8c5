"""How often an estimator passes its radius in one case: exactly, or within confidence limits.

A sample from a law of two values is a count of the rarer one, in a random order. Drawing that count
from one of its tails, whose probability is known, shows failures far rarer than 1/trials.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from ....estimators.arrays import Floats, Ints
from ....estimators.formula import evaluate
from ...instances.laws import Finite, rounding_of_mean
from ...instances.model import Model
from ...stats import Range, binomial_limits, quantile_limits
from .exact import binomial_terms
from .subjects import SIDES, RadiusCase, RadiusClaim

_VALUES_AT_ONCE = 2**22
_CROSS_CHECK_VALUES = 2_000_000


class Attack(Model):
    """A case, and the counts of the law's first value on which the trials are conditioned."""

    setting: RadiusCase
    counts: tuple[int, int]
    trials: int = Field(ge=1, le=10**6)


class Measurement(NamedTuple):
    case: RadiusCase
    radius: float
    miss: Range  # The one that is exceeded with probability δ.
    chance: Range  # Of passing the radius.
    attack: Attack | None = None
    is_exact: bool = False
    error: str = ""  # What the estimator raised.

    @property
    def violated(self) -> bool:
        return self.chance.low > self.case.delta

    @property
    def ratio(self) -> float:
        return self.miss.estimate / self.radius if self.radius > 0 else math.inf

    @property
    def witness(self) -> dict[str, Any]:
        return (self.attack.changed(setting=self.case) if self.attack else self.case).to_json()


def _radius(subject: RadiusClaim, case: RadiusCase) -> float:
    return float(evaluate(subject.radius.expression, case.values))


def judge_shortfalls(
    subject: RadiusClaim, case: RadiusCase, shortfalls: Floats, alpha: float, mass: float = 1.0
) -> Measurement:
    """From the mean less each of some independent estimates: the worse of the two sides.

    The trials were conditioned on an event of probability `mass`. NaN misses on both sides.
    """
    radius, found = _radius(subject, case), []
    beyond = radius + rounding_of_mean(case.law, case.n)
    for side, misses in zip(SIDES, (shortfalls, -shortfalls), strict=True):
        misses = np.where(np.isnan(misses), np.inf, misses)
        miss = quantile_limits(misses, min(case.delta / mass, 1 - 1e-9), alpha / 2)
        share = binomial_limits(int((~(misses <= beyond)).sum()), len(misses), alpha / 2)
        chance = Range(mass * share.estimate, mass * share.low, mass * share.high + 1 - mass)
        found.append(Measurement(case.model_copy(update={"side": side}), radius, miss, chance))
    return max(found, key=lambda each: (each.violated, each.miss.estimate))


def measure_sampled(
    subject: RadiusClaim, case: RadiusCase, trials: int, seed: int, alpha: float
) -> Measurement:
    return judge_shortfalls(
        subject, case, subject.sampled_misses(case.changed(side="lower"), trials, seed), alpha
    )


def measure_attack(subject: RadiusClaim, attack: Attack, seed: int, alpha: float) -> Measurement:
    case, rng = attack.setting, np.random.default_rng(seed)
    assert isinstance(case.law, Finite)
    (rare, usual), (chance, _) = case.law.atoms
    counts = np.arange(attack.counts[0], attack.counts[1] + 1)
    weights = count_chances(counts, case.n, chance)
    drawn = rng.choice(counts, attack.trials, p=weights / weights.sum())
    estimates, error = [], ""
    for some in np.array_split(drawn, min(1 + len(drawn) * case.n // _VALUES_AT_ONCE, len(drawn))):
        samples = np.full((len(some), case.n), usual)
        for row, count in zip(samples, some, strict=True):
            row[rng.choice(case.n, count, replace=False)] = rare
        found, raised = estimates_of(subject, case, samples)
        estimates.append(found)
        error = error or raised
    shortfalls = case.law.mean - np.concatenate(estimates)
    measured = judge_shortfalls(subject, case, shortfalls, alpha, min(float(weights.sum()), 1.0))
    return measured._replace(attack=attack, error=error)


def estimates_of(subject: RadiusClaim, case: RadiusCase, samples: Floats) -> tuple[Floats, str]:
    """One for each row; or NaN, and the error that the estimator raised."""
    try:
        with np.errstate(all="ignore"):
            return subject.batch(samples, case.epsilon, case.v, case.delta), ""
    except Exception as error:  # The estimator is the user's.
        return np.full(len(samples), np.nan), f"{type(error).__name__}: {error}"


def count_chances(counts: Ints, n: int, chance: float) -> Floats:
    return binomial_terms(np.array(n), counts, chance, 1 - chance)


def measure_exactly(subject: RadiusClaim, case: RadiusCase) -> Measurement:
    """On the case's own side."""
    radius, misses = _radius(subject, case), subject.exact_misses(case)
    chance = misses.probability_above(radius + rounding_of_mean(case.law, 1))
    miss = misses.exceeded_with(case.delta)
    return Measurement(
        case, radius, Range(miss, miss, miss), Range(chance, chance, chance), is_exact=True
    )


def code_follows_its_law(subject: RadiusClaim, case: RadiusCase, seed: int, alpha: float) -> bool:
    """Whether the code reaches and passes some quantiles as often as the exact law says."""
    trials = max(50, min(20_000, _CROSS_CHECK_VALUES // case.n))
    sampled, misses = subject.sampled_misses(case, trials, seed), subject.exact_misses(case)
    rounding = 1e-9 * np.abs(misses.values).max()
    quantiles = [misses.exceeded_with(tail) for tail in (case.delta, 0.1, 0.5, 0.9)]
    points = np.add.outer(quantiles, (-rounding, rounding)).ravel()
    for point in points:
        seen = binomial_limits(int((sampled > point).sum()), trials, alpha / (2 * len(points)))
        if not seen.low - 1e-9 <= misses.probability_above(point) <= seen.high + 1e-9:
            return False
    return True
