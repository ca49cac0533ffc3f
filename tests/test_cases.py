"""Small inputs that other tools get wrong, each with an answer that can be checked by hand."""

import math
import pickle

import naive
import numpy as np
import pytest

import nodesim

PATH = [("ash", "bay"), ("bay", "cob")]
ARCS = [("ash", "cob"), ("bay", "cob"), ("ash", "dew"), ("elm", "ash"), ("elm", "bay")]


def score(g, u, v, measure, **options):
    return nodesim.score(g, [(u, v)], measure, **options)[0, 2]


def test_a_node_is_not_its_own_neighbour():
    scores = [score(PATH, "ash", "cob", m) for m in ("jaccard", "cosine", "salton", "aa")]
    assert scores == [1, 1, 2, 1 / math.log(2)]


def test_a_self_loop_changes_no_degree():
    g = nodesim.load([*PATH, ("bay", "bay")])
    assert (score(g, "ash", "cob", "ra"), score(g, "ash", "bay", "aa")) == (1 / 2, 0)
    assert g.report.self_loops == 1


def test_repeated_and_reversed_rows():
    g = nodesim.load([("ash", "bay"), ("bay", "ash"), ("cob", "bay")])
    assert (g.n_edges, g.report.duplicates) == (2, 1)
    assert (score(g, "ash", "cob", "jaccard"), score(g, "ash", "cob", "ra")) == (1, 1 / 2)


def test_zero_over_zero():
    g = nodesim.load([("ash", "bay")], nodes=["elm", "fir"])
    assert [score(g, "elm", "fir", measure) for measure in naive.MEASURES] == [0] * 12 + [1]


def test_a_node_with_itself():
    assert (score(PATH, "bay", "bay", "jaccard"), score(PATH, "bay", "bay", "aa")) == (1, 0)


def test_labels_are_not_positions():
    rows = nodesim.similar([(30, 10), (10, 2), (2, 0), (0, 7)], min_score=0).drop("rank").rows()
    assert rows == [(2, 7, 1 / 2), (2, 30, 1 / 2), (0, 10, 1 / 3)]


@pytest.mark.parametrize("huge", [10**12, 2**63 - 1, -(2**63)])
def test_huge_and_negative_ids(huge):
    g = nodesim.load([(huge, 5), (5, -1)])
    assert g.nodes.to_list() == sorted([-1, 5, huge])
    assert score(g, huge, -1, "jaccard") == 1
    assert len(pickle.dumps(g)) < 5000


def test_pairs_from_an_iterator():
    table = nodesim.score(
        PATH, zip(["cob", "ash", "cob"], ["ash", "bay", "ash"], strict=True), "cn"
    )
    assert table.rows() == [("cob", "ash", 1), ("ash", "bay", 0), ("cob", "ash", 1)]


def test_an_unknown_node_is_named():
    with pytest.raises(nodesim.UnknownNodeError, match="'oak'"):
        score(PATH, "ash", "oak", "cn")


def test_a_hash_in_a_label(saved):
    g = nodesim.load(saved("doc#a hub\ndoc#b hub"))
    assert (g.n_edges, score(g, "doc#a", "doc#b", "jaccard")) == (2, 1)


def test_byte_order_mark(saved):
    g = nodesim.load(saved("\ufeffash,bay\nbay,cob\nash,dew"))
    assert (g.n_nodes, score(g, "bay", "dew", "jaccard")) == (4, 1 / 2)


def test_ids_that_look_like_something_else(saved):
    g = nodesim.load(saved("007,NA\n7,NA\n7,null"))
    assert g.nodes.to_list() == ["007", "7", "NA", "null"]
    assert score(g, "007", 7, "jaccard") == 1 / 2


def test_the_first_edge_is_no_header(saved):
    g = nodesim.load(saved("ash,bay\ncob,dew"))
    assert g.n_edges == 2
    assert "could be a header" in str(g.report)


def test_pajek_without_vertex_lines(saved):
    assert score(saved("*Vertices 3\n*Edges\n1 2\n2 3"), 1, 3, "jaccard") == 1


