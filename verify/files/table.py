"""The one reader of tables, as people save them."""

import contextlib
import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...estimators.arrays import Floats
from ...estimators.errors import InputError, unknown

_SEPARATORS = "\t;|, "  # In order of preference: a comma may be decimal, a space part of a name.
_COMMENT = re.compile(r"^(#(?![A-Z/0]+[!?A]).*|%[% ].*|sep=.)$", re.MULTILINE)  # Not #N/A or #REF!
_VALUE = re.compile(r'"[^"]*"|[^\t;|, "]+')
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)
_SAMPLE_LINES = 30
_HEADER_SEARCH = 100


@dataclass(frozen=True)
class Table:
    """Cells as text, indexed by line number, without comments, empty rows or empty columns."""

    path: Path
    cells: pd.DataFrame
    separator: str
    header: tuple[str, ...] = ()

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}")

    def under_header(self, names: Sequence[str]) -> "Table":
        """The rows below the row that names all these columns. Any rows above it are titles."""
        top = self.cells.head(_HEADER_SEARCH)
        rows = [tuple(map(plain_name, row)) for row in top.itertuples(index=False)]
        wanted = set(map(plain_name, names))
        named = [place for place, row in enumerate(rows) if wanted.issubset(row)]
        if not named:
            nearest = max(rows, key=lambda row: (len(wanted & set(row)), sum(map(bool, row))))
            missing = next(name for name in names if plain_name(name) not in nearest)
            raise InputError(f"{self.path}: {unknown('column', missing, filter(None, nearest))}")
        # A title may be the same word as a column's name; the header is the fuller row.
        place = max(named, key=lambda place: (sum(map(bool, rows[place])), -place))
        table = replace(
            self, cells=_without_total(self.cells.iloc[place + 1 :]), header=rows[place]
        )
        if table.cells.empty:
            raise InputError(f"{self.path} has no rows below its header")
        width = max(column for column, name in enumerate(table.header) if name) + 1
        if (beyond := (table.cells.iloc[:, width:] != "").any(axis=1)).any():
            cause = "it has more cells than the header; is there a separator inside a value?"
            raise self.error(beyond.idxmax(), cause)
        return table

    def has(self, name: str) -> bool:
        return plain_name(name) in self.header

    def column(self, name: str) -> pd.Series:
        if self.header.count(plain_name(name)) > 1:
            raise InputError(f"{self.path} has more than one column called {name!r}")
        return self.cells.iloc[:, self.header.index(plain_name(name))]

    def numbers(self, cells: pd.Series, what: str) -> Floats:
        """The cells as finite numbers, at full precision."""
        with contextlib.suppress(ValueError):
            if np.isfinite(plain := cells.to_numpy(object).astype(np.float64)).all():
                return np.asarray(plain)
        places, texts = pd.factorize(cells)
        spelled = self.with_points(pd.Series(texts))
        values = np.full(len(texts), np.nan)
        readable = pd.to_numeric(spelled, errors="coerce").notna().to_numpy()
        values[readable] = spelled[readable].to_numpy(object).astype(np.float64)
        if (bad := np.flatnonzero(~np.isfinite(values))).size:
            text = texts[bad[0]]
            cause = f"{text!r} is not a finite number" if text else "the cell is empty"
            if "," in text:
                cause += "; write a decimal point, and no thousands separator"
            raise self.error(cells.index[np.argmax(places == bad[0])], f"{what}: {cause}")
        return np.asarray(values[places])

    def with_points(self, texts: pd.Series) -> pd.Series:
        """Decimal commas as points, unless the commas could separate thousands."""
        commas = texts[texts.str.contains(",", regex=False)]
        grouped = commas.str.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+").all()
        if grouped or texts.str.contains(".", regex=False).any():
            return texts
        return texts.str.replace(",", ".", regex=False)


def _without_total(cells: pd.DataFrame) -> pd.DataFrame:
    """A last row that alone is labelled as a total is no observation."""
    for place, text in enumerate(cells.iloc[-1] if len(cells) > 1 else ()):
        if _TOTAL.fullmatch(text) and (cells.iloc[:, place] == text).sum() == 1:
            return cells.iloc[:-1]
    return cells


def plain_name(name: str) -> str:
    """A name apart from letter case, and from how its words are joined."""
    return "_".join(name.casefold().replace("-", " ").replace("_", " ").split())


def parse_table(path: Path, text: str) -> Table:
    text = _COMMENT.sub("", text)
    head, tail = text[:200_000].split("\n")[:_HEADER_SEARCH], text.rstrip()[-200_000:].split("\n")
    filled = [line for line in tail if line.strip(_SEPARATORS + '"')][-_SAMPLE_LINES:]
    if not filled:
        raise InputError(f"{path} is empty")
    separator = _separator(filled)
    try:
        cells = pd.read_csv(
            io.StringIO(text),
            sep=r"\s+" if separator == " " else separator,
            names=range(max(line.count(separator) for line in head + filled) + 2),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        cause = str(error).split(": ")[-1].strip()
        raise InputError(f"{path} is not a regular table: {cause}") from None
    cells = cells.apply(_stripped).set_axis(range(1, len(cells) + 1))
    used = cells.to_numpy(object).astype(bool)
    return Table(path, cells.loc[used.any(axis=1), used.any(axis=0)], separator)


def _separator(lines: list[str]) -> str:
    """Sniffed from the last lines, which no title disturbs. A single column has none."""
    sniffer = csv.Sniffer()
    if len(lines) == 1 and not any(character.isdigit() for character in lines[0]):
        lines = [lines[0].replace(" ", "")]  # A lone header's spaces are within its names.
    sniffer.preferred = list(_SEPARATORS)
    # The sniffer wants as many separators on each line, so it is shown the commonest shape.
    shapes = Counter(_VALUE.sub("x", line.strip(" ")) for line in reversed(lines))
    try:
        return str(sniffer.sniff(shapes.most_common(1)[0][0], _SEPARATORS).delimiter)
    except csv.Error:
        return ","


def _stripped(cells: pd.Series) -> pd.Series:
    return pd.Series(list(map(str.strip, cells.to_numpy(object))), cells.index, object)
