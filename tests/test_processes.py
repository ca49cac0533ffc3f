"""Whole processes: start-up, pipes, signals, forks, cold caches and limits."""

import gzip
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import naive
import networkx as nx
import numpy as np
import pytest

import nodesim

COMMAND = [sys.executable, "-m", "nodesim"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX processes")


def python(code, **options):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import nodesim", "numpy polars numba"),
        ("import networkx", "polars numba nodesim.backend.dispatch"),
        ("from nodesim.cli import run; run(['predict', '--help'])", "numpy polars numba"),
        ("import nodesim; nodesim.load([(1, 2)])", "numba scipy"),
    ],
)
def test_nothing_heavy_is_imported_early(code, unwanted):
    loaded = python(f"{code}\nimport sys; print(*sys.modules)").splitlines()[-1].split()
    assert not set(unwanted.split()) & set(loaded)


def test_shell_completion():
    words = {"_NODESIM_COMPLETE": "complete_bash", "COMP_WORDS": "nodesim pre", "COMP_CWORD": "1"}
    assert subprocess.check_output(COMMAND, env={**os.environ, **words}, text=True) == "predict\n"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "g.nodesim"
    nodesim.load(np.random.default_rng(0).integers(0, 30_000, (1_500_000, 2))).save(path)
    return path


def test_a_closed_pipe_ends_the_run_quietly(large):
    run = subprocess.Popen(
        [*COMMAND, "similar", large, "-q"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    assert run.stdout.readline() == b"source,target,score,rank\n"
    run.stdout.close()
    assert (run.stderr.read(), run.wait()) == (b"", 0)


@posix_only
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", 1)])
def test_an_interrupted_run_leaves_no_partial_file(large, saved, stop):
    out = saved("old", "out.csv")
    run = subprocess.Popen(
        [*COMMAND, "predict", large, "-m", "l3", "-o", out],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),  # the tests may run under nohup
    )
    while run.poll() is None and not any(
        part.stat().st_size for part in out.parent.glob(".out.csv.*")
    ):
        time.sleep(0.02)
    run.send_signal(stop)
    assert (run.stderr.read(), run.wait()) == (b"", 128 + stop)
    assert (out.read_text(), list(out.parent.iterdir())) == ("old", [out])


def test_threads_may_share_a_graph():
    network, measures = (
        nx.powerlaw_cluster_graph(3000, 4, 0.5, seed=0),
        [*naive.MEASURES, "katz", "learned"],
    )
    g = nodesim.load(network)
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda measure: nodesim.predict(g, measure), [*measures] * 2))
    alone = [nodesim.predict(network, measure) for measure in measures]
    assert all(a.equals(b) for a, b in zip(together, alone * 2, strict=True))


FORKING = """
import faulthandler, io, os, numpy as np, nodesim
ends = np.random.default_rng(0).integers(0, 20_000, (200_000, 2))
g = nodesim.load(ends{labels})
def answers():
    tables = [
        nodesim.load(ends{labels}).edges(),
        nodesim.load(io.StringIO("from,to\\nJosé,b\\nb,7\\n" + "1,2\\n" * 5000)).edges(),
        nodesim.score(g, [("oak", " 5")], unknown="null"),
        nodesim.predict(g, nodes=["5"], probability="calibrated"),
        nodesim.predict(g, explain=True, threads=2),
        nodesim.similar(g, top=5000),
        nodesim.score(g, ends{labels}),
        nodesim.roles(g),
        nodesim.profiles(g),
        nodesim.evaluate(g, "ra", repeats=1),
    ]
    return [[column.to_list() for column in table.get_columns()] for table in tables]
before = answers()
if (child := os.fork()) == 0:
    faulthandler.dump_traceback_later(60, exit=True)
    os._exit(int(answers() != before))
assert os.waitpid(child, 0)[1] == 0
print("same")
"""


@posix_only
@pytest.mark.parametrize("labels", ["", ".astype(str)"])
def test_queries_work_after_a_fork(labels):
    assert python(FORKING.format(labels=labels)) == "same\n"


def test_two_cold_processes_and_one_without_any_cache(tmp_path, examples):
    """Root may write anywhere, so files stand where the last one's cache folders would go."""
    package = Path(
        shutil.copytree(
            Path(nodesim.__file__).parent,
            tmp_path / "site" / "nodesim",
            ignore=lambda *_: ["__pycache__"],
        )
    )
    (blocked := package / "kernels" / "__pycache__").touch()
    shared = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    nowhere = {**os.environ, "PYTHONPATH": str(package.parent)}
    nowhere |= dict.fromkeys(["NUMBA_CACHE_DIR", "HOME", "XDG_CACHE_HOME"], str(blocked / "no"))
    arguments = [*COMMAND, "score", examples / "imports.csv", examples / "pairs.csv", "-q"]
    runs = [
        subprocess.Popen(arguments, env=env, stdout=subprocess.PIPE, text=True)
        for env in (shared, shared, nowhere)
    ]
    outputs = [run.communicate()[0] for run in runs]
    outputs.append(subprocess.check_output(arguments, env=shared, text=True))
    assert (
        outputs == [nodesim.score(examples / "imports.csv", examples / "pairs.csv").write_csv()] * 4
    )


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's peak memory")
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: gzip.compress(b"1 2\n" * 2**22) * 600, "unpacks to over"),
        (lambda: gzip.compress(b"1" * 2**24) * 600, "unpacks to over"),
        (lambda: b"*Vertices 4000000000\n", "the limit is"),
        (lambda: b"%%MatrixMarket matrix array real general\n9000000 9000000\n1\n", "cut short"),
    ],
)
def test_huge_input_is_refused_within_caps(saved, content, message):
    code = f"""
import resource, nodesim
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
try:
    nodesim.load({str(saved(content()))!r})
except nodesim.InputError as error:
    print(error)
"""
    assert message in python(
        code, env={**os.environ, "POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    )
