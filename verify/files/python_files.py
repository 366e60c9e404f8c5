"""Runs a user's Python file, to take claims or algorithms from it."""

import runpy
import sys
import traceback
from pathlib import Path
from typing import Any

from ...estimators.errors import InputError


def names_in(path: Path) -> dict[str, Any]:
    """What the file defines. An error in it is bad input, and names its line."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    file = str(path.resolve())
    sys.path.append(str(path.resolve().parent))
    try:
        return runpy.run_path(file)
    except (Exception, SystemExit) as error:  # The file is the user's.
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
        where = f", line {lines[-1]}" if lines else ""
        raise InputError(f"{path}{where}: {type(error).__name__}: {error}") from None
