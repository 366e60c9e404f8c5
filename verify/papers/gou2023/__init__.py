"""Gou, Yi and Zhang (2023), Stochastic Graphical Bandits with Heavy-Tailed Rewards."""

from typing import Any

from ....estimators.catalog import MEAN, MOM, TEM
from ....estimators.registry import Paper
from .. import claims_in, study_in


def _algorithms() -> list[Any]:
    from ....algorithms.graphical import baselines, elimination, lp, ucb

    return [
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
    ]


PAPER = Paper(
    "gou2023",
    title="Gou, Yi and Zhang (2023), Stochastic Graphical Bandits with Heavy-Tailed Rewards",
    estimators=(TEM, MOM, MEAN),
    algorithms=_algorithms,
    claims=claims_in(
        __name__,
        "propositions",
        "ucb",
        "ucb_errata",
        "elimination",
        "remarks",
        "sharp",
        "baselines",
        "comparison",
        "proof_steps",
        "long_runs",
    ),
    experiment=study_in(__name__),
)
