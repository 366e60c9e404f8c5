"""Pairs each estimator's code with the radius that is stated for it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from . import empirical, empirical_bounds, median, median_bounds, truncated, truncated_bounds
from .arrays import Floats
from .bank import Bank
from .formula import Formula

Moment = Literal["raw", "central"]


@dataclass(frozen=True)
class Estimator:
    """An estimator of the mean, the moment that v must bound, and its one-sided radius."""

    name: str
    title: str
    moment: Moment
    radius: Formula
    # Both take epsilon, v and delta. The first also takes samples, along the last axis.
    batch: Callable[[Floats, float, float, float], Floats] = field(repr=False)
    incremental: Callable[[float, float, float], tuple[Bank, float]] = field(repr=False)
    # What the estimate depends on, besides the samples' values.
    uses_order: bool = field(default=True, repr=False)
    uses_v: bool = field(default=True, repr=False)


TEM = Estimator(
    "tem",
    "truncated mean",
    "raw",
    truncated_bounds.RADIUS,
    truncated.batch,
    lambda epsilon, v, delta: (truncated.truncated_means(1, epsilon, v), -math.log(delta)),
)
MOM = Estimator(
    "mom",
    "median of means",
    "central",
    median_bounds.RADIUS,
    lambda samples, epsilon, v, delta: median.batch(samples, delta),
    lambda epsilon, v, delta: (median.medians_of_means(1, epsilon, v), 1 / 8 - math.log(delta)),
    uses_v=False,
)
MEAN = Estimator(
    "mean",
    "plain mean",
    "central",
    empirical_bounds.RADIUS,
    lambda samples, epsilon, v, delta: empirical.batch(samples),
    lambda epsilon, v, delta: (
        empirical.exact_mean((2 * v / delta) ** (1 / (1 + epsilon)), epsilon / (1 + epsilon)),
        1.0,
    ),
    uses_order=False,
    uses_v=False,
)

ESTIMATORS = {estimator.name: estimator for estimator in (TEM, MOM, MEAN)}
