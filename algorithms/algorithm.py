"""An algorithm, as a factory of policies."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from ..estimators.catalog import Moment
from ..estimators.errors import InputError, unknown
from .learner import Learner, PointLearner
from .lipschitz.space import space_of
from .problem import Problem
from .stepped import ArmPolicy, PointPolicy, Policy
from .variant import Variant

Kind = Literal["arms", "graph", "lipschitz", "any"]


@dataclass(frozen=True)
class Algorithm:
    """A factory of policies: call it with a Problem, and any of its `parameters` by keyword."""

    name: str
    title: str
    moment: Moment | None  # The moment that the problem's v must bound, if it uses v.
    parameters: tuple[str, ...]
    build: Callable[[Problem, Variant], Learner] = field(repr=False)
    kind: Kind = "graph"  # Of kind "arms", it ignores side observations.
    keeps_samples: bool = False
    draws_lots: bool = False  # Its choices are random even when the rewards are not.
    leaps: bool = False  # It plans so few stretches that a simulation can draw each at once.
    is_compiled: bool = True

    def __call__(self, problem: Problem, *, compiled: bool = False, **parameters: Any) -> Policy:
        """A `compiled` policy makes the same choices. It starts slower, and steps faster."""
        problem = Problem(**vars(problem))  # An audit passes a plain namespace.
        if not problem.is_metric and problem.n_arms < 1:
            raise InputError("a problem needs at least one arm, or a space")
        self.require_fit(problem.is_metric)
        if compiled and (problem.is_metric or not self.is_compiled):
            raise InputError("only our own policies, on arms or a graph, have compiled steps")
        learner = self.build(problem, self.variant(**parameters))
        if isinstance(learner, PointLearner):
            return PointPolicy(learner, space_of(problem))
        return ArmPolicy(learner, problem.n_arms, compiled)

    def require_fit(self, is_metric: bool) -> None:
        if self.kind != "any" and is_metric != (self.kind == "lipschitz"):
            wanted = "a problem with arms" if is_metric else "a Lipschitz problem"
            raise InputError(f"{self.name} needs {wanted}")

    def variant(self, **parameters: Any) -> Variant:
        """The variant with these parameters, which may be given as text."""
        for name in parameters:
            if name not in self.parameters:
                raise InputError(f"{self.name}: {unknown('parameter', name, self.parameters)}")
        try:
            return _VARIANTS.validate_python(parameters)
        except ValidationError as error:
            first = error.errors()[0]
            cause = first.get("ctx", {}).get("error") or f"{first['loc'][0]}: {first['msg']}"
            raise InputError(f"{self.name}: {cause}") from None


_VARIANTS = TypeAdapter(Variant)
