"""Plays an algorithm on an instance, in a compiled loop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..algorithms.graphical.graph import Adjacency, adjacency
from ..algorithms.policy import Algorithm, PolicyKernel
from ..algorithms.variant import Variant
from ..estimators.arrays import Floats, Ints
from ..estimators.kernel import borrowed, compiled
from . import limits
from .instances.instance import Instance
from .instances.tapes import Tapes
from .trace import History, Trace

_CHECKPOINTS = 40
_BYTES_PER_KEPT_SAMPLE = 32  # Two numbers, held twice while the storage grows.


@dataclass(frozen=True)
class Run:
    """One run, as a task. The nth observation of an arm depends on the seed, not on the policy."""

    algorithm: Algorithm
    instance: Instance
    seed: int
    variant: Variant = field(default_factory=Variant)
    openings: Mapping[int, Sequence[float]] = field(default_factory=dict)  # Arms' first samples.
    record: bool = False

    def __post_init__(self) -> None:
        horizon = self.instance.horizon
        advice = "lower the horizon"
        limits.require_within("rounds to simulate", horizon, limits.STEPPED_ROUNDS, advice)
        if self.algorithm.keeps_samples:
            needed = _BYTES_PER_KEPT_SAMPLE * self.instance.most_observations
            what = f"bytes for the samples that {self.algorithm.name} keeps"
            limits.require_within(what, needed, limits.RUN_BYTES, advice)

    def __call__(self) -> Trace:
        instance = self.instance
        policy = self.algorithm.build(instance.told(self.algorithm.moment, self.seed), self.variant)
        play = compiled(_play, policy)
        graph = adjacency(instance.neighbors)
        tapes = Tapes(instance.arms, self.seed, self.openings, instance.horizon)
        pulls = np.zeros(instance.n_arms, np.int64)
        choices = np.empty(instance.horizon if self.record else 0, np.int64)
        stops, curve, played = checkpoints(instance.horizon), [], 0
        for stop in stops:
            while played < stop:
                played = play(
                    policy, graph, tapes.values, tapes.cursors, pulls, choices, played, stop
                )
                tapes.refill()
                if policy.is_full():
                    policy = policy.grown()
            curve.append(pulls @ instance.gaps)
        history = self._history(choices) if self.record else None
        return Trace(stops, np.array(curve), pulls, not tapes.drew_at_random(), history)

    def _history(self, choices: Ints) -> History:
        neighbors = self.instance.neighbors
        rounds = [np.flatnonzero(np.isin(choices, others)) + 1 for others in neighbors]
        tapes = Tapes(self.instance.arms, self.seed, self.openings, width=0)
        return History(choices, rounds, [tapes.draw(arm, len(r)) for arm, r in enumerate(rounds)])


def checkpoints(horizon: int) -> Ints:
    """Rounds at which regret is noted, spaced to suit both linear and logarithmic axes."""
    spread = np.r_[np.geomspace(1, horizon, _CHECKPOINTS), np.linspace(1, horizon, _CHECKPOINTS)]
    rounds = np.unique(np.round(spread).astype(np.int64))
    return np.append(rounds[rounds < horizon], horizon)


def _play(
    policy: PolicyKernel,
    graph: Adjacency,
    tapes: Floats,
    cursors: Ints,
    pulls: Ints,
    choices: Ints,
    played: int,
    stop: int,
) -> int:
    """Play until round `stop`, a tape runs out or the policy is full. Returns the rounds played."""
    policy, graph, ran_out = borrowed(policy), borrowed(graph), False
    while played < stop and not ran_out and not policy.is_full():
        arm = policy.select()
        own_reward = tapes[arm, cursors[arm]]
        for position in range(graph.starts[arm], graph.starts[arm + 1]):
            other = graph.members[position]
            if other != arm:
                policy.observe_neighbor(other, tapes[other, cursors[other]])
            cursors[other] += 1
            ran_out |= cursors[other] == tapes.shape[1]
        policy.observe(arm, own_reward)
        pulls[arm] += 1
        if len(choices):
            choices[played] = arm
        played += 1
    return played
