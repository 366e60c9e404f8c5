"""Names what a policy does instead: another algorithm, a variant, or a fitted constant."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sympy import Max

from ...algorithms import ALGORITHMS
from ...algorithms.variant import Variant
from ...estimators.formula import Formula
from ...estimators.symbols import delta, epsilon, n, t
from ..checks.rules.catalog import RULES
from ..checks.rules.index import IndexRule
from ..checks.rules.zooming import ZoomRule
from .judging import Judge, Record

_LONGEST = 30_000
_UNKNOWN = "no named variant or single constant explains it; step through the witness"
# For each constant: how to say it, and the range of its logarithm.
_CONSTANTS = {
    "multiplier": ("its radius or epoch length multiplied by", -7.0, 7.0),
    "delta": ("δ fixed at", -25.0, -0.1),
    "optimism": ("the radii in its index numbering", -2.0, 2.0),
    "reach": ("its covering radius multiplied by", -3.0, 3.0),
}


def likely_cause(judge: Judge, records: Sequence[Record]) -> str:
    """The first record must be one that the judge refuses. A cause must explain them all."""
    breach = judge.ruling(records[0]).breach
    if breach is None or breach.round > _LONGEST:
        return (
            f"it follows the rule for long, so look for a limit on a count or a store; {_UNKNOWN}"
        )
    length = min(max(4 * breach.round, 2500), _LONGEST)
    records = [record.until(length) for record in records]
    title = judge.algorithm.title
    for description, other in _variants(judge):
        if other.fits(records):
            return f"it matches {description}"
    for name, (words, low, high) in _CONSTANTS.items():
        if name in judge.algorithm.parameters:
            value = _fit(lambda x, name=name: judge.but(**{name: x}), records, low, high)  # type: ignore[misc]
            if value is not None:
                shown = _plain(value)
                return f"it matches {title} with {words} {shown} (--param {name}={shown})"
    return _UNKNOWN


def _plain(value: float) -> str:
    return (
        f"{value:g}" if value >= 1e-3 else np.format_float_scientific(value, trim="-", exp_digits=1)
    )


def _variants(judge: Judge) -> Iterator[tuple[str, Judge]]:
    algorithm, rule, title = judge.algorithm, judge.rule, judge.algorithm.title
    flags: dict[str, tuple[str, object]] = {
        "side_observations": ("without side observations", False),
        "retruncate": ("with every sample truncated anew in each round", True),
        "multiplier": ("with no exploration", 0.0),
    }
    for name, (words, value) in flags.items():
        if name in algorithm.parameters:
            setting = f"--param {name}={str(value).lower()}"
            yield f"{title} {words} ({setting})", judge.but(None, **{name: value})
    for other in ALGORITHMS.values():
        alike = (other.kind == "lipschitz") == (algorithm.kind == "lipschitz")
        if alike and other is not algorithm and type(RULES.get(other.name)) is type(rule):
            yield f"{other.title} (--as {other.name})", Judge(other, Variant())
    departures = {"after first pulling every arm once": {"forced_start": True}}
    departures["with indices refreshed only when an arm is observed"] = {"stale_indices": True}
    for words, change in departures.items() if isinstance(rule, IndexRule) else ():
        yield f"{title} {words}", _reading(judge, **change)
    if judge.readings[-1].blocks != judge.readings[0].blocks:
        yield f"{title} with the whole remainder in the last block", _reading(judge, blocks="lump")
    if isinstance(rule, ZoomRule) and rule.zoom.threshold:
        yield f"{title} without truncation", judge.but(ZoomRule(replace(rule.zoom, threshold=None)))
    if isinstance(rule, IndexRule):
        for words, changes in _misprints(rule):
            yield f"{title} {words}", judge.but(replace(rule, index=replace(rule.index, **changes)))


def _reading(judge: Judge, **changes: Any) -> Judge:
    other = judge.but()
    other.readings = list(dict.fromkeys(each._replace(**changes) for each in judge.readings))
    return other


def _misprints(rule: IndexRule) -> Iterator[tuple[str, dict[str, Any]]]:
    index, bonus = rule.index, rule.index.bonus.expression
    for power in (1, 2, 3, 4, 8):
        yield f"with δ = t^-{power}", {"confidence": Formula(Max(t, 2) ** -power)}
    if index.threshold or index.blocks:
        yield "with the plain mean", {"threshold": None, "blocks": None}
        yield (
            "with 1/(1+ε) as the radius's exponent",
            {
                "bonus": Formula(
                    bonus.replace(
                        lambda e: e.is_Pow and e.has(n, delta) and e.exp.has(epsilon),
                        lambda e: e.base ** (e.exp / epsilon),
                    )
                )
            },
        )
    if index.retruncates:
        yield "with samples truncated only on arrival", {"retruncates": False}
    yield "with the radius subtracted", {"bonus": Formula(-bonus)}


def _fit(
    judge_at: Callable[[float], Judge], records: Sequence[Record], low: float, high: float
) -> float | None:
    """The nearer the constant, the later the first breach, so the search closes in on that."""

    def survival(logarithm: float) -> float:
        judge = judge_at(math.exp(logarithm))
        firsts = list({reading.clock: reading for reading in judge.readings[::-1]}.values())
        total = 0.0
        for record in records[:3]:
            breaches = [judge.under(reading, record).breach for reading in firsts]
            total += max(math.log(b.round) if b else 2 * math.log(_LONGEST) for b in breaches)
        return total

    for value in (0.5, 2.0, 0.25, 4.0, 2**-0.5, 2**0.5, 0.1, 0.05, 0.01, 1e-3, 1e-4):
        if low < math.log(value) < high and judge_at(value).fits(records):
            return value
    for points in (21, 9, 9, 9, 9, 9):
        grid = np.linspace(low, high, points)
        scores = np.array([survival(x) for x in grid])
        best = np.flatnonzero(scores == scores.max())
        if len(best) > points - 3:
            break
        low, high = grid[max(best[0] - 1, 0)], grid[min(best[-1] + 1, points - 1)]
    middle = math.exp((low + high) / 2)
    for value in dict.fromkeys(float(f"{middle:.{digits}g}") for digits in range(1, 7)):
        if (value < 1 or high > 0) and judge_at(value).fits(records):
            return value
    return None
