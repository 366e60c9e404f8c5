import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from banditcheck.verify.cli.app import app

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def cli():
    """Runs a command line in this process. A traceback fails the test."""
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def write(tmp_path):
    def written(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return written
