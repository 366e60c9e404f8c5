"""Arguments about an index policy that hold far past any simulation."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise, product
from typing import Any, Literal

import mpmath
import numpy as np
from mpmath import mpf
from pydantic import Field, PositiveFloat

from ....algorithms.history import History
from ....estimators.assumptions import RAW_MOMENT
from ....estimators.formula import evaluate
from ...claim import Context
from ...guarantee import Guarantee
from ...instances.instance import Instance
from ...instances.laws import Constant, Law, two_point
from ...simulation.run import Run
from .argument import Against, FarArgument, Shown
from .constant_index import ConstantIndex, first_true
from .plans import rounded
from .precise import Number, digits_for, shown
from .scope import Scope
from .stated import EqualGaps, StatedBound

_LOG_HORIZONS = (math.log(1e9), math.log(1e100))
_OPENING = 4000  # Rounds after which no sample of a constant is dropped on arrival.
_SEGMENT = 1.05


class _OfIndex(FarArgument):
    n_arms: int = Field(default=2, ge=2)

    def index(self, guarantee: Guarantee) -> ConstantIndex | None:
        rule = ConstantIndex.rule_of(guarantee)
        return ConstantIndex(rule, {**self.told, "n_arms": self.n_arms}) if rule else None

    def allows(self, guarantee: Guarantee, *laws: Law) -> bool:
        return all(guarantee.assumption.least_v(law, self.epsilon) <= self.v for law in laws)

    def prepared(self, guarantee: Guarantee, context: Context) -> Against:
        # Counts need every digit of T.
        with mpmath.workdps(digits_for(min(self.log_horizon, 300)) // 2 + 20):
            judge = self._prepared(guarantee)

        def against(stated: StatedBound) -> Shown | None:
            with mpmath.workdps(digits_for(min(self.log_horizon, 300))):
                return judge and judge(stated)

        return against

    def _shown(
        self, chance: Number, regret: Number, arms: EqualGaps, story: Callable[[], str]
    ) -> Against:
        def against(stated: StatedBound) -> Shown | None:
            if (ratio := stated.ratio(chance, regret, arms)) is None:
                return None
            weighted = regret if stated.failure(arms.values) is not None else chance * regret
            ending = (
                f"So the regret is at least {shown(weighted)}, and the bound is "
                f"{shown(stated.on_equal_gaps(arms))}."
            )
            return Shown(ratio, lambda: f"{story()} {ending}")

        return against


class PullCounts(_OfIndex):
    """Too much exploration: the pulls of constant arms."""

    kind: Literal["counts"] = "counts"
    best: float
    worse: float

    def _prepared(self, guarantee: Guarantee) -> Against | None:
        index, values = self.index(guarantee), (self.best, self.worse)
        if not index or self.best <= self.worse or (index.rule.index.threshold and self.best > 0):
            return None
        if not self.allows(guarantee, *(Constant(value=x) for x in values)):
            return None
        pulls, gap = index.least_pulls(*values), mpf(self.best) - self.worse

        def story() -> str:
            many = f"{self.n_arms - 1:,} of " if self.n_arms > 2 else ""
            with mpmath.workdps(digits_for(self.log_horizon)):
                exact = self.exact_pulls(guarantee)
            return (
                f"Take {many}the constant {self.worse:g} and the constant {self.best:g}, with "
                f"{self.setting_words(guarantee.assumption)}. With fewer than {shown(pulls)} "
                "pulls, a worse arm's index would still be above that of the most pulled arm; "
                f"solving the indices exactly gives {shown(exact)} such pulls in all."
            )

        arms = EqualGaps(self.told, self.n_arms, gap, self.best)
        return self._shown(1, (self.n_arms - 1) * pulls * gap, arms, story)

    def exact_pulls(self, guarantee: Guarantee) -> int:
        """With truncation on arrival, the opening is played, and its dropped samples carried on."""
        index, dropped = self.index(guarantee), 0
        assert index is not None
        if index.rule.truncates_on_arrival and (threshold := index.rule.index.threshold):
            arms = [*[Constant(value=self.worse)] * (self.n_arms - 1), Constant(value=self.best)]
            opening = Instance(
                arms=tuple(arms), epsilon=self.epsilon, v=self.v, horizon=_OPENING * self.n_arms
            )
            history = Run(guarantee.algorithm, opening, 0, guarantee.variant, record=True)().history
            assert history is not None
            arrivals = enumerate(history.rounds[0].tolist(), 1)
            dropped = sum(index.value(threshold, k, then) < abs(self.worse) for k, then in arrivals)
        return index.exact_pulls(self.best, self.worse, dropped)


class Starved(_OfIndex):
    """Too little exploration: the best arm shows one bad value, and is locked out."""

    kind: Literal["starved"] = "starved"
    value: float  # What it shows. Its other value is as high as the assumption allows.
    leader: float

    def _prepared(self, guarantee: Guarantee) -> Against | None:
        index = self.index(guarantee)
        if (
            not index
            or self.n_arms != 2
            or (index.rule.index.threshold and max(self.value, self.leader) > 0)
        ):
            return None
        if (
            not self.allows(guarantee, Constant(value=self.leader))
            or (pulls := index.most_pulls(self.value, self.leader)) is None
        ):
            return None
        unseen = np.unique(np.r_[np.geomspace(1e-9, 0.5, 90), 1 - np.geomspace(1e-9, 0.5, 90)])
        far = guarantee.assumption.farthest(self.value, unseen, self.epsilon, self.v, 1)
        gaps = np.nan_to_num(self.value + unseen * (far - self.value) - self.leader, nan=0)
        if gaps.max() <= 1e-6 * abs(self.value - self.leader):
            return None
        best = int(
            np.argmax(
                pulls * np.log1p(-unseen)
                + 2 * np.log(np.maximum(gaps, 1e-300))
                - 1e300 * (gaps <= 0)
            )
        )
        law, gap = two_point(float(far[best]), float(unseen[best]), self.value), mpf(gaps[best])
        chance, rest = (1 - mpf(unseen[best])) ** pulls, self.told["horizon"] - pulls

        def story() -> str:
            return (
                f"Take the arm {law} beside the constant {self.leader:g}, with "
                f"{self.setting_words(guarantee.assumption)}. With probability {shown(chance)}, "
                f"its first {pulls:,} samples are all {self.value:g}. Its index then stays below "
                f"the other's to the end, though it is better by {shown(gap)}."
            )

        return self._shown(chance, gap * rest, EqualGaps(self.told, 2, gap, law.mean), story)


class FrozenEstimate(_OfIndex):
    """A lock-out under truncation on arrival, which never takes back a sample that it has kept.

    Both arms are -loss or 0; the best has half the other's chance of a loss. Both open with losses,
    which are kept since n outgrows log t. Then the other arm shows zeros, and recovers.
    """

    kind: Literal["frozen"] = "frozen"
    loss: PositiveFloat
    losses: int = Field(ge=1, le=10**6)
    rounds: int = Field(ge=2, le=10**7)  # Of the opening.

    def _prepared(self, guarantee: Guarantee) -> Against | None:
        index, chance = (
            self.index(guarantee),
            self.v * self.loss ** -(1 + self.epsilon) * (1 - 1e-12),
        )
        if not (index and index.rule.truncates_on_arrival and chance < 0.5 and self.n_arms == 2):
            return None
        if index.rule.uses_horizon:
            return None  # The opening is played at a horizon of its own.
        laws = (two_point(-self.loss, chance / 2), two_point(-self.loss, chance))
        if not self.allows(guarantee, *laws) or self.told["horizon"] <= self.rounds:
            return None
        history, kept = self._opening(guarantee, index)
        (starved, leader), losses = (
            map(len, history.rounds),
            [int((x < 0).sum()) for x in history.rewards],
        )
        frozen = -mpf(self.loss) * kept[0] / starved
        # By Doob, with chance 1/2 its later share of losses never passes twice the mean.
        floor = -mpf(self.loss) * max(mpf(kept[1]) / leader, 2 * chance)
        if not frozen + index.bonus(starved, self.told["horizon"]) < floor:
            return None
        likely = mpf(0.5) * math.prod(
            mpf(q) ** k * (1 - mpf(q)) ** (count - k)
            for q, k, count in zip((chance / 2, chance), losses, (starved, leader), strict=True)
        )
        gap = mpf(self.loss) * chance / 2

        def story() -> str:
            return (
                f"Take the arms {laws[0]} and {laws[1]}, with "
                f"{self.setting_words(guarantee.assumption)}. Suppose that in the first "
                f"{self.rounds:,} rounds the best arm shows {losses[0]:,} losses, and the other "
                f"{losses[1]:,} losses and then zeros. The best arm's estimate is then frozen at "
                f"{shown(frozen)}, and its index stays below {shown(floor)} to the end. By Doob's "
                "inequality, with probability 1/2 the other's estimate never falls that low. All "
                f"this has probability {shown(likely)}, and costs {shown(gap)} a round."
            )

        arms = EqualGaps(self.told, 2, gap, laws[0].mean, laws[1].moment("central", 2))
        return self._shown(likely, gap * (self.told["horizon"] - self.rounds), arms, story)

    def _opening(self, guarantee: Guarantee, index: ConstantIndex) -> tuple[History, list[int]]:
        """The policy's own run, and how many losses of each arm the formula keeps."""
        instance = Instance(
            arms=(Constant(value=0),) * 2, epsilon=self.epsilon, v=self.v, horizon=self.rounds
        )
        openings = {0: [-self.loss] * self.rounds, 1: [-self.loss] * self.losses}
        history = Run(
            guarantee.algorithm, instance, 0, guarantee.variant, openings, record=True
        )().history
        assert history is not None
        assert index.rule.index.threshold is not None
        kept = []
        for rounds, rewards in zip(history.rounds, history.rewards, strict=True):
            known: dict[str, Any] = {
                "epsilon": self.epsilon,
                "v": self.v,
                "neighborhood": 1,
                "n_arms": 2,
                "t": rounds,
            }
            known["delta"] = index.rule.delta or evaluate(
                index.rule.index.confidence.expression, known
            )
            limits = evaluate(
                index.rule.index.threshold.expression, {**known, "n": np.arange(1, len(rounds) + 1)}
            )
            kept.append(int(((rewards < 0) & (limits >= self.loss)).sum()))
        return history, kept


