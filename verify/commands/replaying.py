"""Computes a stored refutation anew."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...estimators.errors import look_up
from ..auditing.evidence import Evidence
from ..auditing.recorded import Excerpt, judge_runs
from ..certificates.checking import holds
from ..claim import Claim, Context
from ..files.text import PathLike
from ..files.witnesses import Witness, read_witness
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


def replay(witness: PathLike, target: object = None) -> Replay:
    """Check the witness's case again. Nothing that it says was seen is taken on trust.

    The witness of an audit, or of a user's claim, runs the code that it names, or else `target`.
    A certificate is checked anew.
    """
    stored = read_witness(Path(witness))
    if not isinstance(stored, Witness):
        proof = stored.certificate
        if holds(proof):
            return Replay("the certificate", True, proof.statement)
        failed = "Its check fails, which shows nothing either way. It claims:"
        return Replay("the certificate", False, f"{failed} {proof.statement}")
    if stored.claim == "audit.log" and stored.problem:
        excerpt = Excerpt.parse(stored.case)
        finding = judge_runs({"": excerpt.run()}, stored.problem, excerpt.name, excerpt.parameters)
    elif stored.claim.startswith("audit."):
        finding = Evidence.parse(stored.case).again(stored.check, target)
    else:
        name = f"{stored.source}:{stored.claim}" if stored.source else stored.claim
        claim = claim_named(target if isinstance(target, str | Claim) else name)
        effort = effort_named(stored.effort)
        checks = {check.name: check for check in checks_of(claim, stored.problem, effort)}
        check = look_up("check", stored.check, checks).narrowed_to(stored.case)
        finding = check.run(Context(stored.seed, claim.id, check.name, effort))
    reproduced = finding.status == Status.REFUTED
    return Replay(stored.claim, reproduced, finding.summary, finding.tightness)
