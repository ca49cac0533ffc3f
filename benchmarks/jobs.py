"""The table of jobs. Each times both sides, checks that they agree, and yields its rows."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import graphs
import igraph
import networkit as nk
import networkx as nx
import numpy as np
import peers
import polars as pl
from graphs import graph
from timing import Row, timed

import nodesim

SOCIAL = ("email-Enron", "facebook-links", "gowalla")
PAIRS = 1_000_000
JOBS = {}


@dataclass(frozen=True)
class Job:
    title: str
    beside: str
    least: float  # the speed-up that every row should reach
    mean: float | None  # and their geometric mean
    run: object


def job(title, beside, least, mean=None):
    def register(run):
        JOBS[run.__name__] = Job(title, beside, least, mean, run)
        return run

    return register


def ours(query, g, *args, **options):
    """Each run gets a graph that has worked nothing out yet, so that its indexes are timed too."""
    return timed(lambda: query(replace(g), *args, threads=peers.THREADS, **options), least_runs=2)


def agree(mine, theirs):
    np.testing.assert_allclose(np.asarray(mine, float), np.asarray(theirs, float), rtol=1e-9)


def spot_check(g, table, measure):
    """Where the peer cannot make the same table: pair scores, and some sources' whole rows."""
    view = {"direction": "out"} if g.directed else {}
    rows = table.sample(min(len(table), 2000), seed=0)
    agree(rows["score"], nodesim.score(g, rows, measure, **view).to_series(2))
    for source in rows["source"].head(5):
        row = np.sort(nodesim.matrix(g, measure, nodes=[source], **view)[0])[::-1]
        own = nodesim.score(g, [(source, source)], measure, **view)[0, 2]
        listed = table.filter(source=source)["score"]
        agree(listed, np.delete(row, np.flatnonzero(row == own)[0])[: len(listed)])


def some(chosen, wanted):
    return [name for name in chosen if name in wanted] or chosen[-2:-1]


@cache
def peer_top10(name, measure):
    g = graph(name)
    timing = timed(partial(peers.topn, peers.adjacency(g), g.nodes, measure))
    return timing._replace(result=timing.result["score"])


