"""Audits the non-contextual policies of river, mabwiser and SMPyBandits, each under its own name.

SMPYBANDITS_PYTHON names a Python with SMPyBandits and scipy < 1.14. Arguments select by substring.
"""

import os
import sys
import time

from banditcheck.verify import audit

RIVER, MABWISER, SMPY = "river.bandit:", "mabwiser.mab:LearningPolicy.", "SMPyBandits.Policies:"
TARGETS = [
    (f"{RIVER}EpsilonGreedy", "epsilon-greedy", {"epsilon": 0.1}),
    (f"{RIVER}ThompsonSampling", "thompson-beta", {}),
    (f"{RIVER}Exp3", "exp3", {"gamma": 0.1}),
    (f"{RIVER}RandomPolicy", "uniform", {}),
    (f"{RIVER}UCB", "ucb1", {"delta": 1}),
    (f"{RIVER}BayesUCB", None, {}),
    (f"{MABWISER}EpsilonGreedy", "epsilon-greedy", {"epsilon": 0.1}),
    (f"{MABWISER}Softmax", "softmax", {}),
    (f"{MABWISER}ThompsonSampling", "thompson-beta", {}),
    (f"{MABWISER}Random", "uniform", {}),
    (f"{MABWISER}UCB1", "ucb1", {}),
    (f"{MABWISER}Popularity", None, {}),
    (f"{SMPY}Thompson", "thompson-beta", {}),
    (f"{SMPY}EpsilonGreedy", "epsilon-greedy", {}),
    (f"{SMPY}Softmax", "softmax", {"temperature": 1}),
    (f"{SMPY}Exp3", "exp3", {"gamma": 0.1}),
    (f"{SMPY}Uniform", "uniform", {}),
    (f"{SMPY}UCB", "ucb1", {}),
    (f"{SMPY}klUCB", "kl-ucb", {}),
    (f"{SMPY}UCBV", "ucb-v", {}),
    (f"{SMPY}UCBVtuned", "ucb-tuned", {}),
    (f"{SMPY}MOSS", "moss", {}),
    (f"{SMPY}MOSSH", "moss", {}),
]

if __name__ == "__main__":
    for target, algorithm, init in TARGETS:
        if sys.argv[1:] and not any(word in target for word in sys.argv[1:]):
            continue
        python = os.environ["SMPYBANDITS_PYTHON"] if target.startswith(SMPY) else None
        start = time.perf_counter()
        report = audit(target, kind="arms", algorithm=algorithm, init=init, python=python)
        print(f"{target} as {algorithm}, {time.perf_counter() - start:.0f} s")
        for verdict in report:
            if verdict.status != "supported" or verdict.warnings or not algorithm:
                print(f"    {verdict}", flush=True)
