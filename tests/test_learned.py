"""The learned measure: its features by hand, no leak, and one score from every query."""

import pickle

import networkx as nx
import numpy as np
import polars as pl
import pytest
from networks import KINDS, generate, graph_of

import nodesim
from nodesim import ArgumentError, NodesimWarning
from nodesim.families.learned import boosting
from nodesim.families.learned import measure as learned
from nodesim.families.learned.forest import chances

NETWORK = nx.powerlaw_cluster_graph(400, 4, 0.6, seed=0)
pytestmark = pytest.mark.filterwarnings("ignore:learned's metrics are estimated")


@pytest.fixture(scope="module")
def model():
    return nodesim.learn(NETWORK)


def means(table):
    return dict(table["metric", "mean"].rows())


def test_features_against_networkx():
    graph = nx.gnm_random_graph(30, 70, seed=1)

    def ties(u, v):
        return len({*graph[u]} & {*graph[v]})

    def cosine(u, v):
        return ties(u, v) / (len(graph[u]) * len(graph[v])) ** 0.5

    pairs = [(u, v) for u, v in nx.non_edges(graph) if 0 < len(graph[u]) < len(graph[v])]
    for row in nodesim.pair_features(graph, pairs).iter_rows(named=True):
        u, v = row["source"], row["target"]
        shared = graph.subgraph(nx.common_neighbors(graph, u, v))
        expected = {
            "common_neighbors": len(shared),
            "resource_allocation": sum(1 / len(graph[z]) for z in shared),
            "paths_3": sum(graph.has_edge(x, y) for x in graph[u] for y in graph[v]),
            "l3": nodesim.score(graph, [(u, v)], "l3")[0, 2],
            "density_shared": nx.density(shared) if len(shared) > 1 else -1,
            "hops": nx.shortest_path_length(graph, u, v),
            "clustering_a": nx.clustering(graph, u),
            "degree_b": len(graph[v]),
            "local_allocation": sum(shared.degree[z] / len(graph[z]) for z in shared),
            "tie_least": sum(min(ties(u, z), ties(v, z)) / len(graph[z]) for z in shared),
            "shared_clustering": sum(nx.clustering(graph, shared).values()),
            "coverage_a": np.mean([ties(u, y) > 0 for y in graph[v]]),
            "coverage_b": np.mean([ties(v, x) > 0 for x in graph[u]]),
            "neighbor_log_degree_a": np.mean([np.log(len(graph[x])) for x in graph[u]]),
            "mean_cosine_a": np.mean([cosine(u, y) for y in graph[v]]),
            "max_cosine_b": max(cosine(v, x) for x in graph[u]),
        }
        assert {name: row[name] for name in expected} == pytest.approx(expected, rel=1e-6)


def test_low_rank_features_against_numpy():
    """Eight groups stand clear of the rest of the spectrum, so the iteration converges."""
    graph = nx.planted_partition_graph(8, 30, 0.7, 0.02, seed=0)
    matrix = nx.to_numpy_array(graph, range(240))
    values, vectors = np.linalg.eigh(matrix / np.outer(*[matrix.sum(0) ** 0.25] * 2))
    expected = (vectors[:, -8:] * values[-8:]) @ vectors[:, -8:].T
    rows = nodesim.pair_features(graph, list(nx.non_edges(graph))[::20])
    assert rows["low_rank_8"].to_numpy() == pytest.approx(
        expected[rows["source"], rows["target"]], abs=1e-3
    )


def test_features_are_the_same_from_either_end_beside_a_hub():
    """From a small end the hub's list is searched, and from the hub every list is scanned."""
    graph = nx.barabasi_albert_graph(3000, 1, seed=0)
    graph.add_edges_from((3000, v) for v in range(0, 3000, 3))
    pairs = [(u, 3000) for u in range(1, 3000, 3)]
    ours, theirs = (
        nodesim.pair_features(graph, it)[:, 2:].to_numpy()
        for it in (pairs, [pair[::-1] for pair in pairs])
    )
    np.testing.assert_allclose(ours, theirs, rtol=1e-6)


def test_boosting_recovers_known_odds_behind_offsets():
    rng = np.random.default_rng(0)
    rows, offsets = rng.integers(0, 8, (40_000, 5)).astype(np.float32), rng.normal(0, 1, 40_000)
    logits = np.where((rows[:, 1] > 3) & (rows[:, 3] < 2), 1.0, -2.0)
    labels = rng.random(40_000) < 1 / (1 + np.exp(-logits - offsets))
    forest, gains = boosting.fit(rows, labels, offsets, 0)
    assert np.abs(chances(forest, rows) - 1 / (1 + np.exp(-logits))).mean() < 0.015
    assert gains[[1, 3]].sum() > 0.95 * gains.sum()
    assert np.array_equal(chances(forest, rows[37:140]), chances(forest, rows)[37:140])


@pytest.mark.parametrize("kind", KINDS)
def test_a_linked_pair_is_seen_without_its_edge(kind):
    network = generate(1, 20, **KINDS[kind])
    for edge in list(network.edges)[:3]:
        ours, theirs = (
            nodesim.pair_features(graph_of(it), [edge]) for it in (network, network.without(*edge))
        )
        assert ours.equals(theirs)


