import math
import subprocess
import sys
from typing import NamedTuple

import numba
import pytest

from banditcheck.algorithms.problem import Problem
from banditcheck.algorithms.registered import ALGORITHMS
from banditcheck.estimators.kernel import kernel

LOOP = """
from typing import NamedTuple
from banditcheck.estimators.kernel import compiled, kernel
from callee import step

@kernel
class Counter(NamedTuple):
    start: int
    def following(self):
        return step(self.start)

def loop(counter):
    return counter.following()

def main():
    run = compiled(loop, Counter(1))
    print(run(Counter(1)), len(run.stats.cache_hits))
"""
CALLEE = "from banditcheck.estimators.kernel import jitable\n@jitable\ndef step(x): return x + {}\n"


def test_the_disk_cache_is_used_until_a_callee_in_another_file_changes(write, tmp_path):
    def run():
        command = [sys.executable, "-B", "-c", "import looping; looping.main()"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    write("looping.py", LOOP)
    write("callee.py", CALLEE.format(1))
    assert [run(), run()] == [["2", "0"], ["2", "1"]]
    write("callee.py", CALLEE.format(5))
    assert run() == ["6", "0"]


def test_kernels_share_no_names():
    @kernel
    class Schedule(NamedTuple):  # Ours has this name too, and others have `level` as a field.
        counts: float

        def level(self):
            return 2 * self.counts

    ours = ALGORITHMS["raae-tem"](Problem(horizon=9, n_arms=2))._learner.kernel
    both = numba.njit(lambda mine, theirs: mine.level() + theirs.level)
    assert both(Schedule(1.5), ours) == pytest.approx(3 + math.log(36))
    with pytest.raises(TypeError, match="already has a kernel called Schedule"):
        kernel(type("Schedule", (), {"__module__": Schedule.__module__}))


def test_kernel_methods_do_not_hide_the_fields_of_other_tuples():
    class Theirs(NamedTuple):
        estimate: float

    assert numba.njit(lambda value: value.estimate)(Theirs(3.0)) == 3.0
