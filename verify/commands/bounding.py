"""Evaluates a claim's radius or regret bound."""

from dataclasses import dataclass, field
from typing import Any

from ...estimators.errors import InputError, unknown
from ...estimators.formula import Formula
from ..claim import Claim
from ..instances.bounds import bound_value
from ..instances.instance import Instance
from ..instances.value import informative_from
from ..verdict import FORMAT
from .catalog import claim_named
from .problem import ProblemSource, as_instance

_OF_PROBLEM = ("epsilon", "v", "delta", "horizon")


@dataclass(frozen=True)
class Bound:
    """`value` is a valid bound. Unless `exact`, the stated infimum lies in [lower, value]."""

    claim: str
    value: float
    lower: float
    exact: bool = True
    cover: tuple[tuple[int, ...], ...] = ()
    uniform_regret: float | None = None
    informative_from: float | None = None  # The horizon from which it is below uniform play's.
    inputs: dict[str, float] = field(default_factory=dict)
    order_only: bool = False

    def __str__(self) -> str:
        lines = [f"{self.claim}: {self.value:,.10g}"]
        if self.order_only:
            lines += ["This is the expression inside O(·). With no constant, it bounds nothing."]
        if not self.exact:
            lines += [
                f"Not exact: the search ran out. The true value is at least {self.lower:,.10g}."
            ]
        lines += ["At " + ", ".join(f"{name} = {x:.6g}" for name, x in self.inputs.items()) + "."]
        if self.cover:
            listed = " ".join(f"{{{', '.join(map(str, sorted(c)))}}}" for c in self.cover[:20])
            more = f" and {len(self.cover) - 20} more" if len(self.cover) > 20 else ""
            lines += [f"Cover of the suboptimal arms: {listed}{more}."]
        if self.uniform_regret is not None:
            start = self.informative_from
            lines += [
                f"Uniform play loses {self.uniform_regret:,.6g}; the bound is below that "
                + (f"from T = {start:.3g}." if start else "at no horizon.")
            ]
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **vars(self)}


def bound(
    claim: str | Claim,
    problem: ProblemSource | None = None,
    *,
    time_limit: float = 20.0,
    **values: float,
) -> Bound:
    """The claim's formula at these values, which override the problem's.

    A regret bound needs a problem. Its search for the best cover stops after `time_limit` seconds.
    """
    claim = claim_named(claim)
    formula = claim.formula
    if formula is None:
        raise InputError(f"{claim.id} states no radius or bound to evaluate")
    names = formula.names if isinstance(formula, Formula) else ()
    for name in values:
        if name not in (*names, *_OF_PROBLEM):
            raise InputError(unknown("value", name, dict.fromkeys((*names, *_OF_PROBLEM))))
    overrides = {name: values[name] for name in _OF_PROBLEM if name in values}
    instance = None if problem is None else as_instance(problem).changed(**overrides)
    if isinstance(formula, Formula):
        known = (_values_of(instance, claim) if instance else {}) | values
        value = formula(**known)
        return Bound(claim.id, value, value, inputs={name: known[name] for name in names})
    if instance is None:
        raise InputError(f"{claim.id} depends on the arms and the graph; give --problem FILE")
    found = bound_value(formula, instance, claim.moment, time_limit)
    uniform = instance.uniform_regret
    return Bound(
        claim.id,
        found.value,
        found.lower,
        found.exact,
        found.cover,
        None if formula.order_only else uniform,
        None if formula.order_only else informative_from(found, uniform / instance.horizon),
        _values_of(instance, claim),
        formula.order_only,
    )


def _values_of(instance: Instance, claim: Claim) -> dict[str, float]:
    told = instance.told(claim.moment)
    return {name: getattr(told, name) for name in _OF_PROBLEM}
