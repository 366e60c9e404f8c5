"""What a rule is given, and what it reports."""

from typing import Literal, NamedTuple, Protocol

from ....algorithms.problem import Problem
from ....algorithms.variant import Variant
from ...trace import History

# Relative. A choice this near to being allowed is put down to floating-point rounding.
TOLERANCE = 1e-9

Blocks = Literal["drop-last", "drop-first", "long-first", "long-last", "spread", "lump"]
# The remainder is dropped or shared out. A "lump" of it in the last block is neither.
FAIR_BLOCKS: tuple[Blocks, ...] = ("drop-last", "long-first", "long-last", "spread", "drop-first")


class Reading(NamedTuple):
    """One way to settle what a paper leaves open. The default is this project's."""

    clock: int = 0  # Added to the round, in the index,
    arrival_clock: int = 0  # and in the threshold of a sample that arrives.
    first_round: Literal["as-second", "as-printed", "zeroed"] = "as-second"  # Where log t = 0.
    blocks: Blocks = "drop-last"  # Where the remainder of n/k goes.
    any_middle: bool = False  # An even median may be anywhere between the two middle blocks.
    any_short: bool = (
        False  # With fewer samples than blocks, an arm may wait, or have any estimate.
    )
    lazy_blocks: int | None = (
        None  # k is from the last observation's round plus this, not from now.
    )
    floorless: bool = False  # An epoch may have fewer sweeps than blocks.
    # These two are faults, which an audit names.
    forced_start: bool = False  # The first K choices are free.
    stale_indices: bool = False  # The radius keeps the δ of the arm's last observation.


OURS = Reading()


class Breach(NamedTuple):
    round: int
    seen: str
    expected: str

    def __str__(self) -> str:
        return f"in round {self.round:,} it {self.seen}, but {self.expected}"


class Ruling(NamedTuple):
    breach: Breach | None  # The first.
    closest: float = 0.0  # The worst choice's shortfall, where 1 is the tolerance.
    undecided: str | None = None  # Why the rule cannot judge this run, if it cannot.


class Rule(Protocol):
    def __call__(
        self, history: History, problem: Problem, variant: Variant, reading: Reading = OURS
    ) -> Ruling: ...
