"""Whether a policy comes to favour a clearly best arm.

With their stated constants, some correct algorithms explore evenly for 100,000 rounds. So a case
is played at longer and longer horizons, and only the longest can show a fault.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...instances.landscapes import Peaks
from .. import controls
from ..case import Case, Outcome
from ..probe import Fault, Probe, TimeBudget, UndecidedError
from ..spec import AuditSpec
from .general import OUTLIER

_LEAD = 1.1
_STUCK_AFTER = 20_000
_NOISY_VALUES = 3000


class Standing(NamedTuple):
    ratio: float  # Below 1 if it favours the best.
    seen: str
    cause: str
    test: str
    is_stuck: bool = False


def horizons(case: Case) -> list[int]:
    return [3000, 20_000, 100_000, 300_000 if case.peaks else 70_000 * case.problem.n_arms]


def _on_arms(outcome: Outcome) -> Standing:
    case, half = outcome.case, len(outcome.choices) // 2
    best = int(np.argmax([tape[-1] for tape in case.tapes]))
    pulls = np.bincount(outcome.choices[half:], minlength=len(case.tapes))
    rival, ever = np.delete(pulls, best).max(), outcome.choices.count(best)
    cause = "the rewards hardly reach its choices (integer division?), or it explores too much"
    if not ever and len(set(outcome.choices)) == 1:
        cause = "a cold-start trap: an arm that was never tried scores no more than one that was; "
        cause += "or counts are credited to another arm"
    elif not ever:
        cause = "that arm is out of reach: a range that ends one short, or arms counted from 1"
    elif case.tapes[int(pulls.argmax())][-1] == min(t[-1] for t in case.tapes) and (
        pulls[best] < rival / 2
    ):
        cause = "a wrong sign, rewards credited to the wrong arm, a lock-in, or a state of NaN"
    elif pulls[best] < rival / 2:
        cause = "it locks in on an early leader: sums in place of means, or stale indices"
    return Standing(
        (_LEAD * rival + 4 * math.sqrt(rival)) / max(pulls[best], 0.5),
        f"arm {best} is clearly best, but the later half of the pulls went {pulls.tolist()}",
        cause,
        f"late = run(CASE)[{half}:]\n"
        f"assert all(late.count({best}) > {_LEAD} * late.count(a) for a in {{*late}} - {{{best}}})",
        pulls.max() > 0.9 * pulls.sum(),
    )


def _in_cube(outcome: Outcome) -> Standing:
    case, points = outcome.case, np.array(outcome.choices)
    peak, half = case.peaks[0], len(points) // 2
    distances = np.abs(points - peak.at).max(axis=1)
    landscape = Peaks([peak], None)
    limit = (landscape.best - landscape.average()) / peak.slope / _LEAD
    measure = f"far = [max(abs(x - y) for x, y in zip(p, {list(peak.at)})) for p in run(CASE)]\n"
    # A policy that is still coarse may be far off. One that has refined elsewhere has no excuse.
    nearest = np.sort(np.abs(np.unique(points, axis=0) - peak.at).max(axis=1))[:8]
    if (
        len(nearest) == 8
        and nearest[0] > 0.1
        and nearest[-1] < 1.5 * nearest[0]
        and peak.at[1:] == ()
    ):
        return Standing(
            float(nearest[0] / 0.1),
            f"it crowds its points {nearest[0]:.3g} from the peak, and never plays nearer",
            "a part of the space is lost: a split that drops half a cell, or a wrong domain",
            f"{measure}assert min(far) <= 0.1",
            is_stuck=True,
        )
    return Standing(
        float(distances[half:].mean() / limit),
        f"its later points lie {distances[half:].mean():.3g} from the peak on average, "
        f"and uniform play's {limit * _LEAD:.3g}",
        "the rewards hardly reach its choices, a sign is wrong, or it never adds a point",
        f"{measure}assert sum(far[{half}:]) / len(far[{half}:]) < {limit:.4g}",
        len(nearest) == 1,
    )


class BestArm(Probe):
    name = "best-arm"
    promise = "It favoured a clearly best arm, wherever that stood"
    seconds = 15.0
    wrong = ("a policy that stays on one arm", controls.Stuck)

    def __init__(self, spec: AuditSpec) -> None:
        super().__init__(spec)
        self._enough = 0  # The horizon that it has needed so far.

    def cases(self, rng: np.random.Generator) -> Iterator[Case]:
        seeds = iter(rng.integers(2**31, size=100).tolist())
        for case in self._in_cubes(rng) if self.spec.in_cube else self._with_arms(rng):
            yield case.but(seed=next(seeds))

    def _with_arms(self, rng: np.random.Generator) -> Iterator[Case]:
        spec, path = self.spec, [(0, 1), (1, 2), (2, 3)]
        for best in (2, 1, 0):
            yield self.constant(np.roll([0.9, 0.1, 0.3], best).tolist())
        for best in (0, 1):
            # The best arm starts well, so that greedy play is not blamed for bad luck.
            coins = rng.random((2, _NOISY_VALUES)) < np.roll([0.85, 0.15], best)[:, None]
            coins[:, :3] = coins[:, -1:] = np.arange(2)[:, None] == best
            yield spec.case(list(spec.rewards.placed(coins)), 3000)
        for best in (4, 2, 0):
            means = np.roll([0.85, 0.2, 0.15, 0.25, 0.2], best)[:, None]
            tapes = means + rng.uniform(-0.15, 0.15, (5, _NOISY_VALUES))
            tapes[:, -1:] = means
            yield spec.case(list(spec.rewards.placed(tapes)), 3000, path)
        if spec.rewards.limits[0] < 0 and math.isinf(spec.rewards.limits[0]):
            yield spec.case([[-1.9], [-0.1]], 3000)
        if spec.rewards.limits[1] > OUTLIER:
            case = self.constant([0.1, 0.9])
            yield case.but(tapes=[case.tapes[0], [*case.tapes[1] * 3, OUTLIER, *case.tapes[1]]])
        yield self.constant([0.0, 1.0]).lasting(20_000)

    def constant(self, shares: list[float]) -> Case:
        return self.spec.case([self.spec.rewards.placed([share]) for share in shares], 3000)

    def _in_cubes(self, rng: np.random.Generator) -> Iterator[Case]:
        for dim in sorted({1, self.spec.traits.dim}):
            for x in (0.05, 0.95):
                yield self.spec.case([[0.0]], 20_000, peaks=[self.spec.peak([x] * dim)])
            for x in (1.0, 0.0):
                peak = self.spec.peak([x] * dim, 0.95, 0.9)
                noise = rng.uniform(-0.05, 0.05, (5, 400)) * peak.slope
                noise[:, -1] = 0
                yield self.spec.case(list(noise), 3000, peaks=[peak])

    def judge(self, case: Case, budget: TimeBudget) -> Fault | float:
        ladder = horizons(case)
        least = min(max(self._enough, case.rounds), ladder[-1])
        for horizon in (each for each in ladder if each >= least):
            outcome = budget.play(case.lasting(horizon))
            played = len(outcome.choices)
            if played < 100:
                raise UndecidedError("it is too slow to show whether it learns")
            standing = (_in_cube if case.peaks else _on_arms)(outcome)
            if standing.ratio < 1:
                self._enough = horizon if horizon > least else self._enough
                return standing.ratio
            if not outcome.is_whole:
                if played < _STUCK_AFTER or not standing.is_stuck:
                    raise UndecidedError(
                        f"it is too slow: after {played:,} rounds, {standing.seen}"
                    )
                break
        return Fault(
            "learning",
            outcome.case.but(rounds=played),
            f"On {case}, over {played:,} rounds, {standing.seen}",
            "that it favours the best, unless it declares learns=false",
            standing.cause,
            standing.test,
            standing.ratio,
            shrinks=False,
        )


class Recovers(BestArm):
    name = "recovers"
    promise = "It came back to a best arm that had started badly"

    def cases(self, rng: np.random.Generator) -> Iterator[Case]:
        for best in (1, 0):
            rival = [0.3] if not self.spec.traits.binary else [1, 0, 0] * 1000
            tapes = [rival, rival]
            tapes[best] = [0, 0, 0, 1]
            case = self.spec.case([self.spec.rewards.placed(tape) for tape in tapes], 3000)
            yield case.but(v=max(map(abs, self.spec.rewards.span)) ** 2)


class HeavyTails(BestArm):
    name = "heavy-tails"
    promise = "One huge reward did not mislead it"

    def cases(self, rng: np.random.Generator) -> Iterator[Case]:
        case = self.constant([0.1, 0.9])
        (low,), (high,) = case.tapes
        loss, gain = self.spec.rewards.allowed([-OUTLIER, OUTLIER]).tolist()
        yield case.but(tapes=[[low], [high] * 3 + [loss, high]])
        yield case.but(tapes=[[low] * 3 + [gain, low], [high]])


class Reach(Probe):
    """For a policy that does not learn. One that keeps to a single arm may mean to."""

    name = "reach"
    promise = "It left no arm out"
    wrong = ("a range that ends short", controls.Narrow)

    def cases(self, rng: np.random.Generator) -> Iterator[Case]:
        for n_arms in (3, 7):
            yield self.spec.case([self.spec.rewards.placed([1])] * n_arms, 3000)

    def judge(self, case: Case, budget: TimeBudget) -> Fault | float:
        outcome = budget.play(case)
        pulls = np.bincount(outcome.choices, minlength=len(case.tapes))
        if (pulls == 0).sum() != 1 or not outcome.is_whole:
            return 0.0
        return Fault(
            "reach",
            case,
            f"On {case}, its pulls went {pulls.tolist()}",
            "some pulls of every arm",
            "a range that ends one short, or arms counted from 1",
            f"assert len(set(run(CASE))) == {len(pulls)}",
            shrinks=False,
        )
