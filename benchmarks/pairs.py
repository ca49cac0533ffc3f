"""Jobs that score given pairs."""

from functools import cache, partial

import networkx as nx
import numpy as np
import peers
import polars as pl
from checks import agree
from graphs import graph, sized
from jobs import CLASSIC, SOCIAL, job, ours, some
from reference import Reference
from timing import Row, timed

import nodesim

PAIRS = 1_000_000


@cache
def shuffled_pairs(name):
    """Places of a million pairs: half are edges, half are random."""
    g, rng = graph(name), np.random.default_rng(0)
    half = sized(PAIRS) // 2
    edges = np.column_stack(g.edge_positions()[:2])[rng.integers(0, g.n_edges, half)]
    pairs = np.vstack([edges, rng.integers(0, g.n_nodes, (half, 2))])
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


@job("A million given pairs by `ra`", "GraphBLAS with our glue", least=3, mean=6)
def pairs(chosen):
    """The peer is given places, not labels."""
    for name in chosen:
        a = peers.adjacency(graph(name))
        loaded = peers.graphblas_matrix(a), np.maximum(np.diff(a.indptr), 1)
        theirs = timed(partial(peers.masked_product, *loaded, *shuffled_pairs(name)))
        mine = ours(nodesim.score, graph(name), labelled_pairs(name), "ra")
        agree(mine.result["resource_allocation"], theirs.result["score"])
        yield Row("ra", name, mine, theirs)
        weighted, mask, _, _ = peers.product_inputs(*loaded, *shuffled_pairs(name))
        alone = timed(partial(peers.product_alone, loaded[0], weighted, mask))
        yield Row("ra", name, mine, alone, "GraphBLAS, the product alone", judged=False)


@job("A million given pairs by Jaccard", "igraph and NetworKit", least=3)
def other_pairs(chosen):
    """igraph has one thread."""
    for name in some(chosen, SOCIAL[:2]):
        g, listed = graph(name), list(map(tuple, shuffled_pairs(name).T.tolist()))
        mine = ours(nodesim.score, g, labelled_pairs(name), "jaccard")
        theirs = timed(partial(peers.igraph_of(g).similarity_jaccard, pairs=listed, loops=False))
        agree(mine.result["jaccard"], theirs.result)
        yield Row("jaccard", name, mine, theirs, "igraph")
        theirs = timed(partial(peers.networkit_jaccard, peers.networkit_of(g), listed))
        distinct = mine.result.filter(pl.col("source") != pl.col("target"))["jaccard"]
        agree(distinct.sum(), sum(score for (u, v), score in theirs.result if u != v))
        yield Row("jaccard", name, mine, theirs, "NetworKit")


@job("A million pairs through the NetworkX backend", "NetworkX", least=10)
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


@job("A million pairs by all six measures", "`ra` alone", most=1.5)
def six_measures(chosen):
    for name in chosen:
        one = ours(nodesim.score, graph(name), labelled_pairs(name), "ra")
        six = ours(nodesim.score, graph(name), labelled_pairs(name))
        known = Reference(graph(name)).pairs(*shuffled_pairs(name)[:, :2000])
        agree(one.result["resource_allocation"][:2000], known["ra"])
        for column, measure in enumerate(CLASSIC, 2):
            agree(six.result[:2000, column], known[measure])
        yield Row("six", name, six, one)
