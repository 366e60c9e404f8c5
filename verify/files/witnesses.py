"""A witness: all that it takes to see one refutation again."""

import json
from pathlib import Path
from typing import Any

from ...estimators.errors import InputError
from ..certificates.forms import StoredCertificate
from ..instances.kinds import AnyInstance
from ..instances.model import Model
from ..verdict import FORMAT
from .text import read_text


class Witness(Model):
    format: int
    claim: str
    check: str
    seed: int
    effort: str
    case: dict[str, Any]
    problem: AnyInstance | None = None  # If the check was made for a user's problem.
    source: str | None = None  # The file of a user's claim.
    # What was seen, for the reader. Replay computes both anew.
    summary: str = ""
    tightness: float | None = None


def read_witness(path: Path) -> Witness | StoredCertificate:
    try:
        data = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(data, dict) or not data.keys() & {"case", "certificate"}:
        raise InputError(f"{path} is not a witness; --out writes them in its folder 'witnesses'")
    if data.get("format") != FORMAT:
        raise InputError(f"{path} has format {data.get('format')}; this version reads {FORMAT}")
    try:
        return (Witness if "case" in data else StoredCertificate).parse(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
