from .commands.auditing import adapter_template, audit
from .commands.auditing_logs import audit_log
from .commands.bounding import bound
from .commands.catalog import claims, explain
from .commands.comparing.comparison import compare
from .commands.exploring.solving import solve
from .commands.exploring.sweeping import sweep
from .commands.replaying import replay
from .commands.reproducing import reproduce
from .commands.sharpening import sharpen
from .commands.simulating import simulate
from .commands.verifying import verify
from .files.problems import load_problem
from .instances.instance import Instance
from .instances.laws import Constant, Finite, Gaussian, LogNormal, Pareto, StudentT
from .instances.lipschitz import LipschitzInstance
from .registering import Paper
from .report.plots import plot
from .report.results import Report
from .report.stored import load_report
from .user_claims.estimators import estimator_claim, interval_claim, robust_ucb
from .user_claims.policies import policy_claim
from .user_claims.steps import inequality_claim
from .verdict import Verdict

__all__ = [
    "Constant",
    "Finite",
    "Gaussian",
    "Instance",
    "LipschitzInstance",
    "LogNormal",
    "Paper",
    "Pareto",
    "Report",
    "StudentT",
    "Verdict",
    "adapter_template",
    "audit",
    "audit_log",
    "bound",
    "claims",
    "compare",
    "estimator_claim",
    "explain",
    "inequality_claim",
    "interval_claim",
    "load_problem",
    "load_report",
    "plot",
    "policy_claim",
    "replay",
    "reproduce",
    "robust_ucb",
    "sharpen",
    "simulate",
    "solve",
    "sweep",
    "verify",
]
