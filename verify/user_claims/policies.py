"""A policy and its regret bound, as a claim."""

from dataclasses import replace
from typing import Any

from ...algorithms.algorithm import Algorithm, AnyAlgorithm
from ...algorithms.plain_python import python_algorithm
from ...algorithms.statements import CoverBound
from ...estimators.arguments import checked
from ...estimators.assumptions import Assumption, assumption_named
from ...estimators.errors import InputError, look_up
from ...estimators.stating import conditions_in, expression_in
from ..checks.regret.claims import regret_claim
from ..checks.regret.search import RegretSearch
from ..checks.shape import Shape
from ..claim import Claim
from ..guarantee import Guarantee
from .common import assumptions_text, name_of, unless_slipped

_SYMBOLS = ("epsilon", "v", "horizon", "n_arms", "gap_min", "gap_max")


@checked
def policy_claim(
    factory: Any,
    *,
    per_arm: Any = 0,
    per_clique: Any = 0,
    once: Any = 0,
    moment: Any,
    requires: Any = (),
    name: str | None = None,
    citation: str = "",
    scales: bool = True,
    kind: str | None = None,
) -> Claim:
    """State that expected regret is at most Σ per_arm + the least Σ per_clique over covers + once.

    The sums run over suboptimal arms. The factory is as for an audit. With `moment=None`, rewards
    lie in [0, 1]. Code that owns its loop sees side observations if `kind` is "graph", which is the
    default for a bound that has a `per_clique`.
    """
    assumption, conditions = assumption_named(moment), conditions_in(requires, _SYMBOLS)
    bound = CoverBound(
        expression_in(per_clique, (*_SYMBOLS, "neighborhood")),
        expression_in(per_arm, (*_SYMBOLS, "gap")),
        expression_in(once, _SYMBOLS),
        citation=citation,
        preconditions=conditions,
    )
    kind = kind or ("arms" if bound.per_clique == 0 else "graph")
    algorithm = _algorithm(
        factory, name, assumption, look_up("kind", kind, {"arms": False, "graph": True})
    )
    shape = Shape(
        name="shape",
        expression=bound.per_clique + bound.per_arm + bound.once,
        conditions=conditions,
        scales=scales and assumption.uses_v,
        assumption=assumption,
    )
    return regret_claim(
        name or algorithm.name,
        Guarantee(algorithm, bound),
        *unless_slipped(shape, RegretSearch(name="regret")),
        statement="The expected regret is at most this.",
        assumptions=assumptions_text(assumption, conditions),
        cannot_show="It covers a few instances, and would pass a policy that explores too little.",
    )


def _algorithm(
    factory: Any, name: str | None, assumption: Assumption, on_graph: bool
) -> AnyAlgorithm:
    if isinstance(factory, Algorithm):
        return replace(factory, assumption=assumption)
    if not (callable(factory) or hasattr(factory, "run")):
        raise InputError(f"the policy must be a class or a function, not {factory!r:.60}")
    return python_algorithm(factory, name_of(factory, name), assumption, loop_sees_graph=on_graph)
