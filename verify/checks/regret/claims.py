"""States a guarantee as a claim."""

from typing import Any

from ...claim import Check, Claim
from ...guarantee import Guarantee
from ...verdict import Status
from .on_problem import checks_on_problem


def regret_claim(claim_id: str, guarantee: Guarantee, *checks: Check, **details: Any) -> Claim:
    """The checks read the guarantee from the claim. `details` are further fields of Claim."""
    bound, stands = guarantee.bound, details.get("expected") != Status.REFUTED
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
