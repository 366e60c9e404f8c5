"""Named departures from an algorithm as this project reads it."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from ..estimators.ranges import require_in_range


@dataclass(frozen=True)
class Variant:
    """Each algorithm says which of these it takes."""

    multiplier: float = 1.0  # On the radius, or on an epoch's length; 0 is greedy play.
    delta: float | None = None  # Fixed, in place of the algorithm's schedule.
    retruncate: bool = False  # Judge every sample again at the current δ_t.
    sharp: bool = (
        False  # A certified constant in the radius. With a truncated mean, RUNE retruncates.
    )
    side_observations: bool = True
    keep_first_round: bool = False  # Read δ_1 = 1 as a threshold of infinity.
    short_blocks: bool = False  # With n < k samples, take n blocks and do not wait.
    resolution: float | None = None  # Of a fixed net, in place of the one that the paper derives.
    optimism: float = 2.0  # A zooming index is the estimate plus this many radii,
    reach: float = 1.0  # and an arm covers the points within this many.

    def __post_init__(self) -> None:
        given = {name: x for name, x in vars(self).items() if not isinstance(x, bool | None)}
        require_in_range(**given)

    def changes(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        values = asdict(self)
        return {f.name: values[f.name] for f in fields(self) if values[f.name] != f.default}
