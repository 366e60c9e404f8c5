"""Each algorithm's rule, by the algorithm's name."""

from ....algorithms.graphical import baselines_bounds, elimination_bounds, sharp_bounds, ucb_bounds
from ....algorithms.lipschitz import adaptive_bounds, static_bounds
from ....algorithms.statements import Epochs, Index, Zoom
from .index import IndexRule
from .nets import net_rule
from .rule import Rule
from .stages import stage_rule
from .sweeps import SweepRule
from .zooming import ZoomRule

RULES: dict[str, Rule] = {
    "run-tem": IndexRule(ucb_bounds.RUN_TEM_INDEX),
    "rune-tem": IndexRule(ucb_bounds.RUNE_TEM_INDEX, sharp=sharp_bounds.RUNE_TEM_INDEX),
    "rune-mom": IndexRule(ucb_bounds.RUNE_MOM_INDEX, sharp=sharp_bounds.RUNE_MOM_INDEX),
    "raae-tem": SweepRule(elimination_bounds.RAAE_TEM_EPOCHS, sharp=sharp_bounds.RAAE_TEM_EPOCHS),
    "raae-mom": SweepRule(elimination_bounds.RAAE_MOM_EPOCHS, sharp=sharp_bounds.RAAE_MOM_EPOCHS),
    "ucb1": IndexRule(baselines_bounds.UCB1_INDEX, side_observations=False),
    "robust-ucb-tem": IndexRule(baselines_bounds.ROBUST_TEM_INDEX, side_observations=False),
    "robust-ucb-mom": IndexRule(baselines_bounds.ROBUST_MOM_INDEX, side_observations=False),
    "ucb-n": IndexRule(baselines_bounds.UCB1_INDEX),
    "ucb-ne": IndexRule(baselines_bounds.UCB_NE_INDEX),
    "ucb-lp": stage_rule,
    "aae-alphasample": SweepRule(elimination_bounds.AAE_EPOCHS, anew_each_sweep=True),
    "sdtm": net_rule,
    "adtm": ZoomRule(adaptive_bounds.ADTM),
    "admm": ZoomRule(adaptive_bounds.ADMM),
    "admm-streaming": ZoomRule(adaptive_bounds.ADMM_STREAMING),
    "zooming": ZoomRule(adaptive_bounds.ZOOMING),
}

STATEMENTS: dict[str, Index | Epochs | Zoom] = {
    "sdtm": static_bounds.INDEX,
    **{name: rule.index for name, rule in RULES.items() if isinstance(rule, IndexRule)},
    **{name: rule.epochs for name, rule in RULES.items() if isinstance(rule, SweepRule)},
    **{name: rule.zoom for name, rule in RULES.items() if isinstance(rule, ZoomRule)},
}
