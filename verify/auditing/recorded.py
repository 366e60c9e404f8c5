"""Holds runs that were recorded elsewhere against an algorithm's rule."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from ...algorithms import ALGORITHMS
from ...estimators.errors import InputError, look_up
from ..files.logs import LoggedRun
from ..instances.kinds import AnyInstance
from ..instances.model import Model
from ..trace import History
from ..verdict import Control, Finding, Status
from .causes import likely_cause
from .judging import Judge, Record
from .probes.declared import unevenness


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
    algorithm = look_up("algorithm", name, ALGORITHMS)
    variant, told = algorithm.variant(**parameters), instance.told(algorithm.moment)
    if name == "uniform":
        return _evenness(runs, told.n_arms)
    judge, closest = Judge(algorithm, variant), 0.0
    records = [Record(run.history, told) for run in runs.values()]
    for (label, run), record in zip(runs.items(), records, strict=True):
        breach, near, undecided = judge.ruling(record)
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


def _evenness(runs: Mapping[str, LoggedRun], n_arms: int) -> Finding:
    if not n_arms:
        raise InputError("a log is held against uniform play only on a problem with arms")
    choices = np.concatenate([run.history.choices for run in runs.values()])
    pulls = np.bincount(choices, minlength=n_arms)
    ratio, lopsided = unevenness(pulls), unevenness(np.r_[pulls[:-2], pulls[-2:].sum(), 0])
    if ratio <= 1:
        control = Control("an arm left out", lopsided > 1, lopsided)
        return Finding(Status.SUPPORTED, "The pulls are even.", ratio, [control])
    case = {"name": "uniform", "choices": choices, "rounds": [], "rewards": []}
    return Finding(Status.REFUTED, f"The pulls went {pulls.tolist()}.", ratio, case=case)
