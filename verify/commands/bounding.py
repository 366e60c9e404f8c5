"""Evaluates a claim's radius or regret bound."""

from dataclasses import dataclass, field
from typing import Any

from ...algorithms.statements import NetBound, RegretBound
from ...estimators.assumptions import BOUNDED
from ...estimators.errors import InputError, unknown
from ...estimators.formula import Formula
from ...estimators.ranges import require_in_range
from ..claim import Claim
from ..instances.bounds import bound_value
from ..instances.kinds import AnyInstance
from ..instances.landscapes import MOST_DIMENSIONS, Landscape
from ..instances.lipschitz import LipschitzInstance
from ..instances.value import informative_from
from ..verdict import FORMAT
from .catalog import claim_named
from .command import command
from .problem import ProblemSource, as_instance

_OF_PROBLEM = ("epsilon", "v", "delta", "horizon")


_SHELLS_SHOWN = 8


@dataclass(frozen=True)
class Scales:
    """The numbers at r = 1, 1/2, 1/4, … Each zooming number lies between its two limits."""

    covering_numbers: list[float]
    zooming_numbers: list[tuple[float, float]]
    covering_dimension: int
    # A problem's mean has finitely many linear pieces, so N_z(r) stays bounded as r falls.
    zooming_dimension: int = 0

    def __str__(self) -> str:
        zooming = (f"{a:g}" if a == b else f"{a:g} to {b:g}" for a, b in self.zooming_numbers)
        covering = ", ".join(f"{number:g}" for number in self.covering_numbers)
        return (
            f"At r = 1, 1/2, 1/4, ..., N_c is {covering} (dimension {self.covering_dimension}),\n"
            f"and N_z is {', '.join(zooming)} (dimension {self.zooming_dimension})."
        )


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
    scales: Scales | None = None

    def __str__(self) -> str:
        lines = [f"{self.claim}: {self.value:,.10g}"]
        if self.order_only:
            lines += ["This is the expression inside O(·). With no constant, it bounds nothing."]
        if not self.exact:
            lines += [f"Not exact: the stated value is at least {self.lower:,.10g}."]
        lines += ["At " + ", ".join(f"{name} = {x:.6g}" for name, x in self.inputs.items()) + "."]
        if self.scales:
            lines += [str(self.scales)]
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


@command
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
    require_in_range(time_limit=time_limit)
    claim = claim_named(claim)
    formula = claim.formula
    if formula is None or (isinstance(formula, Formula) and formula.expression.is_Relational):
        raise InputError(f"{claim.id} states no radius or bound to evaluate")
    names = formula.names if isinstance(formula, Formula) else ("dim",) * (problem is None)
    for name in values:
        if name not in (*names, *_OF_PROBLEM):
            raise InputError(unknown("value", name, dict.fromkeys((*names, *_OF_PROBLEM))))
    overrides = {name: values[name] for name in _OF_PROBLEM if name in values}
    instance = None if problem is None else as_instance(problem)
    if instance and overrides:
        instance = instance.changed(**overrides)
    if isinstance(formula, Formula):
        known = (_values_of(instance, claim) if instance else {}) | values
        value = formula(**known)
        return Bound(claim.id, value, value, inputs={name: known[name] for name in names})
    if instance is None:
        return _on_a_cube(claim, formula, values)
    found = bound_value(formula, instance, claim.assumption, time_limit)
    uniform, is_ceiling = instance.uniform_regret, not (formula.order_only or formula.is_floor)
    return Bound(
        claim.id,
        found.value,
        found.lower,
        found.exact,
        found.cover,
        uniform if is_ceiling else None,
        informative_from(found, uniform / instance.horizon) if is_ceiling else None,
        _values_of(instance, claim),
        formula.order_only,
        _scales(instance.landscape) if isinstance(instance, LipschitzInstance) else None,
    )


def _on_a_cube(claim: Claim, formula: RegretBound, values: dict[str, float]) -> Bound:
    """A bound that depends on the space but not on the mean needs no problem file."""
    if not (isinstance(formula, NetBound) or formula.is_floor):
        raise InputError(f"{claim.id} depends on the arms and their means; give --problem FILE")
    values = {"dim": 1, **values}
    if claim.assumption and claim.assumption.uses_v and "v" not in values:
        raise InputError(f"{claim.id} needs v, or --problem FILE")
    dim = values["dim"]
    if dim not in range(1, MOST_DIMENSIONS + 1):
        raise InputError(f"dim must be a whole number from 1 to {MOST_DIMENSIONS}, not {dim:g}")
    settings = {name: x for name, x in values.items() if name != "dim"}
    flat = {"peaks": [{"at": [0.5] * int(dim), "height": 0}], "floor": 0}
    found = bound_value(formula, LipschitzInstance.parse(settings | flat), claim.assumption)
    return Bound(claim.id, found.value, found.lower, inputs=values)


def _scales(landscape: Landscape) -> Scales:
    zooming = [landscape.zooming_number(shell) for shell in range(_SHELLS_SHOWN)]
    return Scales(
        [landscape.space.covering_number(2.0**-shell) for shell in range(_SHELLS_SHOWN)],
        [(number.lower, number.upper) for number in zooming],
        landscape.space.covering_dimension(),
    )


def _values_of(instance: AnyInstance, claim: Claim) -> dict[str, float]:
    told = instance.told(claim.assumption or BOUNDED)
    return {
        name: getattr(told, name)
        for name in (*_OF_PROBLEM, *(["dim"] if told.setting == "lipschitz" else []))
    }
