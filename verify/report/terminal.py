"""Tables for the terminal. Text is never read as markup."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..files.names import test_beside
from ..verdict import Status, Verdict, printable, ratio_text
from .results import Report


def console() -> Console:
    screen = Console(markup=False, highlight=False, emoji=False)
    if not screen.is_terminal:
        screen.width = 140
    return screen


def amount(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"


def table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(headings):
        grid.add_column(heading, no_wrap=place == 0, overflow="fold")
    for row in rows:
        grid.add_row(*(Text(cell) if isinstance(cell, str) else cell for cell in row))
    return grid


def show_report(report: Report, details: bool) -> None:
    """The table, then the reasons for each surprise or doubt, or with `details` for all."""
    screen = console()
    screen.print(
        table(("claim", "verdict", "tightness", "controls", "power", "rule"), map(_row, report))
    )
    for verdict in report:
        if details or not verdict.strictly_as_expected:
            screen.print(Text(f"\n{printable(verdict.id)}", "bold"))
            _indented(screen, verdict.summary)
            for name, finding in verdict.findings.items():
                if finding.standing == Status.INCONCLUSIVE and name != verdict.decisive:
                    _indented(screen, f"Inconclusive, in {name}: {finding.summary}")
            for warning in verdict.warnings:
                _indented(screen, f"Warning: {warning}")
            if witness := report.witnesses.get(verdict.id):
                screen.print(f"  Witness: {witness}", soft_wrap=True)
                if verdict.findings[verdict.decisive].test:
                    screen.print(f"  Test: {test_beside(witness)}", soft_wrap=True)
    screen.print(f"\n{report.headline}")
    if report.page:
        screen.print(f"The report is {report.page}", soft_wrap=True)
    elif any(v.status == Status.REFUTED != v.expected for v in report):
        screen.print("Add --out DIR to keep a witness of each.")


def show_sections(title: str, sections: Mapping[str, Sequence[str]]) -> None:
    screen = console()
    screen.print(Text(title, "bold"))
    for heading, lines in sections.items():
        screen.print(Text(f"\n{heading}", "bold"))
        for line in lines:
            _indented(screen, line)


def _indented(screen: Console, text: str) -> None:
    screen.print(textwrap.indent(textwrap.fill(printable(text), min(screen.width, 100) - 2), "  "))


def _row(verdict: Verdict) -> tuple[str | Text, ...]:
    style = "green" if verdict.is_reached else "yellow"
    return (
        printable(verdict.id),
        Text(verdict.label, style if verdict.as_expected else "bold red"),
        ratio_text(verdict.tightness),
        verdict.tally,
        *(next((str(p) for p in verdict.power if p.of_rule == kind), "") for kind in (False, True)),
    )
