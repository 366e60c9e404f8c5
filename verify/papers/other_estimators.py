"""Catoni's estimator and the trimmed mean, with Robust UCB on each."""

from functools import cache
from typing import Any

from ...estimators.catoni import CATONI
from ...estimators.registry import Paper
from ...estimators.trimmed import TRIMMED


@cache
def _algorithms() -> list[Any]:
    from ...algorithms.index.any_estimator import robust_ucb_with

    return [robust_ucb_with(CATONI), robust_ucb_with(TRIMMED)]


@cache
def _claims() -> list[Any]:
    from ..user_claims.estimators import claim_of

    return [claim_of(CATONI), claim_of(TRIMMED)]


PAPER = Paper(
    "robust-estimators",
    title="Catoni (2012); Lugosi and Mendelson (2019)",
    estimators=(CATONI, TRIMMED),
    algorithms=_algorithms,
    claims=_claims,
    additions={"Catoni's estimator": ["catoni"], "The trimmed mean": ["trimmed-mean"]},
)
