"""Reads runs that were recorded elsewhere. Each fault in the record is named with its line."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...algorithms.history import History
from ...estimators.arrays import Flags, Floats, Ints
from ...estimators.errors import InputError, unknown
from .. import limits
from ..instances.instance import Instance
from ..instances.kinds import AnyInstance
from ..instances.laws import Discrete
from .headers import plain_name
from .log_writing import point_columns
from .notes import LOG, counted
from .numerals import to_numbers
from .rounding import rounding_of
from .table import Table, TableFile
from .text import read_text


class LoggedRun(NamedTuple):
    history: History
    lines: Ints | None  # Where each round's own reward stands in the file.


class _Labels(NamedTuple):
    places: Ints  # For each row, where its label stands among
    texts: NDArray[np.object_]  # the distinct ones.


@dataclass(frozen=True)
class LogReader:
    path: Path
    instance: AnyInstance
    columns: Mapping[str, str]  # The file's name for each of ours.
    first_arm: int | None
    needs_neighbors: bool

    def read(self) -> dict[str, LoggedRun]:
        table = self._table
        limits.require_within(f"rows in {self.path}", len(table.cells), limits.LOG_ROWS)
        runs, names = self._runs
        self._refuse((names == "")[runs], table.cells.index, lambda _: "its run is empty")
        rounds = self._numbers("t")
        whole = (rounds == np.round(rounds)) & (rounds >= 0) & (rounds < 2**53)
        self._refuse(~whole, table.cells.index, lambda row: f"t = {rounds[row]:g} is not a round")
        order = np.lexsort((rounds, runs))
        parts = np.split(order, np.flatnonzero(np.diff(runs[order])) + 1)
        times = rounds.astype(np.int64)
        found = {
            name: self._run(rows, times[rows]) for name, rows in zip(names, parts, strict=True)
        }
        played = sum(len(run.history.choices) for run in found.values())
        sizes = f"{counted(len(runs), 'row')}, {counted(played, 'round')}"
        numbering = f"; arms count from {self._first}" if self._size else ""
        LOG.info(f"Read {self.path}: {sizes} and {counted(len(found), 'run')}{numbering}.")
        return found

    @cached_property
    def _runs(self) -> _Labels:
        if self._has("run"):
            return self._labels("run")
        return _Labels(np.zeros(len(self._table.cells), np.int64), np.array(["0"], object))

    @cached_property
    def _places(self) -> list[str]:
        return point_columns(self.instance.told().dim)

    @cached_property
    def _table(self) -> Table:
        ours = ("run", "t", *self._places, "observed_arm", "reward")
        for name in self.columns:
            if name not in ours:
                raise InputError(f"--column: {unknown('column', name, ours)}")
        file = TableFile(self.path, read_text(self.path, limits.LOG_BYTES))
        needed = dict.fromkeys(("t", *self._places, "reward", *self.columns))
        try:
            header = file.header_naming([self.columns.get(name, name) for name in needed])
        except InputError as error:
            advice = " (--column t=step maps a name)" if "unknown column" in str(error) else ""
            raise InputError(f"{error}{advice}") from None
        numeric = ["t", "reward"] if self._size else ["t", "reward", *self._places]
        return file.under(header, [self.columns.get(n, n) for n in numeric], as_floats=True)

    def _has(self, name: str) -> bool:
        return self._table.has(self.columns.get(name, name))

    def _cells(self, name: str) -> pd.Series:
        return self._table.column(self.columns.get(name, name))

    def _labels(self, name: str) -> _Labels:
        return _Labels(*pd.factorize(self._cells(name).to_numpy()))

    def _numbers(self, name: str) -> Floats:
        return self._table.numbers(self._cells(name), name)

    def _refuse(self, where: Flags, lines: Ints, cause: Callable[[int], str]) -> None:
        if where.any():
            row = int(np.argmax(where))
            raise self._table.error(int(lines[row]), cause(row))

    def _run(self, rows: Ints, times: Ints) -> LoggedRun:
        lines = self._table.cells.index.to_numpy()[rows]
        steps = np.diff(times, prepend=min(times[0], 1) - 1)
        self._refuse(steps > 1, lines, lambda row: f"a gap: round {times[row] - 1} is missing")
        rounds, (rewards, slack) = np.cumsum(steps), self._rewards
        if isinstance(self.instance, Instance):
            pulled, observed = (arms[rows] for arms in self._arms)
            own = self._own_rows(pulled, observed, rounds, times, lines)
            history = History.of_observations(
                pulled[own], self.instance.n_arms, rounds, observed, rewards[rows], slack[rows]
            )
            return LoggedRun(history, lines[own])
        self._refuse(steps == 0, lines, lambda row: f"a duplicate of round {times[row]}")
        points, point_slack = self._points
        history = History.of_points(points[rows], rewards[rows], slack[rows])
        return LoggedRun(replace(history, point_slack=point_slack), lines)

    def _own_rows(
        self, pulled: Ints, observed: Ints, rounds: Ints, times: Ints, lines: Ints
    ) -> Flags:
        """Those of the pulled arm, once each round is known to be whole and possible."""
        assert isinstance(self.instance, Instance)
        n_arms, neighbors, label = self.instance.n_arms, self.instance.neighbors, self._label
        own, starts = pulled == observed, np.flatnonzero(np.diff(rounds, prepend=0))
        self._refuse(
            _repeats(rounds * n_arms + observed),
            lines,
            lambda row: f"a duplicate: {label(observed[row])} is seen twice in round {times[row]}",
        )
        self._refuse(
            pulled != pulled[starts][rounds - 1],
            lines,
            lambda row: f"a duplicate: round {times[row]} already pulls another arm",
        )
        self._refuse(
            ~np.isin(pulled * n_arms + observed, self._edges),
            lines,
            lambda row: (
                f"an impossible observation: {label(pulled[row])} does not reveal "
                f"{label(observed[row])}"
            ),
        )
        whole = np.bincount(rounds, own)[1:] > 0
        if self.needs_neighbors:
            whole &= np.bincount(rounds)[1:] == np.array(list(map(len, neighbors)))[pulled[starts]]

        def missing(round_: int) -> str:
            arm, seen = pulled[starts[round_]], observed[rounds == round_ + 1]
            absent = next(other for other in (arm, *neighbors[arm]) if other not in seen)
            advice = "" if self._has("observed_arm") else "; a graph needs the column observed_arm"
            return f"a gap: round {times[starts[round_]]} has no reward of {label(absent)}{advice}"

        self._refuse(~whole, lines[starts], missing)
        return np.asarray(own)

    @cached_property
    def _edges(self) -> Ints:
        neighbors = self.instance.told().neighbors
        return np.array([a * len(neighbors) + b for a, near in enumerate(neighbors) for b in near])

    def _label(self, arm: int) -> str:
        return f"arm {self.instance.laws[arm].name or arm + self._first}"

    @cached_property
    def _named(self) -> dict[str, int]:
        laws = self.instance.laws if isinstance(self.instance, Instance) else ()
        return {plain_name(law.name): arm for arm, law in enumerate(laws) if law.name}

    @cached_property
    def _size(self) -> int:
        told = self.instance.told()
        return told.n_arms or len(told.distances)

    @cached_property
    def _arm_labels(self) -> list[_Labels]:
        return [self._labels(name) for name in ("arm", "observed_arm") if self._has(name)]

    @cached_property
    def _first(self) -> int:
        if self.first_arm is not None:
            return self.first_arm
        texts = {text for labels in self._arm_labels for text in labels.texts}
        unnamed = to_numbers([text for text in texts if plain_name(text) not in self._named])
        numbers = set(unnamed[np.isfinite(unnamed)])
        undecided = numbers and not numbers & {0, self._size} and max(numbers) < self._size
        # A log that counts its runs from 0, as `simulate --log` does, counts its arms alike.
        if undecided and not (self._has("run") and "0" in self._runs.texts):
            raise InputError(
                f"{self.path} has neither arm 0 nor arm {self._size}, so it could count from 0 or "
                "from 1; give --first-arm"
            )
        return int(self._size in numbers and 0 not in numbers)

    @cached_property
    def _arms(self) -> tuple[Ints, Ints]:
        """Pulled, and observed."""
        found = [self._numbered(labels) for labels in self._arm_labels]
        return found[0], found[-1]

    def _numbered(self, labels: _Labels) -> Ints:
        places, texts = labels
        numbers = to_numbers(list(texts)) - self._first
        arms = np.array([self._named.get(plain_name(text), np.nan) for text in texts])
        arms = np.where(np.isnan(arms), numbers, arms)
        how = f"use the arms' names, or {self._first} to {self._first + self._size - 1}"
        self._refuse(
            ~np.isin(arms, np.arange(self._size))[places],
            self._table.cells.index,
            lambda row: f"{texts[places[row]]!r} is not an arm; {how}",
        )
        return np.asarray(arms.astype(np.int64)[places])

    @cached_property
    def _points(self) -> tuple[Floats, float]:
        if self._size:
            return self._arms[0][:, None].astype(np.float64), 0.0
        points = np.column_stack([self._numbers(name) for name in self._places])
        outside = np.asarray(((points < 0) | (points > 1)).any(axis=1))
        self._refuse(outside, self._table.cells.index, lambda _: "the point is outside [0, 1]")
        return points, float(rounding_of(np.unique(points)).max())

    @cached_property
    def _rewards(self) -> tuple[Floats, Floats]:
        """With their rounding. There is none for an arm whose law says what each value was."""
        rewards = self._numbers("reward")
        slack = rounding_of(rewards)
        if not isinstance(self.instance, Instance) or not slack.any():
            return rewards, slack
        for arm, rows in pd.Series(rewards).groupby(self._arms[1]).indices.items():
            if isinstance(law := self.instance.arms[arm], Discrete):
                atoms, room = np.sort(law.atoms[0]), slack[rows] * (1 + 1e-9)
                first = np.searchsorted(atoms, rewards[rows] - room)
                if (np.searchsorted(atoms, rewards[rows] + room, "right") == first + 1).all():
                    rewards[rows], slack[rows] = atoms[first], 0.0
        return rewards, slack


def _repeats(keys: Ints) -> Flags:
    """Where a key was seen before. The keys are nearly in order, so sorting beats hashing."""
    order = np.argsort(keys, kind="stable")
    repeats = np.zeros(len(keys), bool)
    repeats[order[1:][np.diff(keys[order]) == 0]] = True
    return repeats
