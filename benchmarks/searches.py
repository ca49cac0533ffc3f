"""Jobs that search a loaded graph."""

from functools import cache, partial

import graphs
import networkx as nx
import numpy as np
import peers
import polars as pl
from graphs import graph
from jobs import SOCIAL, agree, job, ours, some, spot_check
from timing import Row, timed

import nodesim


@cache
def peer_top10(name, measure):
    g = graph(name)
    timing = timed(partial(peers.topn, peers.adjacency(g), g.nodes, measure))
    return timing._replace(result=timing.result["score"])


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
