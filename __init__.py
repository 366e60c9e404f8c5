"""Holds heavy-tailed bandit theory against running code."""
