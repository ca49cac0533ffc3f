"""Arguments, empty results and the parts of the queries that the reference does not cover."""

import pickle
import random
from dataclasses import replace

import networkx as nx
import numpy as np
import polars as pl
import pytest
from networks import KINDS, generate, graph_of, views

import nodesim
from nodesim import ArgumentError, TooLargeError, UnknownNodeError
from nodesim.families.registry import find_measure
from nodesim.runtime import memory

KARATE = nodesim.load(nx.karate_club_graph())
WORDS = nodesim.load([("alder", "birch"), ("birch", "cedar")])
SHOP = nodesim.load([("u1", "tea"), ("u2", "tea"), ("u2", "jam")], bipartite=True)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: nodesim.similar(KARATE, "jacard"), ArgumentError, "did you mean 'jaccard'"),
        (lambda: nodesim.similar(KARATE, k=0), ArgumentError, "k must be a whole number"),
        (lambda: nodesim.similar(KARATE, k=2.5), ArgumentError, "k must be a whole number"),
        (lambda: nodesim.similar(KARATE, k=1, top=1), ArgumentError, "give one of them"),
        (lambda: nodesim.similar(KARATE, min_score=float("nan")), ArgumentError, "min_score"),
        (lambda: nodesim.similar(KARATE, threads=0), ArgumentError, "threads"),
        (lambda: nodesim.similar(KARATE, direction="in"), ArgumentError, "directed=True"),
        (lambda: nodesim.similar(KARATE, side="target"), ArgumentError, "bipartite=True"),
        (lambda: nodesim.similar(KARATE, other=KARATE), ArgumentError, "use relative_entropy"),
        (lambda: nodesim.similar(KARATE, nodes=[34]), UnknownNodeError, "'34'"),
        (lambda: nodesim.similar(WORDS, among="ceder"), UnknownNodeError, "did you mean 'cedar'"),
        (lambda: nodesim.similar(SHOP, nodes="tea"), UnknownNodeError, "on the target side"),
        (lambda: nodesim.predict(SHOP, "cn"), ArgumentError, "predict with l3"),
        (lambda: nodesim.score(SHOP, [("u1", "u2")], "cn,l3"), ArgumentError, "separately"),
        (lambda: nodesim.predict(KARATE, probability="yes"), ArgumentError, "calibrated"),
        (lambda: nodesim.predict(KARATE, missing=1), ArgumentError, "between 0 and 1"),
        (
            lambda: nodesim.predict(KARATE, "relative_entropy", probability="proportional"),
            ArgumentError,
            "negative",
        ),
        (lambda: nodesim.roles(KARATE, classes=34), ArgumentError, "different profiles"),
        (lambda: nodesim.evaluate(KARATE, test=[(1, 0)]), ArgumentError, "in the training graph"),
        (lambda: nodesim.evaluate(KARATE, negatives=[(0, 9)]), ArgumentError, "needs test="),
        (lambda: nodesim.load(SHOP, directed=True), ArgumentError, "no direction"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_measure_names_are_forgiving():
    table = nodesim.score(KARATE, [(0, 1)], ["CN", "Adamic-Adar", "cn"])
    assert table.columns == ["source", "target", "common_neighbors", "adamic_adar"]
    assert nodesim.score(KARATE, [(0, 1)]).columns[2:] == nodesim.measures()["name"][:6].to_list()


def test_numbers_and_their_text_find_each_other():
    assert nodesim.score(KARATE, [("5", 6.0)], "cn").rows() == [(5, 6, 2)]
    assert nodesim.score([("5", "a"), ("a", "b")], [(5, "b")], "cn").rows() == [("5", "b", 1)]
    with pytest.raises(UnknownNodeError):
        nodesim.score(KARATE, [("05", 6)])


def test_unknown_nodes_get_null_rows():
    assert nodesim.score(KARATE, [(5, 99), (5, 6)], "cn", unknown="null").rows() == [
        (5, 99, None),
        (5, 6, 2),
    ]
    assert nodesim.score(KARATE, [("oak", 5)], "l3", unknown="null").rows() == [("oak", "5", None)]


@pytest.mark.parametrize("measure", ["jaccard", "pa", "l3", "relative_entropy"])
@pytest.mark.parametrize("selection", [{"k": 2}, {"top": 2}, {"min_score": 0.1}])
@pytest.mark.parametrize(
    ("g", "limits"),
    [(KARATE, {"nodes": []}), (KARATE, {"among": []}), ([], {}), ([(1, 1)], {}), ([(1, 2)], {})],
)
def test_empty_results_keep_their_columns(measure, selection, g, limits):
    table = nodesim.predict(
        g, measure, explain=True, probability="calibrated", **selection, **limits
    )
    full = nodesim.predict(KARATE, measure, explain=True, probability="calibrated")
    assert table.is_empty()
    assert table.schema == full.schema


def test_nothing_to_score():
    assert nodesim.score(KARATE, []).shape == (0, 8)
    assert nodesim.matrix(KARATE, "cn", among=[]).shape == (34, 0)
    assert nodesim.matrix(KARATE, "cn", nodes=[], sparse=True).shape == (0, 34)
    assert nodesim.roles([]).is_empty()
    assert nodesim.profiles(KARATE, []).is_empty()


def test_results_too_large_are_refused(monkeypatch):
    star = nodesim.load([(0, leaf) for leaf in range(1, 20_000)])
    monkeypatch.setattr(memory, "available", lambda: 10**8)
    for call, instead in [
        (lambda: nodesim.matrix(star, "cn"), "use similar"),
        (lambda: nodesim.matrix(star, "cn", sparse=True), "use similar"),
        (lambda: nodesim.similar(star, min_score=0.5), "raise min_score"),
        (lambda: nodesim.similar(star, k=20_000), "nodesim.stream.similar"),
        (lambda: nodesim.similar(star, "relative_entropy", k=20_000), "nodesim.stream.similar"),
    ]:
        with pytest.raises(TooLargeError, match=instead):
            call()


def test_relative_entropy_points_to_a_sample(monkeypatch):
    monkeypatch.setattr(type(find_measure("relative_entropy")), "most_pairs", 1000)
    with pytest.raises(TooLargeError, match="sample="):
        nodesim.evaluate(KARATE, "relative_entropy")
    with pytest.raises(TooLargeError, match="another measure"):
        nodesim.predict(KARATE, "relative_entropy", probability="calibrated")
    assert nodesim.evaluate(KARATE, "relative_entropy", sample=25)["sampled_sources"][0] == 25


def test_a_sample_estimates_the_exact_metrics():
    g = nodesim.load(nx.powerlaw_cluster_graph(4000, 4, 0.7, seed=0))
    exact, estimate = (nodesim.evaluate(g, "ra", repeats=3, sample=n)["mean"] for n in (None, 2000))
    assert estimate.to_list() == pytest.approx(exact.to_list(), rel=0.2)
    assert not estimate.equals(exact)


@pytest.mark.parametrize("kind", KINDS)
def test_a_split_keeps_all_nodes_and_shares_no_edge(kind):
    network = generate(1, **KINDS[kind])
    g = graph_of(network)
    train, hidden = nodesim.split(g, 0.25, seed=3)
    assert train.nodes.equals(g.nodes)
    assert len(hidden) == round(g.n_edges / 4)
    assert sorted([*train.edges().rows(), *hidden.rows()]) == g.edges().rows()
    for view in views(network):
        given = nodesim.evaluate(train, test=hidden, **view)
        assert given.equals(nodesim.evaluate(g, holdout=0.25, seed=3, repeats=1, **view))


@pytest.mark.parametrize("kind", ["plain", "weighted", "directed", "bipartite"])
@pytest.mark.parametrize(
    "selection",
    [{"k": 5}, {"top": 8000}, {"min_score": 0.3}, {"top": 3000, "nodes": range(0, 3000, 20)}],
)
def test_calibration_on_planted_groups(kind, selection):
    rng = np.random.default_rng(0)
    starts = rng.integers(0, 3000, 40_000)
    table = pl.DataFrame(
        {"source": starts, "target": starts // 20 * 20 + rng.integers(0, 20, len(starts))}
    )
    options = {"weight": True, "duplicates": "max"} if kind == "weighted" else KINDS[kind]
    train, hidden = nodesim.split(
        nodesim.load(table.with_columns(weight=rng.random(len(table)) + 1), **options)
    )
    if kind in ("plain", "weighted"):
        hidden = pl.concat([hidden[:, :2], hidden.select(source="target", target="source")])
    rows = nodesim.predict(train, probability="calibrated", **selection)
    hits = len(rows.join(hidden, on=["source", "target"]))
    assert rows["probability"].sum() == pytest.approx(hits, abs=4 * hits**0.5)
    assert rows["probability"].is_between(0, 1, closed="left").all()


@pytest.mark.parametrize("selection", [{"k": 5}, {"top": 6000}])
@pytest.mark.parametrize("measure", ["jaccard", "learned"])
def test_calibration_holds_in_each_band(selection, measure):
    """Groups of every density give suggestions of every quality."""
    groups = [nx.gnp_random_graph(14, (n % 10 + 1) / 10, seed=n) for n in range(300)]
    train, hidden = nodesim.split(nx.disjoint_union_all(groups))
    hidden = pl.concat([hidden, hidden.select(source="target", target="source")])
    rows = nodesim.predict(train, measure, probability="calibrated", **selection)
    rows = rows.join(hidden.with_columns(hit=1), on=["source", "target"], how="left").fill_null(0)
    bands = rows.group_by((pl.col("probability") * 5).floor().alias("band"))
    bands = bands.agg(pl.mean("probability", "hit"), pl.len()).filter(pl.col("len") > 100)
    assert len(bands) >= 3
    for _, promised, real, count in bands.rows():
        assert promised == pytest.approx(real, abs=0.03 + 2 / count**0.5)


def test_a_few_good_suggestions_are_not_called_certain():
    train, _ = nodesim.split(nx.complete_graph(10))
    assert 0.5 < nodesim.predict(train, top=4, probability="calibrated")["probability"].max() < 0.9


def test_counterparts_in_a_relabelled_copy():
    names = dict(enumerate(random.Random(0).sample("abcdefghijklmnopqrstuvwxyzABCDEFGH", 34)))
    copy = nx.relabel_nodes(nx.karate_club_graph(), names)
    best = nodesim.similar(KARATE, "relative_entropy", other=copy, k=1)
    assert best["score"].to_list() == [1] * 34
    equal = nodesim.similar(KARATE, "relative_entropy", other=copy, min_score=1)
    assert set(names.items()) <= set(equal.select("source", "target").rows())
    few = nodesim.similar(KARATE, "relative_entropy", other=[("x", "y")], among=["y"], nodes=[33])
    assert few["target"].to_list() == ["y"]


def test_two_classes_in_a_forest_of_stars():
    g = [(f"hub{star}", f"leaf{star}-{leaf}") for star in range(6) for leaf in range(5)]
    table = nodesim.roles(g, classes=2)
    kinds = {
        (node[:3], role, exemplar[:3])
        for node, role, exemplar in table.select("node", "role", "exemplar").rows()
    }
    assert kinds == {("lea", 1, "lea"), ("hub", 2, "hub")}


@pytest.mark.parametrize("classes", [1, 4, 27])
def test_each_node_is_most_like_its_own_exemplar(classes):
    table = nodesim.roles(KARATE, classes=classes, seed=2)
    assert table.equals(nodesim.roles(KARATE, classes=classes, seed=2))
    exemplars = table["exemplar"].unique()
    assert len(exemplars) == table["role"].n_unique() == classes
    own = nodesim.score(KARATE, table.select("node", "exemplar"), "relative_entropy").to_series(2)
    best = nodesim.matrix(KARATE, "relative_entropy", nodes=table["node"], among=exemplars).max(
        axis=1
    )
    assert own.to_list() == best.tolist()


def test_bipartite_tables_of_nodes_name_the_side():
    assert nodesim.profiles(SHOP)["side"].to_list() == ["source", "source", "target", "target"]
    assert set(nodesim.roles(SHOP, side="target")["node"]) == {"tea", "jam"}


def test_a_graph_is_frozen_and_picklable():
    with pytest.raises(AttributeError):
        KARATE.directed = True
    KARATE.nodes[0] = 99
    assert KARATE.nodes[0] == 0
    assert nodesim.similar(pickle.loads(pickle.dumps(KARATE))).equals(nodesim.similar(KARATE))


def test_a_graph_shows_itself_as_text(saved):
    g = nodesim.load(saved("<b>,x\nx,y"))
    assert repr(g) == "<nodesim.Graph: 3 nodes, 2 edges, undirected>"
    assert "&lt;b&gt;" in g._repr_html_()


def test_results_convert_to_pandas():
    assert nodesim.predict(WORDS, explain=True).to_pandas()["shared"][0].tolist() == ["birch"]


@pytest.mark.parametrize("selection", [{"k": 10}, {"top": 100}])
def test_calibration_holds_for_a_few_hubs(selection):
    g, promised, real = nodesim.load(nx.powerlaw_cluster_graph(3000, 5, 0.7, seed=1)), 0, 0
    for seed in range(4):
        train, hidden = nodesim.split(g, seed=seed)
        hidden = pl.concat([hidden, hidden.select(source="target", target="source")])
        hubs = nodesim.profiles(train).top_k(3, by="degree")["node"]
        rows = nodesim.predict(train, "jaccard", nodes=hubs, probability="calibrated", **selection)
        promised, real = (
            promised + rows["probability"].sum(),
            real + len(rows.join(hidden, on=["source", "target"])),
        )
    assert promised == pytest.approx(real, abs=3 * real**0.5)


def test_limits_that_nothing_reaches():
    assert nodesim.similar(WORDS, "relative_entropy", k=1, min_score=1.5).is_empty()
    assert len(nodesim.predict([(n, n + 1) for n in range(100_000)], top=10**400)) == 99_999
    options = {"top": 3, "nodes": [0], "among": [], "probability": "calibrated"}
    assert nodesim.predict(KARATE, "relative_entropy", **options).is_empty()


def test_counterparts_on_one_side_of_another_network():
    other = nodesim.load([("a", "a"), ("a", "b"), ("a", "c")], bipartite=True)
    for side, expected in (("source", ["a"]), ("target", ["a", "b", "c"])):
        rows = nodesim.similar(WORDS, "relative_entropy", nodes="alder", other=other, side=side)
        assert rows["target"].to_list() == expected


def test_a_node_with_itself_is_no_negative():
    table = nodesim.evaluate(KARATE, "cn", test=[(0, 33)], negatives=[(0, 0), (16, 25)])
    assert table["mean"][0] == 1


def test_explanations_without_any_shared_neighbour():
    network = nx.gnm_random_graph(400, 3000, seed=0)
    table = nodesim.predict(network, "pa", explain=True)
    for u, v, _, _, count, shared in table.rows():
        common = set(network[u]) & set(network[v])
        assert (count, len(shared)) == (len(common), min(len(common), 5))
        assert set(shared) <= common
    assert 0 in table["shared_count"]


def test_calibration_holds_for_nodes_that_are_asked_about_one_by_one():
    train, hidden = nodesim.split(nx.powerlaw_cluster_graph(1500, 5, 0.7, seed=0))
    rows = pl.concat(
        nodesim.predict(train, nodes=[node], probability="calibrated") for node in train.nodes
    )
    truth = nx.Graph(hidden.rows())
    rows = rows.with_columns(found=pl.Series([truth.has_edge(*it) for it in rows[:, :2].rows()]))
    bands = rows.group_by(pl.col("probability").cut([0.02, 0.1])).agg(
        promised=pl.sum("probability"), found=pl.sum("found")
    )
    assert len(bands) == 3
    assert bands["promised"].to_list() == pytest.approx(bands["found"].to_list(), rel=0.3)
    fresh = nodesim.predict(replace(train), nodes=[0, 1400], probability="calibrated")
    assert fresh.equals(rows.filter(pl.col("source").is_in([0, 1400])).drop("found"))
