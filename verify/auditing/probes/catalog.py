"""Which checks fit a target."""

from ..brief import Brief
from ..probe import Probe
from . import declared, estimators, general, learning
from .conduct import Conduct
from .theorem import Theorem, theorem_of


def probes_for(brief: Brief) -> list[Probe]:
    traits, has_arms = brief.traits, brief.kind in ("arms", "graph")
    is_policy, is_named = brief.kind != "estimator", brief.name is not None
    has_rule = is_policy and is_named and brief.name != "uniform"
    fits: dict[type[Probe], bool] = {
        general.Runs: True,
        general.Seed: True,
        general.Isolation: True,
        learning.BestArm: is_policy and brief.learns,
        learning.Reach: has_arms and not brief.learns,
        estimators.Accuracy: not is_policy and brief.learns,
        estimators.Constants: not is_policy and not is_named,
        learning.Recovers: has_arms and traits.recovers,
        learning.HeavyTails: has_arms and traits.heavy_tails,
        declared.Sublinear: has_arms and traits.sublinear,
        declared.FairTies: has_arms and traits.fair_ties,
        declared.SideObservations: brief.kind == "graph" and traits.side_observations,
        declared.Shift: traits.shift_invariant,
        declared.Scale: traits.scale_invariant,
        declared.Uniformity: brief.name == "uniform",
        Conduct: has_rule,
        estimators.Formula: not is_policy and is_named,
        # A variant has no theorem.
        Theorem: has_rule and not brief.parameters and theorem_of(brief) is not None,
        estimators.Radius: not is_policy and is_named,
    }
    return [probe(brief) for probe, wanted in fits.items() if wanted]
