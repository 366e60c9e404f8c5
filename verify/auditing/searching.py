"""Plays one check's cases until a fault shows, and says what a pass is worth."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ..verdict import Finding, Status
from .case import Case
from .probe import Fault, Probe, TimeBudget, UndecidedError


@dataclass
class Search:
    probe: Probe
    fault: Fault | None = None
    passed: list[Case] = field(default_factory=list)
    closest: float = 0.0
    undecided: str = ""
    whole_sets: int = 0  # A quick audit has one set of cases. More effort adds others like it.
    was_cut: bool = False
    hint: tuple[str, ...] = ()  # Why it was judged on binary rewards, if it was.

    def finding(self) -> Finding:
        """For a search that found no fault."""
        probe, count = self.probe, len(self.passed)
        cases, warnings = f"{count} case{'s' * (count != 1)}", tuple(probe.warnings)
        if self.was_cut and not self.whole_sets:
            detail = f" ({self.undecided})" if self.undecided else ""
            summary = f"No fault was found in {cases}, but time ran out{detail}. Raise --effort"
            summary += f", or give it all the time with --check {probe.name}."
            return Finding(Status.INCONCLUSIVE, summary, warnings=warnings)
        if not count and not self.undecided:
            return Finding(Status.NOT_APPLICABLE, "No case fits the rewards that it takes.")
        if not count or (self.undecided and not probe.name.endswith("rule")):
            summary = f"No fault was found, but {self.undecided}."
            return Finding(Status.INCONCLUSIVE, summary, warnings=warnings)
        controls, power = probe.controls(self.passed)
        notes = sorted(probe.notes)
        if self.was_cut:
            notes.append("It finished the cases of a quick audit, but not all of this effort's.")
        summary = " ".join([f"{probe.promise}, in {cases}.", *notes])
        return Finding(Status.SUPPORTED, summary, self.closest, controls, power, warnings=warnings)


def search_with(probe: Probe, streams: Iterable[np.random.Generator], budget: TimeBudget) -> Search:
    """Each stream makes one set of cases."""
    search = Search(probe)
    for rng in streams:
        for case in probe.cases(rng):
            if budget.left < 0:
                search.was_cut = True
                return search
            found = probe.attempt(case, budget)
            if isinstance(found, Fault):
                search.fault = found
                return search
            if not isinstance(found, UndecidedError):
                search.passed.append(case)
                search.closest = max(search.closest, found)
            elif not (budget.was_cut and search.whole_sets):
                search.undecided = str(found)
        if budget.was_cut:
            search.was_cut = True
            return search
        search.whole_sets += 1
    return search
