"""What all of users' claims share."""

from collections.abc import Sequence

import sympy

from ...estimators.assumptions import Assumption
from ..checks.shape import Shape
from ..claim import Check


def assumptions_text(assumption: Assumption, conditions: Sequence[sympy.Basic]) -> str:
    needs = "".join(f" It needs {rule}." for rule in conditions)
    return f"Independent samples {assumption.words}.{needs}"


def name_of(code: object, name: str | None) -> str:
    return name or getattr(code, "name", None) or getattr(code, "__name__", type(code).__name__)


def unless_slipped(shape: Shape, search: Check) -> tuple[Check, ...]:
    return (shape,) if shape.slip() else (search, shape)
