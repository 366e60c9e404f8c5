"""Theorems 4 and 5: as orders, with our constants, and Theorem 5 without its floor."""

from functools import partial

from sympy import Expr

from ....algorithms.algorithm import Algorithm
from ....algorithms.graphical import elimination_bounds as stated
from ....algorithms.graphical.elimination import raae_mom, raae_tem
from ....algorithms.statements import Epochs, RegretBound
from ....algorithms.variant import Variant
from ....estimators import median_bounds, truncated_bounds
from ....estimators.symbols import n
from ...checks.algebra import Identity
from ...checks.expectation import Experiment
from ...checks.order import Growth, HiddenConstant
from ...checks.regret import Regret
from ...claim import Check, Claim
from ...verdict import Status
from . import instances
from .common import ASSUMPTIONS, BLIND, FEW_INSTANCES, GREEDY, ORDER_ONLY, conduct, on_problem

_HORIZONS = (10**9, 10**12, 10**15, 10**18)
_NO_FLOOR = Variant(short_blocks=True)


def _regret_checks(algorithm: Algorithm, bound: RegretBound) -> tuple[Check, ...]:
    return (
        Regret(
            name="clique",
            experiment=Experiment(algorithm, instances.LARGE_CLIQUE, runs=8),
            bound=bound,
            about="a clique of 40 beside the best arm",
            controls={BLIND: Variant(side_observations=False)},
        ),
        Regret(
            name="near-margin",
            experiment=Experiment(algorithm, instances.NEAR_MARGIN),
            bound=bound,
            about="constant arms just within a margin",
            controls={"epochs 30 times as long": Variant(multiplier=30.0)},
        ),
        Regret(
            name="rare-gains",
            experiment=Experiment(algorithm, instances.RARE_GAINS, runs=8),
            bound=bound,
            about="rare gains on a 5-cycle",
            controls={GREEDY: Variant(multiplier=0.0, short_blocks=True)},
        ),
    )


def _claims(
    name: str, algorithm: Algorithm, closed: RegretBound, summed: RegretBound, floor: str = ""
) -> tuple[Claim, ...]:
    claim = partial(
        Claim,
        moment=algorithm.moment,
        algorithm=algorithm.name,
        assumptions=f"{ASSUMPTIONS[algorithm.moment]} K ≥ 2 and T ≥ K.{floor}",
    )
    constant = partial(HiddenConstant, order=stated.ORDER, explicit=closed)
    return (
        claim(
            id=f"gou2023.{name}",
            title=f"Regret of {algorithm.title}, with our constants",
            statement=f"The expected regret of {algorithm.title} is at most this. The paper gives "
            "only its order.",
            formula=closed,
            cannot_show=FEW_INSTANCES,
            on_problem=partial(on_problem, algorithm, closed),
            checks=(*_regret_checks(algorithm, closed), conduct(algorithm, instances.LADDER)),
        ),
        claim(
            id=f"gou2023.{name}.epochs",
            title=f"Regret of {algorithm.title}, epoch by epoch",
            statement=f"Our tighter form: {algorithm.title} loses at most this, on average. "
            "After epoch 1, only arms with gaps up to 4·ε_(r-1) count.",
            formula=summed,
            cannot_show=FEW_INSTANCES,
            on_problem=partial(on_problem, algorithm, summed),
            checks=(
                *_regret_checks(algorithm, summed),
                Regret(
                    name="attained",
                    experiment=Experiment(algorithm, instances.ONE_EPOCH),
                    bound=summed,
                    about="constant arms that one epoch tells apart",
                    controls={"epochs 1% longer": Variant(multiplier=1.01)},
                ),
            ),
        ),
        claim(
            id=f"gou2023.{name}.order",
            title=f"Regret of {algorithm.title}, as an order",
            statement="The paper's statement. Its hidden constant depends on ε, and on the unit of "
            "the rewards, since the first epoch's accuracy is fixed.",
            formula=stated.ORDER,
            cannot_show=ORDER_ONLY,
            checks=(
                Growth(
                    name="horizon",
                    experiment=Experiment(
                        algorithm, instances.RARE_COLLAPSE, runs=4, condition_on=(0,)
                    ),
                    order=stated.ORDER,
                    horizons=_HORIZONS,
                    about="a best arm with a very rare loss",
                    controls={"no floor on the sweeps": _NO_FLOOR} if floor else {},
                ),
                constant(
                    name="epsilon",
                    quantity="ε",
                    family={
                        e: Experiment(algorithm, instances.opposites(0.05, e))
                        for e in (1.0, 0.5, 0.3, 0.2)
                    },
                ),
                constant(
                    name="scale",
                    quantity="the rewards' scale",
                    family={
                        size: Experiment(algorithm, instances.opposites(size, 1.0))
                        for size in (0.1, 0.001, 0.01, 1.0, 10.0, 100.0)
                    },
                ),
            ),
        ),
    )


def _accuracy(equation: int, epochs: Epochs, radius: Expr, of: str) -> Claim:
    sweeps = epochs.sweeps.expression
    return Claim(
        id=f"gou2023.eq{equation}",
        title=f"An epoch's length under {of}",
        statement=f"With this many samples, the radius of {of} is the epoch's accuracy.",
        formula=epochs.sweeps,
        assumptions="ε in (0, 1], before the number is rounded up.",
        cannot_show="It is algebra. The counts are random, so Theorems 4-5 need a union bound too.",
        expected=Status.PROVED,
        checks=(
            Identity(
                name="identity",
                left=epochs.accuracy.expression,
                right=lambda formula: radius.subs(n, formula.expression),
                meaning=f"the radius after equation {equation}'s sweeps is ε_r",
                controls={"half as many sweeps": radius.subs(n, sweeps / 2)},
            ),
        ),
    )


_PRINTED = Growth(
    name="witness",
    experiment=Experiment(raae_mom, instances.RARE_COLLAPSE, _NO_FLOOR, 4, (0,)),
    order=stated.ORDER,
    horizons=_HORIZONS,
    about="a best arm with a very rare loss",
)

CLAIMS = (
    *_claims("thm4", raae_tem, stated.THEOREM_4, stated.THEOREM_4_BY_EPOCHS),
    *_claims(
        "thm5",
        raae_mom,
        stated.THEOREM_5,
        stated.THEOREM_5_BY_EPOCHS,
        " Our repair gives each epoch at least as many sweeps as blocks.",
    ),
    Claim(
        id="gou2023.thm5.printed",
        title="Undefined: Theorem 5 with fewer sweeps than blocks",
        statement="The printed order, if an arm with n < k observations uses n blocks. The repair "
        "is n_r ≥ k.",
        formula=stated.ORDER,
        moment="central",
        assumptions=ASSUMPTIONS["central"],
        cannot_show="It shows regret that outgrows log T up to T = 1e18, not in the limit.",
        expected=Status.REFUTED,
        checks=(_PRINTED,),
    ),
    _accuracy(30, stated.RAAE_TEM_EPOCHS, truncated_bounds.RADIUS.expression, "Proposition 1"),
    _accuracy(34, stated.RAAE_MOM_EPOCHS, median_bounds.RADIUS.expression, "Proposition 2"),
)
