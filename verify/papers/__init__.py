"""The papers' claims, as data: statements, instances and controls, with no computation."""

from ..claim import Claim
from . import gou2023

CLAIMS: dict[str, Claim] = {claim.id: claim for claim in gou2023.CLAIMS}
