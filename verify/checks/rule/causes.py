"""Names what a policy does instead: another algorithm, a variant, or a fitted constant."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ....algorithms import ALGORITHMS
from ....algorithms.rules.rule import FreeConstant, Reading
from .judge import Judge, Record

_LONGEST = 30_000
_SURVIVES = 2 * math.log(_LONGEST)
_SECONDS = 8.0
_ROUND_NUMBERS = (0.5, 2.0, 0.25, 4.0, 2**-0.5, 2**0.5, 0.1, 0.05, 0.01, 1e-3, 1e-4)


class _Suspect(NamedTuple):
    words: str  # With {0} for its value.
    judge_at: Callable[[float], Judge]
    logarithms: tuple[float, float]


def likely_cause(judge: Judge, records: Sequence[Record]) -> str:
    """The first record must be one that the judge refuses. A cause must explain them all."""
    breach, deadline = judge.ruling(records[0]).breach, time.monotonic() + _SECONDS
    if judge.rule.is_statistical:
        return f"look {judge.rule.suspects}"
    if breach is None or breach.round > _LONGEST:
        return "it follows the rule for long, so look for a limit on a count or on storage"
    records = [record.until(min(max(4 * breach.round, 2500), _LONGEST)) for record in records]
    judge = judge.but()
    judge.readings = _likeliest(judge, records[0])
    for description, other in _variants(judge):
        if time.monotonic() < deadline and other.fits(records):
            return f"it matches {description}"
    deadline = time.monotonic() + _SECONDS
    for constant in _constants(judge):
        for value in _candidates(constant, records, deadline):
            if constant.judge_at(value).fits(records):
                shown = (
                    f"{value:g}"
                    if value >= 1e-3
                    else np.format_float_scientific(value, 5, trim="-", exp_digits=1)
                )
                return f"it matches {judge.algorithm.title} with {constant.words.format(shown)}"
    return f"no named variant or single constant explains it; check {judge.rule.suspects}"


def _lasts(judge: Judge, reading: Reading, record: Record) -> float:
    breach = judge.under(reading, record).breach
    return math.log(breach.round) if breach else _SURVIVES


def _likeliest(judge: Judge, record: Record) -> list[Reading]:
    """A few for each clock."""
    ranked = sorted(
        judge.readings, key=lambda r: (r.clock**2 + r.clock / 2, -_lasts(judge, r, record))
    )
    return [each for _, alike in groupby(ranked, lambda r: r.clock) for each in list(alike)[:3]]


def _variants(judge: Judge) -> Iterator[tuple[str, Judge]]:
    algorithm, title = judge.algorithm, judge.algorithm.title
    switches = {
        each.name: (each.metadata["switch"], not each.default)
        for each in fields(algorithm.parameter_type)
        if "switch" in each.metadata
    }
    greedy = (
        {"multiplier": ("with no exploration", 0)} if "multiplier" in algorithm.parameters else {}
    )
    for name, (words, value) in (switches | greedy).items():
        yield (
            f"{title} {words} (--param {name}={str(value).lower()})",
            judge.but(None, **{name: value}),
        )
    for other in ALGORITHMS.values():
        if other is not algorithm and other.rule_for and type(other.rule()) is type(judge.rule):
            yield f"{other.title} (--as {other.name})", Judge(other, {}, judge.rule.false_alarms)
    for slip in judge.rule.slips():
        yield f"{title} {slip.words}", _read(judge.but(slip.rule), **slip.reading)


def _read(judge: Judge, **changes: Any) -> Judge:
    other = judge.but()
    other.readings = list(dict.fromkeys(each._replace(**changes) for each in judge.readings))
    return other


def _constants(judge: Judge) -> Iterator[_Suspect]:
    def with_parameter(name: str, value: float) -> Judge:
        return judge.but(None, **{name: value})

    def with_rule(constant: FreeConstant, value: float) -> Judge:
        return judge.but(constant.rule_at(value))

    for each in fields(judge.algorithm.parameter_type):
        if fit := each.metadata.get("fitted"):
            words = f"{fit.words} (--param {each.name}={{0}})"
            yield _Suspect(words, partial(with_parameter, each.name), fit.logarithms)
    for constant in judge.rule.free_constants():
        yield _Suspect(constant.words, partial(with_rule, constant), constant.logarithms)


def _candidates(constant: _Suspect, records: Sequence[Record], deadline: float) -> Iterator[float]:
    low, high = constant.logarithms
    near_one = [1 + step / 100 for step in (*range(-5, 6), -10, 10)]
    for value in (*_ROUND_NUMBERS, *near_one):
        if low < math.log(value) < high and time.monotonic() < deadline:
            yield value
    readings = constant.judge_at(0.5).readings
    for reading in (next(alike) for _, alike in groupby(readings, lambda each: each.clock)):
        if best := _longest_lived(constant, reading, records, deadline):
            rounded = dict.fromkeys(float(f"{best:.{digits}g}") for digits in range(1, 10))
            yield from (value for value in rounded if math.log(value) < high)


def _longest_lived(
    constant: _Suspect, reading: Reading, records: Sequence[Record], deadline: float
) -> float | None:
    """The nearer the constant, the later the first breach, so the search closes in on that."""
    low, high = constant.logarithms
    for points in (15, *[7] * 14):
        if time.monotonic() > deadline:
            break
        grid = np.linspace(low, high, points)
        judges = (constant.judge_at(math.exp(x)) for x in grid)
        scores = np.array([sum(_lasts(j, reading, record) for record in records) for j in judges])
        best = np.flatnonzero(scores == scores.max())
        if scores.max() > len(records) * _SURVIVES - 1e-9:
            return math.exp(grid[best].mean())
        if len(best) == points:
            break
        if len(best) > 2:  # Far off, the score is flat, so the peak lies at the plateau's edge.
            best = best[:1] if best[-1] == points - 1 else best[-1:] if best[0] == 0 else best
        low, high = grid[max(best[0] - 1, 0)], grid[min(best[-1] + 1, points - 1)]
    return None
