"""Jobs for the measures that follow longer walks."""

from functools import partial

import networkx as nx
import numpy as np
import peers
from checks import agree, check_lists
from graphs import graph, public
from jobs import SOCIAL, job, ours, some
from reference import Reference
from timing import Row, timed

import nodesim


def drawn_sources(g):
    """The places of 64 nodes that have an edge."""
    linked = np.flatnonzero(np.diff(g.to_scipy().indptr))
    return np.sort(np.random.default_rng(0).choice(linked, 64, replace=False))


def padded(table, labels):
    """Ten scores for each source, with 0 where fewer are listed."""
    lists = [table.filter(source=label)["score"].to_numpy() for label in labels]
    return np.array([np.pad(scores, (0, 10 - len(scores))) for scores in lists])


@job("Top 10 of 64 nodes by exact `pagerank`", "igraph", least=4, mean=8)
def pagerank(chosen):
    """igraph can be far slower on two threads than on one, so it gets whichever is faster."""
    for name in some(chosen, (*SOCIAL, "ukroad")):
        g, sources = graph(name), drawn_sources(graph(name))
        mine = ours(nodesim.similar, g, "pagerank", nodes=g.nodes.gather(sources))
        walk = partial(peers.igraph_pagerank, peers.igraph_of(g))
        threads = min(
            (1, peers.THREADS), key=lambda n: timed(partial(walk, sources[:1], n)).seconds
        )
        theirs = timed(partial(walk, sources, threads))
        agree(padded(mine.result, g.nodes.gather(sources)), theirs.result, within=1e-8)
        yield Row("pagerank", name, mine, theirs)


@job("Top 10 of 64 nodes by `katz`", "SciPy", least=3)
def katz(chosen):
    for name in some(chosen, (*SOCIAL, "ukroad")):
        g, sources = graph(name), drawn_sources(graph(name))
        mine = ours(nodesim.similar, g, "katz", nodes=g.nodes.gather(sources))
        theirs = timed(partial(peers.scipy_katz, peers.adjacency(g), sources))
        agree(padded(mine.result, g.nodes.gather(sources)), theirs.result)
        yield Row("katz", name, mine, theirs)


@job("All pairs by `simrank`", "NetworkX", least=10)
def simrank(chosen):
    """NetworkX stops when a step changes little, not at a known error, so SciPy is the check."""
    if path := public("linkpred/PB.txt"):
        g = nodesim.load(path, directed=False)
        mine = ours(nodesim.matrix, g, "simrank")
        theirs = timed(partial(nx.simrank_similarity, peers.networkx_of(g), importance_factor=0.8))
        agree(mine.result, Reference(g).simrank(), within=1e-4)
        yield Row("simrank", "PB", mine, theirs)


@job("Top 20 of every user by `rp3`", "similaripy, exact", least=1)
def rp3(chosen):
    """The peer works in float32. Its usual, pruned model gives other scores than the measure's."""
    if path := public("recommend/gowalla-train.txt.gz"):
        g = nodesim.load(path, bipartite=True)
        known = Reference(g)
        bought = peers.adjacency(g)[: known.n_sources, known.n_sources :].astype(np.float32)
        mine = ours(nodesim.predict, g, "rp3", k=20)
        check_lists(known, mine.result, "rp3", unlinked=True, k=20)
        theirs = timed(partial(peers.similaripy_rp3, bought, None))
        best = mine.result.filter(rank=1)["score"]
        np.testing.assert_allclose(best, theirs.result.max(axis=1).toarray().ravel(), rtol=1e-4)
        yield Row("rp3", "gowalla-train", mine, theirs)
        pruned = timed(partial(peers.similaripy_rp3, bought, 100))
        yield Row("rp3", "gowalla-train", mine, pruned, "similaripy, pruned", judged=False)
