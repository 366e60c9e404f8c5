"""Looks for an instance on which a user's policy loses more than its stated bound."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

from ....estimators.assumptions import Assumption
from ...claim import Check, Context, Effort, Task
from ...instances import hard
from ...instances.bandit import AssumptionError
from ...instances.instance import Instance
from ...instances.laws import Constant, Law, two_point
from ...instances.value import informative_from
from ...verdict import Finding, Status
from ..guaranteed import GuaranteeCheck
from .measured import Regret

_LONGEST = 100_000
_ROUNDS_TO_CONFIRM = 600_000


def _instances(assumption: Assumption) -> Iterator[tuple[str, Instance]]:
    def on(arms: Sequence[Law], epsilon: float = 1.0, **settings: Any) -> Instance:
        if assumption.allows_shifts and all(isinstance(law, Constant) for law in arms):
            settings["v"] = (abs(arms[0].mean - arms[-1].mean) / 4) ** (1 + epsilon)
        return Instance.parse({"arms": arms, "epsilon": epsilon, "horizon": 1000, **settings})

    def constants(*values: float) -> list[Law]:
        return [Constant(value=value) for value in values]

    clique = tuple(combinations(range(8), 2))
    if not assumption.uses_v:
        for gap in (1.0, 0.3, 0.1):
            yield f"constant arms {gap:g} apart", on(constants(1 - gap, 1 - gap, 1))
        yield "two coins", on([two_point(1, 0.35), two_point(1, 0.65)])
        yield "a clique beside the best arm", on(constants(*[0] * 8, 1), edges=clique)
        return
    for epsilon in (1.0, 0.5):
        for size in (1.0, 20.0):
            yield f"constant arms ±{size:g}", on(constants(-size, size), epsilon)
        yield "constant arms close together", on(constants(0.6, 1), epsilon)
        yield "a best arm with a rare loss", on([*constants(-1), two_point(-8, 0.02, 1.2)], epsilon)
        yield "rare gains", hard.hidden_arm(2, 1, epsilon, 1000, 2).changed(v=None)
        yield "a clique beside the best arm", on(constants(*[-1] * 8, 1), epsilon, edges=clique)


@dataclass(frozen=True, kw_only=True)
class RegretSearch(GuaranteeCheck):
    @property
    def method(self) -> str:
        return (
            "Regret on constant, skewed and spiky arms, from the shortest horizon to one at which "
            "the bound says something. Fresh runs judge any excess. Control: uniform play."
        )

    def _check(self, about: str, instance: Instance, runs: int = 2) -> Regret:
        return Regret(
            name=self.name, stated=self.guarantee, instance=instance, runs=runs, about=about
        )

    def narrowed_to(self, case: Mapping[str, Any]) -> Check:
        _, instance = next(_instances(self.guarantee.assumption))
        return self._check("the witness", instance).narrowed_to(case)

    def _cases(self, effort: Effort) -> Iterator[tuple[str, Instance]]:
        longest = _LONGEST * effort.scale
        for about, instance in _instances(self.guarantee.assumption):
            if value := self._value(instance.changed(horizon=longest)):
                start = informative_from(value, instance.gaps.mean()) or longest
                horizons = {min(max(int(4 * start), 5000), longest)} if start < longest else set()
                for horizon in (1, instance.n_arms, 30):
                    early = self._value(instance.changed(horizon=horizon))
                    if early and early.value < horizon * instance.gaps.max():
                        horizons.add(horizon)
                yield from ((about, instance.changed(horizon=h)) for h in sorted(horizons))

    def _value(self, instance: Instance) -> Any:
        try:
            return self.guarantee.value(instance)
        except AssumptionError:
            return None

    def tasks(self, context: Context) -> Sequence[Task]:
        cases = list(self._cases(context.effort))
        shared = replace(context, alpha=context.alpha / max(len(cases), 1))
        return [partial(self._try, *case, shared) for case in cases] or [_nothing_to_try]

    def _try(self, about: str, instance: Instance, context: Context) -> Finding:
        finding = self._check(about, instance).run(replace(context, check="screening"))
        if (finding.tightness or 0) <= 1:
            return finding
        # The larger the excess, the fewer runs prove it.
        needed = 24 - 2 * math.log(context.alpha) / math.log(
            min(finding.tightness or 1, 1e9) + 1e-9
        )
        runs = int(min(needed, max(_ROUNDS_TO_CONFIRM // instance.horizon, 32), 400))
        return self._check(about, instance, runs).run(context)

    def conclude(self, context: Context, results: Sequence[Finding]) -> Finding:
        order = (Status.VACUOUS, Status.SUPPORTED, Status.INCONCLUSIVE, Status.REFUTED)
        worst = max(results, key=lambda each: (order.index(each.status), each.tightness or 0))
        horizon = worst.evidence.get("horizon")
        where = (
            f" There T = {horizon:,}; it is the worst of {len(results)} cases." if horizon else ""
        )
        return replace(worst, summary=worst.summary + where)


def _nothing_to_try() -> Finding:
    return Finding(
        Status.VACUOUS,
        "Uniform play meets the bound on every built-in case that its conditions allow; "
        "raise --effort, or give a --problem.",
    )
