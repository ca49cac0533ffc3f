"""The measures of walks against dense references and peers; sets of nodes; your own measure."""

import igraph
import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networks import KINDS, generate, graph_of
from scipy.sparse.csgraph import shortest_path

import nodesim
from nodesim import ArgumentError, NodesimWarning, TooLargeError, UnknownNodeError

KARATE = nx.Graph(nx.karate_club_graph().edges)


def rooted(a, damping=0.85, restarts=None):
    """Row i is where a walk stays that restarts as restarts[i] says, also at dead ends."""
    rows = []
    for restart in np.eye(len(a)) if restarts is None else restarts:
        sums = a.sum(axis=1, keepdims=True)
        steps = np.where(sums > 0, a / np.where(sums > 0, sums, 1), restart)
        rows.append(np.linalg.solve(np.eye(len(a)) - damping * steps.T, (1 - damping) * restart))
    return np.array(rows)


def simrank(a, decay=0.8):
    shares, scores = a / np.maximum(a.sum(axis=0), 1e-300), np.eye(len(a))
    for _ in range(150):
        scores = decay * shares.T @ scores @ shares
        np.fill_diagonal(scores, 1)
    return scores


def katz(a, beta=0.001, steps=5):
    return sum(np.linalg.matrix_power(beta * a / a.max(), n) for n in range(1, steps + 1))


def reference(g, name):
    a = g.to_scipy().toarray()
    hops = shortest_path(a, unweighted=True)
    return {
        "pagerank": lambda: rooted(a) + (not g.directed) * rooted(a).T,
        "pagerank:damping=0.99": lambda: rooted(a, 0.99) + (not g.directed) * rooted(a, 0.99).T,
        "katz": lambda: katz(a),
        "katz:beta=0.3:steps=2": lambda: katz(a, 0.3, 2),
        "katz:beta=0.1:steps=9": lambda: katz(a, 0.1, 9),
        "inverse_distance": lambda: 1 / np.where(hops > 0, hops, np.inf),
        "simrank": lambda: simrank(a),
    }[name]()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("name", "tolerance"),
    [
        ("pagerank", 1e-8),
        ("pagerank:damping=0.99", 1e-8),
        ("katz", 0),
        ("katz:beta=0.3:steps=2", 0),
        ("katz:beta=0.1:steps=9", 0),
        ("inverse_distance", 0),
        ("simrank", 1e-4),
    ],
)
def test_dense_references(name, tolerance, seed, kind):
    g = graph_of(generate(seed, 40, **KINDS[kind]))
    expected = reference(g, name)[: g.n_sources, : g.n_sources]
    np.testing.assert_allclose(nodesim.matrix(g, name), expected, rtol=1e-12, atol=tolerance)
    assert nodesim.score(g, [], name).columns[2] == name


@pytest.mark.parametrize("sparse", [False, True])
def test_both_ways_to_katz_give_a_pair_the_same_bits(monkeypatch, sparse):
    monkeypatch.setattr("nodesim.families.walks.katz.KatzScorer.sparse", sparse)
    scores = nodesim.matrix(KARATE, "katz")
    assert np.array_equal(scores, scores.T)
    np.testing.assert_allclose(scores, katz(nx.to_numpy_array(KARATE)), rtol=1e-13)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("side", ["source", "target"])
def test_rp3_and_its_paths(weighted, side):
    g = graph_of(generate(1, 16, weighted, bipartite=True))
    a, labels = g.to_scipy().toarray(), g.nodes.to_list()
    p = (a / np.maximum(a.sum(axis=1, keepdims=True), 1e-300)) ** 0.75
    terms = np.einsum("ux,xy,yv->uvxy", p, p, p)
    everyone = np.arange(len(a))
    terms[everyone, :, :, everyone] = terms[:, everyone, everyone] = 0
    expected = terms.sum(axis=(2, 3)) / np.maximum((a > 0).sum(axis=0), 1) ** 0.25
    halves = [slice(8), slice(8, None)][:: 1 if side == "source" else -1]
    np.testing.assert_allclose(nodesim.matrix(g, "rp3", side=side), expected[*halves], rtol=1e-12)
    for u, v, paths in nodesim.predict(g, "rp3", side=side, explain=True)[
        "source", "target", "paths"
    ].rows():
        own = terms[labels.index(u), labels.index(v)]
        named = [own[labels.index(x), labels.index(y)] for x, y in paths]
        np.testing.assert_allclose(named, np.sort(own[own > 0])[::-1][:5])


