"""Lu, Wang, Hu and Zhang (2019), on Lipschitz bandits with heavy-tailed rewards."""

from . import algebra, floors, lemmas, remarks, scaling, theorems

CLAIMS = tuple(
    claim for part in (theorems, lemmas, algebra, remarks, floors, scaling) for claim in part.CLAIMS
)
