"""Correct targets, which no audit may blame. CORRECT has the kind and name that each claims."""

import math
import random
import statistics

import policies as base


class Ucb1RandomTies(base.UCB1):
    """It counts the rounds that are over, and draws from the global generator."""

    declares = {"recovers": True, "sublinear": True, "fair_ties": True, "shift_invariant": True}

    def bonus(self, arm):
        return math.sqrt(2 * math.log(self.t - 1) / self.n[arm])

    def select(self):
        return max(self.arms, key=lambda arm: (self.index(arm), random.random()))


class UcbNFromTheTop(base.UCBN):
    declares = {"side_observations": True}

    def select(self):
        return max(reversed(self.arms), key=self.index)


class RunTemAsPrinted(base.RunTem):
    def level(self, arm):
        return 4 * math.log(self.t) or 1e-300


class RuneTemEarlyClock(base.RuneTem):
    """The clock moves in select, so that rewards meet the next round's threshold."""

    declares = {"heavy_tails": True, "scale_invariant": True}

    def select(self):
        arm = super().select()
        self.t += 1
        return arm

    def observe(self, arm, reward):
        self.add(arm, reward)


class RuneMomBalanced(base.RuneMom):
    def edges(self, n, k):
        return [n // k * block + min(block, n % k) for block in range(k + 1)]

    def middle(self, means):
        return statistics.median_low(means)


class RaaeInBlocks(base.RaaeTem):
    """A random independent set, with each arm's pulls in one stretch."""

    def pulls(self, sweeps):
        random.Random(self.problem.seed).shuffle(self.active)
        return (arm for arm in self.independent_set() for _ in range(sweeps))


def raae_owning_its_loop(problem, env):
    policy = base.RaaeMom(problem)
    while len(policy.active) > 1:
        for arm, reward in env.pull(policy.select()).items():
            policy.add(arm, reward)
    env.commit(policy.active[0])


class AdtmAnywhere(base.Adtm):
    def __init__(self, problem):
        super().__init__(problem)
        self.rng = random.Random(problem.seed)

    def point_in(self, start, stop):
        return self.rng.uniform(start, min(stop, 1))


class SdtmFromTheLeft(base.Sdtm):
    def net(self, radius):
        return [min((2 * cell + 1) * radius, 1.0) for cell in range(math.ceil(0.5 / radius))]


class MomSpread(base.Mom):
    declares = {"shift_invariant": True, "scale_invariant": True, "heavy_tails": True}

    def edges(self, n, k):
        return [n * block // k for block in range(k + 1)]

    def middle(self, means):
        return statistics.median_high(means)


class Exp3(base.UCB1):
    def __init__(self, problem):
        super().__init__(problem)
        self.rng = random.Random(problem.seed)

    def select(self):
        top = max(self.total)
        weights = [math.exp(0.1 * (x - top) / len(self.arms)) for x in self.total]
        self.chances = [0.9 * w / sum(weights) + 0.1 / len(weights) for w in weights]
        return self.rng.choices(self.arms, self.chances)[0]

    def observe(self, arm, reward):
        self.total[arm] += reward / self.chances[arm]


class Thompson(Exp3):
    declares = {"binary": True, "recovers": True}

    def select(self):
        draws = [self.rng.betavariate(1 + s, 1 + n - s) for s, n in zip(self.total, self.n)]
        return draws.index(max(draws))

    def observe(self, arm, reward):
        assert reward in (0, 1)
        self.add(arm, reward)


class ExploreThenCommit(base.UCB1):
    def select(self):
        each = math.ceil(self.problem.horizon ** (2 / 3))
        if self.t <= each * len(self.arms):
            return (self.t - 1) // each
        return max(self.arms, key=self.mean)


class Uniform(Exp3):
    declares = {"learns": False}
    observe = base.UCB1.observe

    def select(self):
        return self.rng.randrange(len(self.arms))


RobustUcb, RaaeMom, Aae, Admm, Tem = base.RobustUcb, base.RaaeMom, base.Aae, base.Admm, base.Tem

CORRECT = [
    ("Ucb1RandomTies", "arms", "ucb1"),
    ("UcbNFromTheTop", "graph", "ucb-n"),
    ("RunTemAsPrinted", "graph", "run-tem"),
    ("RuneTemEarlyClock", "graph", "rune-tem"),
    ("RuneMomBalanced", "graph", "rune-mom"),
    ("RobustUcb", "arms", "robust-ucb-tem"),
    ("RaaeInBlocks", "graph", "raae-tem"),
    ("RaaeInBlocks", "graph", None),
    ("raae_owning_its_loop", "graph", "raae-mom"),
    ("RaaeMom", "graph", None),
    ("Aae", "graph", "aae-alphasample"),
    ("SdtmFromTheLeft", "lipschitz", "sdtm"),
    ("AdtmAnywhere", "lipschitz", "adtm"),
    ("Admm", "lipschitz", "admm"),
    ("Admm", "lipschitz", None),
    ("Tem", "estimator", "tem"),
    ("Tem", "estimator", None),
    ("MomSpread", "estimator", "mom"),
    ("Exp3", "arms", None),
    ("Thompson", "arms", None),
    ("ExploreThenCommit", "arms", None),
    ("Uniform", "arms", "uniform"),
    ("Uniform", "arms", None),
]
