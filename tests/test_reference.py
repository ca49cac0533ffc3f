"""Every measure and query against the naive reference, on every kind of graph.

Scores are checked to rounding. Selection is then checked exactly, ties included, from those scores.
"""

import random
from itertools import product

import naive
import numpy as np
import pytest
from networks import KINDS, ends_of, generate, graph_of, views

import nodesim

SEEDS = range(4)
every_kind = pytest.mark.parametrize("kind", KINDS)
every_measure = pytest.mark.parametrize("measure", naive.MEASURES)


def cases(kind, seeds=SEEDS, size=16):
    for seed in seeds:
        network = generate(seed, size, **KINDS[kind])
        graph = graph_of(network)
        for view in views(network):
            yield network, graph, view


def close(expected):
    return pytest.approx(expected, rel=1e-11, abs=1e-13)


@every_kind
@every_measure
def test_score_and_matrix(kind, measure):
    for network, graph, view in cases(kind):
        sources, targets = ends_of(network, view, across=measure in naive.ACROSS)
        pairs = list(product(sources, targets))
        random.Random(0).shuffle(pairs)
        direction = view.get("direction", "out")
        table = nodesim.score(graph, pairs, measure, **view)
        assert table.select("source", "target").rows() == pairs
        assert table[measure].to_list() == close(
            [network.score(measure, *p, direction) for p in pairs]
        )

        scores = dict(zip(pairs, table[measure], strict=True))
        expected = np.array([[scores[u, v] for v in targets] for u in sources])
        dense = nodesim.matrix(graph, measure, **view)
        np.testing.assert_allclose(dense, expected, rtol=1e-12 if measure == "l3" else 0)
        assert np.array_equal(nodesim.matrix(graph, measure, sparse=True, **view).toarray(), dense)
        rows, columns = [3, 0, 3], [5, 1, 1, 2]
        chosen = {"nodes": [sources[i] for i in rows], "among": [targets[i] for i in columns]}
        assert np.array_equal(
            nodesim.matrix(graph, measure, **chosen, **view), dense[rows][:, columns]
        )


@every_kind
def test_all_measures_from_one_scan(kind):
    for network, graph, view in cases(kind):
        pairs = list(product(*ends_of(network, view, across=False)))
        together = nodesim.score(graph, pairs, naive.OVERLAP, **view)
        for measure in naive.OVERLAP:
            assert together[measure].equals(nodesim.score(graph, pairs, measure, **view)[measure])


@every_kind
@every_measure
def test_drop_edge_equals_deleting_the_edge(kind, measure):
    for network, graph, view in cases(kind, size=10):
        pairs = list(product(*ends_of(network, view, across=measure in naive.ACROSS)))
        direction = view.get("direction", "out")
        expected = [network.without(*pair).score(measure, *pair, direction) for pair in pairs]
        assert nodesim.score(graph, pairs, measure, drop_edge=True, **view)[
            measure
        ].to_list() == close(expected)


def candidate_scores(network, graph, measure, view, across):
    sources, targets = ends_of(network, view, across)
    direction = view.get("direction", "out")
    if network.n_sources is not None and across != (measure in naive.ACROSS):
        # `matrix` does not pair these sides, so take the nodes as those of a plain graph.
        graph, view = nodesim.load(graph, bipartite=False), {}
    grid = nodesim.matrix(graph, measure, nodes=sources, among=targets, **view)
    scores = dict(zip(product(sources, targets), grid.ravel().tolist(), strict=True))
    sample = list(scores)[::37]
    assert [scores[pair] for pair in sample] == close(
        [network.score(measure, *p, direction) for p in sample]
    )
    return sources, targets, scores


def check_selections(network, graph, measure, view, query, selections):
    predicting, bipartite = query is nodesim.predict, network.n_sources is not None
    if bipartite and (measure in naive.OVERLAP if predicting else measure == "l3"):
        with pytest.raises(nodesim.ArgumentError, match="always 0"):
            query(graph, measure, **view)
        return
    sources, targets, scores = candidate_scores(network, graph, measure, view, predicting)
    ordered = network.directed and (predicting or view["direction"] == "path" or measure == "l3")
    middle = float(np.median([score for score in scores.values() if score] or [1]))
    rng = random.Random(1)
    some = {"nodes": rng.sample(sources, 5), "among": rng.sample(targets, 6)}
    for selection, limits in product(selections(middle), [{}, {"nodes": some["nodes"]}, some]):
        asked = product(limits.get("nodes", sources), limits.get("among", targets))
        allowed = {
            (u, v): scores[u, v] for u, v in asked if not (predicting and v in network.out[u])
        }
        expected = naive.select(
            network, allowed, ordered=ordered, zeros=measure == "relative_entropy", **selection
        )
        rows = query(graph, measure, **selection, **limits, **view).rows()
        if measure == "l3" and "k" not in selection and not network.directed:
            # Its two ends add a pair's paths in different orders, so ties hold only to rounding.
            near = [row for row in (*rows, *expected) if row[2] == close(middle)]
            if not (near and "min_score" in selection):
                assert [row[2] for row in rows] == close([row[2] for row in expected])
            assert [row[2] for row in rows] == close([allowed[row[:2]] for row in rows])
            assert len({frozenset(row[:2]) for row in rows}) == len(rows)
        else:
            assert rows == expected, (selection, limits, view)


