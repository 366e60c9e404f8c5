"""The bounds that Table 1 and Section 2 give for earlier algorithms."""

from ....algorithms.algorithm import AnyAlgorithm
from ....algorithms.graphical import baselines, baselines_bounds, elimination_bounds, lp_bounds
from ....algorithms.graphical.elimination import aae_alphasample
from ....algorithms.graphical.lp import ucb_lp
from ....algorithms.statements import RegretBound
from ....estimators.assumptions import BOUNDED
from ...checks.regret.claims import regret_claim
from ...checks.regret.measured import Regret
from ...checks.regret.order import Growth
from ...claim import Check, Claim
from ...guarantee import Guarantee
from . import instances
from .common import ASSUMPTIONS, BLIND, FEW_INSTANCES, ORDER_ONLY, rule_check


def _claim(algorithm: AnyAlgorithm, bound: RegretBound) -> Claim:
    instance = instances.UNIT_PATHS if algorithm.assumption == BOUNDED else instances.UNEVEN
    check: Check
    if bound.order_only:
        check = Growth(
            name="horizon",
            instance=instances.UNIT_STAR,
            runs=12,
            horizons=(40_000, 200_000, 1_000_000),
            about="a star beside the best arm",
        )
    else:
        controls = {"ten times the radius": {"multiplier": 10.0}}
        if algorithm.kind == "graph":
            controls[BLIND] = {"side_observations": False}
        check = Regret(
            name="clique",
            instance=instances.UNIT_CLIQUE,
            about="a clique of 24 coins beside the best arm",
            controls=controls,
        )
    return regret_claim(
        f"gou2023.baselines.{algorithm.name}",
        Guarantee(algorithm, bound),
        check,
        rule_check(algorithm, instance),
        statement=f"The expected regret of {algorithm.title} is at most this.",
        assumptions=ASSUMPTIONS[algorithm.assumption],
        cannot_show=f"{ORDER_ONLY if bound.order_only else FEW_INSTANCES} The algorithm is as "
        "docs/algorithms.md reads it.",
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
