"""Estimators of a heavy-tailed mean, each paired with its stated radius."""

from .catalog import ESTIMATORS
from .diagnostics import SampleWarning
from .errors import InputError
from .estimator import Estimator
from .formula import Formula
from .interval import Interval, RunningInterval, confidence_interval, estimate

__all__ = [
    "ESTIMATORS",
    "Estimator",
    "Formula",
    "InputError",
    "Interval",
    "RunningInterval",
    "SampleWarning",
    "confidence_interval",
    "estimate",
]
