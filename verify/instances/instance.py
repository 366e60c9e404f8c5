"""A bandit with finitely many arms: its laws, feedback graph and horizon."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import networkx as nx
import numpy as np
from pydantic import Field, model_validator

from ...algorithms.problem import Problem, edges_of, neighborhoods
from ...estimators.arrays import Floats
from ...estimators.catalog import Moment
from ...estimators.errors import InputError
from ...estimators.ranges import require_in_range
from .. import limits
from .laws import AnyLaw, Discrete, Law
from .model import Model

# Relative. Means or moments this close differ only by rounding.
_ROUNDING = 1e-12


class AssumptionError(InputError):
    """The problem is well formed, but breaks an assumption of what was asked of it."""


class Instance(Model):
    """`v` bounds the moments of order 1 + epsilon; by default, the least that the laws allow."""

    epsilon: float
    horizon: int
    arms: tuple[AnyLaw, ...] = Field(min_length=1)
    edges: tuple[tuple[int, int], ...] = ()
    v: float | None = None
    delta: float = 0.05

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_in_range(epsilon=self.epsilon, horizon=self.horizon, delta=self.delta)
        if self.v is not None:
            require_in_range(v=self.v)
        limits.require_within("horizon", self.horizon, limits.HORIZON)
        limits.require_within("arms", self.n_arms, limits.ARMS)
        limits.require_within("edges", len(self.edges), limits.EDGES)
        for edge in self.edges:
            if min(edge) < 0 or max(edge) >= self.n_arms:
                raise ValueError(f"edge {list(edge)} names an arm outside 0..{self.n_arms - 1}")
        return self

    @classmethod
    def from_graph(cls, graph: nx.Graph, arms: Sequence[Law], **settings: Any) -> "Instance":
        """Laws on a networkx graph. Nodes 0..K-1 keep their numbers; others count in node order."""
        if len(graph) != len(arms):
            raise InputError(f"the graph has {len(graph)} nodes, but there are {len(arms)} arms")
        return cls.parse({"arms": arms, "edges": edges_of(graph), **settings})

    @property
    def n_arms(self) -> int:
        return len(self.arms)

    @cached_property
    def neighbors(self) -> list[list[int]]:
        return neighborhoods(self.n_arms, self.edges)

    @property
    def graph(self) -> nx.Graph:
        graph = nx.empty_graph(self.n_arms)
        graph.add_edges_from((a, b) for a, b in self.edges if a != b)
        return graph

    @property
    def gaps(self) -> Floats:
        return np.array(self._gaps)

    @cached_property
    def _gaps(self) -> list[float]:
        means = [law.mean for law in self.arms]
        best, noise = max(means), _ROUNDING * max(map(abs, means))
        return [best - mean if best - mean > noise else 0.0 for mean in means]

    @property
    def uniform_regret(self) -> float:
        """The expected regret of uniform play."""
        return self.horizon * float(self.gaps.mean())

    @property
    def most_observations(self) -> int:
        return self.horizon * max(map(len, self.neighbors))

    @property
    def has_unit_rewards(self) -> bool:
        """Whether every reward lies in [0, 1]."""
        return all(
            isinstance(law, Discrete) and law.atoms[0].min() >= 0 and law.atoms[0].max() <= 1
            for law in self.arms
        )

    def shifted(self, by: float) -> Self:
        return self.changed(arms=[law.shifted(by) for law in self.arms])

    def label(self, arm: int) -> str:
        name = self.arms[arm].name
        return f"arm {arm} ({name})" if name else f"arm {arm}"

    @cached_property
    def _moments(self) -> dict[Moment, list[float]]:
        return {}

    def moments(self, kind: Moment) -> list[float]:
        """Each arm's moment of order 1 + epsilon. An infinite one is bad input."""
        if kind not in self._moments:
            of = {law: law.moment(kind, 1 + self.epsilon) for law in set(self.arms)}
            for arm, law in enumerate(self.arms):
                if not math.isfinite(of[law]):
                    raise InputError(
                        f"{self.label(arm)} has an infinite moment of order {1 + self.epsilon:g}; "
                        "lower epsilon, or give it a lighter tail"
                    )
            self._moments[kind] = [of[law] for law in self.arms]
        return self._moments[kind]

    def moment_bound(self, kind: Moment) -> float:
        """The v for a result that assumes this kind of moment. Raises AssumptionError if none."""
        moments = self.moments(kind)
        largest = max(moments)
        if self.v is None and largest == 0:
            raise AssumptionError(f"every {kind} moment is 0, so v has no default; give a value")
        if self.v is not None and largest > self.v * (1 + _ROUNDING):
            raise AssumptionError(
                f"{self.label(moments.index(largest))} has a {kind} moment of {largest:.10g} "
                f"(order {1 + self.epsilon:g}), above v = {self.v:.10g}"
            )
        return self.v or largest

    def told(self, moment: Moment | None, seed: int = 0) -> Problem:
        """What a learner that assumes this kind of moment is told."""
        return Problem(
            n_arms=self.n_arms,
            neighbors=self.neighbors,
            epsilon=self.epsilon,
            v=self.moment_bound(moment) if moment else self.v or 1.0,
            delta=self.delta,
            horizon=self.horizon,
            seed=seed,
        )
