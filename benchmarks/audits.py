"""Audits the corpus in tests/targets: each fault once, and each correct target on many seeds.

Usage: audits.py faulty|correct [SEEDS [NAME ...]]
"""

import sys
import time
from pathlib import Path

from banditcheck.verify import audit

TARGETS = Path(__file__).parent.parent / "tests" / "targets"

if __name__ == "__main__":
    sys.path.insert(0, str(TARGETS))
    from correct import CORRECT
    from faulty import FAULTY

    group, seeds, *chosen = *sys.argv[1:], *["1"][len(sys.argv) - 2 :]
    rows = [(name, *claim) for name, claim in FAULTY.items()] if group == "faulty" else CORRECT
    blamed = audits = 0
    for seed in range(int(seeds)):
        for name, kind, claimed in (row for row in rows if not chosen or row[0] in chosen):
            start = time.perf_counter()
            report = audit(f"{TARGETS / group}.py:{name}", kind=kind, algorithm=claimed, seed=seed)
            blamed, audits = blamed + (not report.ok), audits + 1
            print(f"{name} as {claimed}, seed {seed}, {time.perf_counter() - start:.1f} s")
            for verdict in (each for each in report if each.status != "supported"):
                print(f"    {verdict}", flush=True)
    print(f"{blamed} of {audits} audits found a fault.")
