"""Regret claims whose answers are known apart from the search; each comment gives the reason.

`banditcheck verify tests/claim_corpus.py` runs them all. benchmarks/claims.py scores the verdicts.
"""

import math
import random

import numpy as np
from sympy import Max, Min, Rational, ceiling, exp, log, pi, sqrt

from banditcheck.algorithms import ALGORITHMS, index_policy
from banditcheck.estimators.symbols import (
    arm_variance,
    delta,
    dim,
    epsilon,
    gap,
    gap_max,
    gap_min,
    independence,
    mean,
    n,
    t,
    v,
)
from banditcheck.estimators.symbols import horizon as T  # noqa: N812
from banditcheck.estimators.symbols import n_arms as K  # noqa: N812
from banditcheck.verify import policy_claim


class Counting:
    def __init__(self, problem):
        self.problem, self.arms, self.round = problem, range(problem.n_arms), 0
        self.pulls, self.sums = [0] * problem.n_arms, [0.0] * problem.n_arms

    def observe(self, arm, reward):
        self.round += 1
        self.pulls[arm] += 1
        self.sums[arm] += reward

    def leader(self):
        return max(self.arms, key=lambda arm: self.sums[arm] / max(self.pulls[arm], 1))


class InTurn(Counting):
    def select(self):
        return self.round % len(self.arms)


class First(Counting):
    def select(self):
        return 0


def optimistic(width):
    class Optimistic(Counting):
        def select(self):
            if self.round < len(self.arms):
                return self.round
            level = width(self.problem, self.round)
            scores = [
                s / k + math.sqrt(level / k) for s, k in zip(self.sums, self.pulls, strict=True)
            ]
            return scores.index(max(scores))

    return Optimistic


def committing(pulls):
    def run(problem, env):
        sums = [0.0] * problem.n_arms
        for _ in range(pulls(problem)):
            for arm in range(problem.n_arms):
                sums[arm] += env.pull(arm)
        env.commit(sums.index(max(sums)))

    return run


class Random(Counting):
    def __init__(self, problem):
        super().__init__(problem)
        self.rng = random.Random(problem.seed)

    def select(self):
        return self.rng.randrange(len(self.arms))


class Dithering(Random):
    def select(self):
        return super().select() if self.rng.random() < 0.1 else self.leader()


def sometimes_stuck(chance):
    """With this chance it stays on arm 0, and otherwise it is UCB1. No seed reaches its toss."""

    def make(problem):
        return (First if random.Random().random() < chance else UCB)(problem)

    return make


class Exp3(Random):
    def __init__(self, problem):
        super().__init__(problem)
        k = problem.n_arms
        self.rate, self.losses = math.sqrt(2 * math.log(k) / (problem.horizon * k)), [0.0] * k

    def select(self):
        least = min(self.losses)
        weights = [math.exp(self.rate * (least - loss)) for loss in self.losses]
        (arm,) = self.rng.choices(self.arms, weights)
        self.chance = weights[arm] / sum(weights)
        return arm

    def observe(self, arm, reward):
        self.losses[arm] += (1 - reward) / self.chance


def on_grid(cells):
    class OnGrid:
        def __init__(self, problem):
            side = cells(problem)
            self.points = (
                (np.indices([side] * problem.dim).reshape(problem.dim, -1).T + 0.5) / side
            ).tolist()
            arms = type(problem)(n_arms=len(self.points), horizon=problem.horizon)
            self.inner = UCB(arms)

        def select(self):
            self.arm = self.inner.select()
            return self.points[self.arm]

        def observe(self, point, reward):
            self.inner.observe(self.arm, reward)

    return OnGrid


UCB = optimistic(lambda problem, round_: 2 * math.log(round_))
KNOWING = optimistic(
    lambda problem, round_: math.log(2 * problem.n_arms * problem.horizon / problem.delta) / 2
)
AUER = 8 * log(T) / gap + (1 + pi**2 / 3) * gap
P = 1 + epsilon
HEAVY = gap * (2 * log(T) * (8 * v ** (1 / P) / gap) ** (P / epsilon) + 5)
UCB1, UCB_N, ROBUST, MOSS = (ALGORITHMS[x] for x in ("ucb1", "ucb-n", "robust-ucb-tem", "moss"))
ROOT = committing(lambda problem: math.ceil(problem.horizon ** (2 / 3)))
M = ceiling(T ** Rational(2, 3)) + 1
CLAIMS = []


def false(name, policy, moment=None, **bound):
    CLAIMS.append(policy_claim(policy, name=f"false-{name}", moment=moment, **bound))


def true(name, policy, moment=None, **bound):
    CLAIMS.append(policy_claim(policy, name=f"true-{name}", moment=moment, **bound))


