"""Agreement with other libraries, where they have the measure."""

from itertools import combinations, product

import igraph
import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.metrics.pairwise import cosine_similarity

import nodesim

GRAPH = nx.powerlaw_cluster_graph(120, 3, 0.4, seed=1)
PAIRS = list(combinations(GRAPH, 2))


@pytest.mark.parametrize(
    ("measure", "function"),
    [
        ("jaccard", nx.jaccard_coefficient),
        ("aa", nx.adamic_adar_index),
        ("ra", nx.resource_allocation_index),
        ("pa", nx.preferential_attachment),
    ],
)
def test_networkx(measure, function):
    expected = [score for _, _, score in function(GRAPH, PAIRS)]
    np.testing.assert_allclose(nodesim.score(GRAPH, PAIRS, measure).to_series(2), expected, 1e-12)


def test_igraph():
    graph = igraph.Graph.from_networkx(GRAPH)
    off_diagonal = ~np.eye(len(GRAPH), dtype=bool)
    for measure, expected in {
        "jaccard": graph.similarity_jaccard(loops=False),
        "sorensen": graph.similarity_dice(loops=False),
        "aa": graph.similarity_inverse_log_weighted(),
        "cn": graph.cocitation(),
    }.items():
        ours = nodesim.matrix(graph, measure)
        np.testing.assert_allclose(ours[off_diagonal], np.array(expected)[off_diagonal], 1e-12)


@pytest.mark.parametrize("direction", ["out", "in"])
def test_directed_jaccard_by_igraph(direction):
    graph = igraph.Graph.from_networkx(nx.gnp_random_graph(60, 0.15, seed=2, directed=True))
    expected = graph.similarity_jaccard(mode=direction, loops=False)
    np.testing.assert_allclose(
        nodesim.matrix(graph, "jaccard", direction=direction), expected, 1e-12
    )


def test_weighted_cosine_by_scikit_learn():
    graph = nx.les_miserables_graph()
    expected = cosine_similarity(nx.to_numpy_array(graph))
    np.testing.assert_allclose(
        nodesim.matrix(nodesim.load(graph, weight=True), "cosine"), expected, 1e-12
    )


@pytest.mark.parametrize(("side", "key"), [("source", "top"), ("target", "bottom")])
def test_one_side_by_networkx_projection(side, key):
    graph = nx.davis_southern_women_graph()
    projected = nx.bipartite.overlap_weighted_projected_graph(graph, graph.graph[key])
    rows = nodesim.similar(graph, min_score=0, side=side).drop("rank").rows()
    assert {frozenset(row[:2]): row[2] for row in rows} == {
        frozenset(row[:2]): row[2] for row in projected.edges(data="weight")
    }


@pytest.mark.parametrize("measure", ["cn", "jaccard", "ra", "pa", "l3", "relative_entropy"])
@pytest.mark.parametrize("directed", [False, True])
def test_metrics_by_scikit_learn(measure, directed):
    graph = nx.gnp_random_graph(50, 0.12, seed=3, directed=True) if directed else GRAPH
    train, hidden = nodesim.split(graph, 0.2, seed=4)
    known, truth = set(train.edges().rows()), set(hidden.rows())
    pairs = [
        p for p in (product(graph, graph) if directed else PAIRS) if p[0] != p[1] and p not in known
    ]
    view = {"direction": "path"} if directed else {}
    scores = nodesim.score(train, pairs, measure, **view).to_series(2).round(11)
    labels = [pair in truth for pair in pairs]
    ours = nodesim.evaluate(graph, measure, holdout=0.2, repeats=1, seed=4)["mean"]
    assert ours[0] == pytest.approx(roc_auc_score(labels, scores), rel=1e-12)
    assert ours[1] == pytest.approx(average_precision_score(labels, scores), rel=1e-12)
