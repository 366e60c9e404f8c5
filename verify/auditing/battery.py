"""Runs the checks on a target, each with a worker of its own, and then works on the faults."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from ..claim import Effort
from ..engine import Progress
from ..figure import Figure, Series
from ..stats import derive_seed
from ..verdict import Finding, Status
from .case import Case
from .evidence import Evidence
from .probe import Fault, Probe, TimeBudget, UndecidedError
from .probes.catalog import probes_for
from .session import Session, TargetError
from .shrinking import shrink
from .spec import AuditSpec
from .standalone import standalone_test
from .target import Target

_SECONDS_TO_SHRINK = 4.0
_SECONDS_FOR_A_CAUSE = 3.0
_SECONDS_TO_PLOT = 1.0
_TIMEOUT_AFTER_A_HANG = 2.0


@dataclass
class _Search:
    probe: Probe
    fault: Fault | None = None
    passed: list[Case] = field(default_factory=list)
    closest: float = 0.0
    undecided: str = ""
    was_cut: bool = False


@dataclass
class Battery:
    target: Target
    spec: AuditSpec
    seed: int
    effort: Effort
    _shares_state: bool = False
    _printed: bool = False

    def findings(self, jobs: int, progress: Progress | None) -> Iterator[tuple[str, Finding]]:
        probes = probes_for(self.spec)
        # These come first, since a target that hangs or shares state changes how the rest run.
        first = [probe for probe in probes if probe.name in ("runs", "isolation")]
        searches = self._search_all(first, jobs)
        kinds = [search.fault.kind for search in searches if search.fault]
        self._shares_state = "isolation" in kinds
        patient = self.target
        if "breakdown: hangs" in kinds:
            timeout = min(patient.timeout, _TIMEOUT_AFTER_A_HANG)
            self.target = patient.model_copy(update={"timeout": timeout})
        searches += self._search_all([probe for probe in probes if probe not in first], jobs)
        self.target = patient
        reported: dict[str, str] = {}
        for done, search in enumerate(sorted(searches, key=lambda s: probes.index(s.probe)), 1):
            name, fault = search.probe.name, search.fault
            if fault is None:
                yield name, self._passed(search)
            elif (earlier := reported.setdefault(fault.kind, name)) != name:
                yield name, Finding(Status.INCONCLUSIVE, f"It broke down, as in audit.{earlier}.")
            else:
                yield name, self._refuted(search.probe, fault)
            if progress:
                progress(done, len(probes))

    def _search_all(self, probes: Sequence[Probe], jobs: int) -> list[_Search]:
        with ExitStack() as stack:
            sessions = [
                stack.enter_context(Session(self.target, self._shares_state)) for _ in probes
            ]
            pool = stack.enter_context(ThreadPoolExecutor(jobs))
            stack.callback(pool.shutdown, wait=False, cancel_futures=True)
            for session in sessions:
                stack.callback(session.cancel)
            return list(pool.map(self._search, probes, sessions))

    def _search(self, probe: Probe, session: Session) -> _Search:
        search, scale = _Search(probe), self.effort.scale
        streams = (
            np.random.default_rng(derive_seed(self.seed, probe.name, k)) for k in range(scale)
        )
        with session:
            session.load()
            budget = TimeBudget(session, probe.seconds * scale)
            for case in chain.from_iterable(map(probe.cases, streams)):
                if budget.left < 0:
                    search.was_cut = True
                    break
                found = probe.attempt(case, budget)
                if isinstance(found, Fault):
                    search.fault = found
                    break
                if isinstance(found, UndecidedError):
                    search.undecided = str(found)
                else:
                    search.passed.append(case)
                    search.closest = max(search.closest, found)
        self._printed |= bool(session.printed)
        return search

    def _passed(self, search: _Search) -> Finding:
        probe, count = search.probe, len(search.passed)
        if not count and not search.undecided:
            return Finding(Status.NOT_APPLICABLE, "No case fits the rewards that it takes.")
        if not count or (search.undecided and probe.name != "rule"):
            return Finding(Status.INCONCLUSIVE, f"No fault was found, but {search.undecided}.")
        notes = sorted(probe.notes)
        notes += ["It is slow, so some cases were left out; raise --effort."] * search.was_cut
        notes += ["It prints, which does no harm."] * (self._printed and probe.name == "runs")
        summary = " ".join([f"{probe.promise}, in {count} case{'s' * (count > 1)}.", *notes])
        return Finding(Status.SUPPORTED, summary, search.closest, *probe.controls(search.passed))

    def _refuted(self, probe: Probe, fault: Fault) -> Finding:
        with Session(self.target, self._shares_state) as session:
            cause = probe.cause(fault, TimeBudget(session, _SECONDS_FOR_A_CAUSE))
            if fault.shrinks:
                session.load()
                budget = TimeBudget(session, _SECONDS_TO_SHRINK * self.effort.scale)
                fault = shrink(probe, fault, budget, self.seed)
            figures = _figures(fault, session)
        fault = replace(fault, cause=cause)
        stored = Evidence(target=self.target, brief=self.spec, kind=fault.kind, input=fault.case)
        return Finding(
            Status.REFUTED,
            str(fault),
            fault.tightness,
            case=stored.model_dump(mode="json"),
            evidence={"seen": fault.seen, "expected": fault.expected, "cause": cause},
            figures=figures,
            test=standalone_test(probe.name, fault, self.target),
        )


def _figures(fault: Fault, session: Session) -> list[Figure]:
    """What a policy chose on the witness."""
    if fault.case.kind == "estimator" or fault.kind.startswith("breakdown"):
        return []
    try:
        choices = np.array(session.play(fault.case, _SECONDS_TO_PLOT).choices)
    except TargetError:
        return []
    rounds = np.unique(np.linspace(1, len(choices), 200).astype(int))[: len(choices)]
    title = f"Its choices on {fault.case}"
    if fault.case.peaks:
        points = Series(
            "first coordinate",
            rounds,
            choices.reshape(len(choices), -1)[rounds - 1, 0],
            style="points",
        )
        return [Figure(title, "round", "point played", (points,), False, False)]
    arms = range(fault.case.problem.n_arms)
    pulls = (Series(f"arm {a}", rounds, np.cumsum(choices == a)[rounds - 1]) for a in arms)
    return [Figure(title, "round", "pulls so far", tuple(pulls), False, False)]
