"""What every check of an audit has in common."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from ..verdict import Control, Power
from .case import Case, Outcome
from .session import InProcess, Player, TargetError
from .spec import AuditSpec


@dataclass(frozen=True)
class Fault:
    kind: str  # Shrinking keeps it.
    case: Case
    seen: str
    expected: str
    cause: str
    # Python that fails while the fault is there. It may use `CASE`, and `run(case, **changes)`.
    test: str
    tightness: float | None = None
    shrinks: bool = True  # Any smaller case within the contract is as fair.
    nan: str = ""  # Where and when a NaN arose, if one lies behind it.

    @property
    def likely(self) -> str:
        return f"{self.nan}; {self.cause}" if self.nan and self.cause else self.nan or self.cause

    def __str__(self) -> str:
        cause = f" Likely cause: {self.likely}." if self.likely else ""
        return f"{self.seen}. Expected: {self.expected}.{cause}"


@dataclass
class TimeBudget:
    """The time that one check may spend in the target. A slow target gets fewer cases."""

    player: Player
    seconds: float
    started: float = field(default_factory=time.monotonic)
    was_cut: bool = False  # Some case was not played to its end.

    @property
    def left(self) -> float:
        return self.started + self.seconds - time.monotonic()

    def play(self, case: Case, share: float = 1.0, fresh: bool = False) -> Outcome:
        outcome = self.player.play(case, max(share * self.left, self.seconds / 8), fresh)
        self.was_cut |= not outcome.is_whole
        return outcome


class UndecidedError(Exception):
    """This case shows nothing, for the reason given."""


class Probe(ABC):
    """One instance serves one audit, so it may remember what it has seen."""

    name: ClassVar[str]  # Witnesses store it, so it stays fixed.
    promise: str  # What holds if it finds no fault.
    seconds: ClassVar[float] = 8.0  # Its weight, when the audit's time is shared out.
    wrong: ClassVar[tuple[str, Any]]  # The control: a description, and a factory.

    def __init__(self, spec: AuditSpec) -> None:
        self.spec = spec
        self.notes: set[str] = set()
        self.warnings: list[str] = []

    @abstractmethod
    def cases(self, rng: np.random.Generator) -> Iterator[Case]: ...

    @abstractmethod
    def judge(self, case: Case, budget: TimeBudget) -> Fault | float:
        """A fault, or else how close the target came to one, where 1 is the limit."""

    def cause(self, fault: Fault, budget: TimeBudget) -> str:
        """Asked once, of the first fault, so it may take a while."""
        return fault.cause

    def controls(self, cases: Sequence[Case]) -> tuple[list[Control], list[Power]]:
        title, factory = self.wrong
        again, budget = type(self)(self.spec), TimeBudget(InProcess(factory), 60)
        caught = any(isinstance(again.attempt(case, budget), Fault) for case in cases)
        return [Control(title, caught)], []

    def attempt(self, case: Case, budget: TimeBudget) -> Fault | UndecidedError | float:
        try:
            return self.judge(case, budget)
        except UndecidedError as reason:
            return reason
        except TargetError as error:
            return _broke_down(error, error.case or case)


_CAUSES = {
    "hangs": "a loop that never ends, or a call slower than --timeout",
    "exits": "a call to exit, or a crash in compiled code",
    "memory": "storage that grows without limit, or a need above --memory",
    "invalid-arm": "arms counted from 1, a state that has turned to NaN, or the wrong --kind",
    "invalid-estimate": "an empty block, a division by zero or an overflow",
    "changes-input": "sorting, shuffling or clipping in place; work on a copy",
    "stops": "a loop that ends before the horizon",
    "OverflowError": "a quantity that grows without limit, such as a weight that is never rescaled",
    "ZeroDivisionError": "a count of 0, or log 1 = 0 in the first round",
    "IndexError": "arms counted from 1, or storage of a fixed size",
    "KeyError": "an arm that it has not met yet, or arms counted from 1",
    "ProgramError": "a crash, or other text on standard output; print to standard error",
}
_NO_VALUE = "log 0, or the root of a variance that rounding has made negative"
_OTHERWISE = "see the message, and step through the witness"


def _broke_down(error: TargetError, case: Case) -> Fault:
    is_policy, is_costly = case.kind != "estimator", error.kind in ("hangs", "memory")
    exact = error.kind not in ("hangs", "exits")  # Otherwise it is from the last heartbeat.
    when = f"{'in' if exact else 'after'} round {error.round:,} " * (exact or error.round > 1)
    if exact and is_policy and not case.companion:
        case = case.but(rounds=error.round)
    is_undefined = re.search("math domain|expected a (positive|nonneg)", error.message)
    return Fault(
        f"breakdown: {error.kind}",
        case,
        f"On {case}, {when * is_policy}it {error.message}",
        "a valid answer to every call",
        _NO_VALUE if is_undefined else _CAUSES.get(error.kind.split()[0], _OTHERWISE),
        "run(CASE)",
        shrinks=not is_costly,
    )
