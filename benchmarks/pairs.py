"""Jobs that score given pairs."""

from functools import cache, partial

import networkx as nx
import numpy as np
import peers
import polars as pl
from graphs import graph
from jobs import SOCIAL, agree, job, ours, some
from timing import Row, timed

import nodesim

PAIRS = 1_000_000


@cache
def shuffled_pairs(name):
    """Places of a million pairs: half are edges, half are random."""
    g, rng = graph(name), np.random.default_rng(0)
    edges = np.column_stack(g.edge_positions()[:2])[rng.integers(0, g.n_edges, PAIRS // 2)]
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


@job("A million shuffled pairs", "python-graphblas", 3, mean=6)
def pairs(chosen):
    """The peer is given places, not labels."""
    for name in chosen:
        a = peers.adjacency(graph(name))
        loaded = peers.graphblas_matrix(a), np.maximum(np.diff(a.indptr), 1)
        theirs = timed(partial(peers.masked_product, *loaded, *shuffled_pairs(name)))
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
