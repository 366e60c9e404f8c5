"""The papers' claims, as data: statements, instances and controls, with no computation."""

from collections.abc import Iterator
from importlib import import_module

from ..claim import Claim

_MODULES = (
    *(f"gou2023.{name}" for name in ("propositions", "ucb", "ucb_errata", "elimination")),
    *(f"gou2023.{name}" for name in ("remarks", "sharp", "baselines", "comparison")),
    *(
        f"lu2019.{name}"
        for name in ("theorems", "lemmas", "floors", "algebra", "remarks", "scaling")
    ),
    "long_runs",
    "other_estimators",
)


def each_claim() -> Iterator[Claim]:
    """Stating claims in sympy takes a moment, so each module is loaded only when it is reached."""
    for module in _MODULES:
        yield from import_module(f".{module}", __name__).CLAIMS
