"""Draws figures with matplotlib, without touching its global state."""

import io
import textwrap
from collections.abc import Mapping
from functools import partial
from itertools import cycle
from pathlib import Path

import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes

from ...estimators.arguments import checked
from ..engine import Engine
from ..figure import Drawing, Figure, Series
from ..files.text import replacing
from .drawing import draw_graph
from .palette import COLOURS, MARKERS

_MOST_INSET = 5  # More entries than this would cover the curves, so the legend moves aside.


class _Canvas(matplotlib.figure.Figure):
    def _repr_png_(self) -> bytes:
        """So that it shows in a notebook that has not imported pyplot."""
        self.savefig(image := io.BytesIO(), format="png")
        return image.getvalue()


@checked
def plot(figure: Figure | Drawing) -> matplotlib.figure.Figure:
    """Draw one of a result's figures. Its `savefig` writes PNG, SVG or PDF."""
    canvas = _Canvas(figsize=(6.4, 4.2), dpi=90, layout="constrained")
    axes = canvas.subplots()
    axes.set_title(textwrap.fill(figure.title, 60), fontsize=11, parse_math=False)
    if isinstance(figure, Drawing):
        canvas.set_size_inches(6.4, 5.6)
        draw_graph(axes, figure)
    else:
        _chart(axes, figure)
    return canvas


def _chart(axes: Axes, figure: Figure) -> None:
    styles = zip(cycle(COLOURS), cycle(MARKERS))
    dashes = cycle(("--", ":", "-."))
    for series in figure.series:
        if series.style == "limit":
            axes.plot(series.x, series.y, next(dashes), color="black", label=series.label)
        else:
            _measurements(axes, series, *next(styles))
    if figure.log_x:
        axes.set_xscale("log")
    if figure.log_y and any(np.any(np.asarray(series.y) > 0) for series in figure.series):
        axes.set_yscale("log", nonpositive="mask")
    axes.set(xlabel=figure.x_label, ylabel=figure.y_label)
    axes.grid(alpha=0.25)
    if len(figure.series) > _MOST_INSET:
        legend = axes.legend(fontsize="x-small", loc="upper left", bbox_to_anchor=(1, 1))
    else:
        legend = axes.legend(fontsize="small")
    for text in legend.get_texts():
        text.set_parse_math(False)  # Users' names may hold dollar signs.


def _measurements(axes: Axes, series: Series, colour: str, marker: str) -> None:
    x, y = np.asarray(series.x), np.asarray(series.y)
    if series.style == "points":
        axes.plot(x, y, marker, color=colour, markersize=5, label=series.label)
    else:
        every = max(1, len(x) // 8)
        axes.plot(x, y, marker=marker, markevery=every, ms=4, color=colour, label=series.label)
    if series.low is not None and series.high is not None:
        if series.style == "points":
            axes.vlines(x, series.low, series.high, color=colour)
        else:
            axes.fill_between(x, series.low, series.high, color=colour, alpha=0.2, linewidth=0)


def save_figures(figures: Mapping[str, Figure | Drawing], folder: Path, engine: Engine) -> None:
    """Each as SVG and as PNG."""
    engine.map([partial(_save, figure, folder, name) for name, figure in figures.items()])


def _save(figure: Figure | Drawing, folder: Path, name: str) -> None:
    canvas = plot(figure)
    for suffix in ("png", "svg"):
        with replacing(folder / f"{name}.{suffix}") as draft:
            canvas.savefig(draft, dpi=130)
        canvas.set_layout_engine("none")  # Laying it out takes as long as drawing it.
