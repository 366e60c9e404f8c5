"""The checks of an estimator: that it estimates the mean, and that it is the one it names."""

from collections.abc import Iterator, Sequence

import numpy as np

from ....estimators.catalog import ESTIMATORS
from ...claim import Context
from ...stats import binomial_limits
from ...verdict import Control, Power
from .. import designs, estimator_readings, wrongdoers
from ..brief import Brief
from ..case import Case, Outcome
from ..probe import Budget, Fault, Probe, UndecidedError
from .general import OUTLIER

_NEAR = 0.05  # As a share of the span.
_MANY = 20_000


class Accuracy(Probe):
    name = "accuracy"
    promise = "It came near the mean of many samples"
    wrong = ("the estimate 0", wrongdoers.Aimless)

    def cases(self, rng: np.random.Generator) -> Iterator[Case]:
        brief = self.brief
        for shares in (rng.random(_MANY) < 0.3, rng.random(_MANY), rng.random(_MANY) ** 4):
            yield brief.case([brief.placed(shares)], _MANY)
        if brief.limits[0] < -1:
            yield brief.case([-rng.random(_MANY)], _MANY)
        if brief.traits.heavy_tails:
            case = brief.case([brief.placed(rng.random(_MANY))], _MANY)
            for outlier in brief.allowed([OUTLIER, -OUTLIER]).tolist():
                yield case.but(tapes=[[*case.tapes[0][:99], outlier, *case.tapes[0][100:]]])

    def judge(self, case: Case, budget: Budget) -> Fault | float:
        (found,), tape = budget.play(case).estimates, np.array(case.tapes[0])
        assert found is not None
        mean = float(tape[np.abs(tape) < OUTLIER].mean())
        near = _NEAR * max(np.ptp(self.brief.span), abs(mean))
        if abs(found - mean) <= near:
            return float(abs(found - mean) / near)
        return Fault(
            "accuracy",
            case,
            f"On {case}, it gave {found:.6g}",
            f"about their mean, {mean:.6g} (any one outlier aside)",
            "a wrong divisor, a fixed threshold, a plain median, or no guard on outliers",
            f"assert abs(run(CASE)[0] - {mean}) <= {near}",
            abs(found - mean) / near,
            shrinks=False,
        )


class _Gappy(wrongdoers.Aimless):
    def __call__(self, samples: Sequence[float]) -> float:
        return samples[0] + len(samples) % 2


class Constants(Probe):
    """A truncated mean only tends to a constant; but once exact, no estimator should get worse."""

    name = "constants"
    promise = "More samples of a constant never made an exact estimate wrong"
    wrong = ("an estimate that depends on the remainder of n", _Gappy)

    def cases(self, rng: np.random.Generator) -> Iterator[Case]:
        value = self.brief.placed([0.9]).tolist()
        case = self.brief.case([value * size for size in range(1, 200)], 200)
        yield case.but(least_samples=200)

    def judge(self, case: Case, budget: Budget) -> Fault | float:
        value, exact = case.tapes[0][0], None
        for tape, found in zip(case.tapes, budget.play(case).estimates, strict=False):
            if found is not None and abs(found - value) <= 1e-12 * abs(value):
                exact = tape
            elif found is not None and exact and abs(found - value) > 1e-3 * abs(value):
                return Fault(
                    "constants",
                    case.but(tapes=[exact, tape]),
                    f"For {len(exact)} samples of {value:g} it gave {value:g}, but for {len(tape)} "
                    f"it gave {found:.6g}",
                    f"{value:g} again",
                    "empty or short blocks that count as 0",
                    f"assert abs(run(CASE)[1] - {value}) < 1e-6",
                    shrinks=False,
                )
        return 0.0


