"""Run by path. It imports this folder under a name that none of the target's modules can have."""

import importlib
import sys
from pathlib import Path
from types import ModuleType

if __name__ == "__main__":
    folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    package = sys.modules["_banditcheck_worker"] = ModuleType("_banditcheck_worker")
    package.__path__ = [str(folder)]
    importlib.import_module("_banditcheck_worker.serving").serve(*map(int, sys.argv[1:]))
