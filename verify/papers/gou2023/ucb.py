"""Theorems 1-3, and the special cases of Theorem 1."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import networkx as nx
from sympy import Expr, Symbol

from ....algorithms.algorithm import Algorithm
from ....algorithms.graphical import ucb_bounds as stated
from ....algorithms.graphical.ucb import run_tem, rune_mom, rune_tem
from ....algorithms.statements import CoverBound
from ....algorithms.variant import Variant
from ....estimators.symbols import epsilon, gap, gap_max, gap_min, n_arms
from ...checks.algebra import Identity
from ...checks.expectation import Experiment
from ...checks.graph_measures import bound_ratios
from ...checks.inequality import Case, Inequality
from ...checks.regret import Regret
from ...claim import Check, Claim
from ...instances.instance import Instance
from ...verdict import Status
from . import instances
from .common import BLIND, CENTRAL, FEW_INSTANCES, GREEDY, RAW, conduct, on_problem

_ON_ARRIVAL = (
    " Proposition 1 covers only re-truncation. With truncation on arrival, side observations may "
    "hide the best arm until horizons far beyond any simulation; no check here can see that."
)


def _truncating(algorithm: Algorithm, bound: CoverBound) -> tuple[Check, ...]:
    checks: list[Check] = []
    for suffix, variant in (("", Variant()), ("-retruncated", Variant(retruncate=True))):
        case = partial(Experiment, algorithm, variant=variant)
        wrong = partial(replace, variant)
        checks += [
            Regret(
                name=f"clique{suffix}",
                experiment=case(instances.CLIQUE),
                bound=bound,
                about="a clique of 24 beside the best arm",
                controls={BLIND: wrong(side_observations=False)},
            ),
            Regret(
                name=f"constants{suffix}",
                experiment=case(instances.ZERO_AND_ONE),
                bound=bound,
                about="constant arms 0 and 1",
                controls={
                    GREEDY: wrong(multiplier=0.0),
                    "the radius tripled": wrong(multiplier=3.0),
                },
            ),
            Regret(
                name=f"pareto{suffix}",
                experiment=case(instances.PARETO_TRIANGLES, runs=6),
                bound=bound,
                about="Pareto arms on two triangles",
            ),
            Regret(
                name=f"lock-out{suffix}",
                experiment=case(instances.LOCK_OUT, runs=1, condition_on=(0,)),
                bound=bound,
                about="a best arm with a rare loss",
                controls={}
                if variant.retruncate
                else {"keeping round 1": wrong(keep_first_round=True)},
            ),
            conduct(algorithm, instances.UNEVEN, f"rule{suffix}", variant.retruncate),
        ]
    return tuple(checks)


THEOREM_1 = Claim(
    id="gou2023.thm1",
    title="Regret of RUN-TEM",
    statement="With δ = max(t, 2)^-4, the expected regret of RUN-TEM is at most this.",
    formula=stated.THEOREM_1,
    moment="raw",
    assumptions=RAW,
    cannot_show=FEW_INSTANCES + _ON_ARRIVAL,
    checks=_truncating(run_tem, stated.THEOREM_1),
    algorithm=run_tem.name,
    on_problem=partial(on_problem, run_tem, stated.THEOREM_1),
)
THEOREM_2 = Claim(
    id="gou2023.thm2",
    title="Regret of RUNE-TEM",
    statement="With δ = max(t, 2)^-4, the expected regret of RUNE-TEM is at most this.",
    formula=stated.THEOREM_2,
    moment="raw",
    assumptions=RAW,
    cannot_show=FEW_INSTANCES + _ON_ARRIVAL,
    checks=_truncating(rune_tem, stated.THEOREM_2),
    algorithm=rune_tem.name,
    on_problem=partial(on_problem, rune_tem, stated.THEOREM_2),
)
THEOREM_3 = Claim(
    id="gou2023.thm3",
    title="Regret of RUNE-MoM",
    statement=(
        "With δ = max(t, 2)^-4, and an infinite index while an arm has fewer observations than "
        "blocks, the expected regret of RUNE-MoM is at most this. The floor of 32 is our repair."
    ),
    formula=stated.THEOREM_3,
    moment="central",
    assumptions=CENTRAL,
    cannot_show=FEW_INSTANCES,
    algorithm=rune_mom.name,
    on_problem=partial(on_problem, rune_mom, stated.THEOREM_3),
    checks=(
        Regret(
            name="clique",
            experiment=Experiment(rune_mom, instances.CLIQUE_FOR_MEDIANS),
            bound=stated.THEOREM_3,
            about="a clique of 12 beside the best arm",
            controls={BLIND: Variant(side_observations=False)},
        ),
        Regret(
            name="skewed",
            experiment=Experiment(rune_mom, instances.SKEWED),
            bound=stated.THEOREM_3,
            about="a skewed best arm",
            controls={GREEDY: Variant(multiplier=0.0)},
        ),
        Regret(
            name="far-apart",
            experiment=Experiment(rune_mom, instances.FAR_APART),
            bound=stated.THEOREM_3,
            about="constant arms 100 apart",
        ),
        Regret(
            name="lock-out",
            experiment=Experiment(rune_mom, instances.LOCK_OUT_FOR_MEDIANS, condition_on=(0,)),
            bound=stated.THEOREM_3,
            about="a best arm with a rare loss",
        ),
        conduct(rune_mom, instances.UNEVEN),
    ),
)

_ALGEBRA_ONLY = "It is algebra on Theorem 1's bound, and says nothing of whether that bound holds."


def _summands(bound: CoverBound) -> Expr:
    """Its parts, each times the number of its terms, so that none can stand in for another."""
    cliques, arms = Symbol("cliques", positive=True), Symbol("arms", positive=True)
    return cliques * bound.per_clique + arms * bound.per_arm + bound.once


def _one_arm_alone(bound: CoverBound) -> Expr:
    """On K equal arms that are each their own clique."""
    alone = bound.per_clique.subs({gap_min: gap, gap_max: gap})
    return n_arms * (alone + bound.per_arm) + bound.once


def _on_complete_graphs(limit: CoverBound) -> Iterator[Case]:
    """The best cover, from the solver, against the single clique."""
    for means in ((1, 0, 0), (1, 0.5, 0.4, 0.3), (1, 0.99, 0, 0)):
        graph = nx.complete_graph(len(means))
        instance = Instance.from_graph(
            graph, instances.constants(*means), epsilon=0.5, horizon=1000
        )
        yield from bound_ratios(stated.THEOREM_1, limit, {f"means {means}": instance})


def _special_case(
    name: str, title: str, statement: str, formula: CoverBound, *checks: Check
) -> Claim:
    return Claim(
        id=f"gou2023.{name}",
        title=title,
        statement=statement,
        formula=formula,
        moment="raw",
        assumptions=RAW,
        cannot_show=_ALGEBRA_ONLY,
        expected=Status.PROVED,
        checks=checks,
    )


_GAP_MIN_ON_TOP = replace(
    stated.EQUATION_12, per_clique=stated.EQUATION_12.per_clique * gap_min / gap_max
)
CLAIMS = (
    THEOREM_1,
    THEOREM_2,
    THEOREM_3,
    _special_case(
        "eq11",
        "Theorem 1 with every arm its own clique",
        "With the trivial cover, Theorem 1's bound is this.",
        stated.EQUATION_11,
        Identity(
            name="identity",
            left=_one_arm_alone(stated.THEOREM_1),
            right=_one_arm_alone,
            meaning="a one-arm clique's share of equation 10 is that of equation 11",
            controls={"the gap squared": _one_arm_alone(stated.EQUATION_11).subs(gap, gap**2)},
        ),
    ),
    _special_case(
        "eq12",
        "Theorem 1 on a complete graph",
        "With one clique that holds every arm, Theorem 1's bound is this. It is equation 10 with "
        "one term, so the best cover can only be lower.",
        stated.EQUATION_12,
        Identity(
            name="identity",
            left=_summands(stated.THEOREM_1),
            right=_summands,
            meaning="one clique's share of equation 10 is equation 12",
            controls={
                "the smallest gap on top": _summands(stated.EQUATION_12).subs(gap_max, gap_min)
            },
        ),
        Inequality(
            name="covers",
            cases=partial(_on_complete_graphs, stated.EQUATION_12),
            meaning="Theorem 1 at its best cover is at most equation 12",
            controls={"the smallest gap on top": partial(_on_complete_graphs, _GAP_MIN_ON_TOP)},
        ),
    ),
    _special_case(
        "eq13",
        "Theorem 1 with finite variances",
        "At ε = 1, Theorem 1's bound is this, with 10v where the text has √(10v).",
        stated.EQUATION_13,
        Identity(
            name="identity",
            left=_summands(stated.THEOREM_1).subs(epsilon, 1),
            right=_summands,
            meaning="equation 10 at ε = 1 is the repaired equation 13",
            controls={"the printed √(10v)": _summands(stated.EQUATION_13_AS_PRINTED)},
        ),
    ),
)
