"""Looks for a point at which a step fails. Floats propose points, and intervals judge them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import sympy

from ....estimators.arrays import Flags, Floats
from ...intervals import Interval, precision
from .enclosing import (
    MOST_TERMS,
    NotRealError,
    PoleError,
    UndecidedError,
    Value,
    as_interval,
    compare,
    enclose,
)
from .floating import ROUNDING, TINY, Points
from .region import Region, regions
from .sampling import Axis, draw, edges, moved, onto_edges
from .statement import Step

Point = Mapping[str, Fraction]
_FIRST_POINTS = 4096
_CHAINS, _MOVES, _ROUNDS = 48, 16, 24
_FEWER_FOR_SUMS = 8
_JUDGED = 4  # Of each kind of suspect.
_BITS = (128, 1024)
_DIGITS = (1, 2, 3, 5, 8, 12, 17)


class Judged(NamedTuple):
    """Both sides at a point that surely meets the conditions, as intervals."""

    point: Point
    shown: str  # The value of every symbol.
    smaller: Interval
    larger: Interval
    fails: bool

    @property
    def ratio(self) -> float | None:
        """Of the sides, so that the step fails above 1; None unless they share a sign."""
        if self.smaller > 0 and self.larger > 0:
            return min(float((self.smaller / self.larger).mid), 1e300)
        if self.smaller < 0 and self.larger < 0:
            return min(float((self.larger / self.smaller).mid), 1e300)
        return None

    @property
    def case(self) -> dict[str, dict[str, str]]:
        """The point as a witness stores it, in exact fractions."""
        return {"point": {name: str(value) for name, value in self.point.items()}}


@dataclass
class Outcome:
    """What a search saw. `closest` has the highest ratio of the sides, where they share a sign."""

    counterexample: Judged | None = None
    closest: Point | None = None
    ratio: float | None = None
    least_slack: float = math.inf
    least_larger: float = math.inf
    points: int = 0
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    pole: str | None = None
    not_real: str | None = None


def judge(step: Step, region: Region, point: Point) -> Judged | None:
    """None if the point is not surely in the region. Raises where a side has no enclosure."""
    judged = None
    for bits in _BITS:
        with precision(bits):
            if (values := region.values_at(point)) is None:
                return None
            smaller, larger = (enclose(side, values) for side in (step.smaller, step.larger))
            holds = compare("<" if step.is_strict else "<=", smaller, larger)
            shown = _shown({symbol.name: value for symbol, value in values.items()})
            judged = Judged(point, shown, as_interval(smaller), as_interval(larger), holds is False)
        if holds is not None:
            break
    return judged


def judge_anywhere(step: Step, point: Point) -> Judged | None:
    """The judgement in whichever region holds the point, preferring the least favourable."""
    found = []
    for region in regions(step.symbols, step.conditions):
        if {symbol.name for symbol in region.box} == set(point):
            try:
                found.append(judge(step, region, point))
            except UndecidedError:
                continue
    return max(filter(None, found), key=lambda each: (each.fails, each.ratio or 0), default=None)


def search(step: Step, seed: int, scale: int = 1) -> Outcome:
    """Draws points over many orders of magnitude, and climbs from them towards a failure."""
    outcome, rng = Outcome(), np.random.default_rng(seed)
    for region in regions(step.symbols, step.conditions):
        if any(span.is_empty for span in region.box.values()):
            continue
        for _ in range(scale):
            with np.errstate(all="ignore"):
                _Search(step, region, outcome).run(rng)
            if outcome.counterexample:
                return outcome
    return outcome


def _shown(values: Mapping[str, Value]) -> str:
    def text(x: Value) -> str:
        is_plain = isinstance(x, Fraction) and abs(x) < 1e300
        return repr(float(x)).removesuffix(".0") if is_plain else f"{float(as_interval(x).mid):.9g}"

    return ", ".join(f"{name} = {text(value)}" for name, value in sorted(values.items()))


class _Batch(NamedTuple):
    rows: Floats
    smaller: Floats
    larger: Floats
    error: Floats
    shortfall: Floats  # From the conditions.

    @property
    def is_usable(self) -> Flags:
        return np.asarray((self.shortfall == 0) & np.isfinite(self.excess + self.error))

    @property
    def excess(self) -> Floats:
        """By how much the step fails, beyond rounding."""
        return np.asarray(self.smaller - self.larger - self.error)

    def score(self, by_terms: Flags | bool = False) -> Floats:
        """The excess, relative to the sides or else to the terms that cancel within them."""
        sides = np.abs(self.smaller) + np.abs(self.larger) + self.error
        relative = self.excess / np.where(by_terms, self.error / ROUNDING + sides, sides)
        return np.asarray(np.where(self.is_usable, relative, -710 - np.log(self.shortfall + TINY)))


class _Search:
    def __init__(self, step: Step, region: Region, outcome: Outcome) -> None:
        self.step, self.region, self.outcome = step, region, outcome
        sums = sympy.Tuple(step.smaller, step.larger, *step.conditions).atoms(sympy.Sum)
        counted = {x for each in sums for x in sympy.Tuple(*each.limits[0][1:]).free_symbols}
        self.axes = [
            Axis.of(span, bool(x.is_integer), MOST_TERMS - 1 if x in counted else None)
            for x, span in region.box.items()
        ]
        self.edges = edges(region)
        self.thinning = _FEWER_FOR_SUMS if counted else 1
        self.thinning *= 1 + sum(_fixed_terms(each) for each in sums) // 100

    def run(self, rng: np.random.Generator) -> None:
        count = max(_FIRST_POINTS // self.thinning, _CHAINS) if self.axes else 1
        batches = [self._evaluate(draw(self.axes, count, rng), rng)]
        if self.axes:
            batches += self._climb(batches[0], rng)
        everything = _Batch(*map(np.concatenate, zip(*batches, strict=True)))
        self._record(everything)
        for row in self._suspects(batches[0], everything):
            if (judged := self._judge(row, _DIGITS[-1])) and judged.fails:
                rounded = (self._judge(row, digits) for digits in _DIGITS)
                self.outcome.counterexample = next(j for j in rounded if j and j.fails)
                return

    def _evaluate(self, rows: Floats, rng: np.random.Generator) -> _Batch:
        rows = onto_edges(self.axes, list(self.region.box), self.edges, rows, rng)
        points = Points(dict(zip(self.region.box, rows.T, strict=True)), len(rows))
        shortfall = np.zeros(len(rows))
        for symbol, expression in self.region.derived:
            points.define(symbol, expression)
            value = points.columns[symbol]
            shortfall += np.where(np.isfinite(value), 0.0, 1.0)
            if symbol.is_integer:
                shortfall += np.where(np.abs(value - np.round(value)) < 1e-9, 0.0, 1.0)
        for condition in self.region.conditions:
            shortfall += points.shortfall(condition)
        smaller, larger = points.of(self.step.smaller), points.of(self.step.larger)
        error = 4 * (smaller.error + larger.error) + TINY
        return _Batch(rows, smaller.value, larger.value, error, shortfall)

    def _climb(self, first: _Batch, rng: np.random.Generator) -> Iterator[_Batch]:
        """Half of the chains start from the best points. The rest start anywhere and keep near,
        so that a limit in which the step is attained does not draw them all."""
        chains, moves = np.arange(_CHAINS), max(_MOVES // self.thinning, 1)
        by_terms, is_local = chains % 2 == 1, chains >= _CHAINS // 2
        ranked = [np.argsort(-first.score(each), kind="stable") for each in (False, True)]
        usable = max(int(first.is_usable.sum()), _CHAINS)
        ranks = np.where(is_local, usable * rng.random(_CHAINS) ** 3, chains // 2).astype(int)
        starts = np.where(by_terms, ranked[1][ranks], ranked[0][ranks])
        rows = first.rows[starts]
        best = np.where(by_terms, first.score(True)[starts], first.score()[starts])
        for _ in range(_ROUNDS):
            tries = moved(self.axes, np.repeat(rows, moves, 0), np.repeat(is_local, moves), rng)
            batch = self._evaluate(tries, rng)
            scores = batch.score(np.repeat(by_terms, moves))
            winners = chains * moves + scores.reshape(_CHAINS, moves).argmax(axis=1)
            is_better = scores[winners] > best
            rows[is_better], best[is_better] = (
                batch.rows[winners][is_better],
                scores[winners][is_better],
            )
            yield batch

    def _record(self, batch: _Batch) -> None:
        outcome = self.outcome
        rows, smaller, larger, error, _ = (part[batch.is_usable] for part in batch)
        if not len(rows):
            return
        outcome.points += len(rows)
        for symbol, column in zip(self.region.box, rows.T, strict=True):
            least, most = outcome.ranges.get(symbol.name, (math.inf, -math.inf))
            outcome.ranges[symbol.name] = (min(least, column.min()), max(most, column.max()))
        outcome.least_slack = min(outcome.least_slack, float(np.min(larger - smaller + error)))
        outcome.least_larger = min(outcome.least_larger, float(np.min(larger + error)))
        is_clear = np.abs(larger) > 1e9 * error
        ratios = np.where(larger > 0, smaller / larger, larger / smaller)
        ratios = np.where(is_clear & np.isfinite(ratios) & (np.abs(smaller) > error), ratios, 0.0)
        # The very closest may lie outside a condition by less than floats can tell.
        for margin in (0, 1e-9, 1e-6, 1e-3, 0.1):
            place = np.where(ratios <= ratios.max() * (1 - margin), ratios, 0.0).argmax()
            if ratios[place] > (outcome.ratio or 0.0) and self._judge(rows[place], _DIGITS[-1]):
                outcome.ratio = float(ratios[place])
                outcome.closest = self._point(rows[place], _DIGITS[-1])

    def _suspects(self, first: _Batch, everything: _Batch) -> Iterator[Floats]:
        """Points at which floats say that it fails, cannot tell, or give no number."""
        scores, is_met = everything.score(), first.shortfall == 0
        is_marked = (scores > 0) & (scores > min(scores.max() / 2, 0.01))
        yield from _leading(everything.rows, is_marked, _oddness(everything.rows))
        yield from _leading(everything.rows, scores > 0, -scores)
        # The worst points may hug a condition's edge, on the side that rounding hides.
        yield from _leading(everything.rows, scores > 0, np.arange(len(scores), dtype=float))
        is_tied = is_met & (np.abs(first.smaller - first.larger) <= first.error)
        yield from _leading(first.rows, is_tied, _oddness(first.rows))
        yield from _leading(first.rows, is_met & ~first.is_usable, _oddness(first.rows))
        yield from first.rows[is_met & (is_tied | ~first.is_usable)][:_JUDGED]

    def _point(self, row: Floats, digits: int) -> Point:
        texts = (repr(float(f"{x:.{digits}g}")) for x in row)
        return {x.name: Fraction(text) for x, text in zip(self.region.box, texts, strict=True)}

    def _judge(self, row: Floats, digits: int) -> Judged | None:
        point = self._point(row, digits)
        shown = _shown(point) or "every point"
        try:
            return judge(self.step, self.region, point)
        except PoleError:
            self.outcome.pole = self.outcome.pole or shown
        except NotRealError:
            self.outcome.not_real = self.outcome.not_real or shown
        except UndecidedError:
            pass
        return None


def _fixed_terms(total: sympy.Sum) -> int:
    ((_, first, last),) = total.limits
    return max(int(last - first), 0) if (last - first).is_number else 0


def _oddness(rows: Floats) -> Floats:
    """Lowest for small whole numbers, which make a counterexample easy to follow."""
    decades = np.abs(np.log10(np.abs(rows) + (rows == 0)))
    return np.asarray((decades + (rows != np.round(rows))).sum(axis=1))


def _leading(rows: Floats, is_chosen: Flags, keys: Floats) -> Iterator[Floats]:
    """The first few different rows among the chosen, in the order of their keys."""
    seen = set()
    for row in rows[is_chosen][np.argsort(keys[is_chosen], kind="stable")]:
        if tuple(row) not in seen:
            seen.add(tuple(row))
            yield row
        if len(seen) == _JUDGED:
            return
