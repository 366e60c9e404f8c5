"""Ratios of times, measured side by side so that they carry over between machines."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

REPEATS = 5


class Work(NamedTuple):
    """`run` does `units` of work, such as rounds. It may return the seconds that that took."""

    run: Callable[[], object]
    units: float = 1

    def seconds_a_unit(self) -> float:
        start = time.perf_counter()
        own_time = self.run()
        elapsed = time.perf_counter() - start
        return (own_time if type(own_time) is float else elapsed) / self.units


class Spread(NamedTuple):
    median: float
    least: float
    most: float

    @classmethod
    def of(cls, values: list[float]) -> "Spread":
        return cls(statistics.median(values), min(values), max(values))

    def __str__(self) -> str:
        median, least, most = (f"{float(f'{x:.3g}'):,g}" for x in self)
        return f"{median} ({least} to {most})"


def ratio(top: Work, bottom: Work, repeats: int = REPEATS) -> Spread:
    """Taken in turns, after one round that compiles and warms both."""
    ratios = [top.seconds_a_unit() / bottom.seconds_a_unit() for _ in range(repeats + 1)]
    return Spread.of(ratios[1:])


def seconds(run: Callable[[], object], repeats: int = REPEATS) -> Spread:
    return Spread.of([Work(run).seconds_a_unit() for _ in range(repeats + 1)][1:])
