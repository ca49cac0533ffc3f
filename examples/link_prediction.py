"""Our link-prediction results beside published ones, as Markdown. Needs NODESIM_DATA."""

import os
from pathlib import Path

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


def auc(folder, name):
    table = nodesim.evaluate(Path(folder, "linkpred", f"{name}.txt"), MEASURES)
    return (100 * table.filter(metric="auc")["mean"]).to_list()


def citeseer_mrr(folder):
    train, test, negatives = (
        Path(folder, "linkpred", "citeseer", f"{name}.txt")
        for name in ("train_pos", "test_pos", "test_neg")
    )
    table = nodesim.evaluate(train, PUBLISHED_MRR, test=test, negatives=negatives)
    return (100 * table.filter(metric="mrr")["mean"]).to_list()


def row(name, ours, published):
    cells = (f"{mine:.2f} ({theirs:.2f})" for mine, theirs in zip(ours, published, strict=True))
    return f"| {name} | {' | '.join(cells)} |"


if __name__ == "__main__":
    folder = os.environ["NODESIM_DATA"]
    for name, published in PUBLISHED_AUC.items():
        print(row(name, auc(folder, name), published))
    print(row("Citeseer", citeseer_mrr(folder), PUBLISHED_MRR.values()))
