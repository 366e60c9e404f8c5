"""Holds runs that were recorded elsewhere against an algorithm's rule."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from ...algorithms.history import History
from ..checks.rule.causes import likely_cause
from ..checks.rule.judge import Judge, Record
from ..claim import Context
from ..files.algorithms import algorithm_named
from ..files.logs import LoggedRun
from ..instances.kinds import AnyInstance
from ..instances.model import Model
from ..verdict import Finding, Status


class Excerpt(Model):
    """The `case` of a log's witness: one run, up to the choice that breaks the rule."""

    name: str
    parameters: dict[str, Any] = Field(default_factory=dict)
    choices: list[int]
    rounds: list[list[int]]
    rewards: list[list[float]]
    slack: list[list[float]] | None = None
    points: list[list[float]] | None = None
    point_slack: float = 0.0

    def run(self) -> LoggedRun:
        history = History(
            np.array(self.choices),
            [np.array(each, np.int64) for each in self.rounds],
            [np.array(each) for each in self.rewards],
            None if self.slack is None else [np.array(each) for each in self.slack],
            None if self.points is None else np.array(self.points),
            self.point_slack,
        )
        return LoggedRun(history, None)


def judge_runs(
    runs: Mapping[str, LoggedRun], instance: AnyInstance, name: str, parameters: Mapping[str, Any]
) -> Finding:
    algorithm = algorithm_named(name)
    told = instance.told(algorithm.assumption)
    judge, closest = Judge(algorithm, parameters, Context.alpha / len(runs)), 0.0
    records = [Record(run.history, told) for run in runs.values()]
    for (label, run), record in zip(runs.items(), records, strict=True):
        breach, near, undecided, *_ = judge.ruling(record)
        closest = max(closest, near)
        if undecided:
            return Finding(Status.INCONCLUSIVE, f"The rule cannot judge this log: {undecided}.")
        if breach:
            cause = likely_cause(judge, [record, *(r for r in records[:3] if r is not record)])
            line = None if run.lines is None else int(run.lines[breach.round - 1])
            where = f"In run {label}, " * (len(runs) > 1) + f"line {line}: " * bool(line)
            kept = record.history.until(breach.round)
            return Finding(
                Status.REFUTED,
                f"{where[:1].upper()}{where[1:]}{breach}. Likely cause: {cause}.",
                case={"name": name, "parameters": dict(parameters), **vars(kept)},
                evidence={"run": label, "round": breach.round, "line": line, "cause": cause},
            )
    choices = sum(len(record.history.choices) for record in records)
    notes = sorted(judge.notes)
    if slack := max((s.max(initial=0) for r in records for s in r.history.slack or ()), default=0):
        notes.append(f"Rewards were taken as rounded, by up to {slack:.2g}.")
    summary = " ".join([f"{algorithm.title} allows all {choices:,} choices.", *notes])
    return Finding(Status.SUPPORTED, summary, closest, *judge.controls(records))
