"""Audits other people's code, and runs that were recorded elsewhere."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import jinja2

from ...algorithms import ALGORITHMS
from ...estimators.errors import InputError, look_up
from ..auditing.battery import Battery
from ..auditing.brief import Brief
from ..auditing.probes.catalog import probes_for
from ..auditing.recorded import judge_runs
from ..auditing.session import Session
from ..auditing.standalone import TEMPLATES
from ..auditing.target import Kind, Target, locate
from ..checks.rules.catalog import RULES
from ..checks.rules.index import IndexRule
from ..engine import Engine, Progress
from ..files.logs import LogReader
from ..files.text import PathLike, make_folder
from ..instances.lipschitz import LipschitzInstance
from ..report.folder import save_report
from ..report.results import Report
from ..verdict import Status, Verdict
from .problem import ProblemSource, as_instance
from .verifying import effort_named


def audit(
    target: object,
    *,
    kind: str,
    algorithm: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    declares: Mapping[str, Any] | None = None,
    init: Mapping[str, Any] | None = None,
    python: PathLike | None = None,
    timeout: float = 10.0,
    memory: float = 2.0,
    effort: str = "quick",
    seed: int = 0,
    jobs: int | None = None,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> Report:
    """Look for faults in a policy or an estimator, and in its claim to be `algorithm`.

    The target is a factory, or its name as on the command line. It runs in worker processes,
    which are no sandbox. `parameters` pick a variant of the algorithm; `init` goes to the factory.
    """
    level, engine = effort_named(effort), Engine(jobs)
    found = _locate(target, kind, init, python).changed(timeout=timeout, memory=memory)
    brief = _brief(found, algorithm, parameters, declares)
    folder = None if out is None else make_folder(out)
    verdicts = [
        Verdict(f"audit.{name}", Status.SUPPORTED, {name: finding}, on_problem=True)
        for name, finding in Battery(found, brief, seed, level).findings(engine.workers, progress)
    ]
    report = Report(verdicts, seed, level.value)
    return save_report(report, folder, None, Engine(1)) if folder else report


def planned_checks(target: object, *, kind: str, **options: Any) -> list[str]:
    """The ids of the results that `audit` would give."""
    found = _locate(target, kind, options.get("init"), options.get("python"))
    brief = _brief(found, *map(options.get, ("algorithm", "parameters", "declares")))
    return [f"audit.{probe.name}" for probe in probes_for(brief)]


def _kind(name: str) -> str:
    return str(look_up("kind", name, {kind: kind for kind in get_args(Kind)}))


def _locate(
    target: object, kind: str, init: Mapping[str, Any] | None, python: PathLike | None
) -> Target:
    return locate(target, kind=_kind(kind), init=init or {}, python=python and str(python))


def _brief(target: Target, *claimed: Any) -> Brief:
    name, parameters, declares = claimed
    settings = {"kind": target.kind, "name": name, "parameters": parameters or {}}
    Brief.parse(settings | {"traits": declares or {}})  # Loading may take seconds.
    with Session(target) as session:
        own = session.load()
    if not isinstance(own, dict):
        raise InputError(f"`declares` of {target} must be a dict")
    return Brief.parse(settings | {"traits": own | dict(declares or {})})


def adapter_template(kind: str) -> str:
    """The source of an adapter, with a stand-in that passes the audit."""
    source = (TEMPLATES / "adapter.py.jinja").read_text("utf-8")
    return str(jinja2.Template(source).render(kind=_kind(kind)))


def audit_log(
    log: PathLike,
    *,
    problem: ProblemSource,
    algorithm: str,
    parameters: Mapping[str, Any] | None = None,
    columns: Mapping[str, str] | None = None,
    first_arm: int | None = None,
    out: PathLike | None = None,
) -> Report:
    """Hold each choice in a CSV log against the algorithm. `columns` maps our names to its own."""
    instance, named = as_instance(problem), look_up("algorithm", algorithm, ALGORITHMS)
    named.require_fit(isinstance(instance, LipschitzInstance))
    instance.told(named.moment)
    listens = named.kind == "graph" and named.variant(**parameters or {}).side_observations
    folder = None if out is None else make_folder(out)
    runs = LogReader(Path(log), instance, columns or {}, first_arm, listens).read()
    longest = max(len(run.history.choices) for run in runs.values())
    knows_horizon = algorithm in RULES and not isinstance(RULES[algorithm], IndexRule)
    if knows_horizon and longest > instance.horizon:
        raise InputError(f"{log} has {longest:,} rounds, but the horizon is {instance.horizon:,}")
    finding = judge_runs(runs, instance, algorithm, parameters or {})
    report = Report([Verdict("audit.log", Status.SUPPORTED, {"log": finding}, on_problem=True)])
    return save_report(report, folder, instance, Engine(1)) if folder else report
