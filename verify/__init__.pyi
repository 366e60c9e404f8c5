from .commands.bounding import bound
from .commands.catalog import claims, explain
from .commands.replaying import replay
from .commands.simulating import simulate
from .commands.verifying import verify
from .files.problems import load_problem
from .instances.instance import Instance
from .instances.laws import Constant, Finite, Gaussian, LogNormal, Pareto, StudentT
from .report.plots import plot
from .report.results import Report
from .verdict import Verdict

__all__ = [
    "Constant",
    "Finite",
    "Gaussian",
    "Instance",
    "LogNormal",
    "Pareto",
    "Report",
    "StudentT",
    "Verdict",
    "bound",
    "claims",
    "explain",
    "load_problem",
    "plot",
    "replay",
    "simulate",
    "verify",
]
