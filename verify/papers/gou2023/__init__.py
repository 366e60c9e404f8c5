"""Gou, Yi and Zhang (2023), Stochastic Graphical Bandits with Heavy-Tailed Rewards."""

from . import propositions, ucb, ucb_errata

CLAIMS = (*propositions.CLAIMS, *ucb.CLAIMS, *ucb_errata.CLAIMS)