class Formula(Probe):
    name = "rule"
    promise = "Every estimate was one that the named estimator allows"

    def __init__(self, brief: Brief) -> None:
        super().__init__(brief)
        self._outcomes: list[Outcome] = []

    def cases(self, rng: np.random.Generator) -> Iterator[Case]:
        return designs.for_estimator(self.brief, rng)

    def judge(self, case: Case, budget: Budget) -> Fault | float:
        self._outcomes.append(outcome := budget.play(case, 0.3))
        closest = 0.0
        for tape, found in zip(case.tapes, outcome.estimates, strict=False):
            if found is None or len(tape) < case.least_samples:
                continue
            allowed = estimator_readings.allowed(str(self.brief.name), tape, case.problem)
            closest = max(closest, estimator_readings.excess(found, allowed, tape))
            if closest > 1:
                (low, high), room = allowed[0], estimator_readings.rounding(tape)
                return Fault(
                    "rule",
                    (alone := case.but(tapes=[tape])),
                    f"On {alone}, with ε={case.problem.epsilon:g}, v={case.problem.v:g} and "
                    f"δ={case.problem.delta:g}, it gave {found:.10g}",
                    f"{low:.10g}" + f" to {high:.10g}" * (high - low > room),
                    "",
                    f"(found,) = run(CASE)\n"
                    f"assert any(a - {room} <= found <= b + {room} for a, b in {allowed})",
                )
        return closest

    def cause(self, fault: Fault, budget: Budget) -> str:
        return fault.cause or estimator_readings.likely_cause(str(self.brief.name), self._outcomes)

    def controls(self, cases: Sequence[Case]) -> tuple[list[Control], list[Power]]:
        others = [name for name in ESTIMATORS if name != self.brief.name]
        return [
            Control(
                f"the {ESTIMATORS[name].title}", not estimator_readings.fits(name, self._outcomes)
            )
            for name in others
        ], []


class Radius(Probe):
    """The estimator's proposition, on independent samples from a law of two values."""

    name = "theorem"
    promise = "It missed the mean by its stated radius no more often than δ"
    wrong = ("the estimate 0", wrongdoers.Aimless)
    _CHANCE = 0.02

    def _values(self) -> list[float]:
        return list(self.brief.allowed([0.95, 3.0 if self.brief.limits[1] > 3 else 0.0]).tolist())

    def cases(self, rng: np.random.Generator) -> Iterator[Case]:
        usual, rare = self._values()
        tapes = np.where(rng.random((200, 600)) < self._CHANCE, rare, usual)
        centre = usual + self._CHANCE * (rare - usual) if self.brief.moment == "central" else 0
        v = np.dot([1 - self._CHANCE, self._CHANCE], (np.array([usual, rare]) - centre) ** 2)
        yield self.brief.case(list(tapes), 600, v=max(float(v), 1e-9), delta=0.1)

    def judge(self, case: Case, budget: Budget) -> Fault | float:
        (usual, rare), told = self._values(), case.problem
        mean = usual + self._CHANCE * (rare - usual)
        radius = ESTIMATORS[str(self.brief.name)].radius(
            epsilon=told.epsilon, v=told.v, delta=told.delta, n=len(case.tapes[0])
        )
        misses = np.abs(np.array(budget.play(case).estimates, np.float64) - mean)
        if len(misses) < 20:
            raise UndecidedError("it is too slow to sample")
        beyond = binomial_limits(int((misses > radius).sum()), len(misses), Context.alpha)
        ratio = float(np.quantile(misses, 1 - 2 * told.delta) / radius)
        if beyond.low <= 2 * told.delta:
            return ratio
        return Fault(
            "theorem",
            case,
            f"It missed the mean by more than {radius:.4g} in {beyond.estimate:.0%} of the trials",
            f"at most {2 * told.delta:.0%}",
            "a bias; see audit.rule",
            f"misses = [abs(found - {mean}) > {radius} for found in run(CASE)]\n"
            f"assert sum(misses) <= {2 * told.delta} * len(misses)",
            ratio,
            shrinks=False,
        )
