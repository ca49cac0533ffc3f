"""Does relative entropy tell an airport's class of activity? Needs NODESIM_DATA.

Each airport of a stratified fifth takes the commonest class among its 10 most similar airports in
the other four fifths. The baseline takes the 10 nearest in degree. Prints Markdown rows.
"""

import os
from pathlib import Path

import numpy as np

import nodesim

SPLITS, VOTERS = 50, 10


def accuracy(likeness, classes):
    rng, right = np.random.default_rng(0), []
    for _ in range(SPLITS):
        members = [rng.permutation(np.flatnonzero(classes == c)) for c in np.unique(classes)]
        tested = np.concatenate([nodes[: round(len(nodes) / 5)] for nodes in members])
        known = rng.permutation(np.setdiff1d(np.arange(len(classes)), tested))  # ties by chance
        nearest = np.argsort(-likeness[np.ix_(tested, known)], kind="stable")[:, :VOTERS]
        votes = [np.bincount(voters).argmax() for voters in classes[known][nearest]]
        right.append(np.mean(votes == classes[tested]))
    return 100 * np.mean(right)


def compare(folder, country):
    g = nodesim.load(Path(folder, "roles", f"{country}-airports.edgelist"))
    labelled = np.loadtxt(Path(folder, "roles", f"labels-{country}-airports.txt"), int, skiprows=1)
    nodes, classes = labelled.T
    degrees = nodesim.profiles(g, nodes)["degree"].to_numpy()
    by_entropy = nodesim.matrix(g, "relative_entropy", nodes=nodes, among=nodes)
    return accuracy(by_entropy, classes), accuracy(-abs(degrees[:, None] - degrees), classes)


if __name__ == "__main__":
    for country, name in (("brazil", "Brazil"), ("usa", "USA")):
        print(
            "| {} | {:.0f}% | {:.0f}% |".format(name, *compare(os.environ["NODESIM_DATA"], country))
        )
