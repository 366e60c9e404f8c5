"""The rule of SDTM. The oracle may return any small cover, and any point may stand for a ball."""

from dataclasses import replace

import numpy as np

from ....algorithms.lipschitz import static_bounds as stated
from ....algorithms.lipschitz.space import space_of, uncovered_point
from ....algorithms.problem import Problem
from ....algorithms.variant import Variant
from ....estimators.formula import evaluate
from ...trace import History
from .index import IndexRule
from .rule import OURS, TOLERANCE, Breach, Reading, Ruling


def net_rule(
    history: History, problem: Problem, variant: Variant, reading: Reading = OURS
) -> Ruling:
    assert history.points is not None
    space, arms = space_of(problem), len(history.points)
    dim = space.covering_dimension()
    known = {"epsilon": problem.epsilon, "v": problem.v, "horizon": max(problem.horizon, 2)}
    # The covering constant of a cube is 1 over all radii up to 1, and 2^-d in the limit.
    finest, coarsest = (
        variant.resolution
        or evaluate(stated.RESOLUTION.expression, known | {"dim": dim, "covering_constant": c})
        for c in (2.0**-dim, 1.0)
    )
    if arms > (most := space.covering_number(finest * (1 - TOLERANCE))):
        seen = f"played a point beyond its first {most:g}"
        expected = f"a resolution of {finest:.4g} needs no more"
        return Ruling(Breach(int(history.rounds[int(most)][0]), seen, expected))
    on_net = replace(problem, n_arms=arms, neighbors=(), dim=0, distances=())
    ruling = IndexRule(stated.INDEX)(history, on_net, variant, reading)
    if len(history.choices) > arms and not (ruling.breach and ruling.breach.round <= arms):
        reach = 2 * coarsest + TOLERANCE + history.point_slack
        if (gap := uncovered_point(space, history.points, np.full(arms, reach))) is not None:
            expected = f"{gap.round(8).tolist()} is more than 2r = {reach:.4g} from each of them"
            return Ruling(Breach(arms + 1, f"settled on {arms} points", expected))
    return ruling
