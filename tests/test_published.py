"""Published figures, and real files. Those that are not in the project need NODESIM_DATA."""

import csv
import runpy

import networkx as nx
import numpy as np
import polars as pl
import pytest

import nodesim


def extremes(g):
    return nodesim.roles(g)["node"][[0, -1]].to_list()


def test_a21(examples):
    g = nodesim.load(examples / "a21-edges.csv")
    table_1, equation_4 = (
        np.loadtxt(examples / f"a21-{n}.csv", delimiter=",") for n in ("profiles", "similarity")
    )
    profiles = [
        np.pad(profile, (0, 7 - len(profile))) for profile in nodesim.profiles(g)["profile"]
    ]
    half_a_digit = 0.005 + 1e-12
    np.testing.assert_allclose(profiles, table_1, atol=half_a_digit, rtol=0)
    np.testing.assert_allclose(
        nodesim.matrix(g, "relative_entropy"), equation_4, atol=half_a_digit, rtol=0
    )
    assert extremes(g) == [12, 9]
    groups = nodesim.roles(g).group_by("twin_group").agg(pl.col("node").sort())["node"].to_list()
    assert sorted(group for group in groups if len(group) > 1) == [[2, 8], [4, 16], [18, 19]]


def test_karate_club():
    g = nodesim.load([(u + 1, v + 1) for u, v in nx.karate_club_graph().edges])
    assert extremes(g) == [28, 12]
    assert round(nodesim.matrix(g, "relative_entropy").min(), 4) == -0.2526


@pytest.mark.parametrize(
    ("file", "expected"), [("USAir97.net", [55, 118]), ("email.mtx", [855, 644])]
)
def test_table_2(data, file, expected):
    assert extremes(nodesim.load(data / "paper" / file, names=False)) == expected


def test_the_example_script(examples):
    assert runpy.run_path(str(examples / "paper.py"))["main"]()


def test_every_public_file_has_its_counts(data):
    with (data / "sources.tsv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["nodes"] != "-"]
    assert len(rows) >= 50
    for row in rows:
        g = nodesim.load(nodesim.load(data / row["file"]), directed=False)
        assert (g.n_nodes, g.n_edges) == (int(row["nodes"]), int(row["edges"])), row["file"]


def test_link_prediction(data, examples):
    script = runpy.run_path(str(examples / "link_prediction.py"))
    manual = (examples.parent / "docs" / "evaluation.md").read_text(encoding="utf-8")
    for name, published in script["PUBLISHED_AUC"].items():
        ours = script["auc"](data, name)
        assert ours == pytest.approx(published, abs=1.5)
        assert name in manual
    for name in ("USAir", "NS"):
        published = script["PUBLISHED_PAGERANK"][name]
        assert script["pagerank_auc"](data, name) == pytest.approx(published, abs=2)
    assert [round(mrr, 2) for mrr in script["citeseer_mrr"](data)] == [28.34, 29.37, 27.61]


def test_hard_negatives(data, examples):
    mrr = runpy.run_path(str(examples / "link_prediction.py"))["citeseer_mrr"]
    assert mrr(data, "hard_negatives.npz") == pytest.approx([8.42, 10.82, 10.84], abs=0.02)


def test_recommendations_by_rp3(data):
    train, test = (data / "recommend" / f"gowalla-{part}.txt.gz" for part in ("train", "test"))
    hidden = nodesim.load(test).edges()
    hits = nodesim.predict(train, "rp3", k=20).join(hidden, on=["source", "target"])
    counts = hidden.group_by("source").len().join(hits, on="source")
    recall = (1 / counts["len"]).sum() / hidden["source"].n_unique()
    assert recall == pytest.approx(0.1868, abs=0.001)


def test_disease_genes_find_each_other(data, examples, cli):
    script, path = runpy.run_path(str(examples / "disease_genes.py")), "linkpred/biogrid.txt.gz"
    ranks = script["ranks"](nodesim.load(data / path), script["FANCONI"])
    manual = (examples.parent / "docs" / "recipes.md").read_text(encoding="utf-8")
    assert " | ".join(map(str, ranks)) in manual
    seeds = ",".join(map(str, [*script["FANCONI"], 987654321, 987654322]))
    status, out, err = cli("related", data / path, "--seeds", seeds, "--unknown", "skip")
    assert (status, len(out.splitlines())) == (0, 21)
    assert "987654321" in err and "987654322" in err


def test_airports(data, examples):
    script = runpy.run_path(str(examples / "airports.py"))
    brazil, usa = (script["votes"](*script["read"](data, name)) for name in ("Brazil", "USA"))
    assert brazil[0] == pytest.approx(74, abs=3)
    assert usa[0] == pytest.approx(59, abs=3)
    assert usa[0] > usa[1]
    structure, *others = script["alike"](*script["read"](data, "USA"))
    assert structure > max(others)


@pytest.mark.parametrize("name", ["email-Enron", "facebook-links"])
@pytest.mark.parametrize("measure", ["ra", "jaccard"])
def test_calibration(data, name, measure):
    train, hidden = nodesim.split(data / "large" / f"{name}.txt.gz", seed=1)
    truth = pl.concat([hidden, hidden.select(source="target", target="source")])
    lists = [({"top": 1000}, 0.1), ({"top": 20_000}, 0.1), ({"k": 10}, 0.1), ({"k": 1}, 0.2)]
    for selection, tolerance in lists:
        rows = nodesim.predict(train, measure, probability="calibrated", **selection)
        hits = len(rows.join(truth, on=["source", "target"]))
        if hits > 200:  # with fewer, chance alone exceeds the tolerance
            assert rows["probability"].sum() == pytest.approx(hits, rel=tolerance), selection
        else:
            assert measure != "ra"
            assert rows["probability"].sum() == pytest.approx(hits, abs=3 * hits**0.5), selection
