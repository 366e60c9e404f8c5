"""What every command does around its own work."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from ...estimators.arguments import checked
from ..files.text import protecting_inputs

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def command(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Check the arguments' types, and never write over a file that the call has read."""
    return protecting_inputs()(checked(function))
