"""Seeded networks of every kind and of awkward shapes, and their nodesim graphs."""

import random

from naive import Network

import nodesim

SHAPES = ["sparse", "dense", "hubs", "twins"]
KINDS = {
    "plain": {},
    "weighted": {"weighted": True},
    "directed": {"directed": True},
    "weighted-directed": {"weighted": True, "directed": True},
    "bipartite": {"bipartite": True},
    "weighted-bipartite": {"weighted": True, "bipartite": True},
}


def generate(seed, size=16, weighted=False, directed=False, bipartite=False):
    rng = random.Random(seed)
    shape = SHAPES[seed % len(SHAPES)]
    nodes = sorted(rng.sample(range(-5, 5 * size), size))
    n_sources = size // 2 if bipartite else None
    pull = dict.fromkeys(nodes, 1.0)
    if shape in ("hubs", "twins"):
        pull = {node: rng.choice([0.25, 0.25, 0.25, 0.6, 5.0]) for node in nodes}
    chance = {"sparse": 2 / size, "dense": 0.6, "hubs": 0.4, "twins": 0.25}[shape]
    # Few distinct weights make ties; many make rounding.
    weights = [0.5, 1, 1, 3] if seed % 3 else [rng.lognormvariate(0, 2) for _ in range(50)]
    edges = {}
    for u in nodes[:n_sources]:
        for v in nodes[n_sources:]:
            likely = chance * pull[u] * pull[v]
            if shape == "twins" and max(pull[u], pull[v]) < 1:
                continue
            if (u != v if directed else u < v) and rng.random() < likely:
                edges[u, v] = rng.choice(weights) if weighted else 1
    return Network(nodes, edges, directed, weighted, n_sources)


def graph_of(network):
    bipartite = network.n_sources is not None
    nodes = {side: network.side(side) for side in ("source", "target")}
    return nodesim.load(
        [(u, v, weight) for (u, v), weight in network.edges.items()],
        nodes=nodes if bipartite else network.nodes,
        weight=network.weighted,
        directed=network.directed,
        bipartite=bipartite,
    )


def views(network):
    """The arguments of each way to look at a network."""
    if network.directed:
        return [{"direction": direction} for direction in ("out", "in", "path")]
    if network.n_sources is not None:
        return [{"side": "source"}, {"side": "target"}]
    return [{}]


def ends_of(network, view, across):
    """The possible sources and targets."""
    side = view.get("side", "source")
    other = {"source": "target", "target": "source"}[side]
    return network.side(side), network.side(other if across else side)
