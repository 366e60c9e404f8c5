"""Finds the highest index without computing most of them.

Each arm has a ceiling that its index cannot pass before the current window of rounds ends, unless
its estimate is reported anew. While the leader stays above all other ceilings, nothing else is
looked at. Radii are bracketed by a parabola, so that a power is taken only on a near-tie.
"""

import math
from typing import NamedTuple

import numpy as np

from ...estimators.arm_estimates import ArmEstimates
from ...estimators.arrays import Floats, Ints
from ...estimators.kernel import compiled_as, kernel

_GROUP = 32  # Arms share a ceiling in groups, so that a search skips most of a large graph.
_DRIFT = 2.0**-10  # How far level/n may move before the parabola is taken anew.
_ROUNDING = 1e-14


@kernel
class LazyArgmax(NamedTuple):
    """Arm i's index is estimates[i] + scale·((offsets[i] + shared)/counts[i])^power."""

    counts: Ints
    offsets: Floats
    scale: float
    power: float
    estimates: Floats  # Infinite for an arm without one.
    anchors: Floats  # n/level where each arm's parabola touches,
    radii: Floats  # and its radius there.
    ceilings: Floats  # These three leave out the leader.
    group_ceilings: Floats
    rival: Floats
    least_slope: Floats  # Every index is still to gain this much for each unit of level.
    leader: Ints
    challengers: Ints

    def forget_ceilings(self) -> None:
        """Every arm must then be reported."""
        self.rival[0], self.least_slope[0] = -math.inf, 1e300
        for group in range(len(self.group_ceilings)):
            self.group_ceilings[group] = -math.inf

    def report(self, arm: int, estimate: float, last_shared: float) -> None:
        self.estimates[arm] = estimate
        if arm != self.leader[0]:
            ceiling = self.bracket(arm, last_shared)[1]
            self.ceilings[arm] = ceiling
            self.group_ceilings[arm // _GROUP] = max(self.group_ceilings[arm // _GROUP], ceiling)
            self.rival[0] = max(self.rival[0], ceiling)
            # A radius is concave in the level, and within a drift of its anchor's.
            rise, level = 0.99 * self.power * self.radii[arm], self.offsets[arm] + last_shared
            if rise < self.least_slope[0] * level:
                self.least_slope[0] = rise / level

    def highest(self, shared: float, last_shared: float) -> int:
        """The arm with the highest index; of several, the lowest."""
        leader = best = self.leader[0]
        low, high = self.bracket(leader, shared)
        unearned = self.least_slope[0] * (last_shared - shared)
        if low + unearned > self.rival[0]:
            return int(leader)
        # Challengers come in order of their ceilings. Each is hidden while the search goes on.
        hidden, groups = 0, len(self.group_ceilings)
        while self.rival[0] >= low + unearned and self.rival[0] > -math.inf:
            group, other_groups = _top_two(self.group_ceilings, 0, groups)
            start = group * _GROUP
            arm, rest = _top_two(self.ceilings, start, min(start + _GROUP, len(self.counts)))
            if low == math.inf and arm > best:
                break
            if self.ceilings[arm] >= low + unearned:
                best, low, high = self.duel(best, low, high, arm, shared)
                self.challengers[hidden], self.ceilings[arm] = arm, -math.inf
                hidden += 1
            else:  # The group's ceiling was out of date.
                rest = self.ceilings[arm]
            self.group_ceilings[group], self.rival[0] = rest, max(rest, other_groups)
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
        # For a power in [0, 1], (1 + drift)^power is within |drift|³/14 of its parabola.
        parabola = 1 + self.power * drift * (1 + (self.power - 1) * drift / 2)
        error = radius * abs(drift * drift * drift) * 0.072 + _ROUNDING * (abs(estimate) + radius)
        return estimate + radius * parabola - error, estimate + radius * parabola + error


def _top_two_in_one_scan(values: Floats, start: int, stop: int) -> tuple[int, float]:
    best, highest, second = start, values[start], -math.inf
    for place in range(start + 1, stop):
        value = values[place]
        # Without branches, which the processor would often guess wrongly.
        lower = value if value < highest else highest
        second = lower if lower > second else second
        best = place if value > highest else best
        highest = value if value > highest else highest
    return best, second


@compiled_as(_top_two_in_one_scan)
def _top_two(values: Floats, start: int, stop: int) -> tuple[int, float]:
    """The place of the first highest value, and the highest of the others."""
    listed = values[start:stop].tolist()
    best = listed.index(max(listed))
    listed[best] = -math.inf
    return start + best, max(listed)


def lazy_argmax_of(bank: ArmEstimates, offsets: Floats) -> LazyArgmax:
    n_arms = len(offsets)
    return LazyArgmax(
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
        least_slope=np.zeros(1),
        leader=np.zeros(1, np.int64),
        challengers=np.zeros(n_arms, np.int64),
    )
