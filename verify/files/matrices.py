"""A table of distances, with or without a header and a column of names."""

from pathlib import Path

import numpy as np
import pandas as pd

from ...estimators.arrays import Floats
from ...estimators.errors import InputError
from .table import parse_table, plain_name
from .text import read_text


def read_matrix(path: Path) -> Floats:
    """The square in the lower right corner whose diagonal is 0. Rows above a header are titles."""
    table = parse_table(path, read_text(path))
    cells = table.cells.loc[(table.cells != "").sum(axis=1) > 1]
    rows, columns = cells.shape
    for size in (columns, columns - 1):
        if not 0 <= rows - size <= 1 or size < 2:
            continue
        square = cells.iloc[rows - size :, columns - size :]
        diagonal = table.with_points(pd.Series(np.diag(square)))
        if (pd.to_numeric(diagonal, errors="coerce") == 0).all() and not _has_labels(square):
            if rows > size < columns:
                across, down = cells.iloc[0, 1:], cells.iloc[1:, 0]
                if list(map(plain_name, across)) != list(map(plain_name, down)):
                    raise InputError(
                        f"{path}: the rows and columns must name the same points, in order"
                    )
            found = [table.numbers(square.iloc[:, place], "distance") for place in range(size)]
            return np.array(found).T
    if rows == columns > 1:  # Most likely the shape is right, and a cell is not.
        for place in range(1, columns):
            table.numbers(cells.iloc[1:, place], "distance")
    raise InputError(
        f"{path} must hold a square table with 0 on its diagonal, but has {rows} rows of "
        f"{columns} cells, or another diagonal"
    )


def _has_labels(square: pd.DataFrame) -> bool:
    """Points numbered from 0 under a corner of 0 would pass for a row of distances."""
    return list(square.iloc[0, 1:]) == [str(point) for point in range(len(square) - 1)]
