"""What `--out` keeps of a report."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path

from ..engine import Engine
from ..figure import Figure
from ..files.text import as_json, write_text
from ..files.witnesses import Witness
from ..instances.kinds import AnyInstance
from ..stats import derive_seed
from ..verdict import FORMAT, Verdict
from .results import Report


def save_report(
    report: Report, folder: Path, problem: AnyInstance | None, engine: Engine
) -> Report:
    """Write witnesses and results, and then the plots, which take longest."""
    from . import documents, plots  # They import matplotlib and pandas, which only --out needs.

    paths = {}
    for verdict in report:
        if witness := _witness(verdict, report, problem):
            paths[verdict.id] = folder / "witnesses" / f"{file_name(verdict.id)}.json"
            write_text(paths[verdict.id], as_json(witness.to_json()))
        if test := verdict.findings[verdict.decisive].test:
            write_text(test_beside(paths[verdict.id]), test)
    report = replace(report, witnesses=paths)
    write_text(folder / "results.json", as_json(report.to_json()))
    write_text(folder / "results.csv", documents.as_csv(report))
    write_text(folder / "junit.xml", documents.as_junit(report))
    figures = {verdict.id: _figures(verdict) for verdict in report}
    named = {name: figure for own in figures.values() for name, figure in own.items()}
    plots.save_figures(named, folder / "plots", engine)
    files = {
        claim: [(figure.title, folder / "plots" / f"{name}.svg") for name, figure in own.items()]
        for claim, own in figures.items()
    }
    write_text(folder / "report.html", documents.as_html(report, files))
    return replace(report, page=folder / "report.html")


def _figures(verdict: Verdict) -> dict[str, Figure]:
    """By file name, with those of the deciding check first."""
    return {
        file_name(f"{verdict.id}.{name}" + (f".{number}" if number > 1 else "")): figure
        for name in (verdict.decisive, *verdict.findings)
        for number, figure in enumerate(verdict.findings[name].figures, 1)
    }


def test_beside(witness: Path) -> Path:
    return witness.with_name(f"test_{re.sub('[.-]', '_', witness.stem)}.py")


def file_name(text: str) -> str:
    """A name that had to change gets a digest, so that two cannot become one."""
    plain = re.sub(r"[^\w.-]|^\.", "_", text)[:100]
    return plain if plain == text.replace(" ", "_") else f"{plain}-{derive_seed(text) % 16**6:06x}"


def _witness(verdict: Verdict, report: Report, problem: AnyInstance | None) -> Witness | None:
    finding = verdict.findings[verdict.decisive]
    if finding.case is None:
        return None
    return Witness(
        format=FORMAT,
        claim=verdict.id,
        check=verdict.decisive,
        seed=report.seed,
        effort=report.effort,
        case=json.loads(as_json(finding.case)),
        problem=problem,
        source=verdict.about.source,
        summary=finding.summary,
        tightness=finding.tightness if math.isfinite(finding.tightness or 0) else None,
    )
