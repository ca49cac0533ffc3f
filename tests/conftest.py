import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public networks, which is not part of the project."""
    if not os.environ.get("NODESIM_DATA"):
        pytest.skip("NODESIM_DATA is not set")
    return Path(os.environ["NODESIM_DATA"])


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "examples"


@pytest.fixture
def shortcuts(monkeypatch):
    """Lower every threshold, so that small graphs take the roads of large ones."""
    for name, value in {
        "families.overlap.hub_index.HUB_LENGTH": 2,
        "families.overlap.searcher.NARROW_FROM": 0,
        "families.overlap.searcher.FEW_PATHS": -1,
        "families.overlap.hub_index.LEAVES": 1,
        "families.overlap.hub_index.WORD": 3,
        "ranking.search.FEW_SOURCES": 0,
        "ranking.search.SMALL_GRAPH": 0,
        "ranking.search.PIECE": 8,
        "ranking.overall.LEAST_PIECE": 1,
        "ranking.overall.BATCH": 25,
        "runtime.runner.LEAST_WORK": 300,
        "queries.ranked.FEW_SOURCES": 0,
        "ranking.twins.HELD_ROWS": 30,
        "ranking.twins.BATCH_ROWS": 12,
        "families.overlap.given_pairs.SMALL_BATCH": 0,
    }.items():
        monkeypatch.setattr(f"nodesim.{name}", value)


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes as a file."""

    def save(content, name="graph.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def cli(capfd):
    """Run a command in this process: its status, its output and its messages."""
    from nodesim.cli import run

    def command(*arguments):
        status = run([str(argument) for argument in arguments])
        return (status, *capfd.readouterr())

    return command
