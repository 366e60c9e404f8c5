"""The theorems on the papers' own instances, at horizons that only deep effort reaches."""

from ...algorithms import ALGORITHMS
from ...algorithms.statements import RegretBound
from ..checks.expectation import Experiment
from ..checks.regret import Regret
from ..claim import Claim, Effort
from ..instances.kinds import AnyInstance
from ..verdict import Status
from .gou2023 import elimination, ucb
from .gou2023.experiment import gadget_graph, pareto_arms
from .lu2019 import theorems
from .lu2019.instances import twin_peaks

_THEOREMS = {claim.id: claim for claim in (*ucb.CLAIMS, *elimination.CLAIMS, *theorems.CLAIMS)}


def _long(name: str, instance: AnyInstance, expected: Status, kept_horizon: int) -> Claim:
    theorem = _THEOREMS[name]
    algorithm = ALGORITHMS[str(theorem.algorithm)]
    assert isinstance(theorem.formula, RegretBound)
    horizon = kept_horizon if algorithm.keeps_samples else 10**9
    check = Regret(
        name="long",
        effort=Effort.DEEP,
        experiment=Experiment(algorithm, instance.changed(horizon=horizon), runs=2),
        bound=theorem.formula,
        about="the paper's own instance",
        fixed_runs=True,
    )
    return Claim(
        id=f"{name}.own-instance",
        title=f"{theorem.title}, on the paper's instance at T = {horizon:.0e}",
        statement=theorem.statement,
        formula=theorem.formula,
        moment=theorem.moment,
        assumptions=theorem.assumptions,
        cannot_show="It is two runs, which can show how loose the bound is, but hardly refute it.",
        expected=expected,
        checks=(check,),
    )


_GRAPH = pareto_arms(gadget_graph())
CLAIMS = (
    *(_long(f"gou2023.thm{k}", _GRAPH, Status.VACUOUS, 10**7) for k in range(1, 6)),
    *(
        _long(f"lu2019.{name}", twin_peaks(0), expected, 5 * 10**7)
        for name, expected in (
            ("thm1", Status.SUPPORTED),
            ("thm2", Status.SUPPORTED),
            ("thm3", Status.VACUOUS),
            ("thm3.streaming", Status.SUPPORTED),
        )
    ),
)
