"""A problem as the commands accept it."""

from ..files.text import PathLike
from ..instances.instance import Instance

ProblemSource = Instance | PathLike


def as_instance(problem: ProblemSource) -> Instance:
    if isinstance(problem, Instance):
        return problem
    from ..files.problems import load_problem  # It imports pandas, which `bound` seldom needs.

    return load_problem(problem)
