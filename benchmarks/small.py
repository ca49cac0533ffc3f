"""Jobs that ask a small question of a graph that has answered before."""

from functools import partial

import networkx as nx
import numpy as np
import peers
import polars as pl
from checks import agree, check_lists
from graphs import graph
from jobs import job, some
from reference import Reference
from timing import Row, timed

import nodesim

GRAPHS = ("gowalla", "facebook-links", "ukroad")


def one_by_one(g, nodes, **options):
    """The mean time for one node."""
    ask = partial(nodesim.predict, g, threads=peers.THREADS, **options)
    ask(nodes=nodes[:1])
    timing = timed(lambda: [ask(nodes=[node]) for node in nodes])
    return timing._replace(seconds=timing.seconds / len(nodes), result=pl.concat(timing.result))


@job("One node with `among=` or `probability=`", "the plain query", most=10)
def one_node(chosen):
    """`among` is a tenth of the nodes. The graph keeps calibrations from the run before."""
    for name in some(chosen, GRAPHS):
        g, known = graph(name), Reference(graph(name))
        nodes, among = g.nodes.sample(20, seed=0), g.nodes.sample(fraction=0.1, seed=1)
        check = partial(
            check_lists, known, measure="ra", unlinked=True, sources=known.places(nodes)
        )
        plain = one_by_one(g, nodes.to_list())
        check(plain.result)
        mine = one_by_one(g, nodes.to_list(), among=among)
        check(mine.result, among=known.places(among))
        yield Row("among", name, mine, plain)
        for rule in ("proportional", "calibrated"):
            mine = one_by_one(g, nodes.to_list(), probability=rule)
            check(mine.result)
            assert mine.result["probability"].is_between(0, 1).all()
            yield Row(rule, name, mine, plain)


@job("Small queries, warm", "NetworkX", least=1)
def small(chosen):
    """One node is the mean over 20 random ones, on a graph that has answered before."""
    for name in some(chosen, GRAPHS):
        g = graph(name)
        network, nodes = peers.networkx_of(g), g.nodes.sample(20, seed=0).to_list()
        mine = one_by_one(g, nodes)
        theirs = timed(lambda G=network, nodes=nodes: [peers.networkx_top(G, n) for n in nodes], 2)
        agree(mine.result["score"], np.concatenate(theirs.result))
        yield Row("one node", name, mine, theirs._replace(seconds=theirs.seconds / len(nodes)))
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
