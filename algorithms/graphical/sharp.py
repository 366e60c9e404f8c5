"""RUNE and RAAE with their certified radii, under names of their own."""

from dataclasses import dataclass, replace

from ..algorithm import AnyAlgorithm
from ..parameters import Parameters, switch
from . import elimination, ucb

_PRINTED = "with the printed radius"


@dataclass(frozen=True)
class SharpRuneTem(ucb.RuneTem):
    sharp: bool = switch(True, _PRINTED)


@dataclass(frozen=True)
class SharpRuneMom(ucb.RuneMom):
    sharp: bool = switch(True, _PRINTED)


@dataclass(frozen=True)
class SharpRaaeTem(elimination.RaaeTem):
    sharp: bool = switch(True, _PRINTED)


@dataclass(frozen=True)
class SharpRaaeMom(elimination.RaaeMom):
    sharp: bool = switch(True, _PRINTED)


def _sharp(algorithm: AnyAlgorithm, parameter_type: type[Parameters]) -> AnyAlgorithm:
    name, title = f"{algorithm.name}-sharp", f"sharp {algorithm.title}"
    return replace(algorithm, name=name, title=title, parameter_type=parameter_type)


SHARP = (
    _sharp(ucb.rune_tem, SharpRuneTem),
    _sharp(ucb.rune_mom, SharpRuneMom),
    _sharp(elimination.raae_tem, SharpRaaeTem),
    _sharp(elimination.raae_mom, SharpRaaeMom),
)
