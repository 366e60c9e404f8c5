"""The `banditcheck` program."""

import typer

from . import auditing, checking, experiments, exploring, running

app = typer.Typer(
    help="Hold heavy-tailed bandit theory against running code.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    checking.verify,
    checking.claims,
    checking.explain,
    checking.bound,
    exploring.sweep,
    exploring.solve,
    checking.sharpen,
    running.simulate,
    experiments.compare,
    experiments.reproduce,
    auditing.audit,
    auditing.audit_log,
    auditing.adapter,
    checking.replay,
):
    app.command()(command)
