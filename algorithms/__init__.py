"""Bandit algorithms. Each is a factory: call it with a Problem to get a Policy."""

from .graphical import baselines, elimination, lp, ucb
from .lipschitz import adaptive, static
from .problem import Problem
from .stepped import Policy
from .uniform import uniform

ALGORITHMS = {
    algorithm.name: algorithm
    for algorithm in (
        ucb.run_tem,
        ucb.rune_tem,
        ucb.rune_mom,
        elimination.raae_tem,
        elimination.raae_mom,
        baselines.ucb1,
        baselines.robust_ucb_tem,
        baselines.robust_ucb_mom,
        baselines.ucb_n,
        baselines.ucb_ne,
        lp.ucb_lp,
        elimination.aae_alphasample,
        static.sdtm,
        adaptive.adtm,
        adaptive.admm,
        adaptive.admm_streaming,
        adaptive.zooming,
        uniform,
    )
}

__all__ = ["ALGORITHMS", "Policy", "Problem"]
