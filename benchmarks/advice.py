"""What `compare` recommends on the doctor visits, on ten seeds, held against ordinary runs."""

import time

import numpy as np

from banditcheck.verify import compare, simulate

PROBLEM, SEEDS, RUNS = "doctor-visits", 10, 100

if __name__ == "__main__":
    recommended = set()
    print("| Seed | Seconds | Recommends | Its mean | UCB1's mean | UCB1 locks in |")
    for seed in range(SEEDS):
        start = time.perf_counter()
        found = compare(PROBLEM, seed=seed).to_json()
        rows = {row["algorithm"]: row for row in found["results"]}
        best, ucb1 = rows[found["recommended"]], rows["ucb1"]
        recommended.add(best["algorithm"])
        print(
            f"| {seed} | {time.perf_counter() - start:.0f} | {best['algorithm']} "
            f"| {best['mean']:,.0f} | {ucb1['mean']:,.0f} | {ucb1['lock_in']:.1%} |",
            flush=True,
        )
    for name in dict.fromkeys([*sorted(recommended), "rune-anytime", "rune-tem", "ucb1"]):
        regret = simulate(name, problem=PROBLEM, runs=RUNS, seed=SEEDS).results[0].regret
        print(f"{name}: mean {np.mean(regret):,.0f}, median {np.median(regret):,.0f}, ", end="")
        print(f"worst {np.max(regret):,.0f}", flush=True)
