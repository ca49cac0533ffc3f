"""Reproduce Zhang, Li, Deng and Mahadevan, arXiv:1502.00780: Table 1, Eq. 4 and Table 2.

a21-edges.csv is one of many graphs with exactly the paper's profiles, found by search: the paper's
drawing of A-21 was not available. The karate club comes from NetworkX if NODESIM_DATA is not set.
"""

import os
import sys
from pathlib import Path

import numpy as np

import nodesim

HERE = Path(__file__).parent


def check(what, ours, published):
    same = np.array_equal(ours, published)
    shown = f"{ours}" if np.size(ours) < 9 else f"{np.sum(ours == published)} entries"
    print(f"{what:42} {shown:30} {'as published' if same else f'DIFFERS from {published}'}")
    return same


def extremes(g):
    nodes = nodesim.roles(g)["node"]
    return nodes[0], nodes[-1]


def real_networks():
    if folder := os.environ.get("NODESIM_DATA"):
        for name, file, published in [
            ("karate club", "karate.net", (28, 12)),
            ("US airports", "USAir97.net", (55, 118)),
            ("e-mail", "email.mtx", (855, 644)),
        ]:
            yield name, nodesim.load(Path(folder, "paper", file), names=False), published
        return
    print("US airports and e-mail are skipped: NODESIM_DATA is not set")
    try:
        from networkx import karate_club_graph
    except ImportError:
        print("the karate club is skipped: NetworkX is not installed")
    else:
        yield "karate club", [(u + 1, v + 1) for u, v in karate_club_graph().edges], (28, 12)


def main():
    g = nodesim.load(HERE / "a21-edges.csv")
    table_1, equation_4 = (
        np.loadtxt(HERE / f"a21-{name}.csv", delimiter=",") for name in ("profiles", "similarity")
    )
    profiles = np.array([np.pad(p, (0, 7 - len(p))) for p in nodesim.profiles(g)["profile"]])
    twins = nodesim.similar(g, "relative_entropy", min_score=1).select("source", "target").rows()
    results = [
        check("A-21, Table 1", printed(profiles), table_1),
        check("A-21, Eq. 4", printed(nodesim.matrix(g, "relative_entropy")), equation_4),
        check("A-21, pairs with S = 1", sorted(twins), [(2, 8), (4, 16), (18, 19)]),
        check("A-21, highest and lowest sum", extremes(g), (12, 9)),
        *(
            check(f"{name}, highest and lowest sum", extremes(network), published)
            for name, network, published in real_networks()
        ),
    ]
    print("German highways (31, 798): unchecked, as the network could not be obtained")
    return all(results)


def printed(values):
    """Two decimals, with halves rounded up as in the paper."""
    return np.floor(values * 100 + 0.5) / 100


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