def test_one_score_from_every_query_end_and_thread(model):
    rows = nodesim.predict(NETWORK, model, explain=True, threads=2)
    assert rows["score"].is_between(0, 1, closed="none").all()
    assert rows.equals(nodesim.predict(NETWORK, "learned", explain=True, threads=1))
    for pairs in (rows[:, :2], rows.select(source="target", target="source")):
        assert nodesim.score(NETWORK, pairs, model)["learned"].to_list() == rows["score"].to_list()
    one = nodesim.predict(NETWORK, pickle.loads(pickle.dumps(model)), nodes=[7], explain=True)
    assert one.equals(rows.filter(source=7))


def test_a_model_serves_other_graphs_of_its_kind(model):
    assert model.importance["importance"].sum() == pytest.approx(1)
    assert {*model.importance["feature"]} == {*nodesim.pair_features(NETWORK, []).columns[2:]}
    assert len(nodesim.predict(nx.path_graph(5), model, k=1)) == 5
    with pytest.raises(ArgumentError, match="learned from a plain graph"):
        nodesim.predict(nx.DiGraph(NETWORK), model)
    with pytest.raises(ArgumentError, match="needs 50 edges"):
        nodesim.learn(nx.path_graph(50))


def test_nothing_is_learned_from_a_random_graph():
    g = nx.gnm_random_graph(1000, 6000, seed=0)
    assert means(nodesim.evaluate(g, "learned", repeats=1))["auc"] == pytest.approx(0.5, abs=0.04)


def test_it_beats_single_measures_whatever_the_labels():
    lattice = nx.convert_node_labels_to_integers(nx.grid_2d_graph(25, 25))
    train, hidden = nodesim.split(lattice)
    names = dict(enumerate(np.random.default_rng(0).permutation(625).tolist()))
    renamed = nx.relabel_nodes(train.to_networkx(), names)
    ours = means(nodesim.evaluate(train, "learned", test=hidden))
    theirs = means(
        nodesim.evaluate(
            nx.Graph(sorted(renamed.edges)), "learned", test=hidden.select(pl.all().replace(names))
        )
    )
    assert ours == pytest.approx(theirs, abs=0.1)
    assert ours["mrr"] > 1.5 * means(nodesim.evaluate(train, "l3", test=hidden))["mrr"]


def test_estimates_agree_with_all_pairs(monkeypatch):
    train, hidden = nodesim.split(NETWORK)
    model = nodesim.learn(train)

    def each_pair(g, pairs):
        free = nodesim.score(g, pairs, "cn", show="linked")["linked"].not_().to_numpy()
        scores = np.zeros(len(pairs))
        scores[free] = nodesim.score(g, pairs.filter(free), model)["learned"]
        return scores

    exact = nodesim.evaluate(train, each_pair, test=hidden)["mean"][:5].to_list()
    assert nodesim.evaluate(train, model, test=hidden)["mean"][:5].to_list() == pytest.approx(exact)
    monkeypatch.setattr(learned, "SAMPLED_PAIRS", 20_000)
    with pytest.warns(NodesimWarning, match="estimated"):
        assert nodesim.evaluate(train, model, test=hidden)["mean"][:5].to_list() == pytest.approx(
            exact, abs=0.02
        )


def test_it_learns_from_time():
    """Each day's new links are among a few nodes, which only their recent edges give away."""
    rng = np.random.default_rng(0)
    busy = rng.permutation(np.tile(np.arange(300), 2))
    rows = [
        (*rng.choice(busy[day // 2 : day // 2 + 60], 2), day)
        for day in range(1000)
        for _ in range(3)
    ]
    g = nodesim.load(pl.DataFrame(rows, ["u", "v", "day"], orient="row"), time="day")
    table = nodesim.evaluate(g, "learned,ra,l3,pa", by="time").filter(metric="auc")
    assert table["mean"][0] > table["mean"][1:].max()
    assert "last_age_a" in nodesim.learn(g).importance["feature"]


def test_a_model_is_not_tested_on_edges_that_it_learned_from(model):
    train, hidden = nodesim.split(NETWORK)
    ours = nodesim.learn(train)
    for g, measure, test in [(NETWORK, model, None), (train, model, hidden), (NETWORK, ours, None)]:
        with pytest.raises(ArgumentError, match='pass "learned"'):
            nodesim.evaluate(g, pickle.loads(pickle.dumps(measure)), test=test)
    fresh = nodesim.evaluate(train, "learned", test=hidden)
    assert nodesim.evaluate(train, ours, test=hidden).equals(fresh)
    other = nx.powerlaw_cluster_graph(400, 4, 0.6, seed=1)
    assert means(nodesim.evaluate(other, model, repeats=1))["auc"] > 0.7


@pytest.mark.parametrize(("limit", "rows"), [({"top": 200}, 200), ({"k": 5}, 1000)])
def test_calibration_promises_nothing_in_a_random_graph(limit, rows):
    g = nx.gnm_random_graph(200, 720, seed=0)
    table = nodesim.predict(g, "learned", probability="calibrated", **limit)
    # 80 links are missing, and every one of 19,180 pairs is as likely.
    assert table["probability"].sum() == pytest.approx(rows * 80 / 19_180, abs=3)


@pytest.mark.parametrize(("size", "pairs"), [(0, []), (3, [(0, 1)])])
def test_features_of_a_graph_without_edges(size, pairs):
    table = nodesim.pair_features(nx.empty_graph(size), pairs)
    assert len(table) == len(pairs)
    assert np.isfinite(table[:, 2:].to_numpy()).all()
