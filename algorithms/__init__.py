"""Bandit algorithms. Each is a factory: call it with a Problem to get a Policy."""

from .graphical.ucb import run_tem, rune_mom, rune_tem
from .policy import Policy
from .problem import Problem

ALGORITHMS = {algorithm.name: algorithm for algorithm in (run_tem, rune_tem, rune_mom)}

__all__ = ["ALGORITHMS", "Policy", "Problem"]
