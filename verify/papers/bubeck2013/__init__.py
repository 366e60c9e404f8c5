"""Bubeck, Cesa-Bianchi and Lugosi (2013), Bandits with Heavy Tail."""

from ....estimators.registry import Paper
from .. import claims_in

PAPER = Paper(
    "bubeck2013",
    title="Bubeck, Cesa-Bianchi and Lugosi (2013), Bandits with Heavy Tail",
    claims=claims_in(__name__, "theorem_1"),
)
