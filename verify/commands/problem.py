"""A problem as the commands accept it."""

from ..files.text import PathLike
from ..instances.kinds import AnyInstance

ProblemSource = AnyInstance | PathLike


def as_instance(problem: ProblemSource) -> AnyInstance:
    if isinstance(problem, AnyInstance):
        return problem
    from ..files.problems import load_problem  # It imports pandas, which `bound` seldom needs.

    return load_problem(problem)
