"""Gou, Yi and Zhang (2023), Stochastic Graphical Bandits with Heavy-Tailed Rewards."""