def usual_selections(middle):
    return [
        {"k": 1},
        {"k": 3},
        {"k": 100},
        {"top": 7},
        {"min_score": middle},
        {"k": 2, "min_score": middle},
        {"top": 20, "min_score": middle},
    ]


@every_kind
@every_measure
@pytest.mark.parametrize("query", [nodesim.similar, nodesim.predict], ids=["similar", "predict"])
@pytest.mark.usefixtures("shortcuts")
def test_selection_with_shortcuts(kind, measure, query):
    for network, graph, view in cases(kind):
        check_selections(network, graph, measure, view, query, usual_selections)


@pytest.mark.parametrize("kind", ["plain", "weighted"])
@every_measure
def test_selection_on_larger_graphs(kind, measure):
    """Large enough for a heap of more than 48 targets and for a tree of several leaves."""
    for network, graph, view in cases(kind, seeds=[2, 3], size=70):
        check_selections(
            network,
            graph,
            measure,
            view,
            nodesim.similar,
            lambda _: [{"k": 4}, {"k": 50}, {"top": 60}],
        )


@every_kind
@pytest.mark.parametrize("measure", ["common_neighbors", "resource_allocation", "cosine"])
def test_explain(kind, measure):
    for network, graph, view in cases(kind):
        for u, v, _, _, count, shared in nodesim.similar(
            graph, measure, k=4, explain=True, **view
        ).rows():
            terms = network.terms(measure, u, v, view.get("direction", "out"))
            best = sorted(terms, key=lambda z: (-round(terms[z], 13), network.standing[z]))
            assert (count, shared) == (len(terms), best[:5])


@pytest.mark.parametrize("kind", ["bipartite", "weighted-bipartite"])
def test_explain_across_names_the_first_steps(kind):
    for network, graph, view in cases(kind):
        for u, v, _, _, count, shared, _ in nodesim.predict(graph, explain=True, **view).rows():
            parts = network.paths(u, v)
            assert count == len(parts)
            assert [parts[x] for x in shared] == close(sorted(parts.values(), reverse=True)[:5])


@every_kind
def test_profiles_and_roles(kind):
    for network, graph, _ in cases(kind):
        table = nodesim.profiles(graph)
        assert table["node"].to_list() == network.nodes
        assert table["degree"].to_list() == [len(network.around(u)) for u in network.nodes]
        for node, profile in table.select("node", "profile").rows():
            assert profile == close(network.profile(node))

        roles = nodesim.roles(graph)
        nodes, twin = roles["node"].to_list(), dict(roles.select("node", "twin_group").rows())
        sums = [
            sum(network.score("relative_entropy", u, v) for v in nodes if v != u) for u in nodes
        ]
        assert roles["similarity_sum"].to_list() == close(sums)
        assert roles["similarity_sum"].is_sorted(descending=True)
        for u, v in product(nodes, nodes):
            assert (twin[u] == twin[v]) == (network.profile(u) == close(network.profile(v)))


@every_kind
@pytest.mark.parametrize("measure", naive.MEASURES[:-1])
def test_proportional_probability(kind, measure):
    for network, graph, view in cases(kind):
        if network.n_sources is not None and measure in naive.OVERLAP:
            continue
        direction = view.get("direction", "out")
        pairs = [
            (u, v)
            for u, v in product(*ends_of(network, view, True))
            if u != v and v not in network.out[u]
        ]
        if not network.directed and network.n_sources is None:
            pairs = [(u, v) for u, v in pairs if u < v]
        total = sum(network.score(measure, *pair, direction) for pair in pairs)
        table = nodesim.predict(
            graph, measure, k=2, probability="proportional", missing=0.2, **view
        )
        absent = len(network.edges) * 0.2 / 0.8
        assert table["probability"].to_list() == close(
            [min(1, absent * s / total) for s in table["score"]]
        )


@every_kind
@every_measure
@pytest.mark.usefixtures("shortcuts")
def test_evaluate(kind, measure):
    for network, graph, view in cases(kind, size=12):
        if len(network.edges) < 4 or (network.n_sources is not None and measure in naive.OVERLAP):
            continue
        hidden = nodesim.split(graph, 0.3, seed=5)[1].select("source", "target").rows()
        train = network
        for edge in hidden:
            train = train.without(*edge)
        sources, targets = ends_of(network, view, across=True)
        scores = {
            (u, v): train.score(measure, u, v, view.get("direction", "out"))
            for u, v in product(sources, targets)
            if u != v and v not in train.out[u]
        }
        positives = [(u, v) for u, v in scores if v in network.out[u]]
        negatives = [(u, v) for u, v in scores if v not in network.out[u]]
        rivals = [(scores[p], [scores[n] for n in negatives if n[0] == p[0]]) for p in positives]
        if not network.directed and network.n_sources is None:
            positives, negatives = (
                [(u, v) for u, v in pairs if u < v] for pairs in (positives, negatives)
            )
        expected = naive.metrics(
            [scores[p] for p in positives], [scores[n] for n in negatives], rivals, 2
        )
        table = nodesim.evaluate(graph, measure, holdout=0.3, repeats=1, seed=5, k=2, **view)
        assert dict(table[:5].select("metric", "mean").rows()) == close(expected)