class DroppedLosses(_OfIndex):
    """A truncated mean's bias: K - 1 arms hide losses that are just above every threshold.

    Every loss is dropped, so the run is the one on zeros, and needs no luck at all.
    """

    kind: Literal["dropped"] = "dropped"
    shortfall: float = Field(gt=0, lt=1)  # The best arm is this share below the others' last index.

    def _prepared(self, guarantee: Guarantee) -> Against | None:
        index = self.index(guarantee)
        if not index or not (threshold := index.rule.index.threshold) or index.rule.index.blocks:
            return None
        rounds, rivals = self.told["horizon"], self.n_arms - 1
        if not index.falls_strictly:  # Or the arms need not take turns.
            return None
        # In each stretch of rounds, a worse arm has at most its even share of the pulls.
        ends = [
            min(mpf(_SEGMENT) ** k, rounds)
            for k in range(int(self.log_horizon / math.log(_SEGMENT)) + 2)
        ]
        stretches = [(start, mpmath.ceil(end / rivals)) for start, end in pairwise(ends)]
        loss = max(index.value(threshold, count, start) for start, count in stretches) * (
            1 + mpf(1e-9)
        )
        lowest = min(
            (index.bonus(count - 1, start) for start, count in stretches if count > 1),
            default=mpmath.inf,
        )
        if loss ** (1 + self.epsilon) <= self.v or not mpmath.isfinite(lowest):
            return None
        best, chance = (1 - self.shortfall) * lowest, self.v / loss ** (1 + self.epsilon)
        pulls = first_true(lambda m: m > 0 and best + index.bonus(m, rounds) < lowest, int(rounds))
        gap = best + chance * loss
        if best ** (1 + self.epsilon) > self.v or (
            guarantee.bound.setting == "lipschitz" and gap > 1
        ):
            return None
        if guarantee.assumption != RAW_MOMENT or pulls > rounds:
            return None

        def story() -> str:
            where = (
                "points that are all 1 apart" if guarantee.bound.setting == "lipschitz" else "arms"
            )
            return (
                f"Take {self.n_arms:,} {where}, with {self.setting_words(guarantee.assumption)}. "
                f"The best is the constant {shown(best)}. Each other is {shown(-loss)} with "
                f"probability {shown(chance)}, and else 0, so its gap is {shown(gap)}. That loss "
                "is above every threshold that it meets, so its estimate stays 0, and some such "
                f"arm always has an index of at least {shown(lowest)}. The best arm's is below "
                f"that after {shown(pulls)} pulls."
            )

        arms = EqualGaps(self.told, self.n_arms, gap, best, chance * (1 - chance) * loss**2)
        return self._shown(1, gap * (rounds - pulls), arms, story)


