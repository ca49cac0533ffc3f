"""The graphs that are timed: generated shapes, and real networks if NODESIM_DATA is set."""

import os
from functools import cache
from pathlib import Path

import networkx as nx
import numpy as np

import nodesim

SHRINK = 1  # `--quick` divides the generated sizes by this


def sized(count):
    return count // SHRINK


def uniform_edges(nodes, edges, seed=0):
    return np.random.default_rng(seed).integers(0, nodes, (edges, 2))


def power_law_edges(nodes, edges, exponent=2.5, seed=0):
    """Chung and Lu's model, with the nodes in random order."""
    rng = np.random.default_rng(seed)
    power = (exponent - 1) / (exponent - 2)
    # The offset keeps the largest hub near 1% of the nodes, as in real social networks.
    low = (10 / nodes) ** (1 / power)
    ranks = rng.uniform(low, 1, (edges, 2)) ** power * nodes
    return rng.permutation(nodes)[ranks.astype(np.int64)]


def lattice_edges(side):
    grid = np.arange(side * side).reshape(side, side)
    pairs = [(grid[:, :-1], grid[:, 1:]), (grid[:-1], grid[1:])]
    return np.vstack([np.column_stack([a.ravel(), b.ravel()]) for a, b in pairs])


def star_edges(leaves):
    return np.column_stack([np.zeros(leaves, np.int64), np.arange(1, leaves + 1)])


def purchase_edges(users, seed=0):
    """Five items for each user, from a fifth as many as there are users, by Zipf's law."""
    chances = 1 / np.arange(1, users // 5 + 1)
    items = np.random.default_rng(seed).choice(len(chances), 5 * users, p=chances / chances.sum())
    return np.column_stack([np.repeat(np.arange(users), 5), items])


def group_edges(members, groups, seed=0):
    """Each member is in three groups, which are nodes too."""
    chosen = np.random.default_rng(seed).random((members, groups), np.float32).argpartition(3)
    return np.column_stack([np.repeat(np.arange(members), 3), members + chosen[:, :3].ravel()])


GENERATED = {
    "uniform-1M": lambda: uniform_edges(1_000_000, 5_000_000),
    "lattice-1M": lambda: lattice_edges(1000),
    "hubs-200k": lambda: power_law_edges(200_000, 800_000, exponent=2.1),
    "dense-2k": lambda: uniform_edges(2000, 300_000),
    "karate": lambda: np.array(nx.karate_club_graph().edges),
}


def public(path):
    """A file or folder of the public data, or None without it."""
    folder = os.environ.get("NODESIM_DATA")
    return Path(folder, path) if folder and Path(folder, path).exists() else None


def real_files():
    files = sorted(public("large").iterdir()) if public("large") else []
    return {file.name.split(".")[0]: file for file in files}


def names():
    return [*real_files(), *(name for name in GENERATED if name != "karate")]


@cache
def graph(name):
    source = GENERATED[name]() if name in GENERATED else real_files()[name]
    return nodesim.load(source, directed=False)
