"""A seeded Hypothesis search that leaves nothing behind."""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")


def smallest(
    examples: "SearchStrategy[T]",
    is_wanted: Callable[[T], bool],
    tries: int,
    seed: int,
    shrink: bool = True,
) -> T | None:
    import hypothesis  # Most commands never need it, and it is slow to import.
    from hypothesis import configuration, errors

    phases = [hypothesis.Phase.generate, *[hypothesis.Phase.shrink] * shrink]
    settings = hypothesis.settings(
        max_examples=tries, database=None, deadline=None, derandomize=False, phases=phases
    )
    # Even without a database, Hypothesis would make a folder in the user's working directory.
    with tempfile.TemporaryDirectory() as home:
        configuration.set_hypothesis_home_dir(Path(home))
        try:
            return hypothesis.find(
                examples, is_wanted, settings=settings, random=random.Random(seed)
            )
        except errors.NoSuchExample:
            return None
        finally:
            configuration.set_hypothesis_home_dir(None)
