"""What a rule reports."""

from typing import NamedTuple, Protocol

from ....algorithms.problem import Problem
from ....algorithms.variant import Variant
from ...trace import History

# Relative. A choice this near to being allowed is put down to floating-point rounding.
TOLERANCE = 1e-9


class Breach(NamedTuple):
    round: int
    seen: str
    expected: str

    def __str__(self) -> str:
        return f"in round {self.round:,} it {self.seen}, but {self.expected}"


class Ruling(NamedTuple):
    breach: Breach | None  # The first.
    closest: float = 0.0  # The worst choice's shortfall, where 1 is the tolerance.


class Rule(Protocol):
    def __call__(self, history: History, problem: Problem, variant: Variant) -> Ruling: ...
