import pytest

from rumourwatch.stream.runners.factchecks.collection import FactChecks


@pytest.fixture
def factchecks(tmp_path):
    with FactChecks(tmp_path / "library.sqlite", encoder="none") as factchecks:
        yield factchecks


@pytest.fixture
def own_library(factchecks, monkeypatch):
    """Have the commands use `factchecks`."""
    monkeypatch.setenv("RUMOURWATCH_LIBRARY", str(factchecks.path))
    monkeypatch.setenv("RUMOURWATCH_ENCODER", "none")
