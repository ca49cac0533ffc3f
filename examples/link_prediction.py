"""Our link-prediction results beside published ones, as Markdown. Needs NODESIM_DATA."""

import os
import warnings
from pathlib import Path

import polars as pl

import nodesim

MEASURES = ["cn", "jaccard", "pa", "aa", "ra"]
# AUC in %, with 10% of the edges hidden: Zhang and Chen, NeurIPS 2018, Table 1.
PUBLISHED_AUC = {
    "USAir": [93.80, 89.79, 88.84, 95.06, 95.77],
    "PB": [92.04, 87.41, 90.14, 92.36, 92.46],
    "Yeast": [89.37, 89.32, 82.20, 89.43, 89.45],
    "Celegans": [85.13, 80.19, 74.79, 86.95, 87.49],
}
# MRR in % on Citeseer's fixed split: Li et al., NeurIPS 2023.
PUBLISHED_MRR = {"cn": 28.34, "aa": 29.37, "ra": 27.61}


# Rooted PageRank, from the same table.
PUBLISHED_PAGERANK = {"USAir": 94.67, "NS": 94.89, "PB": 93.54, "Yeast": 92.76, "Power": 66.00}


def auc(folder, name):
    table = nodesim.evaluate(Path(folder, "linkpred", f"{name}.txt"), MEASURES)
    return (100 * table.filter(metric="auc")["mean"]).to_list()


def pagerank_auc(folder, name):
    """On WalkPool's ten splits, each with as many unlinked pairs as hidden edges."""
    g, aucs = nodesim.load(Path(folder, "splits", f"{name}-edges.txt.gz")), []
    splits = pl.read_csv(Path(folder, "splits", f"{name}-test.txt.gz"), separator=" ")
    for pairs in splits.partition_by("split"):
        links, others = (pairs.filter(label=label)["source", "target"] for label in (1, 0))
        hidden = pl.concat([links, links.select(source="target", target="source")])
        train = nodesim.load(g.edges().join(hidden, ["source", "target"], "anti"), nodes=g.nodes)
        table = nodesim.evaluate(train, "pagerank", test=links, negatives=others)
        aucs.append(table.filter(metric="auc")["mean"].item())
    return 100 * sum(aucs) / len(aucs)


def citeseer_mrr(folder, negatives="test_neg.txt"):
    train, test, negatives = (
        Path(folder, "linkpred", "citeseer", name)
        for name in ("train_pos.txt", "test_pos.txt", negatives)
    )
    table = nodesim.evaluate(train, PUBLISHED_MRR, test=test, negatives=negatives)
    return (100 * table.filter(metric="mrr")["mean"]).to_list()


def row(name, ours, published):
    cells = (f"{mine:.2f} ({theirs:.2f})" for mine, theirs in zip(ours, published, strict=True))
    return f"| {name} | {' | '.join(cells)} |"


if __name__ == "__main__":
    warnings.simplefilter("ignore", nodesim.NodesimWarning)  # some test nodes have no other edge
    folder = os.environ["NODESIM_DATA"]
    for name, published in PUBLISHED_AUC.items():
        print(row(name, auc(folder, name), published))
    ours = [pagerank_auc(folder, name) for name in PUBLISHED_PAGERANK]
    print(row("pagerank", ours, PUBLISHED_PAGERANK.values()))
    print(row("Citeseer", citeseer_mrr(folder), PUBLISHED_MRR.values()))