def past_simulation(guarantee: Guarantee, scope: Scope) -> Iterator[FarArgument]:
    if (
        rule := ConstantIndex.rule_of(guarantee)
    ) is None or guarantee.bound.without_edges() is None:
        return
    assumption, v = guarantee.assumption, scope.v
    if rule.index.threshold:
        for epsilon, (arms, rounds, shortfall) in product(
            scope.epsilons[-1:], ((1000, 1e9, 0.4), (10**8, 1e15, 0.06))
        ):
            yield DroppedLosses(
                epsilon=epsilon, v=v, n_arms=arms, log_horizon=math.log(rounds), shortfall=shortfall
            )
    if guarantee.bound.setting != "arms":
        return
    for log_horizon, epsilon in product(_LOG_HORIZONS, scope.epsilons[:2]):
        told: dict[str, Any] = {
            "epsilon": epsilon,
            "v": v,
            "delta": scope.deltas[0],
            "log_horizon": log_horizon,
        }
        unit = rounded(v ** (1 / assumption.order(epsilon)), 3) if assumption.uses_v else 1.0
        top = 0.0 if assumption.uses_v else 1.0
        for gap, arms in (
            (1.0, scope.n_arms),
            (0.1, scope.n_arms),
            (1e-4, scope.n_arms),
            (0.5, 1000),
        ):
            yield PullCounts(**told, n_arms=arms, best=top, worse=top - gap * unit)
        for gap in (0.1, 0.5, 0.8):
            yield (
                Starved(**told, value=-gap * unit, leader=0.0)
                if assumption.uses_v
                else Starved(**told, value=0.0, leader=gap)
            )
        for factor in (8, 64) if assumption.uses_epsilon and not rule.index.threshold else ():
            yield Starved(
                **told, value=-rounded(factor * unit * math.sqrt(log_horizon)), leader=-unit
            )
    for epsilon in scope.epsilons[-1:] if rule.truncates_on_arrival else ():
        for loss, losses in ((32, 6000), (64, 20_000)):
            told = {"epsilon": epsilon, "v": v, "loss": loss * v ** (1 / (1 + epsilon))}
            yield FrozenEstimate(
                **told,
                losses=losses,
                rounds=11 * losses,
                log_horizon=11.0 * losses * math.log(loss) / 3.5,
            )
