"""Looks with Hypothesis for a smaller case with the same kind of fault, within the contract."""

import json
from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np
from hypothesis import strategies as st

from ..checks.computed.hypothesis_search import smallest
from .case import Case
from .probe import Fault, Probe, TimeBudget
from .spec import AuditSpec

_TRIES = 60
_MOST_EDITED = 60
_LENGTHS = (1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 150, 300, 1000, 10**9)


def shrink(probe: Probe, fault: Fault, budget: TimeBudget, seed: int) -> Fault:
    best = fault
    tried: dict[str, bool] = {}

    def fails(case: Case) -> bool:
        nonlocal best
        key = case.model_dump_json()
        if key not in tried:
            found = probe.attempt(case, budget) if budget.left > 0 else None
            tried[key] = isinstance(found, Fault) and found.kind == fault.kind
            if isinstance(found, Fault) and tried[key]:
                best = min(best, found, key=lambda each: _size(each.case))
        return tried[key]

    stages: tuple[Callable[[AuditSpec, Case], st.SearchStrategy[Case] | None], ...] = (
        _coarse,
        _fine,
    )
    for stage in stages:
        fails(_trimmed(best.case))
        if (cases := stage(probe.spec, best.case)) is not None:
            smallest(cases, fails, _TRIES, seed)
    fails(_trimmed(best.case))
    return best


def _size(case: Case) -> int:
    rounds = 0 if case.kind == "estimator" else case.rounds
    return 3 * rounds + len(json.dumps([case.tapes, case.problem.neighbors]))


def _trimmed(case: Case) -> Case:
    """Without values that no round reaches, or that only repeat the one before."""
    if case.kind == "estimator":
        return case
    tapes = [tape[: case.rounds] for tape in case.tapes]
    return case.but(tapes=[t[: 2 + np.flatnonzero(np.diff(t)).max(initial=-1)] for t in tapes])


def _coarse(spec: AuditSpec, case: Case) -> st.SearchStrategy[Case]:
    """Fewer arms and edges, shorter tapes, and fewer digits."""
    least = 2 if case.problem.n_arms else 1

    def build(kept: Sequence[bool], length: int, has_edges: bool, digits: int) -> Case:
        arms = list(compress(range(len(kept)), kept))
        arms = arms if len(arms) >= least else list(range(least))
        length = max(length, case.least_samples) if case.kind == "estimator" else length
        tapes = [_rounded(spec, case, case.tapes[arm][:length], digits) for arm in arms]
        if not case.problem.n_arms:
            return case.but(tapes=tapes)
        near = case.problem.neighbors if has_edges else [[arm] for arm in range(len(kept))]
        neighbors = [[arms.index(other) for other in near[a] if other in arms] for a in arms]
        # A smaller case may take a little longer to fail.
        rounds = min(2 * case.rounds + 20, case.problem.horizon)
        return case.but(tapes=tapes, n_arms=len(arms), neighbors=neighbors, rounds=rounds)

    kept = st.tuples(*[st.booleans()] * len(case.tapes))
    digits = st.sampled_from((1, 2, 3, 5, 17))
    return st.builds(build, kept, st.sampled_from(_LENGTHS), st.booleans(), digits)


def _fine(spec: AuditSpec, case: Case) -> st.SearchStrategy[Case] | None:
    """Each value on its own."""
    if sum(map(len, case.tapes)) > _MOST_EDITED:
        return None

    def simpler(value: float) -> st.SearchStrategy[float]:
        near = (_rounded(spec, case, [value], digits)[0] for digits in (1, 2, 17))
        return st.sampled_from([*_rounded(spec, case, [0.0], 1), *near])

    tapes = st.tuples(*(st.tuples(*map(simpler, tape)).map(list) for tape in case.tapes))
    return tapes.map(lambda drawn: case.but(tapes=list(drawn)))


def _rounded(spec: AuditSpec, case: Case, tape: Sequence[float], digits: int) -> list[float]:
    values = [float(f"{value:.{digits}g}") for value in tape]
    if case.peaks:  # Noise that grew could push a reward out of its range.
        return [new if abs(new) <= abs(old) else 0.0 for new, old in zip(values, tape, strict=True)]
    return list(spec.rewards.allowed(values).tolist())
