"""Node features and the measure `structure`."""

import math
import re
import sys

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networks import KINDS, generate, graph_of
from test_shortcuts import plain_best, skewed

import nodesim


@pytest.mark.parametrize("seed", range(3))
def test_features_against_networkx(seed):
    graph = nx.disjoint_union(
        nx.powerlaw_cluster_graph(80, 3, 0.7, seed), nx.gnm_random_graph(40, 50, seed)
    )
    degrees = {node: math.log1p(degree) for node, degree in graph.degree}
    around = {u: sum(degrees[v] for v in graph[u]) / max(len(graph[u]), 1) for u in graph}
    expected = {
        "degree": list(degrees.values()),
        "triangles": np.log1p(list(nx.triangles(graph).values())),
        "core": np.log1p([nx.core_number(graph)[node] for node in graph]),
        "clustering": list(nx.clustering(graph).values()),
        "neighbor_degrees": np.log1p([sum(len(graph[v]) for v in graph[u]) for u in graph]),
        "degree_hop1": list(around.values()),
        "degree_hop2": [sum(around[v] for v in graph[u]) / max(len(graph[u]), 1) for u in graph],
    }
    table = nodesim.node_features(graph)
    for name, values in expected.items():
        np.testing.assert_allclose(table[name], values, rtol=1e-9, atol=1e-9)
    assert (
        nodesim.node_features(nx.Graph(graph.subgraph(range(80)))).sort("node").equals(table[:80])
    )


def test_nodes_that_a_symmetry_swaps_score_one():
    scores = nodesim.matrix(nx.convert_node_labels_to_integers(nx.grid_2d_graph(7, 7)), "structure")
    for image in (np.arange(49).reshape(7, 7).T.ravel(), np.arange(49)[::-1]):
        assert (scores[np.arange(49), image] == 1).all()
    assert scores[0, 24] < 0.5


@given(st.integers(0, 10**6), st.sampled_from(list(KINDS)), st.integers(1, 18))
@pytest.mark.usefixtures("shortcuts")
def test_counterparts_and_brute_force(seed, kind, k):
    g = graph_of(generate(seed, 60, **KINDS[kind]))
    view = {"side": "source"} if g.bipartite else {}
    assert (
        nodesim.similar(g, "structure", k=k)
        .drop("rank")
        .equals(plain_best(g, "structure", k, **view))
    )
    nodes = (
        {side: -it["node"] for (side,), it in g.node_table.group_by("side")}
        if g.bipartite
        else -g.nodes
    )
    mirrored = g.edges().with_columns(-pl.col("source", "target"))
    copy = nodesim.load(
        mirrored, nodes=nodes, weight=g.weighted, directed=g.directed, bipartite=g.bipartite
    )
    assert (nodesim.similar(g, "structure", other=copy, k=1)["score"] == 1).all()


def test_the_search_on_a_larger_graph():
    g = skewed(0)
    assert nodesim.similar(g, "structure").drop("rank").equals(plain_best(g, "structure", 10))


def test_roles_in_words(cli, saved, monkeypatch):
    edges = [(f"hub{star}", f"leaf{star}-{leaf}") for star in range(6) for leaf in range(5)]
    table = nodesim.roles(edges, classes=2, measure="structure")
    assert table.columns == ["node", "degree", "role", "exemplar"]
    assert table.select(pl.col("node").str.head(3), "role").n_unique() == 2
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = cli(
        "roles", saved("".join(f"{u} {v}\n" for u, v in edges)), "--classes", 2, "-m", "structure"
    )[1]
    assert re.match(r"role 1: 6 nodes like 'hub0'; .*many links", out)


def test_more_roles_than_profiles():
    with pytest.raises(nodesim.ArgumentError, match="the number of different profiles, 2"):
        nodesim.roles([(0, 1), (0, 2)], classes=3)
