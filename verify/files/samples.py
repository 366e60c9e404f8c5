"""A reward law from a column of a table."""

import math
import warnings
from pathlib import Path

import numpy as np

from ...estimators.arrays import Floats
from ...estimators.errors import InputError
from ..instances.laws import Finite
from ..instances.model import Model
from .table import Table

_LEAST_FOR_TAIL_INDEX = 200


class SamplesEntry(Model):
    """`counts` names a column that says how often each value was seen."""

    law: str
    file: str
    column: str
    counts: str | None = None
    name: str | None = None
    scale: float = 1.0
    shift: float = 0.0
    mean: float | None = None


def law_from_table(entry: SamplesEntry, table: Table) -> Finite:
    rows = table.under_header([entry.column, *filter(None, [entry.counts])])
    values = rows.numbers(rows.column(entry.column), f"column {entry.column!r}")
    counts = np.ones(len(values))
    if entry.counts:
        counts = rows.numbers(rows.column(entry.counts), f"column {entry.counts!r}")
        if counts.min() < 0 or counts.sum() == 0:
            raise InputError(f"{table.path}: the counts must be at least 0, and not all 0")
    _warn_of_infinite_mean(np.abs(values), counts, table.path, entry.column)
    settings = entry.model_dump(include={"name", "scale", "shift", "mean"}, exclude_unset=True)
    return Finite.from_samples(values, counts, **settings)


def _warn_of_infinite_mean(sizes: Floats, counts: Floats, path: Path, column: str) -> None:
    """By Hill's estimate of the tail index, from the largest √n values."""
    order = np.argsort(-sizes)
    sizes, counts = sizes[order], counts[order]
    edge = int(np.searchsorted(np.cumsum(counts), math.sqrt(counts.sum()), side="right"))
    if counts.sum() < _LEAST_FOR_TAIL_INDEX or not counts[:edge].any() or sizes[edge] == 0:
        return
    spread = np.average(np.log(sizes[:edge] / sizes[edge]), weights=counts[:edge])
    if spread > 1:
        warnings.warn(
            f"{path}, column {column!r}: the tail index is about {1 / spread:.2f}. Below 1, the "
            "population has no mean and no epsilon is valid; results hold for these samples only.",
            stacklevel=2,
        )
