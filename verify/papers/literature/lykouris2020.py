"""Lykouris, Tardos and Wali (2020): UCB with side observations, by the independence number."""

from sympy import log, sqrt

from banditcheck.algorithms import index_policy
from banditcheck.estimators.symbols import gap_min, horizon, independence, mean, n, n_arms
from banditcheck.verify import policy_claim

T, K = horizon, n_arms
LEVEL = log(2 * K * T**2)  # This is log(2KT/δ), at δ = 1/T.
HALVINGS = log(T, 2)  # The paper's bare log T counts how often a gap can be halved.
UCB_N = index_policy(mean + sqrt(LEVEL / (2 * n)), side_observations=True, name="their UCB-N")

CLAIMS = [
    policy_claim(
        UCB_N,
        # The theorem has the largest Σ 1/Δ over independent sets, which is at most α/Δmin.
        once=8 * LEVEL * HALVINGS * independence / gap_min + 2,
        moment=None,
        name="literature.lykouris2020.thm6",
    ),
    policy_claim(
        UCB_N,
        once=2 + 4 * sqrt(2 * independence * T * LEVEL * HALVINGS),
        moment=None,
        name="literature.lykouris2020.cor7",
    ),
]
