"""Computes a stored refutation anew."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...estimators.errors import look_up
from ..claim import Context
from ..files.text import PathLike
from ..files.witnesses import read_witness
from ..verdict import FORMAT, Status
from .catalog import claim_named
from .verifying import checks_of, effort_named


@dataclass(frozen=True)
class Replay:
    claim: str
    reproduced: bool
    summary: str
    tightness: float | None = None

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **vars(self)}


def replay(witness: PathLike) -> Replay:
    """Check the witness's case again. Nothing that it says was seen is taken on trust."""
    stored = read_witness(Path(witness))
    claim, effort = claim_named(stored.claim), effort_named(stored.effort)
    checks = {check.name: check for check in checks_of(claim, stored.problem, effort)}
    check = look_up("check", stored.check, checks).narrowed_to(stored.case)
    finding = check.run(Context(stored.seed, claim.id, check.name, effort))
    return Replay(claim.id, finding.status == Status.REFUTED, finding.summary, finding.tightness)
