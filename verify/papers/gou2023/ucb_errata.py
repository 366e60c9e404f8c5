"""The printed forms of Theorems 1-3 and equation 13 that fail."""

from ....algorithms.graphical import ucb_bounds as stated
from ....algorithms.graphical.ucb import run_tem, rune_mom, rune_tem
from ....algorithms.statements import CoverBound
from ....algorithms.variant import Variant
from ...checks.expectation import Experiment
from ...checks.regret import Regret
from ...claim import Claim
from ...instances.instance import Instance
from ...verdict import Status
from . import instances
from .common import CENTRAL, RAW

_ROUND_ONE = (
    "The bound with δ = 1/t⁴ from t = 1, where log(1/δ) = 0 is read as an infinite threshold. "
    "The repair is δ = max(t, 2)^-4."
)


def _printed(
    name: str,
    title: str,
    statement: str,
    bound: CoverBound,
    experiment: Experiment,
    about: str,
    repair: CoverBound | None = None,
) -> Claim:
    moment = experiment.algorithm.moment
    return Claim(
        id=f"gou2023.{name}.printed",
        title=title,
        statement=statement,
        formula=bound,
        moment=moment,
        assumptions=RAW if moment == "raw" else CENTRAL,
        cannot_show="It shows one failure of the text that we checked, not how common they are.",
        expected=Status.REFUTED,
        checks=(
            Regret(name="witness", experiment=experiment, bound=bound, about=about, repair=repair),
        ),
    )


CLAIMS = (
    _printed(
        "eq13",
        "Misprint: √(10v) in equation 13",
        "At ε = 1, the expected regret of RUN-TEM is at most this. The repair is 10v.",
        stated.EQUATION_13_AS_PRINTED,
        Experiment(
            run_tem, Instance(arms=instances.constants(2, -2), epsilon=1, v=4, horizon=20_000)
        ),
        "constant arms ±2",
        stated.EQUATION_13,
    ),
    *(
        _printed(
            f"thm{number}",
            f"Undefined: Theorem {number} in round 1",
            _ROUND_ONE,
            bound,
            Experiment(algorithm, instances.LOCK_OUT, Variant(keep_first_round=True), 1, (0,)),
            "a best arm with a rare loss",
        )
        for number, algorithm, bound in (
            (1, run_tem, stated.THEOREM_1),
            (2, rune_tem, stated.THEOREM_2),
        )
    ),
    _printed(
        "thm3.small-n",
        "Undefined: Theorem 3 with fewer samples than blocks",
        "The printed bound, if an arm with n < k observations uses n blocks. The repair is to "
        "force k observations, and to add a floor to the bound.",
        stated.THEOREM_3_AS_PRINTED,
        Experiment(rune_mom, instances.LOCK_OUT_FOR_MEDIANS, Variant(short_blocks=True), 4, (0,)),
        "a best arm with a rare loss",
    ),
    _printed(
        "thm3",
        "Needs a repair: Theorem 3 ignores the forced observations",
        "The printed bound, if k observations of each arm are forced. The repair is a floor of "
        "32·log(N_C·T) pulls for each clique.",
        stated.THEOREM_3_AS_PRINTED,
        Experiment(rune_mom, instances.FAR_APART),
        "constant arms 100 apart",
        stated.THEOREM_3,
    ),
)
