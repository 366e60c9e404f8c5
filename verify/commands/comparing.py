"""Every algorithm's bound beside its measured regret, on one problem."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ...algorithms import ALGORITHMS
from ...algorithms.statements import RegretBound
from ...estimators.errors import InputError
from ...estimators.ranges import require_in_range
from ..checks.regret.on_problem import affordable_horizon
from ..claim import Claim, Effort
from ..engine import Engine, Progress
from ..figure import Drawing, Figure, Series
from ..files.output import OutputFolder, image_names
from ..files.text import PathLike, as_json, write_text
from ..instances import invariants
from ..instances.bandit import AssumptionError
from ..instances.bounds import bound_value
from ..instances.instance import Instance
from ..instances.solver import Solution
from ..instances.value import BoundValue, crossings, informative_from
from ..registering import each_claim
from ..report.plots import save_figures
from ..simulation import Run
from ..simulation.runs import RegretCurves, require_runs
from ..stats import derive_seed
from ..verdict import FORMAT
from .command import command
from .problem import ProblemSource, as_instance
from .verifying import effort_named


@dataclass(frozen=True)
class Row:
    """One claim's bound. If it does not apply, there is only the `reason`."""

    claim: str
    algorithm: str
    order_only: bool  # The expression inside O(·), which bounds nothing.
    bound: float | None = None
    exact: bool = True
    informative_from: float | None = None
    reason: str | None = None


class Crossing(NamedTuple):
    horizon: float
    lower_after: str
    lower_before: str


@dataclass(frozen=True)
class Comparison:
    rows: Sequence[Row]
    measured: Mapping[str, RegretCurves]  # By algorithm. A horizon too long for the effort is cut.
    crossings: Sequence[Crossing]
    graph: Mapping[str, Solution[Any]]
    horizon: int
    uniform_regret: float
    seed: int
    figures: Mapping[str, Figure | Drawing] = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "numpy": np.__version__,
            "seed": self.seed,
            "horizon": self.horizon,
            "uniform_regret": self.uniform_regret,
            "graph": {name: {**asdict(s), "exact": s.exact} for name, s in self.graph.items()},
            "bounds": [asdict(row) for row in self.rows],
            "results": [
                {"algorithm": name, "horizon": runs.rounds[-1], "regret": runs.regret}
                for name, runs in self.measured.items()
            ],
            "crossings": [crossing._asdict() for crossing in self.crossings],
        }


@command
def compare(
    problem: ProblemSource,
    *,
    runs: int = 4,
    effort: str = "quick",
    time_limit: float = 5.0,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Which bound is lowest on this graph, from what horizon, and what the algorithms really lose.

    Each search of the graph stops after `time_limit` seconds.
    """
    require_runs(runs)
    require_in_range(time_limit=time_limit)
    instance, level, engine = (
        as_instance(problem),
        effort_named(effort),
        Engine(jobs, progress, scheduler, out),
    )
    if not isinstance(instance, Instance):
        raise InputError("compare needs a problem with arms; for this one, try verify or simulate")
    names = ["results.json", *image_names("bounds", "regret", "graph")]
    folder = None if out is None else OutputFolder(out, names)
    rows, values = _bounds(instance, time_limit)
    measured = _measure(instance, runs, level, seed, engine)
    graph = instance.graph
    numbers: dict[str, Solution[Any]] = {
        "independence_number": invariants.independence_number(graph, time_limit),
        "clique_cover_number": invariants.clique_cover_number(graph, time_limit),
        "domination_number": invariants.domination_number(graph, time_limit),
    }
    found = sorted(_crossings(values))
    cover = values[_COVERED].cover if _COVERED in values else numbers["clique_cover_number"].parts
    series = tuple(each.series() for each in measured.values())
    figures: dict[str, Figure | Drawing] = {
        "bounds": _bounds_figure(instance, values, found),
        "regret": Figure("Mean regret, and the middle 80% of runs", "round", "regret", series),
        "graph": drawing("The best cover", instance, cover, numbers["independence_number"].parts),
    }
    comparison = Comparison(
        rows, measured, found, numbers, instance.horizon, instance.uniform_regret, seed, figures
    )
    if folder:
        with folder.writing() as draft:
            write_text(draft / "results.json", as_json(comparison.to_json()))
            save_figures(figures, draft, Engine(1))
    engine.finish()
    return comparison


_COVERED = "gou2023.thm1"  # The claim whose best cover is drawn.


def drawing(
    title: str, instance: Instance, cover: Sequence[Sequence[int]], independent: Sequence[int]
) -> Drawing:
    labels = [law.name or str(arm) for arm, law in enumerate(instance.arms)]
    best = np.flatnonzero(instance.gaps == 0).tolist()
    return Drawing(title, labels, list(instance.graph.edges), cover, independent, best)


def _standing_bounds() -> Iterator[tuple[Claim, str, RegretBound]]:
    for claim in each_claim(by_default=True):
        if claim.guarantee and claim.is_compared and claim.setting == "arms":
            yield claim, claim.guarantee.algorithm.name, claim.guarantee.bound


def _bounds(instance: Instance, seconds: float) -> tuple[list[Row], dict[str, BoundValue]]:
    """A row for each claim, and the values of those that are true bounds."""
    rows, values = [], {}
    for claim, algorithm, bound in _standing_bounds():
        try:
            value = bound_value(bound, instance, claim.assumption, seconds)
        except AssumptionError as error:
            rows.append(Row(claim.id, algorithm, bound.order_only, reason=str(error)))
            continue
        start = None
        if not bound.order_only:
            values[claim.id] = value
            start = informative_from(value, instance.uniform_regret / instance.horizon)
        rows.append(Row(claim.id, algorithm, bound.order_only, value.value, value.exact, start))
    return rows, values


def _measure(
    instance: Instance, runs: int, effort: Effort, seed: int, engine: Engine
) -> dict[str, RegretCurves]:
    tasks: dict[str, list[Run]] = {}
    for name in dict.fromkeys(name for _, name, _ in _standing_bounds()):
        algorithm = ALGORITHMS[name]
        try:
            instance.told(algorithm.assumption)
        except AssumptionError:
            continue
        played = instance.changed(horizon=affordable_horizon(algorithm, instance, effort))
        tasks[name] = [Run(algorithm, played, derive_seed(seed, run)) for run in range(runs)]
    return {
        name: RegretCurves.of(name, traces) for name, traces in engine.map_groups(tasks).items()
    }


def _crossings(values: Mapping[str, BoundValue]) -> Iterator[Crossing]:
    for (one, first), (other, second) in combinations(values.items(), 2):
        for horizon, is_lower in crossings(first.curve, second.curve):
            yield Crossing(horizon, one, other) if is_lower else Crossing(horizon, other, one)


def _bounds_figure(
    instance: Instance, values: Mapping[str, BoundValue], found: Sequence[Crossing]
) -> Figure:
    rate = instance.uniform_regret / instance.horizon
    marks = [informative_from(value, rate) or 1 for value in values.values()]
    marks += [crossing.horizon for crossing in found if crossing.horizon < 1e15]
    horizons = np.geomspace(max(instance.n_arms, 2), 100 * max(instance.horizon, *marks, 1), 60)
    series = [Series(claim, horizons, value.curve(horizons)) for claim, value in values.items()]
    series.append(Series("uniform play", horizons, rate * horizons, style="limit"))
    return Figure("Bounds on this problem", "horizon, T", "bound on regret", tuple(series))
