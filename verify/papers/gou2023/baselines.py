"""The bounds that Table 1 and Section 2 give for earlier algorithms."""

from functools import partial

from ....algorithms.algorithm import Algorithm
from ....algorithms.graphical import baselines, baselines_bounds, elimination_bounds, lp_bounds
from ....algorithms.graphical.elimination import aae_alphasample
from ....algorithms.graphical.lp import ucb_lp
from ....algorithms.statements import RegretBound
from ....algorithms.variant import Variant
from ...checks.expectation import Experiment
from ...checks.order import Growth
from ...checks.regret import Regret
from ...claim import Check, Claim
from . import instances
from .common import ASSUMPTIONS, BLIND, FEW_INSTANCES, ORDER_ONLY, conduct, on_problem


def _claim(algorithm: Algorithm, bound: RegretBound) -> Claim:
    instance = instances.UNIT_PATHS if bound.unit_rewards else instances.UNEVEN
    check: Check
    if bound.order_only:
        check = Growth(
            name="horizon",
            experiment=Experiment(algorithm, instances.UNIT_STAR, runs=12),
            order=bound,
            horizons=(40_000, 200_000, 1_000_000),
            about="a star beside the best arm",
        )
    else:
        controls = {"ten times the radius": Variant(multiplier=10.0)}
        if algorithm.kind == "graph":
            controls[BLIND] = Variant(side_observations=False)
        check = Regret(
            name="clique",
            experiment=Experiment(algorithm, instances.UNIT_CLIQUE),
            bound=bound,
            about="a clique of 24 coins beside the best arm",
            controls=controls,
        )
    return Claim(
        id=f"gou2023.baselines.{algorithm.name}",
        title=f"Regret of {algorithm.title}",
        statement=f"The expected regret of {algorithm.title} is at most this.",
        formula=bound,
        moment=algorithm.moment,
        algorithm=algorithm.name,
        assumptions=ASSUMPTIONS[algorithm.moment],
        cannot_show=f"{ORDER_ONLY if bound.order_only else FEW_INSTANCES} The algorithm is as "
        "docs/algorithms.md reads it; we could not open its original paper.",
        on_problem=None if bound.order_only else partial(on_problem, algorithm, bound),
        checks=(check, conduct(algorithm, instance)),
    )


CLAIMS = (
    _claim(baselines.ucb1, baselines_bounds.UCB1),
    _claim(baselines.ucb_n, baselines_bounds.UCB_N),
    _claim(baselines.ucb_ne, baselines_bounds.UCB_NE),
    _claim(ucb_lp, lp_bounds.ORDER),
    _claim(aae_alphasample, elimination_bounds.AAE_ORDER),
    _claim(baselines.robust_ucb_tem, baselines_bounds.ROBUST_UCB_ORDER),
    _claim(baselines.robust_ucb_mom, baselines_bounds.ROBUST_UCB_ORDER),
)
