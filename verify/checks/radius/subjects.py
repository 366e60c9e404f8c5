"""Estimators as the concentration checks see them: running code, and its exact law."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from ....estimators import median_bounds, truncated_bounds
from ....estimators.arrays import Floats
from ....estimators.assumptions import CENTRAL_MOMENT, Assumption
from ....estimators.catalog import MEAN, MOM, TEM
from ....estimators.estimator import Estimator
from ....estimators.formula import Formula
from ...instances.laws import AnyLaw, Discrete
from ...instances.model import Model
from . import exact
from .exact import Distribution

Side = Literal["lower", "upper"]
SIDES: tuple[Side, ...] = ("lower", "upper")
Layout = Callable[[int, int], list[tuple[int, int]]]

_VALUES_AT_ONCE = 2**21


class RadiusCase(Model):
    """One case of a concentration claim. On the "lower" side, the estimate falls short."""

    law: AnyLaw
    epsilon: float = Field(gt=0, le=1)
    v: float = Field(gt=0)
    delta: float = Field(gt=0, lt=1)
    n: int = Field(ge=1, le=10**7)
    side: Side = "lower"

    @property
    def values(self) -> dict[str, float]:
        return {"epsilon": self.epsilon, "v": self.v, "delta": self.delta, "n": self.n}

    def __str__(self) -> str:
        return f"{self.law}, ε={self.epsilon:g}, v={self.v:.5g}, δ={self.delta:g}, n={self.n:,}"


@dataclass(frozen=True)
class RadiusClaim:
    """An estimator, and a radius that it is said to exceed with probability at most δ a side."""

    name: str
    assumption: Assumption
    radius: Formula
    batch: Callable[[Floats, float, float, float], Floats] = field(repr=False)
    # The estimate's law, from the samples' atoms.
    law_of: Callable[[Distribution, RadiusCase], Distribution] | None = field(
        default=None, repr=False
    )

    def with_radius(self, name: str, radius: Formula) -> "RadiusClaim":
        return replace(self, name=name, radius=radius)

    def unmet(self, setting: RadiusCase) -> str | None:
        """The assumption that this setting breaks, if any."""
        needed = self.assumption.least_v(setting.law, setting.epsilon)
        if needed > setting.v * (1 + 1e-12):
            return (
                f"samples {self.assumption.words}, but v = {setting.v:g} and the law needs "
                f"{needed:g}"
            )
        return self.radius.unmet(**setting.values)

    def exact_misses(self, setting: RadiusCase) -> Distribution:
        """The law of the distance by which the estimate misses the mean on the setting's side."""
        assert self.law_of is not None
        assert isinstance(setting.law, Discrete)
        sign = 1 if setting.side == "lower" else -1  # These estimators are odd in the samples.
        values, probabilities = setting.law.atoms
        estimates = self.law_of(Distribution(sign * values, probabilities), setting)
        return Distribution(sign * setting.law.mean - estimates.values, estimates.probabilities)

    def sampled_misses(self, setting: RadiusCase, trials: int, seed: int) -> Floats:
        """The same distance, in independent trials of the running code."""
        rng, n = np.random.default_rng(seed), setting.n
        at_once = max(1, _VALUES_AT_ONCE // n)
        estimates = []
        for done in range(0, trials, at_once):
            samples = setting.law.draw(rng, min(at_once, trials - done) * n).reshape(-1, n)
            estimates.append(self.batch(samples, setting.epsilon, setting.v, setting.delta))
        shortfalls = setting.law.mean - np.concatenate(estimates)
        return shortfalls if setting.side == "lower" else -shortfalls


def dropping_remainder(n: int, k: int) -> list[tuple[int, int]]:
    return [(n // k, n // k)] * k


def balanced(n: int, k: int) -> list[tuple[int, int]]:
    return [(size, size) for size in (n // k + (block < n % k) for block in range(k))]


def rounding_up(n: int, k: int) -> list[tuple[int, int]]:
    """Blocks of ⌈n/k⌉, where the samples that are missing count as 0."""
    size = math.ceil(n / k)
    return [(min(size, max(n - block * size, 0)), size) for block in range(k)]


def at_most_n_blocks(n: int, k: int) -> list[tuple[int, int]]:
    return dropping_remainder(n, min(n, k))


def median_reading(name: str, layout: Layout, radius: Formula) -> RadiusClaim:
    """The median of means with another way to cut the blocks."""

    def batch(samples: Floats, epsilon: float, v: float, delta: float) -> Floats:
        sizes, divisors = np.array(
            layout(samples.shape[-1], int(median_bounds.BLOCKS(delta=delta)))
        ).T
        blocks = np.split(samples, np.cumsum(sizes), axis=-1)[:-1]
        sums = np.stack([block.sum(axis=-1) for block in blocks], axis=-1)
        return np.asarray(np.median(sums / divisors, axis=-1))

    return RadiusClaim(name, CENTRAL_MOMENT, radius, batch, partial(_median_law, layout))


def _median_law(layout: Layout, atoms: Distribution, setting: RadiusCase) -> Distribution:
    blocks = int(median_bounds.BLOCKS(delta=setting.delta))
    return exact.median_of_means(atoms, layout(setting.n, blocks))


def _truncated_law(atoms: Distribution, setting: RadiusCase) -> Distribution:
    indices = np.arange(1, setting.n + 1)
    return exact.truncated_mean(
        atoms,
        truncated_bounds.THRESHOLD(
            epsilon=setting.epsilon, v=setting.v, delta=setting.delta, n=indices
        ),
    )


def _mean_law(atoms: Distribution, setting: RadiusCase) -> Distribution:
    total = exact.sum_of_draws(atoms, setting.n)
    return Distribution(total.values / setting.n, total.probabilities)


def subject_of(
    estimator: Estimator, law_of: Callable[[Distribution, RadiusCase], Distribution] | None = None
) -> RadiusClaim:
    return RadiusClaim(
        f"the {estimator.title}", estimator.assumption, estimator.radius, estimator.batch, law_of
    )


TRUNCATED_MEAN = subject_of(TEM, _truncated_law)
MEDIAN_OF_MEANS = subject_of(MOM, partial(_median_law, dropping_remainder))
PLAIN_MEAN = subject_of(MEAN, _mean_law)


def plain_mean_for(subject: RadiusClaim) -> RadiusClaim:
    """A control: the plain mean, held to a robust estimator's radius."""
    return replace(PLAIN_MEAN, assumption=subject.assumption, radius=subject.radius)
