"""Gou, Yi and Zhang (2023), Stochastic Graphical Bandits with Heavy-Tailed Rewards."""

from . import baselines, comparison, elimination, propositions, remarks, sharp, ucb, ucb_errata

CLAIMS = tuple(
    claim
    for part in (propositions, ucb, ucb_errata, elimination, remarks, comparison, baselines, sharp)
    for claim in part.CLAIMS
)
