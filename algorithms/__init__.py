"""Bandit algorithms. Each is a factory: call it with a Problem to get a Policy."""

from .formulas.kl import kl_upper
from .formulas.stating import index_policy
from .problem import Problem
from .registered import ALGORITHMS
from .stepped import Policy

__all__ = ["ALGORITHMS", "Policy", "Problem", "index_policy", "kl_upper"]
