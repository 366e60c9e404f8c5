"""The policies that libraries ship, for `simulate` and `audit --as`."""

from typing import Any

from ...estimators.registry import Paper


def _algorithms() -> list[Any]:
    from ...algorithms.formulas import common
    from ...algorithms.sampling.policies import SAMPLERS
    from ...algorithms.uniform import uniform

    return [common.moss, common.kl_ucb, common.ucb_v, common.ucb_tuned, *SAMPLERS, uniform]


PAPER = Paper("common-policies", algorithms=_algorithms)
