"""Draws figures with matplotlib, without touching its global state."""

import textwrap
from collections.abc import Mapping
from functools import partial
from itertools import cycle
from pathlib import Path

import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes

from ..engine import Engine
from ..figure import Figure, Series
from ..files.text import replacing

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#777777")
_MARKERS = "osD^v<>"


def plot(figure: Figure) -> matplotlib.figure.Figure:
    """Draw one of a result's figures. Its `savefig` writes PNG, SVG or PDF."""
    canvas = matplotlib.figure.Figure(figsize=(6.4, 4.2), dpi=90, layout="constrained")
    axes = canvas.subplots()
    styles = zip(cycle(COLOURS), cycle(_MARKERS))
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
    axes.set(title=textwrap.fill(figure.title, 64), xlabel=figure.x_label, ylabel=figure.y_label)
    axes.grid(alpha=0.25)
    for text in (axes.title, *axes.legend(fontsize="small").get_texts()):
        text.set_parse_math(False)  # Users' names may hold dollar signs.
    return canvas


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


def save_figures(figures: Mapping[str, Figure], folder: Path, engine: Engine) -> None:
    engine.map([partial(_save, figure, folder / f"{name}.png") for name, figure in figures.items()])


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as draft:
        plot(figure).savefig(draft, dpi=130)
