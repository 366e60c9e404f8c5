"""Finds the highest index without computing most of them.

Each arm has a ceiling that its index cannot pass before the current window of rounds ends, unless
its estimate is reported anew. While the leader stays above all other ceilings, nothing else is
looked at. Radii are bracketed by a tangent, so that a power is taken only on a near-tie.
"""

import math
from typing import NamedTuple

import numpy as np

from ...estimators.arrays import Floats, Ints
from ...estimators.bank import Bank
from ...estimators.kernel import jitable, kernel

_GROUP = 32  # Arms share a ceiling in groups, so that a search skips most of a large graph.
_DRIFT = 2.0**-9  # How far level/n may move before the tangent is taken anew.
_ROUNDING = 1e-14


@kernel
class Standings(NamedTuple):
    """Arm i's index is estimates[i] + scale·((offsets[i] + shared)/counts[i])^power."""

    counts: Ints
    offsets: Floats
    scale: float
    power: float
    estimates: Floats  # Infinite for an arm without one.
    anchors: Floats  # n/level where each arm's tangent touches,
    radii: Floats  # and its radius there.
    ceilings: Floats  # These three leave out the leader.
    group_ceilings: Floats
    rival: Floats
    leader: Ints
    challengers: Ints

    def forget_ceilings(self) -> None:
        """Every arm must then be reported."""
        self.rival[0] = -math.inf
        for group in range(len(self.group_ceilings)):
            self.group_ceilings[group] = -math.inf

    def report(self, arm: int, estimate: float, last_shared: float) -> None:
        self.estimates[arm] = estimate
        if arm != self.leader[0]:
            ceiling = self.bracket(arm, last_shared)[1]
            self.ceilings[arm] = ceiling
            self.group_ceilings[arm // _GROUP] = max(self.group_ceilings[arm // _GROUP], ceiling)
            self.rival[0] = max(self.rival[0], ceiling)

    def highest(self, shared: float, last_shared: float) -> int:
        """The arm with the highest index; of several, the lowest."""
        leader = best = self.leader[0]
        low, high = self.bracket(leader, shared)
        if low > self.rival[0]:
            return int(leader)
        # Challengers come in order of their ceilings. Each is hidden while the search goes on.
        hidden = 0
        while self.rival[0] >= low > -math.inf:
            group = _argmax(self.group_ceilings, 0, len(self.group_ceilings))
            start, stop = group * _GROUP, min((group + 1) * _GROUP, len(self.counts))
            arm = _argmax(self.ceilings, start, stop)
            if low == math.inf and arm > best:
                break
            if self.ceilings[arm] >= low:  # A group's ceiling may be out of date.
                best, low, high = self.duel(best, low, high, arm, shared)
                self.challengers[hidden], self.ceilings[arm] = arm, -math.inf
                hidden += 1
            self.group_ceilings[group] = _maximum(self.ceilings, start, stop)
            self.rival[0] = _maximum(self.group_ceilings, 0, len(self.group_ceilings))
        self.leader[0], self.challengers[hidden] = best, leader
        for place in range(hidden + 1):
            arm = self.challengers[place]
            self.report(arm, self.estimates[arm], last_shared)
        return int(best)

    def duel(
        self, best: int, low: float, high: float, arm: int, shared: float
    ) -> tuple[int, float, float]:
        """The better of two arms, with limits on its index."""
        arm_low, arm_high = self.bracket(arm, shared)
        if arm_high < low:
            return best, low, high
        if arm_low > high:
            return arm, arm_low, arm_high
        index, to_beat = self.exact_index(arm, shared), self.exact_index(best, shared)
        if index > to_beat or (index == to_beat and arm < best):
            return arm, index, index
        return best, to_beat, to_beat

    def exact_index(self, arm: int, shared: float) -> float:
        if self.estimates[arm] == math.inf:
            return math.inf
        ratio = (self.offsets[arm] + shared) / self.counts[arm]
        return float(self.estimates[arm] + self.scale * math.pow(ratio, self.power))

    def bracket(self, arm: int, shared: float) -> tuple[float, float]:
        """Limits on `exact_index`."""
        estimate, level = self.estimates[arm], self.offsets[arm] + shared
        if estimate == math.inf:
            return math.inf, math.inf
        drift = level * self.anchors[arm] / self.counts[arm] - 1
        if abs(drift) > _DRIFT:
            self.anchors[arm] = self.counts[arm] / level
            self.radii[arm] = self.scale * math.pow(level / self.counts[arm], self.power)
            drift = 0.0
        radius = self.radii[arm]
        # For a power in [0, 1], (1 + drift)^power is within drift²/4 below its tangent.
        tangent = estimate + radius * (1 + self.power * drift)
        rounding = _ROUNDING * (abs(estimate) + radius)
        return tangent - radius * drift * drift / 4 - rounding, tangent + rounding


@jitable
def _maximum(values: Floats, start: int, stop: int) -> float:
    highest = -math.inf
    for place in range(start, stop):
        highest = max(highest, values[place])
    return highest


@jitable
def _argmax(values: Floats, start: int, stop: int) -> int:
    best, highest = start, values[start]
    for place in range(start + 1, stop):
        if values[place] > highest:
            best, highest = place, values[place]
    return best


def standings_of(bank: Bank, offsets: Floats) -> Standings:
    n_arms = len(offsets)
    return Standings(
        counts=bank.counts,
        offsets=offsets,
        scale=bank.scale,
        power=bank.power,
        estimates=np.zeros(n_arms),
        anchors=np.zeros(n_arms),
        radii=np.zeros(n_arms),
        ceilings=np.full(n_arms, -math.inf),
        group_ceilings=np.zeros(-(-n_arms // _GROUP)),
        rival=np.zeros(1),
        leader=np.zeros(1, np.int64),
        challengers=np.zeros(n_arms, np.int64),
    )
