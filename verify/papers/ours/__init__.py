"""Results of our own, as formulas and as the steps of their proofs. See docs/proofs/."""

from ....estimators.registry import Paper
from .. import claims_in

PAPER = Paper(
    "ours",
    title="Our own results",
    claims=claims_in(__name__, "anytime_steps", "rune_steps", "graph_steps"),
    additions={
        "An anytime radius, and its policy": ["anytime"],
        "RUNE's regret in terms of α": ["rune"],
        "A floor for every graph": ["graph"],
    },
)
