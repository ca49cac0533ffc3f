"""Jobs that search a loaded graph."""

from functools import partial

import numpy as np
import peers
import polars as pl
from checks import agree, check_auc, check_lists, check_overall, check_suggestions
from graphs import GENERATED, graph
from jobs import CLASSIC, SOCIAL, job, ours, peer_top10, some
from reference import Reference
from timing import Row, timed

import nodesim


@job("Top 10 of every node", "sparse_dot_topn", least=4, mean=9)
def top10(chosen):
    """The peer cannot rank by Sørensen or Jaccard, so it is given only their counts to do."""
    for name in chosen:
        known = Reference(graph(name))
        for measure in CLASSIC:
            product = "cn" if measure in ("sorensen", "jaccard") else measure
            mine, theirs = ours(nodesim.similar, graph(name), measure), peer_top10(name, product)
            if product == measure:
                agree(mine.result["score"], theirs.result)
            check_lists(known, mine.result, measure)
            yield Row(measure, name, mine, theirs)


@job("Top 10 unlinked by `ra`", "sparse_dot_topn", least=3)
def predict(chosen):
    """The peer cannot leave out linked pairs, and is spared that work."""
    for name in some(chosen, SOCIAL):
        mine = ours(nodesim.predict, graph(name))
        check_lists(Reference(graph(name)), mine.result, "ra", unlinked=True)
        yield Row("ra", name, mine, peer_top10(name, "ra"))


@job("The best pairs overall, by Jaccard", "top 10 of every node", most=1)
def overall(chosen):
    """`min_score` is left out where it lists more rows than the top 10 do."""
    for name in chosen:
        each = ours(nodesim.similar, graph(name))
        best = ours(nodesim.similar, graph(name), top=10_000)
        known = Reference(graph(name))
        check_lists(known, each.result, "jaccard")
        check_overall(known, best.result, "jaccard", top=10_000)
        yield Row("top=10000", name, best, each)
        if len(nodesim.similar(graph(name), top=len(each.result), min_score=0.5)) < len(
            each.result
        ):
            above = ours(nodesim.similar, graph(name), min_score=0.5)
            check_overall(known, above.result, "jaccard", least=0.5)
            yield Row("min_score=0.5", name, above, each)


@job("`l3`, `pa`, `explain`, `probability`, `matrix`", "SciPy and sparse_dot_topn", least=2)
def others(chosen):
    """The matrices are Jaccard's: sparse for 10,000 rows, dense for 2,000."""
    for name in some(chosen, ("email-Enron", "marvel-bipartite", "ukroad")):
        g = graph(name)
        a, labels, known = peers.adjacency(g), g.nodes, Reference(g)
        mine, theirs = ours(nodesim.predict, g, "l3"), timed(partial(peers.scipy_l3, a, labels))
        both = mine.result.join(theirs.result, on=["source", "target"])
        assert len(both) > len(labels)
        agree(both["score"], both["score_right"])
        check_lists(known, mine.result, "l3", unlinked=True)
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
        rows = mine.result.sample(2000, seed=0)
        agree(rows["shared_count"], known.pairs(*known.ends(rows))["cn"])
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


@job("Weighted, directed and bipartite graphs, top 10", "the plain graph", most=2)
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
        known = {kind: Reference(g) for kind, g in {"plain": plain, **made}.items()}
        for measure in ("ra", "jaccard", "cosine"):
            base = ours(nodesim.similar, plain, measure)
            check_lists(known["plain"], base.result, measure)
            for kind, g in made.items():
                mine = ours(nodesim.similar, g, measure)
                check_lists(known[kind], mine.result, measure)
                yield Row(f"{kind}: {measure}", name, mine, base)


@job("Exact `evaluate` of `ra`, one split", "sparse_dot_topn's top 10", least=2.5)
def evaluate(chosen):
    for name in some(chosen, SOCIAL):
        mine = ours(nodesim.evaluate, graph(name), "ra", repeats=1)
        check_auc(graph(name), (mine.result, ["ra"]))
        yield Row("ra", name, mine, peer_top10(name, "ra"))


@job("`evaluate` of the six classic measures", "`ra` alone", most=2.5)
def evaluate_six(chosen):
    for name in some(chosen, SOCIAL):
        one = ours(nodesim.evaluate, graph(name), "ra", repeats=1)
        six = ours(nodesim.evaluate, graph(name), list(CLASSIC), repeats=1)
        check_auc(graph(name), (one.result, ["ra"]), (six.result, CLASSIC))
        yield Row("six", name, six, one)


@job("Top 10 by `relative_entropy`", "sparse_dot_topn's `ra`", least=1 / 2, mean=1)
def entropy(chosen):
    for name in chosen:
        mine = ours(nodesim.similar, graph(name), "relative_entropy")
        check_lists(Reference(graph(name)), mine.result, "relative_entropy")
        yield Row("relative_entropy", name, mine, peer_top10(name, "ra"))


@job("Fitting `learned`, and every node's top 10", "sparse_dot_topn's `ra`", most=50, mean=20)
def learned(chosen):
    for name in chosen:
        if name not in GENERATED and graph(name).n_edges >= 100_000:
            mine = ours(nodesim.predict, graph(name), "learned")
            check_suggestions(Reference(graph(name)), mine.result)
            yield Row("learned", name, mine, peer_top10(name, "ra"))
