"""Searches for a law that breaks a radius, when the estimator can only be run."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np
import sympy

from ....estimators.arrays import Flags
from ....estimators.formula import evaluate
from ...instances.laws import Finite
from .exact_search import Regime, extreme_law, starting_points
from .measuring import Attack, Measurement, count_chances, estimates_of, measure_attack
from .subjects import RadiusCase, RadiusClaim

OFFSET = 10.0  # Where the assumption leaves the mean free, it is this many units of the rewards.
_WORTH_REFINING = 0.7
_TRIALS = 700
_MANY_SAMPLES = 300_000
_SIZES = np.unique(np.r_[1:400, np.geomspace(400, 20_000, 200).astype(int)])
_DELTAS = np.unique(np.r_[np.outer((1, 2, 5), 10.0 ** -np.arange(1, 13)).ravel(), 0.9, 0.99])


class _Shape(NamedTuple):
    """Of a two-point law, as `extreme_law` takes it, and the tail of the counts to draw from."""

    chance: float
    spare: float
    is_mirrored: bool
    is_upper: bool
    mass: float


def _case(subject: RadiusClaim, regime: Regime, v: float, shape: _Shape) -> RadiusCase:
    assumption = subject.assumption
    law = extreme_law(assumption, regime.epsilon, shape.chance, shape.spare, shape.is_mirrored)
    if assumption.uses_v:
        unit = v ** (1 / assumption.order(regime.epsilon))
        shift = OFFSET * unit if assumption.allows_shifts else 0.0
        law = law.changed(scale=unit * (1 - 1e-11), shift=shift)
    return RadiusCase(law=law, v=v, **regime._asdict())


def _attack(subject: RadiusClaim, regime: Regime, v: float, shape: _Shape, trials: int) -> Attack:
    counts = np.arange(regime.n + 1)
    order = counts[::-1] if shape.is_upper else counts
    reached = np.cumsum(count_chances(order, regime.n, shape.chance)).searchsorted(shape.mass)
    low, high = sorted((int(order[0]), int(order[min(int(reached), regime.n)])))
    return Attack(setting=_case(subject, regime, v, shape), counts=(low, high), trials=trials)


def _around(shape: _Shape, step: float, reach: int) -> Iterator[_Shape]:
    return (
        shape._replace(chance=min(shape.chance * step**k, 0.95)) for k in range(-reach, reach + 1)
    )


def search(
    subject: RadiusClaim, regime: Regime, v: float, scale: int, seed: int, alpha: float
) -> Measurement:
    """Short trials pick a law. Fresh trials then judge it, so the search costs no false alarms."""
    if regime.n >= _MANY_SAMPLES:
        return _search_for_bias(subject, regime, v, seed, alpha)

    def tried(shape: _Shape, trials: int, heat: int, risk: float = 0.5) -> Measurement:
        return measure_attack(
            subject, _attack(subject, regime, v, shape, trials * scale), seed + heat, risk
        )

    def best(shapes: Iterable[_Shape], count: int, trials: int, heat: int) -> list[_Shape]:
        return sorted(shapes, key=lambda shape: -tried(shape, trials, heat).miss.estimate)[:count]

    judged, delta = [], regime.delta
    masses = [
        min(mass, 1.0) for mass in (1.08 * delta, 4 * delta, *([1.0] if delta >= 0.05 else []))
    ]
    for mass in dict.fromkeys(masses):
        starts = starting_points(subject.assumption, regime, 12)
        ways = product(starts, (False, True), (False, True) if mass < 1 else (False,))
        shapes = [_Shape(*start, flip, upper, mass) for start, flip, upper in ways]
        (leader,) = best(best(shapes, 5, 6 if mass < 1 else 20, 1), 1, 40, 2)
        if tried(leader, 40, 2).ratio > _WORTH_REFINING:
            (leader,) = best(_around(leader, 1.08, 4), 1, 300, 3)
        found = tried(leader, _TRIALS, 0, alpha / 9)
        if 0.9 < found.ratio <= 1 and mass < 1:  # A radius may be false by a hair.
            (leader,) = best(_around(leader._replace(mass=1.004 * delta), 1.007, 12), 1, 60, 4)
            found = max(found, tried(leader, _TRIALS, 5, alpha / 9), key=lambda each: each.ratio)
        if found.ratio > 1 and not found.violated:
            found = tried(leader, _TRIALS * max(20 // scale, 2), 0, alpha / 9)
        judged.append(found)
    return max(judged, key=lambda each: (each.violated, each.miss.estimate))


def _search_for_bias(
    subject: RadiusClaim, regime: Regime, v: float, seed: int, alpha: float
) -> Measurement:
    """A bias shows only at a large n/log(1/δ), but then in nearly every sample."""

    def least_miss(shape: _Shape) -> float:
        case, expected = _case(subject, regime, v, shape), regime.n * shape.chance
        assert isinstance(case.law, Finite)
        (rare, usual), spread = case.law.atoms[0], 3 * math.sqrt(expected)
        samples = np.full((2, regime.n), usual)
        for row, count in zip(samples, (expected - spread, expected + spread + 1), strict=True):
            row[np.linspace(regime.n - 1, 0, max(int(count), 0)).astype(int)] = rare
        shortfalls = case.law.mean - estimates_of(subject, case, samples)[0]
        return float(np.nan_to_num(max(shortfalls.min(), -shortfalls.max()), nan=np.inf))

    chances = np.geomspace(0.01 / regime.n, 0.3, 12).tolist()
    shapes = (_Shape(chance, 0.0, flip, False, 1.0) for chance in chances for flip in (False, True))
    leader = max(shapes, key=least_miss)
    found = measure_attack(subject, _attack(subject, regime, v, leader, 3), seed, alpha / 2)
    if least_miss(leader) > 0.3 * found.radius:
        for step in (1.7, 1.15, 1.04):
            leader = max(_around(leader, step, 2), key=least_miss)
    if least_miss(leader) <= found.radius:
        return found._replace(miss=found.miss._replace(estimate=least_miss(leader)))
    trials = math.ceil(1.3 * math.log(alpha / 4) / math.log(regime.delta))
    return measure_attack(subject, _attack(subject, regime, v, leader, trials), seed, alpha / 2)


def _allowed(subject: RadiusClaim, **values: Any) -> Flags:
    rules = (evaluate(rule, {"v": 1.0, **values}) for rule in subject.radius.preconditions)
    shape = np.broadcast_shapes(*map(np.shape, values.values()))
    return np.asarray(np.all(np.broadcast_arrays(np.ones(shape, np.bool_), *rules), axis=0))


def regimes(subject: RadiusClaim, largest: int) -> Iterator[Regime]:
    """Within the stated range, and above all at its edges."""
    conditions = sympy.Tuple(*subject.radius.preconditions)
    named = np.array([float(x) for x in conditions.atoms(sympy.Number) if x.is_finite and x > 0])
    near = np.r_[named, named * (1 + 1e-6), named * (1 - 1e-6)]
    deltas = np.unique(np.r_[_DELTAS, near[near < 1]])
    edges = np.r_[np.ceil(near), np.floor(near)]
    sizes = np.unique(np.r_[_SIZES, edges[(edges >= 1) & (edges < _MANY_SAMPLES)]]).astype(int)
    usual = (1.0, 0.5, 0.3) if subject.assumption.uses_epsilon else (1.0,)

    def fits(epsilon: float) -> Flags:
        return _allowed(subject, epsilon=epsilon, delta=deltas[:, None], n=sizes)

    others = (e for e in (*named[named < 1].tolist(), 0.9, 0.7, 0.2, 0.1) if fits(e).any())
    for epsilon in [e for e in usual if fits(e).any()] or list(islice(others, 2)):
        grid = fits(epsilon)
        rows = np.flatnonzero(grid.any(axis=1))
        found = set()
        for wanted in (0.1, 1e-4, 1e-9):
            row = rows[np.abs(np.log(deltas[rows] / wanted)).argmin()]
            delta, allowed = float(deltas[row]), sizes[grid[row]]
            blocks = math.ceil(-8 * math.log(delta))  # A median of means drops most at 2k - 1.
            more = {0.1: (2 * allowed[0] - 1, 2 * blocks - 1, 300, largest), 1e-4: (5, 500)}
            for size in (allowed[0], *more.get(wanted, ())):
                found.add(Regime(epsilon, delta, int(allowed[np.abs(allowed - size).argmin()])))
        yield from sorted(found, key=lambda regime: (-regime.delta, regime.n))
        for delta in deltas[_allowed(subject, epsilon=epsilon, delta=deltas, n=_MANY_SAMPLES)][-1:]:
            if delta >= 0.01:
                yield Regime(epsilon, min(float(delta), 0.99), _MANY_SAMPLES)
