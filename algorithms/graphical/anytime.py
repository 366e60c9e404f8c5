"""RUNE on the anytime upper limit: our repair of Algorithm 1, in memory that grows as log T."""

from dataclasses import dataclass

from ...estimators.assumptions import RAW_MOMENT
from ..algorithm import Algorithm
from ..index.anytime_kernel import AnytimePolicy, anytime_policy
from ..parameters import OnGraph, fitted
from ..problem import Problem
from ..rules.anytime import AnytimeRule
from .anytime_bounds import INDEX_LEVEL


@dataclass(frozen=True)
class Anytime(OnGraph):
    multiplier: float = fitted(1.0, "its level multiplied by {0}", -7, 7)


@dataclass(frozen=True)
class _Learner:
    kernel: AnytimePolicy

    def renew(self) -> None:
        """Its storage never grows."""


def _rune_anytime(problem: Problem, variant: Anytime) -> _Learner:
    return _Learner(anytime_policy(problem, **vars(variant)))


def _rule(variant: Anytime) -> AnytimeRule:
    return AnytimeRule(INDEX_LEVEL, **vars(variant))


rune_anytime = Algorithm("rune-anytime", "RUNE-anytime", RAW_MOMENT, Anytime, _rune_anytime, _rule)
