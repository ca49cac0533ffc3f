"""Jobs that set a graph beside one of the same shape and a tenth of the size."""

from functools import partial

import graphs
import numpy as np
import polars as pl
from checks import agree, check_lists, check_overall
from jobs import job, ours
from reference import Reference
from timing import Row

import nodesim

TENTH = "a tenth of the size"
EPSILON = 1e-4


def grown(name, edges, size, cases, **options):
    """Each case takes a graph and its reference, and returns a timing that it has checked."""
    pair = [nodesim.load(edges(graphs.sized(n)), **options) for n in (size, size // 10)]
    sides = [(g, Reference(g)) for g in pair]
    for case, run in cases.items():
        yield Row(case, name, *(run(*side) for side in sides))


def similar(measure, g, known):
    timing = ours(nodesim.similar, g, measure)
    check_lists(known, timing.result, measure)
    return timing


def predict(measure, g, known, top=None):
    timing = ours(nodesim.predict, g, measure, top=top)
    measure = measure or ("l3" if g.bipartite else "ra")
    check = partial(check_overall, top=top) if top else check_lists
    check(known, timing.result, measure, unlinked=True)
    return timing


def leaf_pairs(g, known):
    """As many pairs as leaves."""
    sources, targets = np.random.default_rng(0).integers(1, g.n_nodes, (2, g.n_edges))
    timing = ours(nodesim.score, g, pl.DataFrame({"source": sources, "target": targets}), "l3")
    agree(timing.result["l3"], known.row("l3", 1)[targets])  # all leaves are alike
    return timing


def pushed(g, known):
    """A push falls short of the exact score by at most ε times the sum of the two degrees."""
    timing = ours(nodesim.similar, g, nodesim.measure("pagerank", epsilon=EPSILON))
    for u in known.some_sources(2):
        listed = timing.result.filter(source=known.labels[u])
        scores, targets = listed["score"].to_numpy(), known.places(listed["target"])
        exact, slack = known.pagerank(u), EPSILON * (known.degrees[u] + known.degrees)
        assert (scores <= exact[targets] + 1e-8).all() and (
            scores >= (exact - slack)[targets]
        ).all()
        left_out = np.delete(exact - slack, [u, *targets])
        assert left_out.max() <= (scores[-1] if len(scores) == 10 else 0)
    return timing


@job("Top 10 on a star and a power law", TENTH, most=20)
def growth(chosen):
    cases = {name: partial(similar, name) for name in ("ra", "jaccard", "relative_entropy")}
    yield from grown("star-1M", graphs.star_edges, 1_000_000, cases)
    cases = {"relative_entropy": cases["relative_entropy"]}
    yield from grown("power-law-1M", lambda n: graphs.power_law_edges(n, 10 * n), 1_000_000, cases)


@job("Top 10 by `pagerank:epsilon=1e-4`", TENTH, most=20)
def push(chosen):
    cases = {"pagerank:epsilon=1e-4": pushed}
    yield from grown("power-law-100k", lambda n: graphs.power_law_edges(n, 5 * n), 100_000, cases)


@job("Purchases, a few large groups, and `l3` on a star", TENTH, most=25)
def shapes(chosen):
    cases = {"predict": partial(predict, None), "top=1000": partial(predict, None, top=1000)}
    yield from grown("purchases-200k", graphs.purchase_edges, 200_000, cases, bipartite=True)
    cases = {"predict": partial(predict, None), "similar": partial(similar, "jaccard")}
    for groups in (60, 200):
        edges = partial(graphs.group_edges, groups=groups)
        yield from grown(f"{groups}-groups-200k", edges, 200_000, cases)
    cases = {"l3": partial(predict, "l3"), "l3 of given pairs": leaf_pairs}
    yield from grown("star-200k", graphs.star_edges, 200_000, cases)