def test_direction():
    g = nodesim.load(ARCS, directed=True)
    assert score(g, "ash", "bay", "jaccard", direction="out") == 1 / 2
    assert score(g, "ash", "bay", "jaccard", direction="in") == 1
    assert score(nodesim.load(g, directed=False), "ash", "bay", "jaccard") == 2 / 3
    assert score(g, "elm", "cob", "cn", direction="path") == 2
    assert score(g, "cob", "elm", "cn", direction="path") == 0
    with pytest.raises(nodesim.ArgumentError, match="give a direction"):
        score(g, "ash", "bay", "cn")


def test_weights():
    edges = [
        ("ash", "cob", 1),
        ("ash", "dew", 3),
        ("bay", "cob", 2),
        ("bay", "dew", 1),
        ("bay", "elm", 2),
    ]
    g = nodesim.load(edges, weight=True)
    scores = [score(g, "ash", "bay", measure) for measure in ("jaccard", "cosine", "ra", "aa")]
    assert scores == pytest.approx([2 / 7, 5 / math.sqrt(90), 7 / 12, 2 / math.log(2)])


def test_weights_below_one():
    g = nodesim.load([(u, v, 0.5) for u, v in PATH], weight=True)
    assert score(g, "ash", "cob", "aa") == 0.5 / math.log(2)


def test_the_same_id_on_both_sides():
    g = nodesim.load([(1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (3, 3)], bipartite=True)
    assert g.nodes.to_list() == [1, 2, 3, 1, 2, 3]
    assert g.sides.to_list() == ["source"] * 3 + ["target"] * 3
    assert score(g, 1, 2, "jaccard") == 2 / 3
    assert nodesim.predict(g, nodes=[1]).rows() == [(1, 3, pytest.approx(2 / math.sqrt(6)), 1)]


def test_ties_in_metrics():
    g = [("a", "x"), ("x", "b"), ("c", "y"), ("y", "d")]
    table = nodesim.evaluate(
        g, "cn", test=[("a", "b"), ("a", "c")], negatives=[("c", "d"), ("a", "d"), ("b", "new")]
    )
    metrics = dict(table.select("metric", "mean").rows())
    assert (metrics["auc"], metrics["mrr"]) == pytest.approx((7 / 12, 1 / 2))


@pytest.mark.parametrize("measure", ["ra", "jaccard", "hub_promoted", "pa", "relative_entropy"])
def test_a_star_whose_pairs_all_tie(measure):
    """Its 40 billion pairs would never end; the benchmark times the growth."""
    leaves = 200_000
    g = nodesim.load(np.column_stack([np.zeros(leaves, int), np.arange(1, leaves + 1)]))
    table = nodesim.predict(g, measure)
    assert len(table) == 10 * leaves
    assert table.filter(source=3)["target"].to_list() == [1, 2, *range(4, 12)]
    assert table.filter(source=leaves)["target"].to_list() == list(range(1, 11))
    assert nodesim.predict(g, measure, top=3)["target"].to_list() == [2, 3, 4]


def test_k_too_large():
    g = [(1, 2), (2, 3), (3, 4), (4, 5)]
    assert nodesim.similar(g, k=100, nodes=[3])["target"].to_list() == [1, 5]
    assert len(nodesim.similar(g, "relative_entropy", k=10**30)) == 20


def test_cosines_of_weights_far_apart():
    apart = [("a", "x", 1e60), ("a", "z", 1e-60), ("b", "y", 1e60), ("b", "z", 1e-60)]
    best = nodesim.similar(nodesim.load(apart, weight=True), "cosine", nodes=["a"])
    assert best["score"].to_list() == pytest.approx([1e-240], rel=1e-12, abs=0)
    hub = [("hub", f"leaf{n}", 1) for n in range(600)] + [("u", "hub", 1e-45), ("u", "x", 1e45)]
    best = nodesim.similar(nodesim.load(hub, weight=True), "cosine", k=1).filter(source="u")
    assert best["score"].to_list() == pytest.approx([1e-90], rel=1e-12, abs=0)
