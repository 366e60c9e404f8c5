"""A statement, and the checks that try to break it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from typing import Any

from ..algorithms.statements import RegretBound
from ..estimators.catalog import Moment
from ..estimators.formula import Formula
from .instances.bandit import Bandit
from .instances.instance import Instance
from .stats import derive_seed
from .verdict import Finding, Status

FALSE_ALARM_BUDGET = 0.001
# Each check gets a fixed share, so that its result does not depend on what else is run.
BUDGET_SHARES = 300


class Effort(StrEnum):
    QUICK = "quick"
    STANDARD = "standard"
    DEEP = "deep"

    @property
    def scale(self) -> int:
        """How many times the quick number of runs or samples to take."""
        return {"quick": 1, "standard": 6, "deep": 24}[self.value]


@dataclass(frozen=True)
class Context:
    """All that a check's result depends on, besides the check."""

    seed: int = 0
    claim: str = ""
    check: str = ""
    effort: Effort = Effort.QUICK
    alpha: float = FALSE_ALARM_BUDGET / BUDGET_SHARES  # The chance of a false refutation.

    def seed_for(self, *case: object) -> int:
        return derive_seed(self.seed, self.claim, self.check, *case)


Task = Callable[[], Any]


@dataclass(frozen=True, kw_only=True)
class Check(ABC):
    """Independent tasks, and a conclusion from their results."""

    name: str  # Witnesses store it, so it stays fixed.
    effort: Effort = Effort.QUICK  # The least effort at which it runs.

    @property
    @abstractmethod
    def method(self) -> str:
        """How it checks, in a sentence or two."""

    @abstractmethod
    def tasks(self, context: Context) -> Sequence[Task]: ...

    @abstractmethod
    def conclude(self, context: Context, results: Sequence[Any]) -> Finding: ...

    def run(self, context: Context) -> Finding:
        return self.conclude(context, [task() for task in self.tasks(context)])

    def stating(self, formula: Any) -> "Check":
        """The check of this formula. A proof must read it, so that it proves nothing else."""
        return self

    def narrowed_to(self, case: Mapping[str, Any]) -> "Check":
        """The check of a witness's case alone. A check of one fixed case is that already."""
        return self


@dataclass(frozen=True, kw_only=True)
class SingleTask(Check):
    """A check that is not worth splitting."""

    @abstractmethod
    def find(self, context: Context) -> Finding: ...

    def tasks(self, context: Context) -> Sequence[Task]:
        return [partial(self.find, context)]

    def conclude(self, context: Context, results: Sequence[Finding]) -> Finding:
        return results[0]


@dataclass(frozen=True, kw_only=True)
class Claim:
    id: str
    title: str
    statement: str
    assumptions: str
    cannot_show: str
    checks: tuple[Check, ...] = field(repr=False)
    formula: Formula | RegretBound | None = None
    moment: Moment | None = None  # What the formula's v bounds.
    algorithm: str | None = None  # The one whose regret the formula bounds.
    expected: Status = Status.SUPPORTED
    # Checks of the claim on a user's problem, where it speaks of one.
    on_problem: Callable[[Any, Effort], Sequence[Check]] | None = field(default=None, repr=False)
    source: str | None = None  # The file of a user's claim.
    speaks_of: type[Bandit] = Instance

    def __post_init__(self) -> None:
        object.__setattr__(self, "checks", tuple(c.stating(self.formula) for c in self.checks))

    def applies_to(self, problem: Bandit) -> bool:
        return self.on_problem is not None and isinstance(problem, self.speaks_of)
