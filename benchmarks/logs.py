"""Prints the CPU seconds that audit-log takes on a million rows, and on ten times as many."""

import tempfile
import time
from pathlib import Path

from workloads import pareto_arms

from banditcheck.verify import audit_log, simulate

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for rows in (10**6, 10**7):
            problem, log = pareto_arms(rows, n_arms=10), Path(folder, "log.csv")
            simulate("rune-tem", problem=problem, runs=1, log=log)
            start = time.process_time()
            report = audit_log(log, problem=problem, algorithm="rune-tem")
            print(f"{rows:,} rows: {time.process_time() - start:.1f} s. {report}")
