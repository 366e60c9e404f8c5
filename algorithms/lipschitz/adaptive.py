"""ADTM, ADMM and the zooming baseline."""

import math
from collections.abc import Callable
from functools import partial

from ...estimators.bank import Bank
from ...estimators.empirical import plain_means
from ...estimators.median import medians_of_means
from ...estimators.streaming import streaming_medians
from ...estimators.truncated import truncated_means
from ..algorithm import Algorithm
from ..problem import Problem
from ..variant import Variant
from .space import space_of
from .zoomer import Phase, Zoomer


def _level(problem: Problem, variant: Variant) -> float:
    return 2 * math.log(problem.horizon) - math.log(variant.delta or problem.delta)


def _adtm(problem: Problem, variant: Variant) -> Zoomer:
    """Algorithm 2: the threshold has ν, and the radius has ν̄ of equation 11."""
    epsilon, v = problem.epsilon, problem.v
    raised = max(1.0, v ** (-1 / (1 + epsilon)) / (12 * math.sqrt(2)))
    bank = partial(truncated_means, epsilon=epsilon, v=v, constant=4 * raised * variant.multiplier)
    return Zoomer(space_of(problem), bank, lambda _: Phase(_level(problem, variant)), variant)


def _admm(problem: Problem, variant: Variant, streaming: bool = False) -> Zoomer:
    """Algorithm 4, with σ̄ of equation 13."""
    level, v = _level(problem, variant) + 1 / 8, max(problem.v, 1 / (36 * math.sqrt(2)))
    medians: Callable[..., Bank] = (
        partial(streaming_medians, level=level) if streaming else medians_of_means
    )
    bank = partial(
        medians, epsilon=problem.epsilon, v=v, multiplier=variant.multiplier, level_factor=16
    )
    return Zoomer(space_of(problem), bank, lambda _: Phase(level, math.ceil(16 * level)), variant)


def _zooming(problem: Problem, variant: Variant) -> Zoomer:
    """Phase i lasts 2^i rounds, with the radius v^(1/p)·2^(i/3)/√n."""
    bank = partial(plain_means, scale=variant.multiplier * problem.v ** (1 / (1 + problem.epsilon)))
    return Zoomer(space_of(problem), bank, lambda i: Phase(4 ** (i / 3), rounds=2**i), variant)


_COMMON = ("multiplier", "optimism", "reach")
_WITH_DELTA = (*_COMMON, "delta")
adtm = Algorithm("adtm", "ADTM", "raw", _WITH_DELTA, _adtm, "lipschitz")
admm = Algorithm("admm", "ADMM", "central", _WITH_DELTA, _admm, "lipschitz", keeps_samples=True)
admm_streaming = Algorithm(
    "admm-streaming",
    "streaming ADMM",
    "central",
    _WITH_DELTA,
    partial(_admm, streaming=True),
    "lipschitz",
)
zooming = Algorithm("zooming", "zooming", "central", _COMMON, _zooming, "lipschitz")
