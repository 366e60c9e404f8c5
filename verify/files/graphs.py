"""A feedback graph from an edge list, an adjacency table, GraphML or a built-in name."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal
from xml.etree.ElementTree import ParseError

import networkx as nx
import numpy as np
import pandas as pd

from ...algorithms.problem import edges_of
from ...estimators.errors import InputError, unknown
from .. import limits
from .table import Table, parse_table, plain_name
from .text import read_bytes, read_text

Edges = set[tuple[int, int]]
Layout = Literal["edges", "adjacency"]

BUILT_IN = {
    "karate": nx.karate_club_graph,
    "florentine": nx.florentine_families_graph,
    "davis": nx.davis_southern_women_graph,
    "les-miserables": nx.les_miserables_graph,
    "complete": nx.complete_graph,
    "cycle": nx.cycle_graph,
    "path": nx.path_graph,
}
_ANY_SIZE = ("complete", "cycle", "path")
_END_NAMES = re.compile(
    r"(source|target|from|to|src|dst|u|v|i|j|a|b|start|end|head|tail|node|arm|vertex|id)"
    r"(_?(node|id|arm|[12ab]))*"
)
_NETWORKX_DATA = re.compile(r"[ \t]+\{.*\}[ \t]*$", re.MULTILINE)
_SNAP_DIRECTED = re.compile(r"^#\s*Directed graph", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class GraphReader:
    """Nodes are the arms' names, or their numbers from `first_node`. Others have no edges."""

    names: Sequence[str | None]
    first_node: int = 0
    symmetrize: bool = False
    layout: Layout | None = None

    def read(self, source: str, folder: Path) -> Edges:
        path = folder / source
        if source in BUILT_IN and not path.is_file():
            return self._built_in(source)
        if not path.suffix and not path.exists():
            raise InputError(f"there is no file {path}, and {unknown('graph', source, BUILT_IN)}")
        if path.suffix.lower() in (".graphml", ".xml"):
            return self._graphml(path)
        text = read_text(path)
        if _SNAP_DIRECTED.search(text) and not self.symmetrize:
            raise _directed(path, "its header says so")
        return self._tabular(parse_table(path, _NETWORKX_DATA.sub("", text)))

    def _built_in(self, name: str) -> Edges:
        count = len(self.names)
        if name == "complete":
            limits.require_within("edges", count * (count - 1) // 2, limits.EDGES)
        graph = BUILT_IN[name](count) if name in _ANY_SIZE else BUILT_IN[name]()
        if len(graph) != count:
            raise InputError(
                f"the graph {name!r} has {len(graph)} nodes, but there are {count} arms"
            )
        if {plain_name(str(node)) for node in graph} == set(self._named):
            graph = nx.relabel_nodes(graph, lambda node: self._named[plain_name(str(node))])
        return set(edges_of(graph))

    def _graphml(self, path: Path) -> Edges:
        try:
            graph = nx.read_graphml(io.BytesIO(read_bytes(path)))
        except InputError:
            raise
        except (ParseError, nx.NetworkXError, KeyError, ValueError) as error:
            raise InputError(f"{path} is not valid GraphML: {error}") from None
        if graph.is_directed() and not self.symmetrize:
            raise _directed(path, "its edgedefault says so")
        arms = self._all_arms(path, list(graph))
        arm_of = dict(zip(graph, arms, strict=True))
        return {(arm_of[a], arm_of[b]) for a, b in graph.edges()}

    def _tabular(self, table: Table) -> Edges:
        body = self._below_titles(table)
        if self.layout == "edges" or (self.layout is None and not self._is_square(body)):
            return self._one_way_checked(table.path, self._edge_list(table, body), listed_once=True)
        if self.layout is None and body.shape[1] <= 3 and self._is_edge_list(table, body):
            raise InputError(
                f"{table.path} could be an edge list or an adjacency table; "
                'set graph_layout = "edges" or "adjacency"'
            )
        return self._one_way_checked(table.path, self._adjacency(table, body), listed_once=False)

    def _below_titles(self, table: Table) -> pd.DataFrame:
        """Without the leading rows of words in which no arm is named."""
        cells = table.cells
        for place, row in enumerate(cells.itertuples(index=False)):
            words = [cell for cell in row if cell]
            names_an_arm = any(self._arm(word) is not None for word in words)
            if names_an_arm or all(map(_is_number, words)):
                body = cells.iloc[place:]
                self._refuse_skipped_edge(table, place, body)
                return body.loc[:, (body != "").any()]
        raise InputError(f"{table.path} names no arm; {self._how_named}")

    def _refuse_skipped_edge(self, table: Table, place: int, body: pd.DataFrame) -> None:
        """Among named nodes, a row of two unknown words may be an edge, not a header."""
        if place and any(plain_name(cell) in self._named for cell in body.iloc[0]):
            words = [cell for cell in table.cells.iloc[place - 1] if cell]
            is_header = any(_END_NAMES.fullmatch(plain_name(word)) for word in words)
            if len(words) == (body.iloc[0] != "").sum() and not is_header:
                cause = f"{words[0]!r} is not an arm; if this is a header, use source and target"
                raise table.error(table.cells.index[place - 1], cause)

    def _is_square(self, body: pd.DataFrame) -> bool:
        rows, columns = body.shape
        count = len(self.names)
        if columns > 3:
            return abs(rows - columns) <= 1 and _share_of_numbers(body.iloc[1:, 1:]) > 0.75
        shaped = rows in (count, count + 1) and columns in (count, count + 1)
        return shaped and _share_of_numbers(body.iloc[-count:, -count:]) == 1

    def _is_edge_list(self, table: Table, body: pd.DataFrame) -> bool:
        try:
            self._edge_list(table, body)
        except InputError:
            return False
        return True

    def _edge_list(self, table: Table, body: pd.DataFrame) -> Edges:
        limits.require_within(f"edges in {table.path}", len(body), 2 * limits.EDGES)
        above = table.cells.loc[: body.index[0] - 1, body.columns].tail(1).to_numpy().ravel()
        named = [
            place for place, name in enumerate(above) if _END_NAMES.fullmatch(plain_name(name))
        ]
        ends = [place for place in named if plain_name(above[place]) != "id"][:2]
        if len(ends) < 2 and body.shape[1] > 3:
            cause = "it is neither a square table, nor an edge list with columns source and target"
            raise table.error(body.index[0], cause)
        if body.shape[1] < 2:
            raise table.error(body.index[0], "an edge list needs two columns, and this has one")
        pairs = body.iloc[:, ends if len(ends) == 2 else slice(2)]
        arm_of = {cell: self._arm(cell) for cell in pd.unique(pairs.to_numpy().ravel()) if cell}
        for cell in (cell for cell, arm in arm_of.items() if arm is None):
            line = (pairs == cell).any(axis=1).idxmax()
            raise table.error(line, f"node {cell!r} is not an arm; {self._how_named}")
        joined = pairs[(pairs != "").all(axis=1)].map(arm_of.get)
        return set(joined.itertuples(index=False, name=None))

    def _adjacency(self, table: Table, body: pd.DataFrame) -> Edges:
        count, (rows, columns) = len(self.names), body.shape
        blank_corner = body.iloc[0, 0] == "" or body.iloc[0, -1] == ""
        if not {rows, columns} <= {count, count + 1} or (blank_corner and rows == count):
            size = min(rows, columns) - blank_corner
            raise InputError(f"{table.path} has {size} nodes, but there are {count} arms")
        # Labels fall on both sides or on one; without a corner cell, the top ones sit to the left.
        top = [cell for cell in body.iloc[0] if cell][-count:] if rows > count else None
        side = body.iloc[-count:, 0].tolist() if columns > count else None
        if top and side and not blank_corner and _is_number(body.iloc[0, 0]):
            raise InputError(f"{table.path} has {rows} nodes, but there are {count} arms")
        unlabelled = [str(self.first_node + arm) for arm in range(count)]
        row_arms = np.array(self._all_arms(table.path, side or top or unlabelled))
        column_arms = np.array(self._all_arms(table.path, top or side or unlabelled))
        entries = body.iloc[-count:, -count:]
        flat = pd.Series(entries.to_numpy().ravel(), np.repeat(entries.index, count))
        first, second = np.nonzero(table.numbers(flat, "adjacency").reshape(count, count))
        return set(zip(row_arms[first].tolist(), column_arms[second].tolist(), strict=True))

    def _one_way_checked(self, path: Path, edges: Edges, listed_once: bool) -> Edges:
        """An edge list may give every edge once; any other imbalance suggests direction."""
        links = {(a, b) for a, b in edges if a != b}
        one_way = sorted((a, b) for a, b in links if (b, a) not in links)
        if one_way and not self.symmetrize and not (listed_once and len(one_way) == len(links)):
            a, b = (self.names[arm] or arm + self.first_node for arm in one_way[0])
            raise _directed(path, f"it has {a} to {b}, but not the reverse")
        return links

    def _all_arms(self, path: Path, labels: Sequence[str]) -> list[int]:
        if len(labels) != len(self.names):
            raise InputError(
                f"{path} has {len(labels)} nodes, but there are {len(self.names)} arms"
            )
        arms: dict[int, None] = {}
        for label in labels:
            if (arm := self._arm(label)) is None:
                raise InputError(f"{path}: node {label!r} is not an arm; {self._how_named}")
            if arm in arms:
                raise InputError(f"{path}: node {label!r} appears twice")
            arms[arm] = None
        return list(arms)

    @cached_property
    def _named(self) -> dict[str, int]:
        return {plain_name(name): arm for arm, name in enumerate(self.names) if name}

    @cached_property
    def _has_numeric_names(self) -> bool:
        """If so, a number can only be a name."""
        return any(map(_is_number, self._named))

    def _arm(self, label: str) -> int | None:
        if plain_name(label) in self._named:
            return self._named[plain_name(label)]
        digits = label.removeprefix("n")  # As igraph and yEd number their nodes.
        if self._has_numeric_names or not _is_number(digits):
            return None
        arm = float(digits) - self.first_node
        return int(arm) if arm.is_integer() and 0 <= arm < len(self.names) else None

    @property
    def _how_named(self) -> str:
        last = self.first_node + len(self.names) - 1
        hint = "" if self.first_node else " (set first_node = 1 if the file counts from 1)"
        return f"use the arms' names, or the numbers {self.first_node} to {last}{hint}"


def _directed(path: Path, sign: str) -> InputError:
    return InputError(
        f"{path} is a directed graph: {sign}. The theorems need an undirected one; "
        "set symmetrize = true to use every edge both ways"
    )


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text))


def _share_of_numbers(cells: pd.DataFrame) -> float:
    """An empty cell counts as one."""
    places, texts = pd.factorize(cells.to_numpy().ravel())
    is_number = np.array([not text or _is_number(text.replace(",", ".")) for text in texts])
    return float(is_number[places].mean()) if len(places) else 0.0
