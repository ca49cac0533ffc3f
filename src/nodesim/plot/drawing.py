"""Choosing a part of a network that is small enough to draw, and laying it out."""

from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray

from nodesim.graph.frozen import Graph
from nodesim.kernels.arrays import Ids
from nodesim.plot.canvas import GREY, PLAIN, short

MOST_NODES = 400
FAN_OUT = 8  # neighbours taken from each node, so that one hub does not fill the picture
ALL_NAMED = 70


@dataclass(frozen=True)
class Drawing:
    graph: Graph
    nodes: Ids
    edges: NDArray  # pairs of places in `nodes`
    points: NDArray

    @property
    def caption(self) -> str:
        total = self.graph.n_nodes
        return "" if len(self.nodes) == total else f" ({len(self.nodes):,} of {total:,} nodes)"

    @property
    def dot_sizes(self) -> NDArray:
        degrees = (self.graph.outgoing.degrees() + self.graph.incoming.degrees())[self.nodes]
        base = np.clip(7000 / len(self.nodes), 36, 200)
        return base * (0.7 + 2.3 * degrees / max(degrees.max(), 1))

    def draw_edges(self, axes: Axes) -> None:
        alpha = float(np.clip(400 / max(len(self.edges), 1), 0.25, 1))
        lines: Any = self.points[self.edges]
        axes.add_collection(
            LineCollection(lines, colors=GREY, linewidths=0.7, alpha=alpha, zorder=1)
        )
        axes.margins(0.07)
        axes.set_axis_off()

    def name(self, axes: Axes, places: NDArray) -> None:
        """Label all nodes of a small picture, or else those at `places` that have room."""
        few = len(self.nodes) <= ALL_NAMED
        labels, sizes = self.graph.labels_of(self.nodes, "node"), self.dot_sizes
        taken: list[NDArray] = []
        for place in range(len(self.nodes)) if few else places:
            point = self.points[place]
            if few or all(
                abs(point - other)[0] > 0.3 or abs(point - other)[1] > 0.06 for other in taken
            ):
                taken.append(point)
                axes.annotate(
                    short(labels[int(place)]),
                    tuple(point),
                    xytext=(0, 2 + np.sqrt(sizes[place]) / 2),
                    textcoords="offset points",
                    ha="center",
                    fontsize=8,
                    bbox={"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.8},
                    **PLAIN,
                )


def neighbours_of(graph: Graph, node: int) -> Ids:
    both = [
        lists.ids[lists.offsets[node] : lists.offsets[node + 1]]
        for lists in (graph.outgoing, graph.incoming)
    ]
    return np.union1d(*both)


def around(graph: Graph, seeds: Ids) -> Ids:
    """The seeds, and then all other nodes or as many of those near them as can be drawn."""
    chosen = dict.fromkeys(seeds.tolist()[:MOST_NODES])
    if graph.n_nodes <= MOST_NODES:
        chosen |= dict.fromkeys(range(graph.n_nodes))
    queue = list(chosen)
    for node in queue:
        near = neighbours_of(graph, node)
        for other in near[:: max(1, -(-len(near) // FAN_OUT))].tolist():
            if other not in chosen and len(chosen) < MOST_NODES:
                chosen[other] = None
                queue.append(other)
    return np.array(queue, np.uint32)


def edges_among(graph: Graph, nodes: Ids) -> NDArray:
    place = np.full(graph.n_nodes, -1)
    place[nodes] = np.arange(len(nodes))
    pairs: list[tuple[int, int]] = []
    for here, node in enumerate(nodes):
        near = place[neighbours_of(graph, int(node))]
        pairs += [(here, there) for there in near[near > here]]
    return np.array(pairs, int).reshape(-1, 2)


def lay_out(graph: Graph, nodes: Ids) -> Drawing:
    edges = edges_among(graph, nodes)
    network = nx.empty_graph(len(nodes))
    network.add_edges_from(edges.tolist())
    hops = nx.floyd_warshall_numpy(network)
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() / 2 + 2  # separate parts stay close by
    distances = {node: dict(enumerate(row)) for node, row in enumerate(hops)}
    places = nx.kamada_kawai_layout(network, dist=distances)
    return Drawing(graph, nodes, edges, np.array([places[node] for node in network]))
