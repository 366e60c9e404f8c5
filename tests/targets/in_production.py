"""Policies as they are shipped: with NaN inside, for coins only, late, saved, or on losses."""

import math
import random

import numpy as np
from policies import UCB1


class Seeded(UCB1):
    def __init__(self, problem):
        super().__init__(problem)
        self.rng = random.Random(problem.seed)


class Thompson(Seeded):
    def index(self, arm):
        return self.rng.betavariate(1 + self.total[arm], 1 + self.n[arm] - self.total[arm])


class ThompsonInNumpy(UCB1):
    def __init__(self, problem):
        super().__init__(problem)
        self.rng = np.random.default_rng(problem.seed)

    def index(self, arm):
        return self.rng.beta(1 + self.total[arm], 1 + self.n[arm] - self.total[arm])


class Overconfident(Thompson):
    def add(self, arm, reward):
        super().add(arm, reward)
        super().add(arm, reward)
        super().add(arm, reward)


class RefusesFractions(Thompson):
    def observe(self, arm, reward):
        if reward not in (0, 1):
            raise ValueError("a reward must be 0 or 1")
        super().observe(arm, reward)


class AnyRewardIsAWin(Thompson):
    def observe(self, arm, reward):
        super().observe(arm, bool(reward))


class WinsFromATwentieth(UCB1):
    def observe(self, arm, reward):
        super().observe(arm, reward > 0.05)


class RefusesFractionsAndLoses(RefusesFractions):
    def index(self, arm):
        return -super().index(arm)


class Greedy(UCB1):
    def bonus(self, arm):
        return 0


class CancellingVariance(UCB1):
    """On a constant fraction its variance falls just below 0. On coins it is exact."""

    def __init__(self, problem):
        super().__init__(problem)
        self.squares = [0.0] * problem.n_arms

    def add(self, arm, reward):
        super().add(arm, reward)
        self.squares[arm] += reward**2

    def root(self, value):
        with np.errstate(invalid="ignore"):
            return np.sqrt(value)

    def bonus(self, arm):
        variance = self.squares[arm] / self.n[arm] - self.mean(arm) ** 2
        return super().bonus(arm) * (1 + self.root(variance))

    def select(self):
        scores = [self.index(arm) for arm in self.arms]
        return int(np.argmax(scores))


class CancellingVarianceRaises(CancellingVariance):
    def root(self, value):
        return math.sqrt(value)


class SignsAsPowers(UCB1):
    """Right for 0 and 1, and NaN for any reward between."""

    def observe(self, arm, reward):
        with np.errstate(invalid="ignore"):
            super().observe(arm, (1 - np.power(-1.0, reward)) / 2)


class Exp3(Seeded):
    """It keeps the chance of each draw until that reward comes."""

    def __init__(self, problem):
        super().__init__(problem)
        self.waiting = [[] for _ in self.arms]

    def chances(self):
        top = max(self.total)
        weights = [math.exp(x - top) for x in self.total]
        return [0.9 * w / sum(weights) + 0.1 / len(weights) for w in weights]

    def select(self):
        chances = self.chances()
        arm = self.rng.choices(self.arms, chances)[0]
        self.waiting[arm].append(chances[arm])
        return arm

    def observe(self, arm, reward):
        chance = self.waiting[arm].pop(0)
        if not math.isnan(reward):
            self.total[arm] += 0.1 * reward / (len(self.arms) * chance)


class Exp3AtTodaysChance(Exp3):
    def observe(self, arm, reward):
        self.total[arm] += 0.1 * reward / (len(self.arms) * self.chances()[arm])


class Exp3AtItsLastChance(Exp3):
    """Right while each reward is that of its last draw."""

    def select(self):
        arm = super().select()
        self.chance = self.waiting[arm].pop()
        return arm

    def observe(self, arm, reward):
        self.total[arm] += 0.1 * reward / (len(self.arms) * self.chance)


class OverflowsToTheLastArm(Seeded):
    def __init__(self, problem):
        super().__init__(problem)
        self.weights = [1.0] * problem.n_arms

    def select(self):
        self.chances = [0.9 * w / sum(self.weights) + 0.1 / len(self.arms) for w in self.weights]
        left = self.rng.random()
        for arm in self.arms:
            left -= self.chances[arm]
            if left < 0:
                break
        return arm

    def observe(self, arm, reward):
        self.weights[arm] *= math.exp(0.1 * reward / (len(self.arms) * self.chances[arm]))


class SaysItsIndexIsNan(Seeded):
    scale = 1.0

    def observe(self, arm, reward):
        super().observe(arm, reward)
        if sum(self.n) == 700:
            print("Scaling down.")
            self.scale = np.float64(0) / 0

    def select(self):
        return self.rng.choice(self.arms) if math.isnan(self.scale) else super().select()


class KeepsAHarmlessNan(UCB1):
    def observe(self, arm, reward):
        super().observe(arm, reward)
        self.skew = math.nan


class CreditsItsLastChoice(UCB1):
    def select(self):
        self.last = self.t % len(self.arms) if 0 in self.n else super().select()
        return self.last

    def observe(self, arm, reward):
        super().observe(self.last, reward)


class CountsItsChoices(UCB1):
    def select(self):
        arm = super().select()
        self.t += 1
        return arm

    def observe(self, arm, reward):
        if math.isfinite(reward):
            self.add(arm, reward)


class NanAsZero(UCB1):
    def observe(self, arm, reward):
        super().observe(arm, 0.0 if math.isnan(reward) else reward)


class SavesNoClock(UCB1):
    def __getstate__(self):
        return {**vars(self), "t": 2}


class HoldsALambda(UCB1):
    def __init__(self, problem):
        super().__init__(problem)
        self.mean = lambda arm: self.total[arm] / self.n[arm]


class Minimises(UCB1):
    def mean(self, arm):
        return -super().mean(arm)


class TiesFromTheTop(UCB1):
    def select(self):
        return max(reversed(self.arms), key=self.index)


class WiderByATenth(UCB1):
    def bonus(self, arm):
        return 1.1 * super().bonus(arm)


class MissesAKey(UCB1):
    def observe(self, arm, reward):
        return {}[arm]


def _trimmed(samples):
    cut = len(samples) // 50
    return sum(samples[cut : len(samples) - cut]) / (len(samples) - 2 * cut)


def trimmed(problem):
    return lambda samples: _trimmed(sorted(x for x in samples if not math.isnan(x)))


def trimmed_unsorted(problem):
    return _trimmed


def capped_above(problem):
    return lambda samples: sum(min(x, 5) for x in samples) / len(samples)