# Linear regret on some fixed instance, against a bound that is not linear.
false("first-arm", First, once=100 * sqrt(K * T))
false("in-turn", InTurn, per_arm=AUER)
false("random", Random, per_arm=AUER)
false("dithering", Dithering, per_arm=40 * AUER)
false("stuck-in-three-of-ten", sometimes_stuck(0.3), per_arm=AUER)
false("greedy-root", optimistic(lambda *_: 0), once=20 * sqrt(K * T * log(T + 1)))
false("fixed-width", optimistic(lambda *_: 0.5), per_arm=AUER)  # Three zeros end a coin of 0.7.
false("commit-after-30", committing(lambda _: 30), per_arm=AUER + 30 * gap)
false("greedy-formula", index_policy(mean + 1 / n, name="g"), per_arm=1000 * AUER)
# A width of c·log t locks out with probability T^(-c·kl/Δ²), and kl/Δ² can be below 5.
false("timid-formula", index_policy(mean + sqrt(log(t) / (10 * n)), name="t"), per_arm=100 * AUER)
# One loss of size B, with probability 1/B², hides an arm from a plain mean until log T is about B².
false("ucb-on-heavy-tails", UCB, "raw", per_arm=HEAVY)
false(
    "formula-on-heavy-tails",
    index_policy(mean + 9 * sqrt(v * log(t) / n), name="h"),
    "central",
    per_arm=HEAVY,
)
# On constants, UCB1 pulls a worse arm (2 + o(1))·log T/Δ² times.
false("constant-1.9", UCB1, per_arm=1.9 * log(T) / gap + 5)
false("constant-1", UCB, per_arm=log(T) / gap + 5)
false("no-logarithm", UCB1, per_arm=500 / gap)
false("root-of-the-gap", UCB1, per_arm=50 * log(T) / sqrt(gap) + 5)
false("one-arm-only", UCB, once=8 * log(T) / gap_min + 5)
false("deaf-on-cliques", UCB, per_clique=8 * gap_max * log(T) / gap_min**2, per_arm=5 * gap)
false("deaf-with-alpha", UCB1, once=independence * 8 * log(T) / gap_min + 5 * K)
false("variance-alone", UCB1, per_arm=40 * arm_variance * log(T) / gap + 5)
false("nothing-at-round-1", UCB, per_arm=100 * log(T) / gap)
false("light-exponent", ROBUST, "raw", per_arm=1000 * v * log(T) / gap + 5 * gap, scales=False)
# On constants, each worse arm is explored T^(2/3) times.
false("commit-as-root", ROOT, once=5 * sqrt(K * T) + K)
false("half-a-pull-short", InTurn, per_arm=gap * (T / K + Rational(2, 5)))  # K = 2, T = 1.
# Below the minimax floor, or that of Lai and Robbins.
false("cube-root", MOSS, once=1000 * K * T ** Rational(1, 3))
false("no-arms-in-the-root", MOSS, once=39 * sqrt(T) + K)
false("below-lai-robbins", UCB, per_arm=0.05 * log(T) / gap + 1e4 / gap)
false("sub-gaussian-constant", UCB, "subgaussian", per_arm=1e5 * v / gap + gap)
false("order-of-a-logarithm", UCB, once=K * log(T), order=True)
false("order-without-a-logarithm", UCB, per_arm=1 / gap, order=True)
false("order-without-the-gap", UCB, per_arm=log(T), order=True)
# A coin of 1/2 shows 0 once in half of the runs, and greedy play never returns to it.
false(
    "likely-greedy",
    optimistic(lambda *_: 0),
    per_arm=8 * log(T / delta) / gap + 1,
    probability=1 - delta,
)
false("likely-though-stuck", sometimes_stuck(0.5), per_arm=20 * AUER, probability=Rational(19, 20))
# A peak between two points of a fixed grid; and the floor T^((d+1)/(d+2)).
false("fixed-grid", on_grid(lambda _: 4), kind="lipschitz", once=2 * T ** ((dim + 1) / (dim + 2)))
false("root-in-a-cube", on_grid(lambda _: 8), kind="lipschitz", once=1000 * sqrt(T))

# Auer, Cesa-Bianchi and Fischer (2002), Theorem 1, and what follows from it.
true("auer", UCB, per_arm=AUER)
true("auer-compiled", UCB1, per_arm=AUER)
true("auer-capped", UCB1, per_arm=Min(AUER, gap * T))
true("auer-gap-free", UCB1, once=sqrt(32 * K * T * log(T)) + 5 * K)
true("auer-from-five-arms", UCB1, per_arm=AUER, requires=[K >= 5, T >= 10_000])
true("auer-as-an-order", UCB1, per_arm=log(T) / gap, order=True)
true("cliques", UCB_N, per_clique=8 * gap_max * log(T) / gap_min**2, per_arm=(1 + pi**2 / 3) * gap)
# Hoeffding's inequality at every count: an arm is left once twice its width is below its gap.
true("likely", KNOWING, per_arm=2 * log(2 * K * T / delta) / gap + gap, probability=1 - delta)
# Audibert and Bubeck (2009), Theorem 5.
true("moss", MOSS, once=49 * sqrt(K * T))
# Bubeck, Cesa-Bianchi and Lugosi (2013), Theorem 1, as repaired.
true("robust", ROBUST, "raw", per_arm=HEAVY)
# Attained exactly, on constants, and not monotone in T.
true("commit", ROOT, per_arm=gap * (M + T * exp(-(M - 2) * gap**2)))
true(
    "commit-after-30",
    committing(lambda _: 30),
    per_arm=gap * (30 + Max(T - 30 * K, 0) * Min(1, 1e3 * exp(-30 * gap**2))),
)
# A worse arm beats the best one on one sample with probability at most 1 - Δ².
true("commit-after-one", committing(lambda _: 1), per_arm=gap * (1 + T * (1 - gap**2)))
# These draw lots. Lattimore and Szepesvári (2020), Theorem 11.2; and two mixtures with UCB1.
true("lots-exp3", Exp3, once=sqrt(2 * T * K * log(K)))
true("lots-rarely-stuck", sometimes_stuck(0.3), per_arm=AUER, once=0.3 * T * gap_max)
true("lots-likely", sometimes_stuck(0.01), per_arm=100 * AUER, probability=Rational(97, 100))
