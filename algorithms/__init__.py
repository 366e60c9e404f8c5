"""Bandit algorithms. Each is a factory: call it with a Problem to get a Policy."""

from .graphical import baselines, elimination, lp, ucb
from .policy import Policy
from .problem import Problem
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
        uniform,
    )
}

__all__ = ["ALGORITHMS", "Policy", "Problem"]
