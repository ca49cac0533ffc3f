"""The ways to evaluate: lists, own negatives, several graphs, and tables for a paper."""

import shutil
import subprocess

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import ndcg_score

import nodesim
from nodesim import NodesimWarning

NETWORK = nx.powerlaw_cluster_graph(120, 3, 0.6, seed=0)


@pytest.mark.parametrize("measure", ["ra", "cn", "pa", "l3", "relative_entropy", "pagerank"])
def test_recall_and_ndcg_are_those_of_the_predicted_lists(measure):
    train, hidden = nodesim.split(NETWORK, 0.3)
    means = dict(nodesim.evaluate(train, measure, test=hidden, k=[2, 7])["metric", "mean"].rows())
    wanted, lists = nx.Graph(hidden.rows()), nodesim.predict(train, measure, k=7)
    for k in (2, 7):
        recalls, gains = [], []
        for u in wanted:
            hits = [v in wanted[u] for v in lists.filter(source=u)["target"][:k]]
            recalls.append(sum(hits) / len(wanted[u]))
            truth = hits + [0] * k + [1] * (len(wanted[u]) - sum(hits))
            gains.append(ndcg_score([truth], [-np.arange(len(truth))], k=k))
        assert means[f"recall@{k}"] == pytest.approx(np.mean(recalls))
        assert means[f"ndcg@{k}"] == pytest.approx(np.mean(gains))


def test_each_positive_against_its_own_negatives(tmp_path):
    g = [(1, 2), (2, 3), (3, 4), (4, 5)]
    negatives = np.array([[(1, 4), (1, 3), (1, 9)], [(2, 4), (3, 5), (1, 4)]])
    np.savez(tmp_path / "own.npz", negatives)
    for given in (negatives, tmp_path / "own.npz"):
        table = nodesim.evaluate(g, "cn", test=[(3, 5), (1, 5)], negatives=given)
        assert table.filter(metric="mrr")["mean"][0] == pytest.approx((1 / 1.5 + 1 / 3.5) / 2)


def test_several_graphs_and_each_split():
    graphs = {"a": NETWORK, "b": nx.karate_club_graph()}
    table = nodesim.evaluate(graphs, "cn", repeats=3, per_split=True)
    assert table.columns == ["graph", "measure", "metric", "split", "value"]
    mean = nodesim.evaluate(graphs["b"], "cn", repeats=3)["mean"][0]
    assert table.filter(graph="b", metric="auc")["value"].mean() == pytest.approx(mean)


def test_a_connected_split():
    for seed in range(5):
        train, hidden = nodesim.split(NETWORK, 0.6, seed=seed, connected=True)
        assert nx.is_connected(train.to_networkx())
        assert len(hidden) == round(0.6 * NETWORK.number_of_edges())


def test_the_default_is_every_quick_measure(monkeypatch):
    monkeypatch.setattr("nodesim.families.walks.katz.Katz.evaluated_up_to", 10)
    with pytest.warns(NodesimWarning, match="left out as slow at this size: katz;"):
        quick = set(nodesim.evaluate(NETWORK, repeats=1)["measure"])
    assert {"l3", "pagerank", "simrank"} < quick
    assert set(nodesim.evaluate(NETWORK, "all", repeats=1)["measure"]) - quick == {"katz"}


def test_tables_for_a_paper(cli, saved, tmp_path):
    text = "".join(f"{u} {v}\n" for u, v in NETWORK.edges)
    files = [saved(text, name) for name in ("a_1.txt", "b&c.txt", "$d|.txt")]
    for suffix in ("md", "tex"):
        assert cli("evaluate", *files, "-m", "cn,ra", "-o", tmp_path / f"t.{suffix}")[0] == 0
    assert (tmp_path / "t.md").read_text("utf-8").startswith(r"| auc | a_1 | b\&c | \$d\| |")
    if not shutil.which("pdflatex"):
        pytest.skip("compiling the table needs pdflatex")
    saved(r"\documentclass{article}\begin{document}\input{t}after\end{document}", "paper.tex")
    for name in ("t", "paper"):
        subprocess.run(["pdflatex", "-halt-on-error", name], cwd=tmp_path, check=True)


def test_a_paper_is_told_of_samples_and_of_single_splits(cli, examples, tmp_path):
    command = "evaluate", examples / "imports.csv", "-m", "ra", "--repeats", 1, "--sample", 50
    assert cli(*command, "-o", tmp_path / "ev.md")[0] == 0
    text = (tmp_path / "ev.md").read_text(encoding="utf-8")
    assert (text.count("| sampled_sources | 50 |"), "±" in text) == (7, False)
    status, _, err = cli("evaluate", tmp_path / "unread.csv", "-o", tmp_path / "ev.html")
    assert (status > 0, "an evaluation is a table" in err) == (True, True)


def test_unknown_nodes_in_a_given_split_are_told():
    train, hidden = nodesim.split(NETWORK)
    with pytest.warns(NodesimWarning, match="1 node that the graph lacks.*777"):
        nodesim.evaluate(train, "ra", test=hidden, negatives=[(0, 777)])
