"""A regret theorem: an algorithm, a bound, and how the bound holds. Its checks derive from it."""

from dataclasses import dataclass, field, replace
from typing import Self

from ..algorithms.algorithm import AnyAlgorithm
from ..algorithms.parameters import Variant
from ..algorithms.statements import RegretBound
from ..estimators.assumptions import Assumption
from ..estimators.formula import evaluate
from .instances.bounds import bound_value
from .instances.kinds import AnyInstance
from .instances.value import BoundValue

# Relative. A true bound can be attained exactly, so a smaller excess is put down to rounding.
ATTAINED = 1e-9


@dataclass(frozen=True)
class Guarantee:
    """The bound says whether it holds for the mean, with high probability, or as an order."""

    algorithm: AnyAlgorithm
    bound: RegretBound
    variant: Variant = field(default_factory=dict)

    def __str__(self) -> str:
        return self.algorithm.title + "".join(f", {k}={x}" for k, x in self.variant.items())

    @property
    def assumption(self) -> Assumption:
        return self.algorithm.assumption

    def with_variant(self, changes: Variant) -> Self:
        return replace(self, variant={**self.variant, **changes})

    def value(self, instance: AnyInstance, seconds: float | None = None) -> BoundValue:
        """Raises AssumptionError if the theorem does not speak of this instance."""
        return bound_value(self.bound, instance, self.assumption, seconds)

    def failure(self, instance: AnyInstance) -> float | None:
        """The share of runs that may pass the bound; None if it bounds the mean."""
        if self.bound.failure is None:
            return None
        return float(evaluate(self.bound.failure, vars(instance.told(self.assumption))))


def exceeds(regret: float, bound: float) -> bool:
    return regret > bound + ATTAINED * abs(bound)
