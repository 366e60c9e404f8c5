"""Lattimore and Szepesvári (2020), Bandit Algorithms: five regret bounds."""

import math
import random
from functools import partial
from typing import Any

from sympy import Eq, Max, Min, exp, log, sqrt

from banditcheck.algorithms import index_policy, kl_upper
from banditcheck.estimators.symbols import arm_mean, best_mean, gap, horizon, mean, n, n_arms, t, v
from banditcheck.verify import policy_claim

T, K, M = horizon, n_arms, 30  # Theorem 6.1 holds for any number M of pulls.


def explore_then_commit(problem: Any, env: Any) -> None:
    sums = [0.0] * problem.n_arms
    for arm in list(range(problem.n_arms)) * M:
        sums[arm] += env.pull(arm)
    env.commit(sums.index(max(sums)))


def exp3(problem: Any, env: Any) -> None:
    arms, losses, rng = range(problem.n_arms), [0.0] * problem.n_arms, random.Random(problem.seed)
    rate = math.sqrt(2 * math.log(problem.n_arms) / (problem.horizon * problem.n_arms))
    for _ in range(problem.horizon):
        least = min(losses)
        weights = [math.exp(rate * (least - loss)) for loss in losses]
        (arm,) = rng.choices(arms, weights)
        losses[arm] += (1 - env.pull(arm)) * sum(weights) / weights[arm]


def kl_ucb_bound(a: Any, b: Any) -> Any:
    x, y = arm_mean + a, best_mean - b
    kl = x * log(x / y) + (1 - x) * log((1 - x) / (1 - y))
    return gap * (log(1 + T * log(T) ** 2) / kl + 1 / (2 * a**2) + 2 / b**2)


UCB = index_policy(mean + sqrt(2 * log(T**2) / n), name="UCB")
MOSS = index_policy(mean + sqrt(4 / n * Max(0, log(T / (K * n)))), name="MOSS")
KL_UCB = index_policy(kl_upper(mean, log(1 + t * log(t) ** 2) / n), name="KL-UCB")
ETC_BOUND = gap * (M + (T - M * K) * exp(-M * gap**2 / 4))
KL_BOUND = Min(*(kl_ucb_bound(gap / k, gap / k) for k in (3, 5, 20)))  # For the infimum.

ID, UNIT = "literature.lattimore2020.thm", Eq(v, 1)
subgaussian = partial(policy_claim, moment="subgaussian", scales=False)
CLAIMS = [
    subgaussian(
        explore_then_commit,
        per_arm=ETC_BOUND,
        requires=[UNIT, T >= M * K],
        name=f"{ID}6.1",
        title="Explore-then-commit",
    ),
    subgaussian(UCB, per_arm=3 * gap + 16 * log(T) / gap, requires=[UNIT], name=f"{ID}7.1"),
    subgaussian(MOSS, once=39 * sqrt(K * T), per_arm=gap, requires=[UNIT, T >= K], name=f"{ID}9.1"),
    policy_claim(KL_UCB, per_arm=KL_BOUND, moment=None, name=f"{ID}10.6"),
    policy_claim(exp3, once=sqrt(2 * T * K * log(K)), moment=None, name=f"{ID}11.2", title="Exp3"),
]
