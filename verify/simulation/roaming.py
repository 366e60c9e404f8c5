"""Plays round by round on a metric space, in a compiled loop."""

import numpy as np

from ...algorithms.learner import PointLearner, PolicyKernel
from ...estimators.arrays import Floats, Ints
from ...estimators.kernel import borrowed, compiled
from ..instances.lipschitz import LipschitzInstance, Spikes
from ..instances.tapes import is_constant
from ..trace import History, Trace, checkpoints

_DRAWN_AT_ONCE = 2**15


def roam(learner: PointLearner, instance: LipschitzInstance, seed: int, record: bool) -> Trace:
    """The noise of round t depends on the seed alone."""
    play, landscape = compiled(_play, learner.kernel), instance.landscape
    rng, noise = np.random.default_rng([seed, 0]), instance.noise
    height = noise.height if isinstance(noise, Spikes) else 0.0
    stops, means = checkpoints(instance.horizon), landscape.at(learner.points)
    curve, points, seen = np.zeros(len(stops)), [], []
    for first in range(0, instance.horizon, _DRAWN_AT_ONCE):
        size = min(_DRAWN_AT_ONCE, instance.horizon - first)
        if isinstance(noise, Spikes):
            rewards = height * rng.random(size)
        else:
            rewards = noise.draw(rng, size) - noise.mean
        arms, lost, start = np.empty(size, np.int64), np.empty(size), 0
        while start < size:
            if learner.kernel.is_waiting():
                learner.renew()
                means = landscape.at(learner.points)
            stop = play(learner.kernel, means, landscape.best, height, rewards, arms, lost, start)
            if record:
                points.append(learner.points[arms[start:stop]])
            start = stop
        curve += np.r_[0.0, np.cumsum(lost)][np.clip(stops - first, 0, size)]
        if record:
            seen.append(rewards)
    history = History.of_points(np.concatenate(points), np.concatenate(seen)) if record else None
    certain = not isinstance(noise, Spikes) and is_constant(noise)
    return Trace(stops, curve, np.zeros(0, np.int64), certain, history)


def _play(
    policy: PolicyKernel,
    means: Floats,
    best: float,
    height: float,
    rewards: Floats,
    arms: Ints,
    lost: Floats,
    place: int,
) -> int:
    """Turn draws into `rewards`, in place, until they run out or the policy waits."""
    policy = borrowed(policy)
    while place < len(rewards) and not policy.is_waiting():
        arm = policy.select()
        mean, draw = means[arm], rewards[place]
        rewards[place] = height * (draw < mean) if height else mean + draw
        arms[place], lost[place] = arm, max(best - mean, 0.0)
        policy.observe(arm, rewards[place])
        place += 1
    return place
