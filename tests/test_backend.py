"""The NetworkX backend."""

import os
import re
import subprocess
import sys

import networkx as nx
import pytest

FUNCTIONS = [
    nx.jaccard_coefficient,
    nx.adamic_adar_index,
    nx.resource_allocation_index,
    nx.preferential_attachment,
]
every_function = pytest.mark.parametrize("function", FUNCTIONS)
pytestmark = pytest.mark.filterwarnings("ignore:.*cache")


def outcome(function, graph, pairs, backend):
    rows = []
    try:
        for row in function(graph, pairs, backend=backend):
            rows.append((*row[:2], round(row[2], 12)))
    except Exception as error:
        rows.append((type(error), str(error)))
    return rows


@every_function
@pytest.mark.parametrize(
    "pairs",
    [
        None,
        [],
        [(3, 2), (2, 3), (3, 2)],
        [(1, "1"), ((0, 0), 1), ("lone", "lone")],
        [(5, 5), (0, 0), (2, 3)],
        [(2, 3), (2, "oak"), ("elm", 2)],
        [(2, [])],
        [(2, 3, 4)],
        {(2, 3): 1},
    ],
)
def test_results_order_and_errors_are_networkx_own(function, pairs):
    graph = nx.karate_club_graph()
    graph.add_edges_from([("1", 2), ((0, 0), 2)])
    graph.add_node("lone")
    assert outcome(function, graph, pairs, "nodesim") == outcome(function, graph, pairs, "networkx")


def test_attachment_is_whole_numbers():
    ((_, _, score),) = nx.preferential_attachment(nx.path_graph(4), [(1, 2)], backend="nodesim")
    assert (score, type(score)) == (4, int)


def test_an_iterator_of_pairs_is_not_lost():
    rows = nx.jaccard_coefficient(nx.path_graph(3), iter([(0, 2)]), backend="nodesim")
    assert list(rows) == [(0, 2, 1)]


@every_function
def test_what_is_declined(function):
    with pytest.raises(NotImplementedError):
        function(nx.Graph([(0, 0), (0, 1)]), backend="nodesim")
    with pytest.raises(nx.NetworkXNotImplemented):
        function(nx.DiGraph([(0, 1)]), backend="nodesim")


def test_networkx_own_tests_pass_without_fallback(tmp_path):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("NETWORKX")
    }
    out = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-v",
            "-p",
            "no:cacheprovider",
            "--pyargs",
            "networkx.algorithms.tests.test_link_prediction",
        ],
        env={**environment, "NETWORKX_TEST_BACKEND": "nodesim"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    assert set(re.findall(r"::Test\S+ (\w+)", out)) == {"PASSED"}
    if nx.__version__ == "3.6.1":
        assert "97 passed" in out


@pytest.mark.parametrize(
    "function",
    [
        nx.cn_soundarajan_hopcroft,
        nx.ra_index_soundarajan_hopcroft,
        nx.within_inter_cluster,
        nx.common_neighbor_centrality,
    ],
)
def test_communities_and_closeness(function):
    graph = nx.karate_club_graph()
    graph.add_edge("a", "b")
    nx.set_node_attributes(graph, {node: len(str(node)) for node in graph}, "community")
    pairs = [(u, v) for u in graph for v in graph if u != v]
    for _ in range(2):
        assert outcome(function, graph, pairs, "nodesim") == outcome(
            function, graph, pairs, "networkx"
        )
        graph.nodes[5].pop("community", None)


def test_a_view_follows_its_graph():
    graph = nx.path_graph(4)
    view = graph.subgraph(graph)
    for _ in range(2):
        ours, theirs = (outcome(FUNCTIONS[0], view, [(0, 2)], b) for b in ("nodesim", "networkx"))
        assert ours == theirs
        graph.add_edge(0, 3)


def test_small_calls_are_left_to_networkx():
    graph = nx.path_graph(1000)
    with nx.config.backend_priority(algos=["nodesim"]):
        list(nx.jaccard_coefficient(graph, [(0, 2)]))
        assert not graph.__networkx_cache__
        list(nx.jaccard_coefficient(graph, [(0, 2)] * 1000))
        assert graph.__networkx_cache__
