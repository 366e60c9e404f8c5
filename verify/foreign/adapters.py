"""Lets the policies of SMPyBandits, river, mabwiser and PyXAB speak the audit's protocol."""

from __future__ import annotations

import inspect
from typing import Any


class _OwnRewardsOnly:
    def observe_neighbor(self, arm: int, reward: float) -> None:
        """None of these libraries has side observations."""


class SMPyBandits(_OwnRewardsOnly):
    @staticmethod
    def build(kind: Any, problem: Any, options: dict[str, Any]) -> Any:
        return kind(problem.n_arms, **_wanted(kind, horizon=problem.horizon), **options)

    def __init__(self, policy: Any, problem: Any) -> None:
        policy.startGame()
        self.select, self.observe = policy.choice, policy.getReward


class River(_OwnRewardsOnly):
    @staticmethod
    def build(kind: Any, problem: Any, options: dict[str, Any]) -> Any:
        return kind(**{**_wanted(kind, seed=problem.seed), **options})

    def __init__(self, policy: Any, problem: Any) -> None:
        self._policy, self._arms, self.observe = policy, list(range(problem.n_arms)), policy.update

    def select(self) -> Any:
        return self._policy.pull(self._arms)


class Mabwiser(_OwnRewardsOnly):
    """It must be fitted before it predicts. `warm_start` is the pulls of each arm before that."""

    @staticmethod
    def build(kind: Any, problem: Any, options: dict[str, Any]) -> Any:
        settings = {name: value for name, value in options.items() if name != "warm_start"}
        return kind(**settings), options.get("warm_start", 0)

    def __init__(self, policy: Any, problem: Any) -> None:
        from mabwiser.mab import MAB

        policy, pulls = policy if type(policy) is tuple else (policy, 0)
        arms = list(range(problem.n_arms))
        self._bandit = policy if isinstance(policy, MAB) else MAB(arms, policy, seed=problem.seed)
        self._bandit.fit([], [])
        self._forced = arms[::-1] * pulls

    def select(self) -> Any:
        return self._forced.pop() if self._forced else self._bandit.predict()

    def observe(self, arm: int, reward: float) -> None:
        self._bandit.partial_fit([arm], [reward])


class PyXAB:
    @staticmethod
    def build(kind: Any, problem: Any, options: dict[str, Any]) -> Any:
        budget = _wanted(kind, rounds=problem.horizon, n=problem.horizon)
        return kind(domain=[[0, 1] for _ in range(problem.dim)], **{**budget, **options})

    def __init__(self, policy: Any, problem: Any) -> None:
        self._policy, self._round = policy, 0

    def select(self) -> Any:
        self._round += 1
        return self._policy.pull(self._round)

    def observe(self, arm: Any, reward: float) -> None:
        self._policy.receive_reward(self._round, reward)


_ADAPTERS: dict[str, Any] = {
    "SMPyBandits": SMPyBandits,
    "river": River,
    "mabwiser": Mabwiser,
    "PyXAB": PyXAB,
}


def _wanted(kind: Any, **values: Any) -> dict[str, Any]:
    """Only for names whose meaning these libraries document; never epsilon or delta."""
    return {name: x for name, x in values.items() if name in inspect.signature(kind).parameters}


def _adapter_of(kind: Any) -> Any:
    if not inspect.isclass(kind) or hasattr(kind, "select"):
        return None
    homes = (base.__module__.partition(".")[0] for base in kind.__mro__)
    return next((_ADAPTERS[home] for home in homes if home in _ADAPTERS), None)


class OptionsError(Exception):
    """The constructor does not take the options that were given."""


def adapted(target: Any, options: dict[str, Any]) -> Any:
    """A factory, from a library's class, or from a factory that may return a library's policy."""
    library = _adapter_of(target)

    def from_class(problem: Any) -> Any:
        try:
            policy = library.build(target, problem, options)
        except TypeError as error:
            raise OptionsError(error) from None
        return library(policy, problem)

    def from_factory(problem: Any) -> Any:
        policy = target(problem, **options)
        adapter = _adapter_of(type(policy))
        return adapter(policy, problem) if adapter else policy

    if library:
        return from_class
    try:
        inspect.signature(target).bind(None, **options)
    except (TypeError, ValueError) as error:
        if options:
            raise OptionsError(error) from None
        return target
    return from_factory
