"""An interval that holds at every n at once, and the index policy on it.

docs/proofs/anytime.md defines both, and proves these. Laws have E|X|^(1+ε) ≤ v.
"""

from sympy import Abs, Expr, Max, Rational, S, Symbol, ceiling, exp, log

from ....algorithms.statements import CoverBound, IndependenceBound
from ....estimators.formula import Formula
from ....estimators.symbols import (
    delta,
    epsilon,
    gap,
    gap_max,
    horizon,
    independence,
    n,
    n_arms,
    p,
    t,
    v,
)

_OURS = "our anytime interval"
REACH = 2**63  # Without a horizon, the guarantees cover this many samples or rounds.

x = Symbol("x", real=True)
scales = Symbol("scales", positive=True)  # J
place = Symbol("place", nonnegative=True)  # j, from 0 to J - 1
scale = Symbol("scale", positive=True)  # λ
level = Symbol("level", positive=True)  # L
total = Symbol("total", real=True)  # The sum of INFLUENCE at λ times each sample.

SCALES = Formula(1 + ceiling(log(Max(horizon, 2)) / (p * log(2))), _OURS)
SCALES_WITHOUT_HORIZON = Formula(SCALES.expression.subs(horizon, REACH), _OURS)
SCALE = Formula(v ** (-1 / p) * 2**-place, _OURS)
INFLUENCE = Formula(-log(1 - x + Abs(x) ** p / p), _OURS)
# One scale's upper limit on the mean. The least over all scales is used.
UPPER_LIMIT = Formula((1 + scale**p * v / p - exp(-(total + level) / n)) / scale, _OURS)
INTERVAL_LEVEL = Formula(log(scales / delta), _OURS)
INDEX_LEVEL = Formula(log(scales * (1 + t * log(t) ** 2)), _OURS)

# An upper limit can be a gap too high for this many samples, per unit of level.
SAMPLES_PER_LEVEL = Rational(9, 8) * p / epsilon * (2 * v) ** (1 / epsilon) / gap ** (p / epsilon)
BAD_ROUNDS = Rational(3, 2)  # In expectation, the best arm's index is too low in no more.


def radius(count: Expr) -> Formula:
    """Of the interval's midpoint on each side, at all n at once, with this `count` of scales."""
    base = 9 * p * INTERVAL_LEVEL.expression.subs(scales, count) / (4 * epsilon * n)
    return Formula((2 * v) ** (1 / p) * base ** (epsilon / p) / 2, _OURS)


def _last_level(count: Expr) -> Expr:
    return INDEX_LEVEL.expression.subs({scales: count, t: horizon})


def pulls(count: Expr) -> Formula:
    """The expected pulls of a suboptimal arm, in the rounds that are not bad."""
    return Formula(1 + SAMPLES_PER_LEVEL * (_last_level(count) + 1), _OURS)


def regret(count: Expr) -> CoverBound:
    """On any graph, with side observations or without."""
    return CoverBound(S.Zero, gap * pulls(count).expression, BAD_ROUNDS * gap_max, citation=_OURS)


def graph_regret(count: Expr) -> IndependenceBound:
    """With side observations."""
    per_arm = p * gap * SAMPLES_PER_LEVEL * (_last_level(count) + 1 + log(n_arms))
    return IndependenceBound(per_arm, (independence + BAD_ROUNDS) * gap_max, citation=_OURS)


RADIUS = radius(SCALES_WITHOUT_HORIZON.expression)
REGRET = regret(SCALES.expression)
REGRET_WITHOUT_HORIZON = regret(SCALES_WITHOUT_HORIZON.expression)
GRAPH_REGRET = graph_regret(SCALES.expression)
