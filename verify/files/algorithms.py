"""An algorithm by its registered name, or as `file.py:name`. Loading a file runs it."""

from functools import lru_cache
from pathlib import Path

from ...algorithms.algorithm import Algorithm, AnyAlgorithm
from ...algorithms.registered import ALGORITHMS
from ...estimators.errors import look_up
from .python_files import names_in
from .text import read_bytes


def algorithm_named(name: str) -> AnyAlgorithm:
    file, suffix, variable = name.rpartition(".py:")
    if not suffix:
        return look_up("algorithm", name, ALGORITHMS)
    path = Path(f"{file}.py")
    found = _algorithms_in(path, read_bytes(path))
    return look_up(f"algorithm of {path}", variable, found)


@lru_cache(maxsize=16)
def _algorithms_in(path: Path, _content: bytes) -> dict[str, AnyAlgorithm]:
    return {name: x for name, x in names_in(path).items() if isinstance(x, Algorithm)}
