"""A report as one offline page, as JUnit XML and as CSV. In each, users' text stays text."""

import base64
import html
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree

import jinja2
import pandas as pd
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from ..verdict import printable, ratio_text
from .results import Report

_LONGEST_WITNESS = 200_000


def _typeset(latex: str) -> Markup:
    """As MathML, which browsers draw without scripts or downloads."""
    tree = convert_to_element(latex, display="block")
    for element in tree.iter():
        element.text = element.text and html.unescape(element.text)
    return Markup(ElementTree.tostring(tree, encoding="unicode"))


def _render(template: str, report: Report, **values: object) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(loader=loader, autoescape=True)
    environment.filters.update(typeset=_typeset, ratio=ratio_text)
    page = environment.get_template(template)
    return printable(page.render(report=report, verdicts=report.surprises_first, **values)) + "\n"


def as_html(report: Report, plots: Mapping[str, Sequence[tuple[str, Path]]]) -> str:
    """`plots` has each verdict's titles and SVG files."""
    images = {
        name: [
            (title, f"data:image/svg+xml;base64,{base64.b64encode(path.read_bytes()).decode()}")
            for title, path in own
        ]
        for name, own in plots.items()
    }
    witnesses = {
        name: path.read_text("utf-8")
        if path.stat().st_size < _LONGEST_WITNESS
        else f"It is too long to show; see witnesses/{path.name}."
        for name, path in report.witnesses.items()
    }
    return _render(
        "report.html.jinja",
        report,
        images=images,
        witnesses=witnesses,
        version=version("banditcheck"),
    )


def as_junit(report: Report) -> str:
    failed = {verdict.id for verdict in report if not verdict.as_expected}
    skipped = {verdict.id for verdict in report if not verdict.is_reached} - failed
    return _render("junit.xml.jinja", report, failed=failed, skipped=skipped)


def as_csv(report: Report) -> str:
    rows = [
        (
            _no_formula(verdict.id),
            verdict.status,
            verdict.expected,
            verdict.tightness,
            sum(control.refuted for control in verdict.controls),
            len(verdict.controls),
            _no_formula(verdict.summary),
        )
        for verdict in report
    ]
    columns = ("id", "verdict", "expected", "tightness", "controls_refuted", "controls", "summary")
    return str(pd.DataFrame(rows, columns=columns).to_csv(index=False, lineterminator="\n"))


def _no_formula(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
