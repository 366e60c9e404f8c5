"""Lower bounds that bind every policy, so that a bound below one is false whatever the policy."""

import math
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, Literal

import mpmath
import sympy
from mpmath import mpf
from pydantic import Field

from ....algorithms.statements import NetBound
from ....estimators.assumptions import Assumption
from ....estimators.symbols import horizon
from ...guarantee import Guarantee
from ...instances.hard import pinsker_floor
from ...instances.landscapes import MOST_DIMENSIONS
from .argument import Against, FarArgument, Shown
from .precise import Number, as_ratio, shown
from .scope import Scope
from .stated import EqualGaps, StatedBound

_LOG_HORIZONS = (*(math.log(10.0**k) for k in (4, 7, 12, 25, 100, 299)), 1e4, 1e6)
_LONGEST_IN_AN_EXPONENT = 690.0  # Beyond it, mpmath would take for ever over exp(-T).


def coin_divergence(one: Number, other: Number) -> Number:
    step = other - one
    return -one * mpmath.log1p(step / one) - (1 - one) * mpmath.log1p(-step / (1 - one))


def _height(assumption: Assumption, told: Mapping[str, Number], likeliest: Number) -> Number:
    """A gain that the assumption allows, with any chance up to `likeliest`, beside zeros."""
    if not assumption.uses_epsilon:  # An even coin is the worst.
        return mpf(float(assumption.farthest(0.0, 0.5, 1.0, told["v"], 1)))
    spare = 2 if assumption.allows_shifts else 1  # A central moment is at most twice the raw one.
    return (told["v"] / (spare * likeliest)) ** (1 / (1 + mpf(told["epsilon"])))


def _binds(ratio: Any) -> str:
    return "No policy has this bound." if ratio > 1 else "It is a floor that binds every policy."


class MinimaxFloor(FarArgument):
    """One of K arms, or of the m^d cells of a cube, is slightly better; docs/proofs.md has it."""

    kind: Literal["minimax"] = "minimax"
    n_arms: int = Field(default=0, ge=0)
    dim: int = Field(default=0, ge=0, le=MOST_DIMENSIONS)

    def _chances(self, assumption: Assumption) -> tuple[Number, Number, Number]:
        """The number of cells, the usual chance of a gain, and the hidden cell's."""
        rounds, cells = self.told["horizon"], mpf(self.n_arms)
        if self.dim:  # The gap is 1/(2m), so m is what balances the floor.
            power = 1 + 1 / mpf(self.epsilon) if assumption.uses_epsilon else 2
            side = max(mpmath.ceil((4 * rounds) ** (1 / (mpf(self.dim) + power))), 2)
            if assumption.uses_epsilon:
                return side**self.dim, side**-power / 2, side**-power
            cells, step = side**self.dim, 1 / (2 * side * _height(assumption, self.told, 1))
        elif assumption.uses_epsilon:
            rare = min(cells / (2 * rounds), mpf(0.5))
            return cells, rare / 2, rare
        else:
            step = min(mpmath.sqrt(cells / rounds) / 4, mpf(0.25))
        return cells, mpf(0.5), mpf(0.5) + step

    def _prepared(self, guarantee: Guarantee) -> Against | None:
        assumption, told = guarantee.assumption, self.told
        if self.dim and assumption.uses_epsilon and self.v != 1 + assumption.allows_shifts:
            return None  # The bump would not be 1-Lipschitz.
        with mpmath.extradps(0 if assumption.uses_epsilon else int(self.log_horizon / 2)):
            cells, usual, hidden = self._chances(assumption)
            divergence, step = coin_divergence(usual, hidden), hidden - usual
        if cells < 2 or hidden >= 1:
            return None
        height = _height(assumption, told, hidden)
        floor = pinsker_floor(height * step, cells, divergence, told["horizon"])
        arms = EqualGaps(
            told, cells, height * step, height * hidden, height**2 * usual * (1 - usual), self.dim
        )

        def against(stated: StatedBound) -> Shown | None:
            if mpmath.isnan(bound := stated.on_the_mean(arms)):
                return None
            where = (
                f"{shown(cells)} cells of [0, 1]^{self.dim}"
                if self.dim
                else f"{self.n_arms:,} arms"
            )
            return Shown(
                as_ratio(floor, bound),
                lambda: (
                    f"{_binds(as_ratio(floor, bound))} Take {where}, with "
                    f"{self.setting_words(assumption)}. Each pays {shown(height)} with "
                    f"probability {shown(usual)}, and else 0, but one has a mean higher by "
                    f"{shown(arms.gap)}. By Pinsker's inequality, regret averaged over that one's "
                    f"place is at least {shown(floor)}; the bound allows {shown(bound)}."
                ),
            )

        return against


