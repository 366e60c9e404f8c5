"""What an audit's witness stores, and how it is played again."""

from pathlib import Path

from pydantic import Field

from ...estimators.errors import InputError, look_up
from ..instances.model import Model
from ..verdict import Finding, Status
from .case import Case
from .probe import Fault, TimeBudget, UndecidedError
from .probes.catalog import probes_for
from .session import Session
from .spec import AuditSpec
from .target import Target, locate

_SECONDS = 120.0


class Evidence(Model):
    target: Target
    spec: AuditSpec = Field(alias="brief")  # Stored witnesses have this key.
    kind: str
    input: Case

    def after_move(self, written_in: str | None, now_in: Path) -> "Evidence":
        """With its targets where they are now."""
        reference = self.spec.against and self.spec.against.after_move(written_in, now_in)
        spec = self.spec.model_copy(update={"against": reference})
        target = self.target.after_move(written_in, now_in)
        return self.model_copy(update={"target": target, "spec": spec})

    def again(self, check: str, other: object = None) -> Finding:
        """`other` takes the stored target's place."""
        target, reference = self.target, self.spec.against
        if check == "against" and reference and not (reference.source or reference.command):
            raise InputError(f"the reference {reference.name} was not defined in a file")
        if other is not None:
            target = locate(other, **target.model_dump(include={"kind", "python", "init"}))
        elif not (target.source or target.command):
            raise InputError(f"{target.name} was not defined in a file; give it as the target")
        elif target.source.endswith(".py") and not Path(target.folder, target.source).is_file():
            raise InputError(f"{target.source} is no longer in {target.folder}; give a --target")
        probe = look_up("check", check, {each.name: each for each in probes_for(self.spec)})
        with Session(target) as session:
            found = probe.attempt(self.input, TimeBudget(session, _SECONDS))
        if isinstance(found, UndecidedError):
            return Finding(Status.INCONCLUSIVE, f"On {self.input}, {found}.")
        if not isinstance(found, Fault):
            return Finding(Status.SUPPORTED, f"On {self.input}, it shows no fault.")
        kind = {"uniform": "rule"}.get(self.kind, self.kind)  # As format 1 first had it.
        status = (
            Status.REFUTED
            if found.kind.split(" at ")[0] == kind.split(" at ")[0]
            else Status.INCONCLUSIVE
        )
        return Finding(status, str(found), found.tightness)
