"""Which of the registered algorithms could have made some choices, and with which parameters."""

from collections.abc import Iterator, Sequence

from ....algorithms import ALGORITHMS
from ....algorithms.rules.rule import Reading
from .explanations import Explanation, parameters
from .judge import Judge, Record
from .likelihood import likeliest
from .survival import Allowance, fitted, with_likeliest_readings

_SECONDS_TO_FIT = 2.0
_ROUNDS_TO_FIT = 1000


def known_rules(records: Sequence[Record], alpha: float) -> list[Judge]:
    """Those for these records' setting. Algorithms that assume and use less come first."""
    setting = records[0].problem.setting
    algorithms = [each for each in ALGORITHMS.values() if each.rule_for and each.fits(setting)]
    algorithms.sort(key=lambda each: (each.assumption.uses_v, each.kind == "graph"))
    return [Judge(algorithm, {}, alpha) for algorithm in algorithms]


def as_stated(judges: Sequence[Judge], records: Sequence[Record]) -> Iterator[Explanation]:
    """The rules that draw no lots, and allow every choice at their default parameters."""
    for judge in judges:
        if not judge.rule.is_statistical:
            likely = judge.but()
            likely.readings = _plain_readings(judge)
            if likely.fits(records):
                yield Explanation(judge)


def _plain_readings(judge: Judge) -> list[Reading]:
    """For each clock, this project's reading, with an exact root and with a rough one."""
    by_clock: dict[tuple[int, float], Reading] = {}
    for reading in judge.readings:
        by_clock.setdefault((reading.clock, reading.root_slack), reading)
    return list(by_clock.values())


def rescaled(judges: Sequence[Judge], records: Sequence[Record]) -> Iterator[Explanation]:
    """The same, with each rule's first parameter fitted."""
    allowance, short = Allowance(_SECONDS_TO_FIT), [r.until(_ROUNDS_TO_FIT) for r in records]
    for judge in judges:
        if allowance and not judge.rule.is_statistical:
            constant = next(parameters(with_likeliest_readings(judge, short[0])), None)
            if constant and (found := fitted(constant, short, allowance)):
                yield found


def by_lot(judges: Sequence[Judge], records: Sequence[Record]) -> Iterator[Explanation]:
    """The likeliest of the rules that draw lots, with any parameters or one slip."""
    yield from likeliest([judge for judge in judges if judge.rule.is_statistical], records)
