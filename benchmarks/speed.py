"""Prints the speed of the compiled loops, as ratios."""

from timing import ratio
from workloads import compiled, numpy_rune_tem, pareto_arms, peak_bytes

if __name__ == "__main__":
    short, long = (compiled("rune-tem", pareto_arms(horizon)) for horizon in (10**6, 10**7))
    print("numpy loop over RUNE-TEM:", ratio(numpy_rune_tem(pareto_arms(20_000)), short))
    print("memory at ten times the horizon:", peak_bytes(long) / peak_bytes(short))
