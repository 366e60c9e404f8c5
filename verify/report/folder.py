"""What `--out` keeps of a report."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path

from ..engine import Engine
from ..files.text import as_json, write_text
from ..files.witnesses import Witness
from ..instances.kinds import AnyInstance
from ..verdict import FORMAT, Verdict
from .results import Report


def save_report(
    report: Report, folder: Path, problem: AnyInstance | None, engine: Engine
) -> Report:
    """Write witnesses and results, and then the plots, which take longest."""
    from .plots import save_figures  # It imports matplotlib, which only --out needs.

    paths = {}
    for verdict in report:
        if witness := _witness(verdict, report, problem):
            paths[verdict.id] = folder / "witnesses" / f"{file_name(verdict.id)}.json"
            write_text(paths[verdict.id], as_json(witness.to_json()))
        if test := verdict.findings[verdict.decisive].test:
            write_text(test_beside(paths[verdict.id]), test)
    report = replace(report, witnesses=paths)
    write_text(folder / "results.json", as_json(report.to_json()))
    figures = {
        file_name(f"{verdict.id}.{name}" + (f".{number}" if number > 1 else "")): figure
        for verdict in report
        for name, finding in verdict.findings.items()
        for number, figure in enumerate(finding.figures, 1)
    }
    save_figures(figures, folder / "plots", engine)
    return report


def test_beside(witness: Path) -> Path:
    return witness.with_name(f"test_{re.sub('[.-]', '_', witness.stem)}.py")


def file_name(text: str) -> str:
    return re.sub(r"[^\w.-]", "_", text)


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
        source=verdict.source,
        summary=finding.summary,
        tightness=finding.tightness if math.isfinite(finding.tightness or 0) else None,
    )
