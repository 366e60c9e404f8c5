"""Runs independent tasks: here, on local processes or on a Dask cluster; and resumes them."""

from .engine import Engine, Progress
from .local import ONE_THREAD
from .store import Keyed

__all__ = ["ONE_THREAD", "Engine", "Keyed", "Progress"]
