"""Jobs that start from a file: reading, and whole commands."""

import compileall
import os
import subprocess
import sys
import sysconfig
import tempfile
from functools import cache, partial
from pathlib import Path

import graphs
import igraph
import networkit as nk
import polars as pl
from graphs import graph
from jobs import SOCIAL, agree, job, ours, some
from timing import Row, timed

import nodesim


@cache
def edge_file(prefix):
    """Ten million edges of a power-law graph on a million nodes, and the graph as we read it."""
    edges = pl.DataFrame(graphs.power_law_edges(1_000_000, 10_000_000)).cast(pl.String)
    path = Path(scratch().name, f"{prefix}edges.txt")
    edges.select((prefix + pl.col(c)).alias(c) for c in edges.columns).write_csv(
        path, separator=" ", include_header=False
    )
    return str(path), timed(partial(nodesim.load, path))


@cache
def scratch():
    return tempfile.TemporaryDirectory()


@job("Reading ten million edges with integer ids", "NetworKit", 4)
def read_integers(chosen):
    path, mine = edge_file("")
    theirs = timed(partial(nk.graphio.EdgeListReader(" ", 0).read, path))
    assert mine.result.n_edges == theirs.result.numberOfEdges() - theirs.result.numberOfSelfLoops()
    yield Row("load", "power-law-1M", mine, theirs)


@job("Reading ten million edges with text labels", "igraph", 10)
def read_text(chosen):
    """igraph is not asked to merge repeated edges."""
    path, mine = edge_file("node_")
    theirs = timed(partial(igraph.Graph.Read_Ncol, path, weights=False, directed=False))
    assert (mine.result.n_nodes, mine.result.report.rows) == (
        theirs.result.vcount(),
        theirs.result.ecount(),
    )
    yield Row("load", "power-law-1M", mine, theirs)


@job("`roles` on a million nodes", "our time to read the edge list", 1)
def roles(chosen):
    reading = edge_file("")[1]
    mine = ours(nodesim.roles, reading.result)
    node, total = mine.result.select("node", "similarity_sum").row(1234)
    agree(total, nodesim.matrix(reading.result, "relative_entropy", nodes=[node]).sum() - 1)
    yield Row("roles", "power-law-1M", mine, reading)


BASELINE = "import numba\n@numba.njit(cache=True)\ndef f(x):\n    return x + 1\nf(1)\n"


def command(*arguments, cache="cache"):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(Path(scratch().name, cache))}
    return subprocess.run(
        [sys.executable, *map(str, arguments)], env=environment, capture_output=True, check=True
    ).stdout


@cache
def karate_command():
    # As pip leaves them. Without their bytecode, imports take three times as long on both sides.
    for folder in (sysconfig.get_path("purelib"), Path(nodesim.__file__).parent):
        compileall.compile_dir(folder, quiet=2)
    path, script = Path(scratch().name, "karate.csv"), Path(scratch().name, "baseline.py")
    graph("karate").edges().write_csv(path)
    script.write_text(BASELINE)
    return path, timed(partial(command, script), 6)._replace(megabytes=None)


@job("A whole command, warm", "Python with one cached Numba function", 1 / 1.5)
def warm_command(chosen):
    path, baseline = karate_command()
    for query in ("predict", "roles"):
        mine = timed(partial(command, "-m", "nodesim", query, path), 6)
        assert pl.read_csv(mine.result).equals(getattr(nodesim, query)(path))
        yield Row(query, "karate", mine._replace(megabytes=None), baseline)


@job("A whole command, the very first time", "Python with one cached Numba function", 1 / 8)
def first_command(chosen):
    path, baseline = karate_command()
    for query in ("predict", "roles"):
        mine = timed(lambda q=query: command("-m", "nodesim", q, path, cache=os.urandom(8).hex()))
        assert pl.read_csv(mine.result).equals(getattr(nodesim, query)(path))
        yield Row(query, "karate", mine._replace(megabytes=None), baseline)


PEER_SCRIPT = """import sys, polars as pl, numpy as np, scipy.sparse as sp
from sparse_dot_topn import sp_matmul_topn
edges = pl.read_csv(sys.argv[1]).to_numpy()
labels, ends = np.unique(edges, return_inverse=True)
a = sp.csr_matrix((np.ones(len(ends)), ends.T), shape=(len(labels),) * 2)
a = (a + a.T).tocsr()
best = sp_matmul_topn(a.multiply(1 / a.sum(0)).tocsr(), a, 11, sort=True, n_threads=2).tocoo()
table = pl.DataFrame({"source": labels[best.row], "target": labels[best.col], "score": best.data})
table = table.filter(pl.col("source") != pl.col("target"))
table.filter(pl.int_range(pl.len()).over("source") < 10).write_parquet(sys.argv[2])
"""


@job("From a CSV file to Parquet, top 10 by `ra`", "a script around sparse_dot_topn", 1)
def large_command(chosen):
    """Whole processes, start-up included."""
    source, mine_at, theirs_at = (
        Path(scratch().name, n) for n in ("g.csv", "a.parquet", "b.parquet")
    )
    for name in some(chosen, (*SOCIAL, "paradise")):
        graph(name).edges().write_csv(source)
        mine = timed(
            partial(
                command,
                "-m",
                "nodesim",
                "similar",
                source,
                "-m",
                "ra",
                "-o",
                mine_at,
                "--threads",
                2,
            ),
            3,
        )
        theirs = timed(partial(command, "-c", PEER_SCRIPT, source, theirs_at))
        agree(*(pl.read_parquet(path)["score"] for path in (mine_at, theirs_at)))
        yield Row("similar", name, mine._replace(megabytes=None), theirs._replace(megabytes=None))
