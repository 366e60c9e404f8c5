"""Turns each check of an audit into one test.

    @pytest.mark.banditcheck(MyUCB, kind="arms", algorithm="ucb1")
    def test_my_ucb(audit_check):
        audit_check()

The marker takes the arguments of `audit`. pytest imports this in every project that has
banditcheck installed, so nothing heavy is imported until a marker is met.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import pytest


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "banditcheck(target, kind, ...): audit a bandit policy")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker = metafunc.definition.get_closest_marker("banditcheck")
    if marker and "audit_check" in metafunc.fixturenames:
        from .commands.auditing import audit, planned_checks

        report = cache(partial(audit, *marker.args, **marker.kwargs))
        names = planned_checks(*marker.args, **marker.kwargs)
        checks = [partial(_require, report, name) for name in names]
        metafunc.parametrize("audit_check", checks, ids=[n.removeprefix("audit.") for n in names])


def _require(report: Callable[[], Any], name: str) -> None:
    verdict = report()[name]
    if not verdict.as_expected:
        pytest.fail(verdict.summary, pytrace=False)
    if not verdict.is_reached:
        pytest.skip(f"{verdict.status}: {verdict.summary}")
