"""Runs the checks on a target, each with a worker of its own, and then works on the faults."""

import threading
import time
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from ..claim import Effort
from ..engine import Progress
from ..figure import Figure, Series
from ..stats import derive_seed
from ..verdict import Finding, Status
from . import fractions
from .evidence import Evidence
from .nans import onset_on
from .probe import Fault, Probe, TimeBudget
from .probes.catalog import probes_for
from .probes.general import ValidAnswers
from .probes.identity import Identity
from .remarks import Remarks
from .searching import Search, search_with
from .session import Session, TargetError
from .shrinking import shrink
from .spec import AuditSpec
from .standalone import standalone_test
from .target import Target

_SECONDS = 20.0  # For all the searches of a quick audit, on two cores or more.
_LEAST_SECONDS = 1.5  # For any one of them.
_OPENING_ROUNDS, _SECONDS_TO_OPEN = 100, 2.0
_SECONDS_TO_SHRINK = (0.7, 4.0)  # After a crash at the start or a long audit, and otherwise.
_SECONDS_FOR_A_CAUSE = 3.0
_SECONDS_TO_PLOT = 1.0
_TIMEOUT_AFTER_A_HANG = 2.0


@dataclass
class Battery:
    target: Target
    spec: AuditSpec
    seed: int
    effort: Effort
    names: Sequence[str]  # Of the checks to run.
    identifies: bool = True  # It says what a policy that claims no name behaves as.
    _shares_state: bool = False
    _hangs: bool = False
    _deadline: float = 0.0
    _unfinished: dict[str, float] = field(default_factory=dict)  # Each check's weight.
    _remarks: Remarks = field(default_factory=Remarks)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def findings(
        self, session: Session, jobs: int, progress: Progress | None
    ) -> dict[str, Finding]:
        """The session is one that has loaded the target."""
        self._deadline = time.monotonic() + _SECONDS * self.effort.scale * (2 if jobs == 1 else 1)
        with session:
            crash, hint = self._opening(session)
        self._remarks.add(session.remarks)
        probes = [probe for probe in probes_for(self.spec) if probe.name in self.names]
        if crash and "runs" in self.names:
            self._deadline = 0.0
            found = self._concluded((Search(probe, crash) for probe in probes), progress)
        else:
            is_unnamed = self.spec.name is None and self.spec.kind != "estimator"
            identities = [Identity(self.spec)] * (is_unnamed and self.identifies)
            with closing(self._search_all([*probes, *identities], jobs)) as searches:
                found = self._concluded(islice(searches, len(probes)), progress)
                for identity, _ in zip(identities, searches, strict=True):
                    told = _with(found["runs"], (), identity.sentence)
                    found["runs"] = replace(told, evidence={**told.evidence, **identity.evidence})
        first = next((n for n in found if found[n].status == Status.REFUTED), probes[0].name)
        warnings = (*filter(None, [hint]), *self._remarks.as_warnings)
        return found | {first: _with(found[first], warnings, self._remarks.as_note)}

    def _concluded(
        self, searches: Iterable[Search], progress: Progress | None
    ) -> dict[str, Finding]:
        found: dict[str, Finding] = {}
        reported: dict[str, str] = {}
        for search in searches:
            name, fault = search.probe.name, search.fault
            if fault is None:
                found[name] = search.finding()
            elif (earlier := reported.setdefault(fault.kind, name)) != name:
                found[name] = Finding(Status.INCONCLUSIVE, f"It broke down, as in audit.{earlier}.")
            else:
                found[name] = self._refuted(search.probe, fault)
            found[name] = _with(found[name], search.hint, "")
            if progress:
                progress(len(found), len(self.names))
        return found

    def _opening(self, session: Session) -> tuple[Fault | None, str]:
        """A short run, which shows a crash at once, and whether it takes only binary rewards."""
        probe, budget = ValidAnswers(self.spec), TimeBudget(session, _SECONDS_TO_OPEN)
        case = next(probe.cases(self._stream(probe, 0))).but(rounds=_OPENING_ROUNDS)
        found = probe.attempt(case, budget)
        crash = _with_nan(found, session) if isinstance(found, Fault) else None
        coins = self.spec.on_coins
        if coins and (hint := fractions.seen_at_once(self.spec, crash, session)):
            self.spec = coins
            return None, hint
        return crash, ""

    def _stream(self, probe: Probe, number: int) -> np.random.Generator:
        return np.random.default_rng(derive_seed(self.seed, probe.name, number))

    def _search_all(self, probes: Sequence[Probe], jobs: int) -> Generator[Search, None, None]:
        """Light checks run first, so that the time that they leave goes to the others."""
        self._unfinished = {probe.name: probe.seconds for probe in probes}
        with ExitStack() as stack:
            sessions = {probe: stack.enter_context(Session(self.target)) for probe in probes}
            pool = stack.enter_context(ThreadPoolExecutor(jobs))
            stack.callback(pool.shutdown, wait=False, cancel_futures=True)
            for session in sessions.values():
                stack.callback(session.cancel)
            started: dict[Probe, Future[Search]] = {}
            # A target that shares state changes how the later checks run, so that comes first.
            for probe in sorted(probes, key=lambda each: (each.name != "isolation", each.seconds)):
                started[probe] = pool.submit(self._search, probe, sessions[probe], jobs)
                if probe.name == "isolation":
                    started[probe].result()
            yield from (started[probe].result() for probe in probes)

    def _seconds_for(self, probe: Probe, jobs: int) -> float:
        with self._lock:
            share = min(jobs * probe.seconds / sum(self._unfinished.values()), 1.0)
        return max(share * (self._deadline - time.monotonic()), _LEAST_SECONDS)

    def _search(self, probe: Probe, session: Session, jobs: int) -> Search:
        def run(probe: Probe) -> Search:
            streams = (self._stream(probe, number) for number in range(self.effort.scale))
            return search_with(probe, streams, TimeBudget(session, self._seconds_for(probe, jobs)))

        session.always_fresh = self._shares_state
        if self._hangs:
            session.patience = min(session.patience, _TIMEOUT_AFTER_A_HANG)
        with session:
            session.load()
            search = run(probe)
            if search.fault:
                self._shares_state |= search.fault.kind == "isolation"
                self._hangs |= search.fault.kind == "breakdown: hangs"
                search.fault = _with_nan(search.fault, session)
                search = fractions.judged_on_coins(search, run, session)
            if search.fault:
                budget = TimeBudget(session, _SECONDS_FOR_A_CAUSE)
                search.fault = replace(search.fault, cause=probe.cause(search.fault, budget))
        with self._lock:
            del self._unfinished[probe.name]
            self._remarks.add(session.remarks)
        return search

    def _refuted(self, probe: Probe, fault: Fault) -> Finding:
        least, most = _SECONDS_TO_SHRINK
        seconds = min(max(self._deadline - time.monotonic(), least), most * self.effort.scale)
        with Session(self.target, self._shares_state) as session:
            if fault.shrinks and not fault.nan:  # The round of a NaN is that of this case.
                session.load()
                smaller = shrink(probe, fault, TimeBudget(session, seconds), self.seed)
                fault = replace(smaller, cause=fault.cause)
            figures = _figures(fault, session)
        stored = Evidence(target=self.target, brief=probe.spec, kind=fault.kind, input=fault.case)
        return Finding(
            Status.REFUTED,
            str(fault),
            fault.tightness,
            case=stored.model_dump(mode="json"),
            evidence={"seen": fault.seen, "expected": fault.expected, "cause": fault.likely},
            figures=figures,
            test=standalone_test(probe.name, fault, self.target),
        )


def _with_nan(fault: Fault, session: Session) -> Fault:
    """Looks for a NaN behind a crash, or behind the harm that a NaN reward did."""
    if fault.kind == "ignores-nan" or (fault.kind.startswith("breakdown") and fault.shrinks):
        onset = onset_on(fault.case, TimeBudget(session, _SECONDS_FOR_A_CAUSE))
        return replace(fault, nan=str(onset or ""))
    return fault


def _with(finding: Finding, warnings: Sequence[str], note: str) -> Finding:
    summary = f"{finding.summary} {note}".strip()
    return replace(finding, summary=summary, warnings=(*finding.warnings, *warnings))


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
