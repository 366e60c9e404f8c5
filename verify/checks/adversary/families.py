"""Refutes an order by a family of instances on which the ratio is unbounded in closed form."""

from collections.abc import Callable
from dataclasses import dataclass, field

import sympy
from sympy import Expr

from ...claim import Context, SingleTask
from ...guarantee import exceeds
from ...verdict import Finding, Status
from ..guaranteed import GuaranteeCheck
from .orders import grows_without_limit, in_closed_form
from .scripted import ScriptedRun
from .stated import EqualGaps

SIZE = sympy.Symbol("s", positive=True)


@dataclass(frozen=True, kw_only=True)
class UnboundedFamily(GuaranteeCheck, SingleTask):
    """The closed form rests on the argument in `about`, and is held against some members' runs."""

    about: str
    arms: EqualGaps = field(repr=False)  # In the symbol SIZE,
    regret: Expr = field(repr=False)  # as is this lower limit.
    member: Callable[[int], ScriptedRun] = field(repr=False)
    sizes: tuple[int, ...]

    @property
    def method(self) -> str:
        return (
            f"{self.about} sympy takes the limit of that regret over the stated order, and the "
            f"running code must lose at least as much at s = {', '.join(map(str, self.sizes))}."
        )

    def find(self, context: Context) -> Finding:
        bound = in_closed_form(self.guarantee, self.arms)
        assert bound is not None
        ratios = []
        for size in self.sizes:
            member = self.member(size)
            run, due = (
                member.weighed(member.run(self.guarantee, 0)),
                float(self.regret.subs(SIZE, size)),
            )
            if not run.is_certain or exceeds(due, run.chance * run.regret):
                summary = (
                    f"At s = {size:g} the run loses {run.chance * run.regret:.6g}, and not "
                    f"{due:.6g}."
                )
                return Finding(Status.INCONCLUSIVE, summary)
            ratios.append(run.chance * run.regret / self.guarantee.value(member.instance).value)
        listed = ", ".join(
            f"{ratio:.3g} at s = {size:g}" for size, ratio in zip(self.sizes, ratios, strict=True)
        )
        summary = f"{self.about} Over the stated order, the running code loses {listed}."
        if not grows_without_limit(self.regret / bound, SIZE):
            return Finding(Status.INCONCLUSIVE, f"{summary} That ratio may be bounded.")
        summary += " In closed form, that ratio grows without limit."
        return Finding(Status.REFUTED, summary, ratios[-1], case={"sizes": self.sizes})
