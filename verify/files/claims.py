"""A user's claims, from a Python file. Loading it runs it."""

import hashlib
import sys
import sysconfig
from dataclasses import replace
from pathlib import Path

from ...estimators.errors import InputError
from ..claim import Claim
from .python_files import names_in


def read_claims(path: Path) -> dict[str, Claim]:
    """Those that the file binds to a name, alone or in a list."""
    names, file = names_in(path), str(path.resolve())
    found: dict[str, Claim] = {}
    for value in names.values():
        for claim in value if isinstance(value, list | tuple) else [value]:
            if isinstance(claim, Claim) and found.setdefault(claim.id, claim) is not claim:
                raise InputError(f"{path} has two claims called {claim.id!r}; give each a name=")
    if not found:
        raise InputError(f"{path} has no claim; write CLAIM = estimator_claim(...)")
    return {name: replace(claim, source=file) for name, claim in found.items()}


def digest_of(path: Path) -> str:
    """Of the file, and of every loaded module that is not an installed library."""
    libraries = {sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")}
    loaded = {
        vars(module).get("__file__") or ""
        for name, module in list(sys.modules.items())
        if module and not name.startswith("banditcheck")
    }
    own = {
        file for file in loaded if file.endswith(".py") and not file.startswith(tuple(libraries))
    }
    files = map(Path, sorted({str(path), *own}))
    return hashlib.sha256(b"\0".join(f.read_bytes() for f in files if f.is_file())).hexdigest()
