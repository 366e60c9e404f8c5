"""Holds every choice of a policy against a rule that is computed from the stated formulas."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ...algorithms.algorithm import Algorithm
from ...algorithms.variant import Variant
from ..claim import Check, Context, Task
from ..instances.kinds import AnyInstance
from ..instances.model import Model
from ..simulation import Run
from ..verdict import Control, Finding, Power, Status
from .rules.catalog import RULES
from .rules.rule import Ruling

_NUDGES = (1.1, 1.01, 1.001, 1.0001)


class _Case(Model):
    instance: AnyInstance
    variant: Variant


@dataclass(frozen=True, kw_only=True)
class Conduct(Check):
    """Regret bounds are loose enough to pass a mistyped radius; this is not."""

    algorithm: Algorithm
    instance: AnyInstance
    variant: Variant = field(default_factory=Variant)
    controls: Mapping[str, Mapping[str, Any]]  # Changes to the variant.

    @property
    def method(self) -> str:
        reading = "".join(f", {name}={value}" for name, value in self.variant.changes().items())
        return (
            f"Each of {self.instance.horizon:,} choices of {self.algorithm.title}{reading} is "
            f"held against the stated formulas. Controls: {', '.join(self.controls)}."
        )

    def narrowed_to(self, case: Mapping[str, Any]) -> Check:
        stored = _Case.parse(case)
        return replace(self, instance=stored.instance, variant=stored.variant, controls={})

    def tasks(self, context: Context) -> Sequence[Task]:
        changes = [{}, *self.controls.values(), *({"multiplier": nudge} for nudge in _NUDGES)]
        seed = context.seed_for("run")
        return [partial(self._ruling, replace(self.variant, **each), seed) for each in changes]

    def _ruling(self, played: Variant, seed: int) -> Ruling:
        history = Run(self.algorithm, self.instance, seed, played, record=True)().history
        assert history is not None
        return RULES[self.algorithm.name](
            history, self.instance.told(self.algorithm.moment), self.variant
        )

    def conclude(self, context: Context, results: Sequence[Ruling]) -> Finding:
        own, controlled, nudged = results[0], results[1 : -len(_NUDGES)], results[-len(_NUDGES) :]
        title = self.algorithm.title
        if own.breach:
            case = {"instance": self.instance.to_json(), "variant": self.variant.changes()}
            return Finding(Status.REFUTED, f"{title} breaks its rule: {own.breach}.", case=case)
        if own.undecided:
            return Finding(Status.INCONCLUSIVE, f"The rule cannot judge this run: {own.undecided}.")
        caught = [nudge for nudge, ruling in zip(_NUDGES, nudged, strict=True) if ruling.breach]
        return Finding(
            Status.SUPPORTED,
            f"All {self.instance.horizon:,} choices of {title} follow the formulas.",
            own.closest,
            [
                Control(name, ruling.breach is not None)
                for name, ruling in zip(self.controls, controlled, strict=True)
            ],
            [Power("multiplier", min(caught))] if caught else [],
        )
