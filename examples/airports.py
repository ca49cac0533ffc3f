"""Which measure of roles tells a node's class? Needs NODESIM_DATA, and prints Markdown rows.

The classes are airports' levels of activity, and the kinds of node in a film network.
"""

import os
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ShuffleSplit, cross_val_score

import nodesim

SPLITS, VOTERS = 50, 10
NETWORKS = {
    "Brazil": ("brazil-airports.edgelist", "labels-brazil-airports.txt"),
    "USA": ("usa-airports.edgelist", "labels-usa-airports.txt"),
    "film": ("film.txt.gz", "labels-film.txt.gz"),
}


def read(folder, name):
    edges, labels = (Path(folder, "roles", file) for file in NETWORKS[name])
    return nodesim.load(edges), pl.read_csv(labels, separator=" ")


def accuracy(likeness, classes):
    rng, right = np.random.default_rng(0), []
    for _ in range(SPLITS):
        members = [rng.permutation(np.flatnonzero(classes == c)) for c in np.unique(classes)]
        tested = np.concatenate([nodes[: round(len(nodes) / 5)] for nodes in members])
        known = rng.permutation(np.setdiff1d(np.arange(len(classes)), tested))  # ties by chance
        nearest = np.argsort(-likeness[np.ix_(tested, known)], kind="stable")[:, :VOTERS]
        winners = [np.bincount(voters).argmax() for voters in classes[known][nearest]]
        right.append(np.mean(winners == classes[tested]))
    return 100 * np.mean(right)


def votes(g, labels):
    """How often the 10 most like a node, by relative entropy or by degree, vote for its class."""
    nodes, classes = labels.to_numpy().T
    degrees = nodesim.profiles(g, nodes)["degree"].to_numpy()
    by_entropy = nodesim.matrix(g, "relative_entropy", nodes=nodes, among=nodes)
    return accuracy(by_entropy, classes), accuracy(-abs(degrees[:, None] - degrees), classes)


def alike(g, labels):
    """The share of those 10 that are in its class: by structure, relative entropy and degree."""
    shares = []
    for measure in ("structure", "relative_entropy"):
        pairs = nodesim.similar(g, measure, k=VOTERS)
        ends = [pairs[end].replace_strict(*labels) for end in ("source", "target")]
        shares.append((ends[0] == ends[1]).mean())
    degrees, classes = nodesim.profiles(g, labels["node"])["degree"], labels["label"].to_numpy()
    degrees, rng, same = degrees.to_numpy().astype(float), np.random.default_rng(0), []
    for node, degree in enumerate(degrees):
        gaps = abs(degrees - degree) + rng.random(len(degrees)) / 2  # ties by chance
        gaps[node] = np.inf
        same.append(classes[gaps.argpartition(VOTERS)[:VOTERS]] == classes[node])
    return [100 * share for share in (*shares, np.mean(same))]


def regression(g, labels):
    """The accuracy of a logistic regression on the node features, with 70% to train."""
    table = nodesim.node_features(g).join(labels, on="node", maintain_order="left")
    model = LogisticRegression(solver="newton-cholesky")
    splits = ShuffleSplit(20, test_size=0.3, random_state=0)
    features, classes = table.drop("node", "label").to_numpy(), table["label"].to_numpy()
    return 100 * cross_val_score(model, features, classes, cv=splits).mean()


if __name__ == "__main__":
    for name in NETWORKS:
        g, labels = read(os.environ["NODESIM_DATA"], name)
        figures = [*alike(g, labels), regression(g, labels)]
        print(f"| {name} |", *(f"{figure:.1f} |" for figure in figures), flush=True)
        if name != "film":  # its full matrix would take 6 GB
            print("votes: {:.0f}% by relative entropy, {:.0f}% by degree".format(*votes(g, labels)))
