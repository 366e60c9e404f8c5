"""States a guarantee as a claim."""

from typing import Any

from ..claim import Check, Claim
from ..guarantee import Guarantee
from ..verdict import Status
from .adversary.check import Adversary
from .regret.on_problem import checks_on_problem


def regret_claim(claim_id: str, guarantee: Guarantee, *checks: Check, **details: Any) -> Claim:
    """The checks read the guarantee from the claim. `details` are further fields of Claim.

    A claim that is expected to stand also meets the adversary.
    """
    bound, stands = guarantee.bound, details.get("expected") != Status.REFUTED
    if stands and not any(isinstance(check, Adversary) for check in checks):
        checks = (*checks, Adversary(name="adversary"))
    derived: dict[str, Any] = {
        "title": f"Regret of {guarantee.algorithm.title}",
        "is_compared": stands,
        "on_problem": checks_on_problem if stands and not bound.order_only else None,
    }
    return Claim(
        id=claim_id,
        formula=bound,
        assumption=guarantee.assumption,
        guarantee=guarantee,
        setting=bound.setting,
        checks=checks,
        **derived | details,
    )
