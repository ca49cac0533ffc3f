"""Nothing is lost, stale or left behind when the surroundings misbehave."""

import os
import shutil
import subprocess
import sys
import threading

import networkx as nx
import numpy as np
import pytest
from test_processes import COMMAND, posix_only, python

import nodesim
from nodesim.runtime import limits, memory

PATH = "1 2\n2 3\n3 4\n"


def test_an_input_is_known_by_its_file_and_not_its_name(saved, cli, monkeypatch, tmp_path):
    path = saved(PATH, "in.csv")
    with path.open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert "is an input" in cli("predict", "-", "-o", path)[2]
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "is an input" in cli("predict", path, "--output=~/in.csv")[2]
    assert "is an input" in cli("predict", "~/in.csv", "-o", path)[2]
    assert path.read_text() == PATH


def test_a_stored_graph_outlasts_its_file(tmp_path):
    network = nx.karate_club_graph()
    nodesim.load(network).save(tmp_path / "a.nodesim")
    nodesim.load(nx.gnm_random_graph(34, 78, 0)).save(tmp_path / "b.nodesim")
    g = nodesim.load(tmp_path / "a.nodesim")
    shutil.copyfile(tmp_path / "b.nodesim", tmp_path / "a.nodesim")
    assert nodesim.predict(g).equals(nodesim.predict(network))


def test_users_text_is_never_rewritten(saved, cli, tmp_path):
    for name in ("sample=10", "my sample=10"):
        (tmp_path / name).mkdir()
        out = tmp_path / name / "out.csv"
        assert str(out) in cli("predict", saved(PATH), "-o", out)[2]
    assert "it\\'s sample=1" in cli("predict", saved("a b\n"), "--node", "it's sample=1")[2]


@posix_only
@pytest.mark.parametrize("suffix", ["parquet", "xlsx", "csv"])
def test_a_full_disk_gets_one_line(examples, tmp_path, suffix):
    import resource

    done = subprocess.run(
        [*COMMAND, "similar", examples / "imports.csv", "-q", "-o", tmp_path / f"out.{suffix}"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert "cannot write" in done.stderr
    assert not list(tmp_path.iterdir())


@posix_only
def test_the_cache_is_only_a_cache(tmp_path):
    code = "import nodesim; print(nodesim.score([(1, 2), (2, 3)], [(1, 3)], 'cn')[0, 2])"
    options = {"env": {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}}
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)); "
    assert python(full + code, **options) == python(code, **options) == "1.0\n"
    indexes = list(tmp_path.rglob("*.nbi"))
    for index in indexes:
        index.write_bytes(b"")
    assert python(code, **options) == "1.0\n"
    assert any(index.stat().st_size for index in indexes)


def test_without_the_compiler_there_is_one_line(saved):
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run([*COMMAND, "predict", saved(PATH)], env=environment, capture_output=True)
    assert done.stderr.count(b"\n") == 1
    assert b"NUMBA_DISABLE_JIT" in done.stderr


@posix_only
def test_loading_splitting_and_saving_after_a_fork(saved, tmp_path):
    code = f"""
import faulthandler, os, polars as pl, nodesim
pl.DataFrame({{"a": range(10**6), "b": 1}}).sort("a", descending=True).group_by("b").len()
if (child := os.fork()) == 0:
    faulthandler.dump_traceback_later(60, exit=True)
    train, test = nodesim.split(nodesim.load({str(saved(PATH * 2000))!r}))
    train.save({str(tmp_path / "g.nodesim")!r})
    os._exit(nodesim.load({str(tmp_path / "g.nodesim")!r}).n_edges + 10 * len(test))
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""
    assert python(code) == "12\n"


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/slurm/job/step",
            {"slurm/job/memory.max": "3000000", "slurm/cpu.max": "50000 100000"},
        ),
        (
            "4:memory:/job\n3:cpu,cpuacct:/job",
            {
                "memory/job/memory.limit_in_bytes": "3000000",
                "cpu,cpuacct/job/cpu.cfs_quota_us": "100000",
                "cpu,cpuacct/job/cpu.cfs_period_us": "100000",
            },
        ),
    ],
)
@pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
def test_limits_of_control_groups_are_seen(tmp_path, monkeypatch, saved, membership, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(limits, "CGROUPS", tmp_path)
    monkeypatch.setattr(limits, "MEMBERSHIP", saved(membership))
    monkeypatch.setattr(limits, "_core_quotas", limits._core_quotas.__wrapped__)
    assert (limits.core_count(), memory.available()) == (1, 0)


def test_one_thread_means_one_thread(monkeypatch):
    ends = np.random.default_rng(0).integers(0, 200_000, (700_000, 2))
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("a thread started"))
    for query in (nodesim.load, nodesim.roles, nodesim.profiles, nodesim.split):
        query(ends, threads=1)


@pytest.mark.parametrize(
    "arguments",
    ["info --sheet A", "info --duplicates sum", "predict --missing 0.3", "roles --seed 4"],
)
def test_an_option_is_never_ignored(cli, saved, arguments):
    name, *options = arguments.split()
    status, _, message = cli(name, saved(PATH), *options)
    assert (status, options[0] in message) == (1, True)


def test_a_heat_map_keeps_to_among(cli, saved, tmp_path):
    assert nodesim.plot.heatmap(saved(PATH), among=[1, 2]).axes[0].images[0].get_shape() == (4, 2)
    assert cli("matrix", saved(PATH), "--among", "9", "--plot", tmp_path / "m.png")[0] == 1
