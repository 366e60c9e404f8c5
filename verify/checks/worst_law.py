"""A search over two-point laws for the one on which an estimator strays farthest."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...estimators.catalog import Moment
from ...estimators.errors import InputError
from ..instances.laws import Finite, two_point
from .subjects import Setting, Subject

_JUST_INSIDE = 1 - 1e-13  # Keeps the moment at most 1 after rounding.


class Regime(NamedTuple):
    epsilon: float
    delta: float
    n: int


class Worst(NamedTuple):
    ratio: float  # The miss that has probability above δ, over the radius.
    setting: Setting


def extreme_law(moment: Moment, epsilon: float, chance: float, spare: float = 0.0) -> Finite:
    """A two-point law whose moment is 1, with a large value that has this chance.

    Under a raw moment, the other value takes the share |spare| of it, on the side of spare's sign.
    """
    order = 1 + epsilon
    if moment == "central":
        width = (chance * (1 - chance) ** order + (1 - chance) * chance**order) ** (-1 / order)
        width *= _JUST_INSIDE
        return two_point(width * (1 - chance), chance, -width * chance)
    rare = ((1 - abs(spare)) / chance) ** (1 / order) * _JUST_INSIDE
    usual = math.copysign((abs(spare) / (1 - chance)) ** (1 / order), spare) * _JUST_INSIDE
    return two_point(rare, chance, usual)


def starting_points(moment: Moment, regime: Regime, count: int) -> Iterator[tuple[float, float]]:
    """Pairs of a chance and a spare share, from laws that are rarely seen to even ones."""
    rarest = regime.delta / regime.n
    typical = np.geomspace(min(0.3 / regime.n, 0.1), 0.9, count)
    for chance in (1.1 * rarest, 3 * rarest, *typical.tolist()):
        for spare in (0.0, -0.2) if moment == "raw" else (0.0,):
            yield min(chance, 0.9), spare


def mirrored(law: Finite) -> Finite:
    return Finite(values=tuple(-value for value in law.values), probabilities=law.probabilities)


def search(subject: Subject, regime: Regime, steps: int, seed: int) -> Worst:
    """A grid, then random steps from its best point. By symmetry, v = 1 and one side suffice."""
    radius = subject.radius(v=1.0, **regime._asdict())

    def measure(
        chance: float, spare: float, mirror: bool
    ) -> tuple[float, float, float, bool, Setting]:
        law = extreme_law(subject.moment, regime.epsilon, chance, spare)
        setting = Setting(law=mirrored(law) if mirror else law, v=1.0, **regime._asdict())
        miss = subject.exact_misses(setting).exceeded_with(regime.delta * (1 + 1e-9))
        return miss / radius, chance, spare, mirror, setting

    starts = starting_points(subject.moment, regime, count=12)
    best = _highest([measure(*point, mirror) for point in starts for mirror in (False, True)])
    rng = np.random.default_rng(seed)
    for stride in np.geomspace(0.5, 0.02, steps):
        _, chance, spare, mirror, _ = best
        chance = min(chance * math.exp(stride * rng.normal()), 0.999)
        spare = float(np.clip(spare + stride * rng.normal() / 3, -0.99, 0.99))
        best = _highest([best, measure(chance, spare, mirror)])
    return Worst(best[0], best[-1])


def _highest(
    tries: Sequence[tuple[float, float, float, bool, Setting]],
) -> tuple[float, float, float, bool, Setting]:
    return max(tries, key=lambda entry: entry[0])


def with_more_atoms(subject: Subject, worst: Worst, atoms: int, steps: int, seed: int) -> Worst:
    """Random steps among laws of this many values, which start by splitting one of the worst's."""
    rng, setting = np.random.default_rng(seed), worst.setting
    radius, order = subject.radius(**setting.values), 1 + setting.epsilon
    for stride in np.geomspace(0.3, 0.01, steps):
        assert isinstance(worst.setting.law, Finite)
        values, chances = worst.setting.law.atoms
        if len(values) < atoms:
            split, share = rng.integers(len(values)), rng.uniform(0.05, 0.5)
            values = np.r_[values, values[split] + stride * np.ptp(values) * rng.normal()]
            chances = np.r_[chances, share * chances[split]]
            chances[split] *= 1 - share
        else:
            values, chances = (
                x * np.exp(stride * rng.normal(size=atoms)) for x in (values, chances)
            )
        law = Finite(values=tuple(values), probabilities=tuple(chances / chances.sum()))
        unit = _JUST_INSIDE * law.moment(subject.moment, order) ** (-1 / order)
        tried = setting.changed(law=law.changed(values=tuple(values * unit)))
        try:
            miss = subject.exact_misses(tried).exceeded_with(setting.delta * (1 + 1e-9))
        except InputError:  # Its exact law has too many outcomes.
            break
        worst = max(worst, Worst(miss / radius, tried), key=lambda each: each.ratio)
    return worst
