"""Lu, Wang, Hu and Zhang (2019), on Lipschitz bandits with heavy-tailed rewards."""

from typing import Any

from ....estimators.registry import Paper
from .. import claims_in, study_in


def _algorithms() -> list[Any]:
    from ....algorithms.lipschitz import adaptive, static

    return [static.sdtm, adaptive.adtm, adaptive.admm, adaptive.admm_streaming, adaptive.zooming]


PAPER = Paper(
    "lu2019",
    title=(
        "Lu, Wang, Hu and Zhang (2019), Optimal Algorithms for Lipschitz Bandits with "
        "Heavy-tailed Rewards"
    ),
    algorithms=_algorithms,
    claims=claims_in(
        __name__, "theorems", "lemmas", "floors", "algebra", "remarks", "scaling", "long_runs"
    ),
    experiment=study_in(__name__),
)
