"""Prints the speed of the compiled loops, as ratios."""

from rivals import pyxab_zooming
from timing import ratio
from workloads import compiled, numpy_rune_tem, pareto_arms, peak_bytes, ramp

if __name__ == "__main__":
    short, long = (compiled("rune-tem", pareto_arms(horizon)) for horizon in (10**6, 10**7))
    print("numpy loop over RUNE-TEM:", ratio(numpy_rune_tem(pareto_arms(20_000)), short))
    print("memory at ten times the horizon:", peak_bytes(long) / peak_bytes(short))
    print("PyXAB over ADTM:", ratio(pyxab_zooming(20_000), compiled("adtm", ramp(10**7))))
    for name, horizon in (("admm", 10**7), ("admm-streaming", 10**7), ("admm-streaming", 10**8)):
        print(f"{name}, bytes at T={horizon:.0e}:", peak_bytes(compiled(name, ramp(horizon))))