@cache
def shuffled_pairs(name):
    """Places of a million pairs: half are edges, half are random."""
    g, rng = graph(name), np.random.default_rng(0)
    edges = np.column_stack(g.edge_places()[:2])[rng.integers(0, g.n_edges, PAIRS // 2)]
    pairs = np.vstack([edges, rng.integers(0, g.n_nodes, (PAIRS // 2, 2))])
    return rng.permuted(rng.permutation(pairs), axis=1).T.copy()


def labelled_pairs(name):
    return pl.DataFrame(
        dict(
            zip(
                ("source", "target"),
                map(graph(name).nodes.gather, shuffled_pairs(name)),
                strict=True,
            )
        )
    )


@job("Top 10 of every node", "sparse_dot_topn", 3, mean=7)
def top10(chosen):
    """The peer cannot rank by Sørensen or Jaccard, so it is given only their counts to do."""
    for name in chosen:
        for measure in ("cn", "sorensen", "salton", "jaccard", "ra", "aa"):
            product = "cn" if measure in ("sorensen", "jaccard") else measure
            mine, theirs = ours(nodesim.similar, graph(name), measure), peer_top10(name, product)
            if product == measure:
                agree(mine.result["score"], theirs.result)
            spot_check(graph(name), mine.result, measure)
            yield Row(measure, name, mine, theirs)


@job("Top 10 unlinked by `ra`", "sparse_dot_topn", 3)
def predict(chosen):
    """The peer cannot leave out linked pairs, and is spared that work."""
    for name in some(chosen, SOCIAL):
        mine = ours(nodesim.predict, graph(name))
        for source, best in (
            mine.result.filter(rank=1).sample(5, seed=0).select("source", "score").rows()
        ):
            agree(best, nodesim.predict(graph(name), k=10**9, nodes=[source])["score"].max())
        yield Row("ra", name, mine, peer_top10(name, "ra"))


@job("A million shuffled pairs", "python-graphblas", 3, mean=6)
def pairs(chosen):
    """The peer is given places, not labels."""
    for name in chosen:
        a = peers.adjacency(graph(name))
        loaded = peers.graphblas_matrix(a), np.maximum(np.diff(a.indptr), 1)
        theirs = timed(partial(peers.masked_product, *loaded, *shuffled_pairs(name)), least_runs=2)
        mine = ours(nodesim.score, graph(name), labelled_pairs(name), "ra")
        agree(mine.result["resource_allocation"], theirs.result["score"])
        yield Row("ra", name, mine, theirs)


@job("A million pairs by Jaccard", "igraph and NetworKit", 3)
def other_pairs(chosen):
    """igraph has one thread. NetworkX is in the table of its backend."""
    for name in some(chosen, SOCIAL[:2]):
        g, listed = graph(name), list(map(tuple, shuffled_pairs(name).T.tolist()))
        mine = ours(nodesim.score, g, labelled_pairs(name), "jaccard")
        theirs = timed(partial(peers.igraph_of(g).similarity_jaccard, pairs=listed, loops=False))
        agree(mine.result["jaccard"], theirs.result)
        yield Row("igraph", name, mine, theirs)
        theirs = timed(partial(peers.networkit_jaccard, peers.networkit_of(g), listed))
        distinct = mine.result.filter(pl.col("source") != pl.col("target"))["jaccard"]
        agree(distinct.sum(), sum(score for (u, v), score in theirs.result if u != v))
        yield Row("NetworKit", name, mine, theirs)


@job("A million pairs through the NetworkX backend", "NetworkX", 10)
def backend(chosen):
    """The graph's conversion is included."""
    functions = (
        nx.jaccard_coefficient,
        nx.adamic_adar_index,
        nx.resource_allocation_index,
        nx.preferential_attachment,
    )
    for name in some(chosen, SOCIAL[:1]):
        network = peers.networkx_of(graph(name))
        listed = [(u, v) for u, v in labelled_pairs(name).iter_rows() if u != v]

        def run(function, backend, network=network, listed=listed):
            network.__networkx_cache__.clear()
            return list(function(network, listed, backend=backend))

        for function in functions:
            mine, theirs = (
                timed(partial(run, function, "nodesim"), 2),
                timed(partial(run, function, "networkx")),
            )
            agree(*([row[2] for row in side.result] for side in (mine, theirs)))
            yield Row(function.__name__, name, mine, theirs)


@job("A million pairs by all six measures", "our time for one", 1 / 1.5)
def six_measures(chosen):
    for name in chosen:
        one = ours(nodesim.score, graph(name), labelled_pairs(name), "ra")
        six = ours(nodesim.score, graph(name), labelled_pairs(name))
        agree(six.result["resource_allocation"], one.result["resource_allocation"])
        yield Row("six", name, six, one)


@job("The best pairs overall, by Jaccard", "our top 10 of every node", 1)
def overall(chosen):
    """`min_score` is left out where it lists more rows than the top 10 do."""
    for name in chosen:
        each = ours(nodesim.similar, graph(name))
        best = ours(nodesim.similar, graph(name), top=10_000)
        agree(best.result["score"][0], each.result["score"].max())
        yield Row("top=10000", name, best, each)
        if len(nodesim.similar(graph(name), top=len(each.result), min_score=0.5)) < len(
            each.result
        ):
            above = ours(nodesim.similar, graph(name), min_score=0.5)
            named = set(above.result["source"]) | set(above.result["target"])
            assert named == set(each.result.filter(pl.col("score") >= 0.5)["source"])
            yield Row("min_score=0.5", name, above, each)


@job("Other queries", "SciPy, with sparse_dot_topn where it helps", 2)
def others(chosen):
    """The matrices are Jaccard's: sparse for 10,000 rows, dense for 2,000."""
    for name in some(chosen, ("email-Enron", "marvel-bipartite", "ukroad")):
        g = graph(name)
        a, labels = peers.adjacency(g), g.nodes
        mine, theirs = ours(nodesim.predict, g, "l3"), timed(partial(peers.scipy_l3, a, labels))
        both = mine.result.join(theirs.result, on=["source", "target"])
        assert len(both) > len(labels)
        agree(both["score"], both["score_right"])
        yield Row("l3", name, mine, theirs)
        mine, theirs = (
            ours(nodesim.predict, g, "pa"),
            timed(partial(peers.scipy_attachment, a, labels)),
        )
        agree(mine.result["score"], theirs.result["score"])
        yield Row("pa", name, mine, theirs)
        mine, theirs = (
            ours(nodesim.similar, g, "ra", explain=True),
            timed(partial(peers.scipy_explain, a, labels)),
        )
        agree(mine.result["score"], theirs.result["score"])
        agree(mine.result["shared_count"], nodesim.score(g, mine.result, "cn")["common_neighbors"])
        yield Row("explain", name, mine, theirs)
        mine = ours(nodesim.predict, g, probability="proportional")
        theirs = timed(partial(peers.scipy_proportional, a, labels))
        agree(
            *(
                side.result.select((pl.col("probability") / pl.col("score")).max())
                for side in (mine, theirs)
            )
        )
        yield Row("probability", name, mine, theirs)
        mine = ours(nodesim.matrix, g, "jaccard", nodes=labels[:10_000], sparse=True)
        theirs = timed(partial(peers.scipy_jaccard, a, 10_000))
        assert abs(mine.result - theirs.result).max() < 1e-12
        yield Row("sparse matrix", name, mine, theirs)
        mine = ours(nodesim.matrix, g, "jaccard", nodes=labels[:2000])
        theirs = timed(lambda a=a: peers.scipy_jaccard(a, 2000).toarray())
        assert np.array_equal(mine.result, theirs.result)
        yield Row("dense matrix", name, mine, theirs)


@job("Weighted, directed and bipartite graphs, top 10", "our plain time", 1 / 2)
def kinds(chosen):
    """Each is made from the plain graph so as to have exactly its two-hop paths."""
    for name in some(chosen, (*SOCIAL, "paradise")):
        plain, rng = graph(name), np.random.default_rng(0)
        edges = plain.edges().with_columns(weight=rng.integers(150, 1000, plain.n_edges) / 1000)
        arcs = pl.concat([edges, edges.select(source="target", target="source", weight="weight")])
        made = {
            "weighted": nodesim.load(edges, weight=True),
            "directed": nodesim.load(arcs, directed=True),
            "bipartite": nodesim.load(arcs, bipartite=True),
            "weighted, directed": nodesim.load(arcs, directed=True, weight=True),
            "weighted, bipartite": nodesim.load(arcs, bipartite=True, weight=True),
        }
        for measure in ("ra", "jaccard", "cosine"):
            base = ours(nodesim.similar, plain, measure)
            for kind, g in made.items():
                mine = ours(nodesim.similar, g, measure)
                spot_check(g, mine.result, measure)
                yield Row(f"{kind}: {measure}", name, mine, base)


@job("An exact evaluation of `ra` on one split", "sparse_dot_topn's top 10", 1)
def evaluate(chosen):
    for name in some(chosen, SOCIAL):
        mine = ours(nodesim.evaluate, graph(name), "ra", repeats=1)
        estimate = nodesim.evaluate(graph(name), "ra", repeats=1, sample=10_000)
        assert abs(mine.result["mean"][0] - estimate["mean"][0]) < 0.03
        yield Row("ra", name, mine, peer_top10(name, "ra"))


@job("Top 10 of every node by relative entropy", "sparse_dot_topn's top 10 by `ra`", 1 / 2, mean=1)
def entropy(chosen):
    for name in chosen:
        mine = ours(nodesim.similar, graph(name), "relative_entropy")
        spot_check(graph(name), mine.result, "relative_entropy")
        yield Row("relative_entropy", name, mine, peer_top10(name, "ra"))


@job("Ten times the size, top 10", "our time at a tenth of the size", 1 / 20)
def growth(chosen):
    shapes = {
        "star-1M": (graphs.star_edges, ("ra", "jaccard", "relative_entropy")),
        "power-law-1M": (
            lambda size: graphs.power_law_edges(size, 10 * size),
            ("relative_entropy",),
        ),
    }
    for name, (edges, measures) in shapes.items():
        small, large = nodesim.load(edges(100_000)), nodesim.load(edges(1_000_000))
        for measure in measures:
            mine = ours(nodesim.similar, large, measure)
            spot_check(large, mine.result, measure)
            yield Row(measure, name, mine, ours(nodesim.similar, small, measure))


@cache
def edge_file(prefix):
    """Ten million edges of a power-law graph on a million nodes, and the graph as we read it."""
    edges = pl.DataFrame(graphs.power_law_edges(1_000_000, 10_000_000)).cast(pl.String)
    path = Path(scratch().name, f"{prefix}edges.txt")
    edges.select((prefix + pl.col(c)).alias(c) for c in edges.columns).write_csv(
        path, separator=" ", include_header=False
    )
    return str(path), timed(partial(nodesim.load, path), least_runs=2)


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


@job("Small queries, warm", "NetworkX", 1)
def small(chosen):
    """One node is the mean over 20 random ones, on a graph that has answered before."""
    for name in some(chosen, ("gowalla", "facebook-links", "ukroad")):
        g = graph(name)
        network, nodes = peers.networkx_of(g), g.nodes.sample(20, seed=0).to_list()
        mine = timed(lambda g=g, nodes=nodes: [nodesim.predict(g, nodes=[n]) for n in nodes], 2)
        theirs = timed(lambda G=network, nodes=nodes: [peers.networkx_top(G, n) for n in nodes], 2)
        agree(pl.concat(mine.result)["score"], np.concatenate(theirs.result))
        yield Row(
            "one node", name, *(side._replace(seconds=side.seconds / 20) for side in (mine, theirs))
        )
    g, network = graph("karate"), nx.karate_club_graph()
    unlinked = list(nx.non_edges(network))
    cases = {
        "predict": (
            lambda: nodesim.predict(g)["score"],
            lambda: np.concatenate([peers.networkx_top(network, node) for node in network]),
        ),
        "top=10": (
            lambda: nodesim.predict(g, top=10)["score"],
            lambda: sorted((row[2] for row in nx.resource_allocation_index(network)), reverse=True)[
                :10
            ],
        ),
        "score": (
            lambda: nodesim.score(g, unlinked, "jaccard")["jaccard"],
            lambda: [row[2] for row in nx.jaccard_coefficient(network, unlinked)],
        ),
        "matrix": (
            lambda: nodesim.matrix(g, "jaccard").ravel(),
            lambda: [
                row[2]
                for row in nx.jaccard_coefficient(
                    network, [(u, v) for u in network for v in network]
                )
            ],
        ),
        "backend": tuple(
            lambda backend=backend: [
                row[2] for row in nx.jaccard_coefficient(network, unlinked, backend=backend)
            ]
            for backend in ("nodesim", "networkx")
        ),
    }
    for case, sides in cases.items():
        mine, theirs = (timed(side, 2) for side in sides)
        agree(mine.result, theirs.result)
        yield Row(case, "karate", mine, theirs)


BASELINE = "import numba\n@numba.njit(cache=True)\ndef f(x):\n    return x + 1\nf(1)\n"


def command(*arguments, cache="cache"):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(Path(scratch().name, cache))}
    return subprocess.run(
        [sys.executable, *map(str, arguments)], env=environment, capture_output=True, check=True
    ).stdout


@cache
def karate_command():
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
