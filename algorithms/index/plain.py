"""The index policy: pull the arm whose estimate plus radius is highest."""

import math
from typing import NamedTuple

from ...estimators.arm_estimates import ArmEstimates, radius
from ...estimators.arrays import Floats, Ints
from ...estimators.kernel import kernel


@kernel
class Schedule(NamedTuple):
    """The level of arm i in round t: offsets[i] + slope·log t."""

    offsets: Floats
    slope: float
    first_round: int  # At 2, round 1 borrows round 2's level, since log 1 = 0.

    def shared_level(self, t: int) -> float:
        return self.slope * math.log(max(t, self.first_round))


@kernel
class IndexPolicy(NamedTuple):
    """Algorithm 1 of Gou et al. (2023), for any estimator. Ties go to the lowest arm."""

    bank: ArmEstimates
    schedule: Schedule
    round: Ints
    shared: Floats  # This round's `shared_level`.
    side_observations: bool

    def level_of(self, arm: int) -> float:
        return float(self.schedule.offsets[arm] + self.shared[0])

    def index_of(self, arm: int) -> float:
        level = self.level_of(arm)
        return self.bank.estimate(arm, level) + radius(self.bank, arm, level)

    def select(self) -> int:
        best, highest = 0, -math.inf
        for arm in range(len(self.bank.counts)):
            index = self.index_of(arm)
            if index > highest:
                best, highest = arm, index
        return best

    def observe_neighbor(self, arm: int, reward: float) -> None:
        if self.side_observations:
            self.bank.add(arm, reward, self.level_of(arm))

    def observe(self, arm: int, reward: float) -> None:
        self.bank.add(arm, reward, self.level_of(arm))
        self.round[0] += 1
        self.shared[0] = self.schedule.shared_level(self.round[0])

    def is_waiting(self) -> bool:
        return self.bank.is_full()

    def grown(self) -> "IndexPolicy":
        return self._replace(bank=self.bank.grown())
