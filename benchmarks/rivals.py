"""Other libraries' policies, each in the tightest Python loop that its interface allows."""

import numpy as np
from PyXAB.algos.Zooming import Zooming
from timing import Work


def pyxab_zooming(rounds: int) -> Work:
    """On the ramp of `workloads`."""
    noise = (0.1 * (np.random.default_rng(0).pareto(3.1, rounds) - 1 / 2.1)).tolist()

    def run() -> None:
        policy = Zooming(nu=1, rho=0.9, domain=[[0, 1]])
        for t, error in enumerate(noise, 1):
            policy.receive_reward(t, 0.5 - policy.pull(t)[0] + error)

    return Work(run, rounds)
