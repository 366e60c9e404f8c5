"""Problem files, in TOML."""

import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import Field

from ...estimators.errors import InputError, look_up
from .. import limits
from ..instances.instance import Instance
from ..instances.kinds import AnyInstance
from ..instances.laws import LAWS, Law
from ..instances.lipschitz import LipschitzInstance
from ..instances.model import Model
from .graphs import GraphReader, Layout
from .matrices import read_matrix
from .samples import SamplesEntry, law_from_table
from .table import Table, parse_table, plain_name
from .text import PathLike, read_text

EXAMPLES = Path(__file__).parent.parent / "examples"
_PROBLEM_BYTES = 20 * 2**20


class _File(Model):
    epsilon: float
    horizon: int
    arms: list[dict[str, Any]] = Field(min_length=1)
    v: float | None = None
    delta: float = 0.05
    edges: tuple[tuple[int, int], ...] = ()
    graph: str | None = None
    graph_layout: Layout | None = None
    first_node: int = 0
    symmetrize: bool = False


def load_problem(source: PathLike) -> AnyInstance:
    """Read a problem file, or a shipped example by name, such as "doctor-visits" or "karate"."""
    path = Path(source)
    if not path.is_file() and (example := EXAMPLES / f"{source}.toml").is_file():
        path = example
    text = read_text(path, _PROBLEM_BYTES)
    try:
        data = tomllib.loads(text)
        if "arms" not in data and data.keys() & {"mean", "peaks", "means", "distances", "noise"}:
            return _lipschitz(data, path.parent)
        return _instance(_File.parse(data), path.parent)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _instance(file: _File, folder: Path) -> Instance:
    limits.require_within("arms", len(file.arms), limits.ARMS)
    read_law, arms = law_reader(folder), []
    for number, entry in enumerate(file.arms):
        try:
            arms.append(read_law(entry))
        except InputError as error:
            raise InputError(f"arm {number}: {error}") from None
    settings = file.model_dump(include={"epsilon", "horizon", "v", "delta"}, exclude_unset=True)
    instance = Instance.parse({**settings, "arms": arms, "edges": _edges(file, arms, folder)})
    instance.moments("raw")
    return instance


def _lipschitz(data: dict[str, Any], folder: Path) -> LipschitzInstance:
    if isinstance(noise := data.get("noise"), dict) and noise.get("law") != "spikes":
        try:
            data["noise"] = law_reader(folder)(noise)
        except InputError as error:
            raise InputError(f"noise: {error}") from None
    if isinstance(name := data.get("distances"), str):
        data["distances"] = read_matrix(folder / name).tolist()
    instance = LipschitzInstance.parse(data)
    instance.moments("raw")
    return instance


def law_reader(folder: Path) -> Callable[[dict[str, Any]], Law]:
    """Turns entries into laws, reading each file and column once."""

    @cache
    def table(name: str) -> Table:
        return parse_table(folder / name, read_text(folder / name))

    @cache
    def sampled(entry: SamplesEntry) -> Law:
        return law_from_table(entry, table(entry.file))

    def read(entry: dict[str, Any]) -> Law:
        kinds: dict[str, type[Law] | None] = {**LAWS, "samples": None}
        if "law" not in entry:
            raise InputError(f"it needs a law: one of {', '.join(kinds)}")
        name = str(entry["law"]).lower()
        kind = look_up("law", name, kinds)
        return kind.parse(entry | {"law": name}) if kind else sampled(SamplesEntry.parse(entry))

    return read


def _edges(file: _File, arms: list[Law], folder: Path) -> list[tuple[int, int]]:
    seen: set[str] = set()
    for name in (plain_name(law.name) for law in arms if law.name):
        if name in seen:
            raise InputError(f"two arms are called {name!r}")
        seen.add(name)
    if file.graph is None:
        return [(a - file.first_node, b - file.first_node) for a, b in file.edges]
    if file.edges:
        raise InputError("give edges or graph, not both")
    names = [law.name for law in arms]
    reader = GraphReader(names, file.first_node, file.symmetrize, file.graph_layout)
    return sorted({(min(a, b), max(a, b)) for a, b in reader.read(file.graph, folder) if a != b})
