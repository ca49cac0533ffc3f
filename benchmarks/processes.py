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
import numpy as np
import polars as pl
from checks import agree, check_features, check_lists, check_roles
from graphs import graph, sized
from jobs import SOCIAL, job, ours, some
from reference import Reference, structure_rows
from timing import Row, timed

import nodesim


@cache
def edge_file(prefix):
    """Ten million edges of a power-law graph on a million nodes, and the graph as we read it."""
    drawn = graphs.power_law_edges(sized(1_000_000), sized(10_000_000))
    edges = pl.DataFrame(drawn).cast(pl.String)
    path = Path(scratch().name, f"{prefix}edges.txt")
    edges.select((prefix + pl.col(c)).alias(c) for c in edges.columns).write_csv(
        path, separator=" ", include_header=False
    )
    reading = timed(partial(nodesim.load, path))
    low, high = drawn.min(axis=1), drawn.max(axis=1)
    assert reading.result.n_edges == pl.Series((low << 32 | high)[low != high]).n_unique()
    assert reading.result.n_nodes == np.count_nonzero(np.bincount(drawn.ravel()))
    return str(path), reading


@cache
def large_reference():
    return Reference(edge_file("")[1].result)


@cache
def scratch():
    return tempfile.TemporaryDirectory()


@job("Reading ten million edges with integer ids", "NetworKit", least=4)
def read_integers(chosen):
    path, mine = edge_file("")
    theirs = timed(partial(nk.graphio.EdgeListReader(" ", 0).read, path))
    assert mine.result.n_edges == theirs.result.numberOfEdges() - theirs.result.numberOfSelfLoops()
    yield Row("load", "power-law-1M", mine, theirs)


@job("Reading ten million edges with text labels", "igraph", least=10)
def read_text(chosen):
    """igraph is not asked to merge repeated edges."""
    path, mine = edge_file("node_")
    theirs = timed(partial(igraph.Graph.Read_Ncol, path, weights=False, directed=False))
    assert (mine.result.n_nodes, mine.result.report.rows) == (
        theirs.result.vcount(),
        theirs.result.ecount(),
    )
    yield Row("load", "power-law-1M", mine, theirs)


@job("`roles` on a million nodes", "reading its ten million edges", most=1)
def roles(chosen):
    reading = edge_file("")[1]
    mine = ours(nodesim.roles, reading.result)
    check_roles(large_reference(), mine.result)
    yield Row("roles", "power-law-1M", mine, reading)


@job("`node_features` on a million nodes", "reading its ten million edges", most=5)
def features(chosen):
    reading = edge_file("")[1]
    mine = ours(nodesim.node_features, reading.result)
    check_features(large_reference(), mine.result)
    yield Row("node_features", "power-law-1M", mine, reading)


@job("Top 10 by `structure` on a million nodes", "`relative_entropy`", most=2)
def structure(chosen):
    """The search is checked by brute force over the table of features, which is checked too."""
    g, known = edge_file("")[1].result, large_reference()
    mine, base = (ours(nodesim.similar, g, name) for name in ("structure", "relative_entropy"))
    described = nodesim.node_features(g)
    check_features(known, described)
    check_lists(known, mine.result, structure_rows(described))
    check_lists(known, base.result, "relative_entropy")
    yield Row("structure", "power-law-1M", mine, base)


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


def check_karate(query, output):
    known, table = Reference(graph("karate")), pl.read_csv(output)
    if query == "roles":
        check_roles(known, table)
    else:
        check_lists(known, table, "ra", unlinked=True, sources=range(known.size))


@job("A whole command, warm", "Python with one cached Numba function", most=1.5)
def warm_command(chosen):
    path, baseline = karate_command()
    for query in ("predict", "roles"):
        mine = timed(partial(command, "-m", "nodesim", query, path), 6)
        check_karate(query, mine.result)
        yield Row(query, "karate", mine._replace(megabytes=None), baseline)


@job("A whole command, the very first time", "Python with one cached Numba function", most=8)
def first_command(chosen):
    path, baseline = karate_command()
    for query in ("predict", "roles"):
        mine = timed(lambda q=query: command("-m", "nodesim", q, path, cache=os.urandom(8).hex()))
        check_karate(query, mine.result)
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


@job("A whole command: CSV to top 10 in Parquet", "a script around sparse_dot_topn", least=1)
def large_command(chosen):
    """Whole processes, start-up included."""
    source, mine_at, theirs_at = (
        Path(scratch().name, n) for n in ("g.csv", "a.parquet", "b.parquet")
    )
    for name in some(chosen, (*SOCIAL, "paradise")):
        graph(name).edges().write_csv(source)
        arguments = "similar", source, "-m", "ra", "-o", mine_at, "--threads", 2
        mine = timed(partial(command, "-m", "nodesim", *arguments), 3)
        theirs = timed(partial(command, "-c", PEER_SCRIPT, source, theirs_at))
        agree(*(pl.read_parquet(path)["score"] for path in (mine_at, theirs_at)))
        yield Row("similar", name, mine._replace(megabytes=None), theirs._replace(megabytes=None))
