"""Holds a history against a rule, under every reading that the paper leaves open."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from ...algorithms.algorithm import Algorithm
from ...algorithms.problem import Problem
from ...algorithms.statements import Epochs, Index, Zoom
from ...algorithms.variant import Variant
from ..checks.rules.catalog import RULES, STATEMENTS
from ..checks.rules.rule import FAIR_BLOCKS, Reading, Rule, Ruling
from ..trace import History
from ..verdict import Control, Power

_FIRST_LOOK = 300  # Most wrong readings fail this early, at little cost.
_NUDGES = (2.0, 1.1, 1.01, 1.001)
ROUNDS_FOR_CONTROLS = 60_000


class Record(NamedTuple):
    history: History
    problem: Problem

    def until(self, round_: int) -> "Record":
        return self._replace(history=self.history.until(round_))


def readings(statement: Index | Epochs | Zoom | None) -> Iterator[Reading]:
    """Ours first."""
    is_index = isinstance(statement, Index)
    medians = statement is not None and statement.blocks is not None
    on_arrival = isinstance(statement, Index) and statement.threshold and not statement.retruncates
    for clock, lag, first, blocks, lazy, floorless in product(
        (0, -1, 1) if is_index else (0,),
        (0, 1, -1) if on_arrival else (0,),
        ("as-second", "as-printed", "zeroed") if on_arrival else ("as-second",),
        FAIR_BLOCKS if medians else FAIR_BLOCKS[:1],
        (None, 0, 1) if medians and is_index else (None,),
        (False, True) if medians and isinstance(statement, Epochs) else (False,),
    ):
        if abs(clock + lag) <= 1:
            yield Reading(clock, clock + lag, first, blocks, True, True, lazy, floorless)  # type: ignore[arg-type]


class Judge:
    """Tries first the reading that fitted last, and notes how it differs from ours."""

    def __init__(self, algorithm: Algorithm, variant: Variant, rule: Rule | None = None) -> None:
        self.algorithm, self.variant = algorithm, variant
        self.rule = rule or RULES[algorithm.name]
        self.readings = list(readings(STATEMENTS.get(algorithm.name)))

    def ruling(self, record: Record) -> Ruling:
        """If every reading is breached, the breach that comes last."""
        rulings = []
        for place, reading in enumerate(self.readings):
            rulings.append(self.under(reading, record, hopeful=not place))
            if not rulings[-1].breach:
                self.readings.insert(0, self.readings.pop(place))
                return rulings[-1]
        return max(rulings, key=lambda ruling: ruling.breach.round if ruling.breach else 0)

    def under(self, reading: Reading, record: Record, hopeful: bool = False) -> Ruling:
        rounds, length = _FIRST_LOOK * 20**hopeful, len(record.history.choices)
        while 4 * rounds < length:
            ruling = self.rule(*record.until(rounds), self.variant, reading)
            if ruling.breach:
                return ruling
            rounds *= 12
        return self.rule(*record, self.variant, reading)

    def fits(self, records: Sequence[Record]) -> bool:
        return not any(self.ruling(record).breach for record in records)

    def but(self, rule: Rule | None = None, **changes: Any) -> "Judge":
        other = Judge(self.algorithm, replace(self.variant, **changes), rule or self.rule)
        other.readings = list(self.readings)
        return other

    @property
    def notes(self) -> set[str]:
        reading = self.readings[0]
        remarks = {
            "Its clock is one round off, which is no fault.": reading.clock
            or reading.arrival_clock,
            "It keeps round 1's samples whole, as printed; gou2023.thm1.printed shows the risk.": (
                reading.first_round == "as-printed"
            ),
            "Its epochs may be shorter than k, as printed; gou2023.thm5.printed shows the risk.": (
                reading.floorless
            ),
        }
        return {note for note, applies in remarks.items() if applies}

    def controls(self, records: Sequence[Record]) -> tuple[list[Control], list[Power]]:
        """The same choices must be refused under a wrong constant."""
        sample = [record.until(ROUNDS_FOR_CONTROLS) for record in records[:12]]
        caught = []
        for nudge in _NUDGES:
            wrong = self.but(multiplier=(self.variant.multiplier or 1) * nudge)
            if not any(wrong.under(self.readings[0], record).breach for record in sample):
                break
            caught.append(Power("multiplier", nudge))
        return [Control("twice the constant", bool(caught))], caught[-1:]
