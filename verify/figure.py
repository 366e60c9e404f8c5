"""What a plot shows, as plain data, so that checks need no plotting library."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Series:
    """Measurements, or with style "limit" a stated quantity that they are held against."""

    label: str
    x: ArrayLike
    y: ArrayLike
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    style: Literal["line", "points", "limit"] = "line"


@dataclass(frozen=True)
class Figure:
    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    log_x: bool = True
    log_y: bool = True


@dataclass(frozen=True)
class Drawing:
    """A feedback graph, with a cover by cliques and an independent set."""

    title: str
    labels: Sequence[str]
    edges: Sequence[tuple[int, int]]
    cover: Sequence[Sequence[int]]
    independent: Sequence[int]
    best: Sequence[int]
