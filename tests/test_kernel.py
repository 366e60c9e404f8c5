import subprocess
import sys
from typing import NamedTuple

import numba
import pytest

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


def test_a_second_kernel_of_one_name_is_refused():
    with pytest.raises(TypeError, match="already a kernel called RaggedBuffer"):

        @kernel
        class RaggedBuffer(NamedTuple):
            pairs: int


def test_kernel_methods_do_not_hide_the_fields_of_other_tuples():
    class Theirs(NamedTuple):
        estimate: float

    assert numba.njit(lambda value: value.estimate)(Theirs(3.0)) == 3.0