@pytest.mark.parametrize("directed", [False, True])
def test_peers(directed):
    network = nx.gnm_random_graph(60, 110, seed=1, directed=directed)
    peer = igraph.Graph.from_networkx(network)
    theirs = np.array([peer.personalized_pagerank(reset_vertices=u) for u in network])
    theirs = theirs if directed else theirs + theirs.T
    np.testing.assert_allclose(nodesim.matrix(network, "pagerank"), theirs, atol=1e-8)
    seeds = nx.pagerank(network, personalization={3: 1, 7: 1, 9: 1}, tol=1e-13, max_iter=999)
    for node, score, _ in nodesim.related(network, [3, 7, 9]).rows():
        assert score == pytest.approx(seeds[node], abs=1e-8)
    theirs = nx.simrank_similarity(network, importance_factor=0.8, tolerance=1e-9)
    theirs = [list(row.values()) for row in theirs.values()]
    np.testing.assert_allclose(nodesim.matrix(network, "simrank"), theirs, atol=1e-4)
    for asked in [(0,), (0, 5)]:
        ours = nx.simrank_similarity(network, *asked, backend="nodesim")
        assert ours == pytest.approx(nx.simrank_similarity(network, *asked), abs=1e-4)


@given(st.integers(0, 10**6), st.sampled_from(list(KINDS)), st.sampled_from([0.05, 1e-3, 1e-6]))
def test_the_push_keeps_its_bound(seed, kind, epsilon):
    g = graph_of(generate(seed, 30, **KINDS[kind]))
    a, own = g.to_scipy().toarray(), slice(g.n_sources)
    sizes = np.maximum(a.sum(axis=1) / a[a > 0].mean(), ~a.any(axis=1))
    bound = epsilon * (sizes.sum() if g.directed else np.add.outer(sizes, sizes)[own, own])
    short = reference(g, "pagerank")[own, own] - nodesim.matrix(g, f"ppr:epsilon={epsilon}")
    assert (short > -1e-12).all()
    assert (short <= bound + 1e-12).all()


@given(st.integers(0, 10**6), st.sampled_from(list(KINDS)), st.sampled_from([1, 4, 30]))
@pytest.mark.usefixtures("shortcuts")
def test_searches_equal_their_rows(monkeypatch, seed, kind, k):
    """The screen for three hops, and the level search, on graphs with many ties."""
    monkeypatch.setattr("nodesim.families.paths.searcher.LEAST_ENTRIES", 0)
    monkeypatch.setattr("nodesim.families.paths.searcher.SWEEP_SHARE", -0.05)
    g = graph_of(generate(seed, 80, **KINDS[kind]))
    for measure in ("l3", "inverse_distance", *["rp3"] * g.bipartite):
        everything = nodesim.predict(g, measure, k=10**6)
        best, expected = nodesim.predict(g, measure, k=k), everything.filter(pl.col("rank") <= k)
        np.testing.assert_allclose(best["score"], expected["score"], rtol=1e-12)
        assert measure != "inverse_distance" or best.equals(expected)
        if not g.bipartite:
            expected = nodesim.similar(g, measure, k=10**6).filter(pl.col("rank") <= k)["score"]
            np.testing.assert_allclose(
                nodesim.similar(g, measure, k=k)["score"], expected, rtol=1e-12
            )


def test_related_by_another_measure_is_the_mean():
    means = nodesim.matrix(KARATE, "jaccard", nodes=[0, 33]).mean(axis=0)
    table = nodesim.related(KARATE, [0, 33], "jaccard", k=5, among=range(20))
    labels = list(KARATE)
    expected = sorted((means[labels.index(node)] for node in range(1, 20)), reverse=True)[:5]
    np.testing.assert_allclose(table["score"], expected)


def test_unknown_nodes_are_all_named(cli, saved):
    with pytest.raises(UnknownNodeError, match=r"'77'.*'88'"):
        nodesim.related(KARATE, [0, 77, 88])
    with pytest.warns(NodesimWarning, match="skipped 2 unknown nodes: '77', '88'"):
        table = nodesim.related(KARATE, [0, 77, 88], unknown="skip")
    assert table.equals(nodesim.related(KARATE, [0]))
    status, out, said = cli("related", saved("1 2\n2 3\n"), "--seeds", "1,9", "--unknown", "skip")
    assert (status, out.count("\n"), "'9'" in said) == (0, 3, True)


def gap(g, pairs):
    return (pairs["source"] - pairs["target"]).abs() - 3


