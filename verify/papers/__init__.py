"""The papers' claims, as data: statements, instances and controls, with no computation."""

from ..claim import Claim
from . import gou2023, long_runs, lu2019, other_estimators
from .gou2023 import experiment as gou_experiment
from .lu2019 import experiment as lu_experiment

CLAIMS: dict[str, Claim] = {
    claim.id: claim
    for claim in (*gou2023.CLAIMS, *lu2019.CLAIMS, *long_runs.CLAIMS, *other_estimators.CLAIMS)
}
STUDIES = {"gou2023": gou_experiment.study, "lu2019": lu_experiment.study}