class GapFloor(FarArgument):
    """Two instances that differ only in the arm that is worse in the first (Bretagnolle and Huber).

    One arm is the constant that a coin of the `middle` chance averages. The other is a coin of the
    `low` chance in the first instance, and of the `high` one in the second.
    """

    kind: Literal["gap"] = "gap"
    low: float = Field(gt=0, lt=1)
    middle: float = Field(gt=0, lt=1)
    high: float = Field(gt=0, lt=1)

    def _prepared(self, guarantee: Guarantee) -> Against | None:
        told, (low, middle, high) = self.told, map(mpf, (self.low, self.middle, self.high))
        if not low < middle < high:
            return None
        height, kl = _height(guarantee.assumption, told, high), coin_divergence(low, high)
        first = EqualGaps(
            told, 2, height * (middle - low), height * middle, height**2 * low * (1 - low)
        )
        second = EqualGaps(told, 2, height * (high - middle), height * high)
        most = told["horizon"] * min(first.gap, second.gap) / 4

        def against(stated: StatedBound) -> Shown | None:
            one, other = stated.on_the_mean(first), stated.on_the_mean(second)
            if not (0 < one < mpmath.inf and 0 < other < mpmath.inf):
                return None
            # The factor c on the bound at which c·(one + other) = most·exp(-c·pulls·kl).
            spent = kl * one / first.gap
            ratio = mpmath.lambertw(most * spent / (one + other)).real / spent
            return Shown(
                as_ratio(ratio, 1),
                lambda: (
                    f"{_binds(ratio)} Take the constant {shown(height * middle)} beside "
                    f"an arm that pays {shown(height)} with probability {self.low:g}, and else 0, "
                    f"with {self.setting_words(guarantee.assumption)}. The bound, {shown(one)}, "
                    f"allows {shown(one / first.gap)} pulls of it: too few to tell it from the "
                    f"probability {self.high:g}, which makes it the best. By Bretagnolle and "
                    "Huber's inequality the two regrets sum to at least "
                    f"{shown(most * mpmath.exp(-spent))}, but the two bounds to "
                    f"{shown(one + other)}."
                ),
            )

        return against


def floors_for(guarantee: Guarantee, scope: Scope) -> Iterator[FarArgument]:
    bound, assumption = guarantee.bound, guarantee.assumption
    if bound.without_edges() is None or isinstance(bound, NetBound):
        return
    parts = sympy.Tuple(
        *(term.expression for term in bound.terms()), *bound.preconditions, bound.failure or 0
    )
    exponents = (x.as_base_exp()[1] for x in parts.atoms(sympy.exp, sympy.Pow))
    longest = _LONGEST_IN_AN_EXPONENT if any(x.has(horizon) for x in exponents) else math.inf
    for log_horizon, epsilon, delta in product(_LOG_HORIZONS, scope.epsilons, scope.deltas):
        if log_horizon > longest:
            return
        told: dict[str, Any] = {
            "epsilon": epsilon,
            "delta": delta,
            "log_horizon": log_horizon,
            "v": scope.v,
        }
        if bound.setting == "lipschitz":
            told["v"] = 1.0 + (assumption.uses_epsilon and assumption.allows_shifts)
            yield from (MinimaxFloor(**told, dim=dim) for dim in scope.dims if log_horizon <= 1e4)
            continue
        for n_arms in (scope.n_arms, 30, 10**6, 10**20) if log_horizon <= 690 else ():
            if math.log(n_arms) < log_horizon - 2:
                yield MinimaxFloor(**told, n_arms=n_arms)
        if log_horizon in (_LOG_HORIZONS[2], _LOG_HORIZONS[5], 1e6):
            heavy = [(q / 2, 0.97 * q, q) for q in (0.1, 1e-4, 1e-12)]
            light = [
                (0.25, 0.5, 0.51),
                (0.49, 0.5, 0.5002),
                (0.49999, 0.5, 0.5000002),
                (0.05, 0.9, 0.901),
            ]
            for low, middle, high in heavy if assumption.uses_epsilon else light:
                yield GapFloor(**told, low=low, middle=middle, high=high)
