"""The best constant of a step: the least factor on its larger side with which it holds."""

from fractions import Fraction

import numpy as np
import sympy

from ....estimators.errors import InputError
from ...claim import Claim, Effort
from ...stats import derive_seed
from ..best_constant import BestConstant
from .check import ATTAINED, StepCheck
from .proving import prove
from .search import judge_anywhere, search

_MARGINS = (1.001, 1.01, 1.1)
_SEARCHES = 3


def best_constant(claim: Claim, effort: Effort = Effort.QUICK, seed: int = 0) -> BestConstant:
    """Brackets the least c with smaller ≤ c·larger, for a claim from `inequality_claim`."""
    check = claim.checks[0]
    if not isinstance(check, StepCheck):
        raise InputError(f"{claim.id} is not a step of a proof")
    step, scale = check.step, effort.scale
    outcomes = [search(step, derive_seed(seed, claim.id, k), scale) for k in range(_SEARCHES)]
    best = max(outcomes, key=lambda outcome: outcome.ratio or 0.0)
    closest = None if best.closest is None else judge_anywhere(step, best.closest)
    if closest is None or not closest.larger > 0 or min(x.least_larger for x in outcomes) < 0:
        raise InputError(
            f"{claim.id} has no best factor: its larger side must never be negative, and its "
            "smaller side must be positive somewhere"
        )
    ratio = float(np.nextafter(float((closest.smaller / closest.larger).a), 0))
    simple = sympy.Rational(Fraction(min(ratio, 1e300)).limit_denominator(1000))
    factors = [simple] if ratio <= simple <= ratio * _MARGINS[0] else []
    factors += [sympy.Rational(f"{min(ratio, 1e300) * margin:.5g}") for margin in _MARGINS]
    factors = sorted({*factors, *([sympy.S.One] if ratio < 1 else [])})
    further = derive_seed(seed, claim.id, "further")
    standing = [c for c in factors if not search(step.times(c), further, scale).counterexample]
    proved = (c for c in standing if prove(step.times(c), scale, ratio / float(c) > ATTAINED))
    return BestConstant(
        claim.id,
        "the larger side",
        ratio,
        next(map(float, proved), None),
        next(map(float, standing), None),
        f"That is the ratio at {closest.shown}." if closest.shown else "That is the ratio.",
        closest.case,
    )
