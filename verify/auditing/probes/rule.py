"""Holds each choice of a target against the algorithm that it claims to be."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...checks.rule.causes import likely_cause
from ...checks.rule.judge import Judge, Record
from ...claim import Context
from ...verdict import Control, Power
from ..case import Case
from ..probe import Fault, Probe, TimeBudget, UndecidedError
from ..spec import AuditSpec

_MOST_CASES = 50  # Of a statistical rule, at any effort.


class RuleProbe(Probe):
    name = "rule"
    promise = "Every choice was one that the named algorithm allows"
    seconds = 14.0

    def __init__(self, spec: AuditSpec) -> None:
        super().__init__(spec)
        self._judge = Judge(spec.algorithm, spec.parameters, Context.alpha / _MOST_CASES)
        self._records: list[Record] = []

    def cases(self, rng: np.random.Generator) -> Iterator[Case]:
        for trial in self._judge.rule.trials(self.spec.rewards, rng):
            yield self.spec.case_of(trial).but(seed=int(rng.integers(2**31)))

    def _record(self, case: Case, budget: TimeBudget) -> Record:
        outcome = budget.play(case, 0.4)
        if not outcome.choices:
            raise UndecidedError("it is too slow to start")
        return Record(outcome.history(), case.problem.as_problem())

    def judge(self, case: Case, budget: TimeBudget) -> Fault | float:
        self._records.append(record := self._record(case, budget))
        breach, closest, undecided, _ = self._judge.ruling(record)
        self.notes = self._judge.notes
        if undecided:
            raise UndecidedError(undecided)
        if not breach:
            return closest
        history = record.history
        choices = history.choices[: breach.round]
        forbidden = (choices if history.points is None else history.points[choices]).tolist()
        return Fault(
            "rule",
            case.but(rounds=breach.round),
            f"On {case}, in round {breach.round:,} it {breach.seen}",
            f"a choice that {self.spec.algorithm.title} allows, where {breach.expected}",
            "",
            f"assert run(CASE) != {forbidden}",
            shrinks=not self._judge.rule.is_statistical,
        )

    def cause(self, fault: Fault, budget: TimeBudget) -> str:
        if fault.kind != "rule":
            return fault.cause
        # A few more runs, so that a cause must explain more than the one that failed.
        records = [self._records[-1], *self._records[:-1][:1]]
        for case in list(self.cases(np.random.default_rng(0)))[:4]:
            if budget.left > 0 and isinstance(self.attempt(case, budget), Fault | float):
                records.append(self._records[-1])
        return likely_cause(self._judge, records)

    def controls(self, cases: Sequence[Case]) -> tuple[list[Control], list[Power]]:
        return self._judge.controls(self._records)
