"""Runs `banditcheck verify` on ten seeds. Arguments, such as a glob, are passed on."""

import json
import subprocess
import sys
import time
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("banditcheck")

if __name__ == "__main__":
    failed = False
    for seed in range(10):
        start = time.perf_counter()
        command = [PROGRAM, "verify", "--json", f"--seed={seed}", *sys.argv[1:]]
        done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
        print(f"seed {seed}: status {done.returncode} in {time.perf_counter() - start:.0f} s")
        for result in json.loads(done.stdout)["results"]:
            if not result["as_expected"]:
                print(f"  {result['id']}: {result['verdict']}. {result['summary']}")
        sys.stdout.flush()
        failed |= done.returncode != 0
    sys.exit(failed)
