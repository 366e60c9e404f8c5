"""Runs claims' checks."""

import hashlib
import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...estimators.errors import look_up
from ..checks.unmet import Unmet
from ..claim import BUDGET_SHARES, FALSE_ALARM_BUDGET, Check, Claim, Context, Effort
from ..engine import Engine, Keyed, Progress
from ..files.claims import digest_of
from ..files.text import PathLike, make_folder
from ..instances.kinds import AnyInstance
from ..papers import each_claim
from ..report.folder import save_report
from ..report.results import Report
from ..verdict import About, Finding, Status, Verdict
from . import catalog
from .problem import ProblemSource, as_instance


def verify(
    *claims: str | Claim,
    problem: ProblemSource | None = None,
    effort: str = "quick",
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> Report:
    """Try to break these claims (ids or globs; by default, all), on their own cases or a problem.

    After Ctrl-C it returns, and saves, the verdicts that had finished.
    """
    level, engine = effort_named(effort), Engine(jobs, progress, scheduler, out)
    instance = None if problem is None else as_instance(problem)
    chosen = _choose(claims, instance)
    folder = None if out is None else make_folder(out)
    plan = [(claim, checks_of(claim, instance, level)) for claim in chosen]
    finished: dict[str, Verdict] = {}
    try:
        for claim, findings in _findings(plan, Context(seed=seed, effort=level), engine, instance):
            finished[claim.id] = Verdict(
                claim.id,
                claim.expected,
                findings,
                instance is not None,
                _about(claim, problem, level, seed),
            )
    except KeyboardInterrupt:
        pass
    verdicts = [finished[claim.id] for claim in chosen if claim.id in finished]
    report = Report(verdicts, seed, level.value, interrupted=len(verdicts) < len(chosen))
    if folder:
        report = save_report(report, folder, instance, Engine(jobs))
    if not report.interrupted:
        engine.finish()
    return report


def _about(claim: Claim, problem: ProblemSource | None, effort: Effort, seed: int) -> About:
    name = f"{claim.source}:{claim.id}" if claim.source else claim.id
    words = ["banditcheck", "verify", name, f"--seed={seed}", f"--effort={effort}"]
    words += [f"--problem={problem}"] * (problem is not None)
    is_in_files = _code_of(claim) and not isinstance(problem, AnyInstance)
    latex, citation = (claim.formula.latex(), claim.formula.citation) if claim.formula else ("", "")
    texts = (claim.title, claim.statement, latex, citation, claim.assumptions, claim.cannot_show)
    return About(*texts, shlex.join(words) if is_in_files else "", claim.source)


def effort_named(name: str) -> Effort:
    return look_up("effort", name, {effort.value: effort for effort in Effort})


def _choose(wanted: Sequence[str | Claim], instance: AnyInstance | None) -> list[Claim]:
    """Under a problem, a glob takes only the claims that speak of it."""
    chosen: dict[str, Claim] = {}
    for item in wanted or ("*",):
        found = catalog.claims(item) if isinstance(item, str) else [item]
        if instance is not None:
            found = [claim for claim in found if claim.applies_to(instance)] or found
        chosen |= {claim.id: claim for claim in found}
    return list(chosen.values())


def checks_of(claim: Claim, instance: AnyInstance | None, effort: Effort) -> Sequence[Check]:
    if instance is not None:
        if claim.on_problem is None:
            return [Unmet(name="problem", reason="It is checked on its own cases, not a problem.")]
        if not claim.applies_to(instance):
            return [Unmet(name="problem", reason="It speaks of the other kind of problem.")]
        return claim.on_problem(instance, effort)
    within = [check for check in claim.checks if check.effort.scale <= effort.scale]
    least = min((check.effort for check in claim.checks), key=lambda level: level.scale)
    return within or [
        Unmet(name="effort", reason=f"It needs --effort {least}.", status=Status.SKIPPED)
    ]


@dataclass
class _Job:
    claim: Claim
    check: Check
    context: Context
    first: int  # The number of its first task.
    count: int
    results: dict[int, Any] = field(default_factory=dict)


def _findings(
    plan: Sequence[tuple[Claim, Sequence[Check]]],
    base: Context,
    engine: Engine,
    problem: AnyInstance | None,
) -> Iterator[tuple[Claim, dict[str, Finding]]]:
    """Each claim, as soon as the last of its tasks is done."""
    shares = max(BUDGET_SHARES, sum(len(checks) for _, checks in plan))
    tasks: list[Any] = []
    owners: list[_Job] = []
    setting = problem and hashlib.sha256(str(problem.to_json()).encode()).hexdigest()
    for claim, checks in plan:
        code = _code_of(claim)
        for check in checks:
            context = replace(
                base, claim=claim.id, check=check.name, alpha=FALSE_ALARM_BUDGET / shares
            )
            own = check.tasks(context)
            owners += [_Job(claim, check, context, len(tasks), len(own))] * len(own)
            tasks += [
                Keyed(task, code and f"{code} {setting} {context} {number}")
                for number, task in enumerate(own)
            ]
    names = {claim.id: [check.name for check in checks] for claim, checks in plan}
    found: dict[str, dict[str, Finding]] = {claim.id: {} for claim, _ in plan}
    with closing(engine.as_finished(tasks)) as results:
        for number, result in results:
            job = owners[number]
            job.results[number] = result
            if len(job.results) < job.count:
                continue
            ordered = [job.results.pop(job.first + place) for place in range(job.count)]
            findings = found[job.claim.id]
            findings[job.check.name] = job.check.conclude(job.context, ordered)
            if len(findings) == len(names[job.claim.id]):
                yield job.claim, {name: findings[name] for name in names[job.claim.id]}


def _code_of(claim: Claim) -> str | None:
    """What tells this claim's code from another's. A claim made in a notebook has nothing."""
    if claim.source:
        return digest_of(Path(claim.source))
    return "ours" if any(claim is ours for ours in each_claim()) else None
