"""Turns an estimator and its radius, or a policy and its regret bound, into a claim."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import sympy

from ..algorithms.algorithm import Algorithm
from ..algorithms.foreign import as_algorithm
from ..algorithms.index.any_estimator import RobustUcb
from ..algorithms.statements import CoverBound
from ..estimators import symbols
from ..estimators.arrays import Floats
from ..estimators.catalog import Moment
from ..estimators.errors import InputError, look_up
from ..estimators.formula import Formula
from .checks.black_box import BlackBox, regimes
from .checks.coverage import coverage_on
from .checks.expectation import Experiment
from .checks.regret import regret_on
from .checks.regret_search import RegretSearch
from .checks.shape import Shape
from .checks.subjects import Subject
from .claim import Check, Claim, Effort
from .instances.instance import Instance

Estimate = Callable[[Floats, float, float, float], Any]
_ASSUMPTIONS = {
    "raw": "Independent samples with E|X|^(1+ε) ≤ v.",
    "central": "Independent samples with E|X-μ|^(1+ε) ≤ v.",
    None: "Independent rewards in [0, 1].",
}
_OF_SAMPLES = ("epsilon", "v", "delta", "n")
_OF_PROBLEMS = ("epsilon", "v", "horizon", "n_arms", "gap_min", "gap_max")


def estimator_claim(
    estimate: Estimate,
    *,
    radius: Any,
    moment: Moment,
    requires: Sequence[Any] = (),
    name: str | None = None,
    citation: str = "",
    scales: bool = True,
) -> Claim:
    """On each side, `estimate(samples, epsilon, v, delta)` misses the mean by more than `radius`
    with probability at most δ, wherever the conditions in `requires` hold.

    v bounds the "raw" or "central" moment of order 1 + epsilon.
    """
    look_up("moment", moment, dict.fromkeys(("raw", "central")))
    name, conditions = name or estimate.__name__, _conditions(requires, _OF_SAMPLES)
    formula = Formula(_in_our_symbols(radius, _OF_SAMPLES), citation, conditions)
    subject = Subject(name, moment, formula, partial(_row_by_row, estimate))
    if not any(regimes(subject, 1)):
        raise InputError(f"{name}: no ε of 1, 0.5 or 0.3 and no n up to 20,000 meets `requires`")
    shape = Shape(
        name="shape",
        expression=formula.expression,
        conditions=conditions,
        scales=scales,
        moment=moment,
    )
    return Claim(
        id=name,
        title=f"Radius of {name}",
        statement="On each side, the estimate misses μ by more than this with probability ≤ δ.",
        formula=formula,
        moment=moment,
        assumptions=_assumptions(moment, conditions),
        cannot_show="The search covers only laws of two values, at the sizes that it tries.",
        checks=_unless_slipped(shape, BlackBox(name="worst-law", subject=subject)),
        on_problem=partial(coverage_on, subject),
    )


def policy_claim(
    factory: Callable[[Any], Any],
    *,
    per_arm: Any = 0,
    per_clique: Any = 0,
    once: Any = 0,
    moment: Moment | None,
    requires: Sequence[Any] = (),
    name: str | None = None,
    citation: str = "",
    scales: bool = True,
) -> Claim:
    """Expected regret is at most Σ per_arm + the least Σ per_clique over covers + once.

    The sums run over suboptimal arms. The factory is as for an audit. Without a `moment`, rewards
    lie in [0, 1].
    """
    look_up("moment", str(moment), dict.fromkeys(("raw", "central", "None")))
    conditions = _conditions(requires, _OF_PROBLEMS)
    bound = CoverBound(
        _in_our_symbols(per_clique, (*_OF_PROBLEMS, "neighborhood")),
        _in_our_symbols(per_arm, (*_OF_PROBLEMS, "gap")),
        _in_our_symbols(once, _OF_PROBLEMS),
        citation=citation,
        preconditions=conditions,
        unit_rewards=moment is None,
    )
    algorithm = factory
    if not isinstance(algorithm, Algorithm):
        algorithm = as_algorithm(factory, name or getattr(factory, "__name__", "policy"), moment)
    algorithm = replace(algorithm, moment=moment)
    total = bound.per_clique + bound.per_arm + bound.once
    shape = Shape(
        name="shape", expression=total, conditions=conditions, scales=scales and bool(moment)
    )
    return Claim(
        id=name or algorithm.name,
        title=f"Regret of {algorithm.title}",
        statement="The expected regret is at most this.",
        formula=bound,
        moment=moment,
        assumptions=_assumptions(moment, conditions),
        cannot_show="It covers a few instances, and would pass a policy that explores too little.",
        checks=_unless_slipped(
            shape, RegretSearch(name="regret", algorithm=algorithm, bound=bound)
        ),
        on_problem=partial(_on_problem, algorithm, bound),
    )


def robust_ucb(claim: Claim) -> Algorithm:
    """Robust UCB with the estimator and the radius of a claim from `estimator_claim`."""
    subject = next((check.subject for check in claim.checks if isinstance(check, BlackBox)), None)
    if subject is None:
        raise InputError(f"{claim.id} is not an estimator's claim, or its formula has a slip")
    factory = partial(RobustUcb, subject.batch, subject.radius)
    algorithm = as_algorithm(factory, f"robust-ucb-{claim.id}", subject.moment)
    return replace(algorithm, kind="arms", keeps_samples=True)


def _row_by_row(
    estimate: Estimate, samples: Floats, epsilon: float, v: float, delta: float
) -> Floats:
    rows = samples.reshape(-1, samples.shape[-1])
    found = [float(estimate(row.copy(), epsilon, v, delta)) for row in rows]
    return np.reshape(found, samples.shape[:-1])


def _in_our_symbols(given: Any, names: Iterable[str]) -> Any:
    """A user's own Symbol("n") is taken for ours."""
    ours = {name: getattr(symbols, name) for name in names}
    try:
        expression = sympy.sympify(given, strict=True)
    except sympy.SympifyError:
        raise InputError(f"{given!r} is not a sympy expression") from None
    return expression.xreplace(
        {s: look_up("symbol", s.name, ours) for s in expression.free_symbols}
    )


def _conditions(requires: Sequence[Any], names: Iterable[str]) -> tuple[sympy.Basic, ...]:
    listed = requires if isinstance(requires, list | tuple) else [requires]
    if any(rule is False for rule in listed):
        raise InputError("a condition in `requires` is plain False; write Eq(epsilon, 1), not ==")
    return tuple(_in_our_symbols(rule, names) for rule in listed)


def _assumptions(moment: Moment | None, conditions: Sequence[sympy.Basic]) -> str:
    return _ASSUMPTIONS[moment] + "".join(f" It needs {rule}." for rule in conditions)


def _unless_slipped(shape: Shape, search: Check) -> tuple[Check, ...]:
    return (shape,) if shape.slip() else (search, shape)


def _on_problem(
    algorithm: Algorithm, bound: CoverBound, instance: Instance, effort: Effort
) -> Sequence[Check]:
    return [regret_on(Experiment(algorithm, instance, runs=4), bound, effort)]
