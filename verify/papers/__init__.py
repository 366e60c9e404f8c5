"""The papers' claims, as data: statements, instances and controls, with no computation."""

from ..claim import Claim
from . import gou2023
from .gou2023 import experiment as gou_experiment

CLAIMS: dict[str, Claim] = {claim.id: claim for claim in gou2023.CLAIMS}
STUDIES = {"gou2023": gou_experiment.study}
