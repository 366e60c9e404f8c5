"""Plays one case against a policy or an estimator."""

from __future__ import annotations

import contextlib
import copy
import inspect
import math
import operator
import random
import sys
import time
from types import SimpleNamespace
from typing import Any, Iterator

_MISTAKEN = "is given one object, with attributes such as `problem.n_arms`, and cannot use it"


class BreachError(Exception):
    """Its arguments are the kind of breach of the protocol, and what happened."""


class _OverError(BaseException):
    """Ends a loop that the target owns. `except Exception` does not stop it."""


class Clock:
    def __init__(self, seconds: float = math.inf) -> None:
        self.round, self.ticks, self.deadline = 1, 0, time.monotonic() + seconds

    def is_late(self, round_: int) -> bool:
        self.round, self.ticks = round_, self.ticks + 1
        return time.monotonic() > self.deadline


class Environment:
    """An arm's nth reward is the nth value of its tape, whose last value repeats for ever.

    In a cube the tapes hold noise, and new points take them in turn.
    """

    def __init__(self, case: dict[str, Any], clock: Clock) -> None:
        self._case, self._clock, self._problem = case, clock, case["problem"]
        self._counts: dict[Any, int] = {}
        self._places: dict[tuple[float, ...], int] = {}
        self.choices: list[Any] = []
        self.rewards: list[float] = []

    def is_over(self) -> bool:
        played = len(self.choices)
        return played >= self._case["rounds"] or self._clock.is_late(played + 1)

    def pull(self, arm: Any) -> Any:
        """The reward; on a graph, a dict of every observed arm's reward."""
        if self.is_over():
            raise _OverError
        if self._case["kind"] == "lipschitz":
            return self._at_point(arm)
        self.choices.append(arm := self._valid_arm(arm))
        if self._case["kind"] == "arms":
            return self._next(arm, arm)
        seen = {other: self._next(other, other) for other in self._problem["neighbors"][arm]}
        if self._case["side_rewards"]:
            return {**{other: self._case["side_rewards"][other] for other in seen}, arm: seen[arm]}
        return seen

    def commit(self, arm: Any) -> None:
        """Pull this arm in all the rounds that are left."""
        while not self.is_over():
            self.pull(arm)

    def _next(self, key: Any, place: int) -> float:
        tape, count = self._case["tapes"][place], self._counts.get(key, 0)
        self._counts[key] = count + 1
        return float(tape[min(count, len(tape) - 1)])

    def _valid_arm(self, arm: Any) -> int:
        with contextlib.suppress(TypeError):
            if 0 <= operator.index(arm) < self._problem["n_arms"] and not isinstance(arm, bool):
                return int(arm)
        wanted = f"a whole number from 0 to {self._problem['n_arms'] - 1}"
        raise BreachError("invalid-arm", f"chose {arm!r:.80}, which is not {wanted}")

    def _at_point(self, arm: Any) -> float:
        dim = self._problem["dim"]
        try:
            point = () if isinstance(arm, (str, bytes, dict)) else tuple(map(float, arm))
        except (TypeError, ValueError):
            point = ()
        if len(point) != dim or not all(0 <= x <= 1 for x in point):
            wanted = f"a sequence of {dim} number{'s' * (dim > 1)} in [0, 1]"
            raise BreachError("invalid-arm", f"chose {arm!r:.80}, which is not {wanted}")
        place = self._places.setdefault(point, len(self._places) % len(self._case["tapes"]))
        self.choices.append(list(point))
        self.rewards.append(mean_at(self._case["peaks"], point) + self._next(point, place))
        return self.rewards[-1]


def mean_at(peaks: list[dict[str, Any]], point: tuple[float, ...]) -> float:
    return float(
        max(
            peak["height"] - peak["slope"] * max(abs(x - y) for x, y in zip(point, peak["at"]))
            for peak in peaks
        )
    )


