import doctest
import importlib
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCES = [
    path for top in ("estimators", "algorithms", "verify") for path in (ROOT / top).rglob("*.py")
]


def dotted(path):
    return ".".join(("banditcheck", *path.relative_to(ROOT).parts))


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {dotted(path.parent) for path in SOURCES if path.name == "__init__.py"}
    assert set(listed) == {"banditcheck", *found}


@pytest.mark.parametrize("path", [p for p in SOURCES if ">>> " in p.read_text("utf-8")], ids=dotted)
def test_docstring_examples(path):
    outcome = doctest.testmod(importlib.import_module(dotted(path.with_suffix(""))))
    assert outcome.attempted
    assert not outcome.failed
