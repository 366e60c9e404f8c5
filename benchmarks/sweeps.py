"""Seconds for 1,000 points of a sweep on the karate club's graph, after a first call."""

from functools import partial

import numpy as np
from timing import seconds

from banditcheck.verify import load_problem, sweep

RANGES = {
    "horizon": np.geomspace(1e3, 1e15, 1000),
    "epsilon": np.linspace(0.1, 1, 1000),
    "v": np.geomspace(1e2, 1e6, 1000),
    "gap": np.geomspace(1e-3, 1, 1000),
}

if __name__ == "__main__":
    karate = load_problem("karate")
    print("| Over | Theorem 2 | Theorem 4 |\n|---|---|---|")
    for name, points in RANGES.items():
        sweeps = (partial(sweep, f"gou2023.thm{k}", karate, **{name: points}) for k in (2, 4))
        print(f"| `{name}` |", *(f"{seconds(each, 3)} |" for each in sweeps), flush=True)
