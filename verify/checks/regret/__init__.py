"""Checks of a bound on regret."""