def test_your_own_measure(cli, saved):
    assert nodesim.score(KARATE, [(1, 2), (9, 2)], [gap, "cn"])["gap"].to_list() == [-2, 4]
    assert nodesim.similar(KARATE, gap, nodes=[0], among=[1, 3])["score"].to_list() == [0, -2]

    def copy(g, pairs):
        return nodesim.score(g, pairs, "ra")["resource_allocation"]

    means = nodesim.evaluate(KARATE, [copy, "ra"], repeats=2).filter(
        ~pl.col("metric").str.contains("@")
    )["mean"]
    assert means[:4].to_list() == means[4:].to_list()
    script = saved("def mine(g, pairs):\n    return pairs['target']\n", "my.py")
    out = cli("predict", saved("1 2\n2 3\n"), "-m", f"{script}:mine", "--top", 1)[1]
    assert out.endswith("1,3,3.0,1\n")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (lambda: nodesim.measure("katz", betta=1), "did you mean 'beta'"),
        (lambda: nodesim.similar(KARATE, "katz:steps=0"), "steps must be"),
        (lambda: nodesim.similar(KARATE, "cn:x=1"), "it has none"),
        (lambda: nodesim.predict(KARATE, "rp3"), "two sides"),
        (lambda: nodesim.predict(KARATE, "ppr", explain=True), "pagerank cannot explain"),
        (lambda: nodesim.score(KARATE, [(0, 1)], "katz", drop_edge=True), "katz cannot"),
        (lambda: nodesim.similar(KARATE, lambda g, pairs: [1]), "one number for each"),
        (lambda: nodesim.similar(KARATE, lambda g, pairs: pairs["source"] / 0), "finite"),
    ],
)
def test_refusals(query, message):
    with pytest.raises(ArgumentError, match=message):
        query()


def test_hours_of_work_are_refused_at_once():
    g = nodesim.load(np.random.default_rng(0).integers(0, 1_000_000, (2_000_000, 2)))
    with pytest.raises(TooLargeError, match="epsilon"):
        nodesim.predict(g, "pagerank", threads=2)
    with pytest.raises(TooLargeError, match="limited to"):
        nodesim.similar(g, "simrank")


BOUGHT = [(1, 1), (1, 2), (2, 2), (2, 3), (3, 3), (3, 1), (4, 1)]


def sum_of_labels(g, pairs):
    return pairs["source"] + 10 * pairs["target"]


@pytest.mark.parametrize("side", ["source", "target"])
@pytest.mark.parametrize(
    "measure", ["katz", "pagerank", "inverse_distance", "structure", "l3", "pa", sum_of_labels]
)
def test_pairs_across_the_sides_score_as_they_are_predicted(measure, side):
    g, asked = nodesim.load(BOUGHT, bipartite=True), {"side": side, "across": True}
    listed = nodesim.predict(g, measure, side=side)
    scores = pytest.approx(listed["score"].to_list(), abs=1e-6)
    assert nodesim.score(g, listed[:, :2], measure, **asked)[:, 2].to_list() == scores
    square = nodesim.matrix(g, measure, **asked)
    assert [square[u - 1, v - 1] for u, v, *_ in listed.rows()] == scores
    u, v, score, _ = listed.row(0)
    if measure == "pagerank":  # against a set, the walk goes only one way
        walks = rooted(g.to_scipy().toarray())
        score = walks[u - 1, v + 3] if side == "source" else walks[u + 3, v - 1]
    assert nodesim.related(g, [u], measure, among=[v], **asked).rows() == [
        (v, "target" if side == "source" else "source", pytest.approx(score, abs=1e-6), 1)
    ]


def test_the_side_of_a_second_node_is_never_a_silent_guess(cli, saved):
    g = nodesim.load(BOUGHT, bipartite=True)
    with pytest.warns(NodesimWarning, match="across=True for a target"):
        assert nodesim.score(g, [(1, 3)], "inverse_distance")[0, 2] == 1 / 2
    named = nodesim.load([("u", "i"), ("v", "i")], bipartite=True)
    with pytest.raises(UnknownNodeError, match="across=True"):
        nodesim.score(named, [("u", "i")], "katz")
    with pytest.raises(UnknownNodeError, match="across=True"):
        nodesim.related(named, ["u"], among=["i"])
    with pytest.raises(ArgumentError, match="always 0 across"):
        nodesim.score(g, [(1, 3)], "cn", across=True)
    with pytest.raises(ArgumentError, match="for bipartite graphs"):
        nodesim.score(KARATE, [(1, 3)], "katz", across=True)
    edges, pairs = saved(g.edges().write_csv()), saved("source,target\n1,3\n", "pairs.csv")
    for flag, hops in (("--across", 3), ("--within", 2)):
        for command in (
            ["score", edges, pairs],
            ["related", edges, "1", "--among", "3"],
            ["matrix", edges, "--node", "1", "--among", "3"],
        ):
            status, out, err = cli(*command, "--bipartite", "-m", "inverse_distance", flag)
            assert (status, str(1 / hops) in out, "share labels" in err) == (0, True, False)
