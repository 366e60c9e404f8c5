"""Names what a policy does instead: another algorithm, a variant, or a fitted constant."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from sympy import Max

from ...algorithms import ALGORITHMS
from ...algorithms.variant import Variant
from ...estimators.formula import Formula
from ...estimators.symbols import delta, epsilon, n, t
from ..checks.rules.catalog import RULES
from ..checks.rules.index import IndexRule
from ..checks.rules.rule import Reading
from ..checks.rules.sweeps import SweepRule
from ..checks.rules.zooming import ZoomRule
from .judging import Judge, Record

_LONGEST = 30_000
_SURVIVES = 2 * math.log(_LONGEST)
_SECONDS = 8.0
_ROUND_NUMBERS = (0.5, 2.0, 0.25, 4.0, 2**-0.5, 2**0.5, 0.1, 0.05, 0.01, 1e-3, 1e-4)
_SUSPECTS: dict[type, str] = {
    IndexRule: "the clock, the radius, and how a sample enters the estimate (its sign, its block)",
    SweepRule: "each epoch's length and accuracy, and which samples the estimates use",
    ZoomRule: "the radius and its floor, the replay, the estimate, and the search for a gap",
}


class _Constant(NamedTuple):
    words: str  # With {0} for its value.
    judge_at: Callable[[float], Judge]
    logarithms: tuple[float, float]


def likely_cause(judge: Judge, records: Sequence[Record]) -> str:
    """The first record must be one that the judge refuses. A cause must explain them all."""
    breach, deadline = judge.ruling(records[0]).breach, time.monotonic() + _SECONDS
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
    suspects = _SUSPECTS.get(type(judge.rule), "the arms that it chooses among, and their index")
    return f"no named variant or single constant explains it; check {suspects}"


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
    algorithm, rule, title = judge.algorithm, judge.rule, judge.algorithm.title
    flags: dict[str, tuple[str, object]] = {
        "side_observations": ("without side observations", False),
        "retruncate": ("with every sample truncated anew in each round", True),
        "sharp": ("with our certified radius", True),
        "multiplier": ("with no exploration", 0),
    }
    for name, (words, value) in flags.items():
        if name in algorithm.parameters:
            setting = f"--param {name}={str(value).lower()}"
            yield f"{title} {words} ({setting})", judge.but(None, **{name: value})
    for other in ALGORITHMS.values():
        alike = (other.kind == "lipschitz") == (algorithm.kind == "lipschitz")
        if alike and other is not algorithm and type(RULES.get(other.name)) is type(rule):
            yield f"{other.title} (--as {other.name})", Judge(other, Variant())
    if stated := _statement(judge):
        if stated.blocks:
            yield f"{title} with the whole remainder in the last block", _read(judge, blocks="lump")
        if stated.blocks or stated.threshold:
            yield f"{title} with the plain mean", _restated(judge, threshold=None, blocks=None)
        for more in (1, -1) if stated.blocks else ():
            blocks = Formula(stated.blocks.expression + more)
            yield f"{title} with {more:+} on the number of blocks", _restated(judge, blocks=blocks)
    if isinstance(rule, IndexRule):
        yield from ((f"{title} {words}", other) for words, other in _of_an_index(judge, rule))


def _of_an_index(judge: Judge, rule: IndexRule) -> Iterator[tuple[str, Judge]]:
    yield "after first pulling every arm once", _read(judge, forced_start=True)
    yield "with indices refreshed only when an arm is observed", _read(judge, stale_indices=True)
    for power in (1, 2, 3, 4, 8):
        yield f"with δ = t^-{power}", _restated(judge, confidence=Formula(Max(t, 2) ** -power))
    yield "with samples truncated only on arrival", _restated(judge, retruncates=False)
    misprinted = rule.index.bonus.expression.replace(
        lambda part: part.is_Pow and part.has(n, delta) and part.exp.has(epsilon),
        lambda part: part.base ** (part.exp / epsilon),
    )
    yield "with 1/(1+ε) as the radius's exponent", _restated(judge, bonus=Formula(misprinted))


_FIELDS: dict[type, str] = {IndexRule: "index", SweepRule: "epochs", ZoomRule: "zoom"}


def _statement(judge: Judge) -> Any:
    return getattr(judge.rule, _FIELDS.get(type(judge.rule), ""), None)


def _restated(judge: Judge, **changes: Any) -> Judge:
    rule: Any = judge.rule
    return judge.but(replace(rule, **{_FIELDS[type(rule)]: replace(_statement(judge), **changes)}))


def _read(judge: Judge, **changes: Any) -> Judge:
    other = judge.but()
    other.readings = list(dict.fromkeys(each._replace(**changes) for each in judge.readings))
    return other


def _constants(judge: Judge) -> Iterator[_Constant]:
    def with_parameter(name: str, value: float) -> Judge:
        return judge.but(None, **{name: value})

    def with_factor(name: str, value: float) -> Judge:
        return _restated(judge, **{name: getattr(_statement(judge), name).times(value)})

    scaled = "epochs" if isinstance(judge.rule, SweepRule) else "radius"
    for name, words, logarithms in (
        ("multiplier", f"its {scaled} multiplied by {{0}}", (-7.0, 7.0)),
        ("delta", "δ fixed at {0}", (-25.0, -0.1)),
        ("optimism", "{0} times the radius in its index", (-2.0, 2.0)),
        ("reach", "its covering radius multiplied by {0}", (-3.0, 3.0)),
    ):
        if name in judge.algorithm.parameters:
            words += f" (--param {name}={{0}})"
            yield _Constant(words, partial(with_parameter, name), logarithms)
    for name, words in (("accuracy", "margin"), ("threshold", "threshold")):
        if getattr(_statement(judge), name, None):
            yield _Constant(f"its {words} multiplied by {{0}}", partial(with_factor, name), (-1, 1))


def _candidates(constant: _Constant, records: Sequence[Record], deadline: float) -> Iterator[float]:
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
    constant: _Constant, reading: Reading, records: Sequence[Record], deadline: float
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
