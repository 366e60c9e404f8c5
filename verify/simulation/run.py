"""One run, as a task."""

from dataclasses import dataclass, field, replace

from ...algorithms import ALGORITHMS
from ...algorithms.algorithm import Algorithm
from ...algorithms.learner import PointLearner
from ...algorithms.planned import Planner
from ...algorithms.variant import Variant
from .. import limits
from ..instances.kinds import AnyInstance
from ..instances.lipschitz import LipschitzInstance
from ..instances.tapes import Openings
from ..trace import Trace
from .leaping import can_leap, leap
from .roaming import roam
from .stepping import step

_BYTES_PER_KEPT_SAMPLE = 32  # Two numbers, held twice while the storage grows.


@dataclass(frozen=True)
class Run:
    """Unless it leaps, the nth observation of an arm depends on the seed, not on the policy."""

    algorithm: Algorithm
    instance: AnyInstance
    seed: int
    variant: Variant = field(default_factory=Variant)
    openings: Openings = field(default_factory=dict)
    record: bool = False
    may_leap: bool = True

    def __post_init__(self) -> None:
        self.algorithm.require_fit(isinstance(self.instance, LipschitzInstance))
        if self.leaps:
            return
        advice = "lower the horizon"
        if self.algorithm.leaps:
            advice += f", or use finite laws of at most {limits.LEAPT_ATOMS} values, which can leap"
        horizon = self.instance.horizon
        limits.require_within("rounds to simulate", horizon, limits.STEPPED_ROUNDS, advice)
        if self.algorithm.keeps_samples:
            needed = _BYTES_PER_KEPT_SAMPLE * self.instance.most_observations
            what = f"bytes for the samples that {self.algorithm.name} keeps"
            limits.require_within(what, needed, limits.RUN_BYTES, advice)

    @property
    def leaps(self) -> bool:
        return self.may_leap and not self.record and can_leap(self.algorithm, self.instance)

    @property
    def key(self) -> str | None:
        """All that the trace depends on, unless the algorithm is a user's."""
        if ALGORITHMS.get(self.algorithm.name) is not self.algorithm:
            return None
        settings = (self.seed, self.variant, self.openings, self.record, self.may_leap)
        return f"{self.algorithm.name} {settings} {self.instance.to_json()}"

    def __call__(self) -> Trace:
        instance = self.instance
        told = instance.told(self.algorithm.moment, self.seed)
        learner = self.algorithm.build(told, self.variant)
        if isinstance(instance, LipschitzInstance):
            assert isinstance(learner, PointLearner)
            trace = roam(learner, instance, self.seed, self.record)
        elif self.leaps:
            assert isinstance(learner, Planner)
            return leap(learner, instance, self.seed, self.openings)
        else:
            trace = step(learner, instance, self.seed, self.openings, self.record)
        return replace(trace, deterministic=False) if self.algorithm.draws_lots else trace