def play(factory: Any, case: dict[str, Any], clock: Clock | None = None) -> dict[str, Any]:
    """The target's `choices`, or `estimates`. A `companion` is played by other instances."""
    clock = clock or Clock()
    others: Iterator[None] = iter(())
    if case["companion"]:
        others = _again_and_again(factory, case["companion"], clock)
        for _ in range(50):
            next(others)
    random.seed(case["problem"]["seed"])
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(case["problem"]["seed"] % 2**32)
    outcome: dict[str, Any] = {}
    for _ in _steps(factory, case, clock, outcome):
        if case["companion"]:
            with _own_generators():
                next(others)
    return outcome


def _again_and_again(factory: Any, case: dict[str, Any], clock: Clock) -> Iterator[None]:
    while True:
        yield from _steps(factory, case, clock, {})
        yield


@contextlib.contextmanager
def _own_generators() -> Iterator[None]:
    """Sharing the global generators is no fault."""
    numpy = sys.modules.get("numpy")
    plain, of_numpy = random.getstate(), numpy and numpy.random.get_state()
    yield
    random.setstate(plain)
    if numpy:
        numpy.random.set_state(of_numpy)


def _steps(
    factory: Any, case: dict[str, Any], clock: Clock, outcome: dict[str, Any]
) -> Iterator[None]:
    problem = SimpleNamespace(**copy.deepcopy(case["problem"]))
    env, made = Environment(case, clock), _make(factory, problem)
    outcome.update(choices=env.choices, rewards=env.rewards, estimates=[])
    if case["kind"] == "estimator":
        yield from _estimate(made, case, clock, outcome["estimates"])
    elif hasattr(made, "run") and not hasattr(made, "select"):
        with contextlib.suppress(_OverError):
            made.run(problem, env)
        if not env.is_over():
            cause = f"returned after {len(env.choices):,} of {problem.horizon:,} rounds"
            raise BreachError("stops", f"{cause}, without env.commit(arm)")
    else:
        yield from _step(made, env, case["kind"] == "graph")


def _make(factory: Any, problem: SimpleNamespace) -> Any:
    if _takes(factory, 1):
        try:
            return factory(problem)
        except TypeError as error:
            if "namespace" not in str(error).lower():
                raise
            # It took `problem` itself for a number or a dict.
            raise BreachError("protocol", _MISTAKEN) from None
    if _takes(factory, 2) and not inspect.isclass(factory):
        return SimpleNamespace(run=factory)
    if hasattr(factory, "run"):
        return factory() if inspect.isclass(factory) else factory
    raise BreachError("protocol", "must take one argument, `problem`, or be `run(problem, env)`")


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    except ValueError:  # Compiled code may have no signature.
        return True
    return True


def _step(policy: Any, env: Environment, on_graph: bool) -> Iterator[None]:
    for method in ("select", "observe", *["observe_neighbor"] * on_graph):
        if not hasattr(policy, method):
            raise BreachError(
                "protocol", f"made a {type(policy).__name__}, which has no {method}()"
            )
    while not env.is_over():
        arm = policy.select()
        try:
            reward = env.pull(arm)
        except _OverError:
            return
        if isinstance(env.choices[-1], int):
            arm = env.choices[-1]
        if on_graph:
            for other, seen in reward.items():
                if other != arm:
                    policy.observe_neighbor(other, seen)
            reward = reward[arm]
        policy.observe(arm, reward)
        yield


def _estimate(
    function: Any, case: dict[str, Any], clock: Clock, found: list[Any]
) -> Iterator[None]:
    if not callable(function):
        raise BreachError("protocol", f"made a {type(function).__name__}, which is not a function")
    for number, tape in enumerate(case["tapes"], 1):
        if clock.is_late(number):
            return
        samples = list(tape)
        try:
            found.append(_finite(function(samples), len(tape)))
        except Exception:
            if len(tape) >= case["least_samples"]:
                raise
            found.append(None)
        if samples != tape:
            raise BreachError("changes-input", "changed the list of samples that it was given")
        yield


def _finite(value: Any, size: int) -> float:
    with contextlib.suppress(TypeError):
        if math.isfinite(value):
            return float(value)
    raise BreachError("invalid-estimate", f"returned {value!r:.80} for {size:,} samples")
