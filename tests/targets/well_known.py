"""Plain implementations of the policies that draw lots, and of the well-known indices.

They import nothing of ours, and have a method for each step that can go wrong. NAMES has the
name that each claims; the last classes settle what the rules leave open in other ways.
"""

import math
import random

from policies import UCB1


class _DrawsLots(UCB1):
    def __init__(self, problem):
        super().__init__(problem)
        self.rng = random.Random(problem.seed)

    def mean(self, arm):
        return self.total[arm] / max(self.n[arm], 1)


class BetaThompson(_DrawsLots):
    prior = 1, 1

    def successes(self, arm):
        return self.total[arm]

    def failures(self, arm):
        return self.n[arm] - self.total[arm]

    def index(self, arm):
        a, b = self.prior
        return self.rng.betavariate(a + self.successes(arm), b + self.failures(arm))


class GaussianThompson(_DrawsLots):
    def centre(self, arm):
        return self.total[arm] / (self.n[arm] + 1)

    def spread(self, arm):
        return 1 / math.sqrt(self.n[arm] + 1)

    def index(self, arm):
        return self.rng.gauss(self.centre(arm), self.spread(arm))


class EpsilonGreedy(_DrawsLots):
    def explore(self):
        return 0.1

    def any_arm(self):
        return self.rng.choice(self.arms)

    def leader(self):
        return max(self.arms, key=self.mean)

    def select(self):
        return self.any_arm() if self.rng.random() < self.explore() else self.leader()


class Softmax(_DrawsLots):
    def weight(self, arm):
        return math.exp(self.mean(arm))

    def select(self):
        return self.rng.choices(self.arms, [self.weight(arm) for arm in self.arms])[0]


class Exp3(_DrawsLots):
    """`total` holds the log weights."""

    gamma = 0.1

    def floor(self, arm):
        return self.gamma / len(self.arms)

    def chances(self):
        top = max(self.total)
        weights = [math.exp(x - top) for x in self.total]
        scale = (1 - self.gamma) / sum(weights)
        return [scale * weight + self.floor(arm) for arm, weight in enumerate(weights)]

    def select(self):
        self.drawn_from = self.chances()
        return self.rng.choices(self.arms, self.drawn_from)[0]

    def gain(self, arm, reward):
        return self.gamma * reward / (len(self.arms) * self.drawn_from[arm])

    def observe(self, arm, reward):
        self.total[arm] += self.gain(arm, reward)


class Uniform(_DrawsLots):
    def select(self):
        return self.rng.choice(self.arms)


class Moss(UCB1):
    def ratio(self, arm):
        return self.problem.horizon / (len(self.arms) * self.n[arm])

    def bonus(self, arm):
        return math.sqrt(max(0, math.log(self.ratio(arm))) / self.n[arm])


class KlUcb(UCB1):
    precision = 5e-5

    def level(self, arm):
        return math.log(self.t)

    def kl(self, p, q):
        return sum(x * math.log(x / y) for x, y in ((p, q), (1 - p, 1 - q)) if x > 0)

    def bonus(self, arm):
        mean, level = self.mean(arm), self.level(arm) / self.n[arm]
        low, high = mean, 1.0
        while high - low > self.precision:
            middle = (low + high) / 2
            low, high = (middle, high) if self.kl(mean, middle) <= level else (low, middle)
        return low - mean


class UcbV(UCB1):
    c = 1

    def __init__(self, problem):
        super().__init__(problem)
        self.squares = [0.0] * problem.n_arms

    def add(self, arm, reward):
        super().add(arm, reward)
        self.squares[arm] += reward**2

    def variance(self, arm):
        return max(self.squares[arm] / self.n[arm] - self.mean(arm) ** 2, 0)

    def rate(self, arm):
        return math.log(self.t) / self.n[arm]

    def bonus(self, arm):
        return math.sqrt(2 * self.variance(arm) * self.rate(arm)) + 3 * self.c * self.rate(arm)


class UcbTuned(UcbV):
    def capped(self, variance):
        return min(0.25, variance)

    def margin(self, arm):
        return math.sqrt(2 * self.rate(arm))

    def bonus(self, arm):
        return math.sqrt(self.rate(arm) * self.capped(self.variance(arm) + self.margin(arm)))


NAMES = {
    BetaThompson: "thompson-beta",
    GaussianThompson: "thompson-gaussian",
    EpsilonGreedy: "epsilon-greedy",
    Softmax: "softmax",
    Exp3: "exp3",
    Uniform: "uniform",
    Moss: "moss",
    KlUcb: "kl-ucb",
    UcbV: "ucb-v",
    UcbTuned: "ucb-tuned",
    UCB1: "ucb1",
}


class GreedyWithRandomTies(EpsilonGreedy):
    """An unpulled arm leads, but it may explore first."""

    def leader(self):
        return max(self.arms, key=lambda arm: (not self.n[arm], self.mean(arm), self.rng.random()))


class SoftmaxAfterOnePull(Softmax):
    def select(self):
        return self.n.index(0) if 0 in self.n else super().select()


class ThompsonWithItsOwnSeed(BetaThompson):
    def __init__(self, problem):
        super().__init__(problem)
        self.rng = random.Random(42)


class TunedOneRoundBehind(UcbTuned):
    def rate(self, arm):
        return math.log(self.t - 1) / self.n[arm]


CORRECT = {
    each.__name__: NAMES[each if each in NAMES else each.__base__]
    for each in (
        *NAMES,
        GreedyWithRandomTies,
        SoftmaxAfterOnePull,
        ThompsonWithItsOwnSeed,
        TunedOneRoundBehind,
    )
}
