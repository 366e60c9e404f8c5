"""An estimator and its radius, as a claim."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ...algorithms.algorithm import Algorithm
from ...algorithms.index.any_estimator import robust_ucb_with
from ...estimators.arguments import checked
from ...estimators.assumptions import assumption_named
from ...estimators.errors import InputError
from ...estimators.estimator import Estimator, row_by_row
from ...estimators.formula import Formula
from ...estimators.stating import conditions_in, expression_in
from ..checks.radius import sampled_search
from ..checks.radius.check import RadiusCheck, radius_on_problem
from ..checks.radius.subjects import subject_of
from ..checks.shape import Shape
from ..claim import Claim
from .common import assumptions_text, name_of, unless_slipped

_SYMBOLS = ("epsilon", "v", "delta", "n")


@checked
def estimator_claim(
    estimate: Callable[..., Any],
    *,
    radius: Any,
    moment: Any,
    requires: Any = (),
    name: str | None = None,
    citation: str = "",
    scales: bool = True,
) -> Claim:
    """State that an estimator misses the mean by more than `radius` with probability at most δ.

    That is claimed on each side, for `estimate(samples, epsilon, v, delta)`, wherever the
    conditions in `requires` hold. v bounds the "raw" or "central" moment of order 1 + epsilon.
    """
    name = name_of(estimate, name)
    formula = Formula(expression_in(radius, _SYMBOLS), citation, conditions_in(requires, _SYMBOLS))
    estimator = Estimator(
        name, name, assumption_named(moment), formula, partial(row_by_row, estimate)
    )
    return claim_of(estimator, scales)


def claim_of(estimator: Estimator, scales: bool = True) -> Claim:
    name, assumption, formula = estimator.name, estimator.assumption, estimator.radius
    subject = replace(subject_of(estimator), name=name)
    if not any(sampled_search.regimes(subject, 1)):
        raise InputError(f"{name}: no ε, δ and n that the search can try meet `requires`")
    shape = Shape(
        name="shape",
        expression=formula.expression,
        conditions=formula.preconditions,
        scales=scales and assumption.uses_v,
        assumption=assumption,
        is_radius=True,
    )
    return Claim(
        id=name,
        title=f"Radius of {name}",
        statement="On each side, the estimate misses μ by more than this with probability ≤ δ.",
        formula=formula,
        assumption=assumption,
        estimator=estimator,
        assumptions=assumptions_text(assumption, formula.preconditions),
        cannot_show="The search covers only laws of two values, at the sizes that it tries.",
        checks=unless_slipped(shape, RadiusCheck(name="worst-law", subject=subject)),
        on_problem=partial(radius_on_problem, subject),
    )


@checked
def robust_ucb(claim: Claim) -> Algorithm[Any]:
    """Robust UCB with the estimator and the radius of a claim from `estimator_claim`."""
    if claim.estimator is None:
        raise InputError(f"{claim.id} is not an estimator's claim")
    return robust_ucb_with(claim.estimator)
