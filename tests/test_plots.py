"""The pictures hold the data that they claim, and labels stay text."""

import networkx as nx
import numpy as np
import pytest
from matplotlib.text import Text

import nodesim
from nodesim import plot

HOSTILE = "$\\frac{a$\x07"
GRAPH = nodesim.load(nx.relabel_nodes(nx.karate_club_graph(), {0: HOSTILE}))
PICTURES = {
    "local_network": lambda **to: plot.local_network(GRAPH, HOSTILE, **to),
    "similarity": lambda **to: plot.similarity(GRAPH, HOSTILE, "relative_entropy", **to),
    "heatmap": lambda **to: plot.heatmap(GRAPH, **to),
    "roles": lambda **to: plot.roles(GRAPH, classes=27, **to),
}


@pytest.mark.parametrize("name", PICTURES)
def test_labels_are_not_mathematics(tmp_path, name):
    figure = PICTURES[name](path=tmp_path / "a.svg")
    assert any("$\\frac{a$\\x07" in text.get_text() for text in figure.findobj(Text))
    assert (tmp_path / "a.svg").read_text(encoding="utf-8").startswith("<?xml")


@pytest.mark.parametrize(("suffix", "magic"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_file_types(tmp_path, suffix, magic):
    plot.comparison(nodesim.evaluate(GRAPH, repeats=2), path=tmp_path / f"a.{suffix}")
    assert (tmp_path / f"a.{suffix}").read_bytes().startswith(magic)


def test_the_profile_is_drawn():
    bars = plot.local_network(GRAPH, 5).axes[1].patches
    assert [bar.get_height() for bar in bars] == nodesim.profiles(GRAPH, [5])["profile"][
        0
    ].to_list()


def test_the_heat_map_is_the_matrix_reordered():
    axes = plot.heatmap(nx.karate_club_graph(), "jaccard").axes[0]
    order = [label.get_text() for label in axes.get_yticklabels()]
    expected = nodesim.matrix(nx.karate_club_graph(), "jaccard", nodes=order, among=order)
    assert np.array_equal(axes.images[0].get_array(), expected)


def test_the_areas_under_the_curves_are_the_metrics():
    roc, precise = (
        axes.lines[0].get_xydata().T for axes in plot.curves(GRAPH, "ra", holdout=0.3).axes
    )
    metrics = nodesim.evaluate(GRAPH, "ra", holdout=0.3, repeats=1)["mean"]
    assert np.trapezoid(roc[1], roc[0]) == pytest.approx(metrics[0])
    assert np.diff(precise[0]) @ precise[1][1:] == pytest.approx(metrics[1])


def test_calibration_counts_the_hidden_links():
    title = plot.calibration(nx.complete_graph(10), top=99).axes[0].get_title()
    assert title.startswith("4 suggestions")
    assert title.endswith("4 found")


def test_a_large_network_is_drawn_in_part(monkeypatch):
    monkeypatch.setattr("nodesim.plot.drawing.MOST_NODES", 50)
    g = nodesim.load(nx.barabasi_albert_graph(3000, 2, seed=0), bipartite=None)
    monkeypatch.setattr("nodesim.plot.networks.MOST_NODES", 50)
    assert "(50 of 3,000 nodes)" in plot.roles(g).axes[0].get_title()
    axes = plot.similarity(g, 7).axes[0]
    assert sum(len(dots.get_offsets()) for dots in axes.collections[1:]) <= 31
    assert {*nodesim.similar(g, nodes=[7])["target"].cast(str)} <= {
        it.get_text() for it in axes.texts
    }
    assert "of 3,000 nodes" in plot.heatmap(g).axes[0].get_title()


def test_bipartite_pictures():
    g = nodesim.load([(1, 1), (1, 2), (2, 2), (3, 2)], bipartite=True)
    assert plot.heatmap(g, "l3").axes[0].images[0].get_array().shape == (3, 2)
    assert len(plot.roles(g, classes=2).legends[0].get_texts()) == 2
    assert len(plot.similarity(g, 1, side="target").axes[0].collections[2].get_array()) == 1


def test_results_by_names_and_groups(examples):
    g = nodesim.load(examples / "messages.csv", node_table=examples / "staff.csv")
    style = {"label": "Name", "color": "Department"}
    figure = plot.suggestions(g, nodesim.predict(g, top=8), **style)
    assert len(figure.axes[0].collections[1].get_segments()) == 8
    for drawn in (figure, plot.related(g, [101, 102], **style)):
        legend = [text.get_text().strip() for text in drawn.legends[0].get_texts()]
        assert [it for it in legend if it in g.node_table["Department"]] == [
            "Research",
            "Sales",
            "Support",
        ]
        assert all(text.get_text() in g.node_table["Name"] for text in drawn.axes[0].texts)
