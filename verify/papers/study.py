"""A paper's experiment, as data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...algorithms.policy import Algorithm
from ..instances.instance import Instance


class Contender(NamedTuple):
    """All are tuned over one grid of factors on the radius, each raised to its own `power`."""

    algorithm: Algorithm
    power: float = 1.0  # An epoch's length is a power of the radius.


class Finding(NamedTuple):
    """The paper says that in this panel, one algorithm loses less than another."""

    panel: str
    better: Algorithm
    worse: Algorithm


@dataclass(frozen=True)
class Study:
    panels: Mapping[str, Instance]
    contenders: Sequence[Contender]
    findings: Sequence[Finding]
    factors: Sequence[float]
    runs: int
    tuning_runs: int
    caveat: str
