"""Opens a report that `--out` or `--json` stored."""

from pathlib import Path
from typing import Any

from ...estimators.errors import InputError
from ..files.text import PathLike
from ..files.witnesses import read_stored
from ..verdict import About, Control, Finding, Power, Status, Verdict
from .results import Report


def load_report(path: PathLike) -> Report:
    """From a results.json. It holds all but the figures."""
    data = read_stored(Path(path))
    try:
        results = data["results"]
        witnesses = {each["id"]: Path(each["witness"]) for each in results if each["witness"]}
        settings = (data["seed"], data["effort"], data["interrupted"])
        return Report(list(map(_verdict, results)), *settings, witnesses)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a report of verify or audit: {error!r}") from None


def _verdict(result: dict[str, Any]) -> Verdict:
    findings = {
        check["name"]: Finding(
            Status(check["before_controls"]),
            check["summary"],
            check["tightness"],
            [Control(**control) for control in check["controls"]],
            [Power(**power) for power in check["power"]],
            evidence=check["evidence"],
        )
        for check in result["checks"]
    }
    about = About(**result["about"])
    return Verdict(result["id"], Status(result["expected"]), findings, result["on_problem"], about)
