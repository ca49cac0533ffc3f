"""Choosing a part of a network that is small enough to draw, and laying it out."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, cast

import networkx as nx
import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from nodesim.graph.frozen import Graph
from nodesim.graph.surroundings import neighbours_of
from nodesim.kernels.arrays import Ids
from nodesim.plot.canvas import COLOURS, GREY, PLAIN, RAMP, short, style_of
from nodesim.queries.nodes import node_column

MOST_NODES = 400
ALL_NAMED, FONT = 70, 8
AROUND = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (0.8, 1), (-0.8, 1), (0.8, -1), (-0.8, -1)])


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

    def name(self, axes: Axes, places: NDArray, label: str | None = None) -> None:
        """Label the nodes at `places`, and in a small picture also any others that have room."""
        column = self.graph.labels if label is None else node_column(self.graph, label)
        rows = self.graph.positions[self.nodes]
        labels = (
            column.cast(pl.String)
            .gather(rows)
            .fill_null(self.graph.labels.cast(pl.String).gather(rows))
        )
        others = np.setdiff1d(np.arange(len(rows) * (len(rows) <= ALL_NAMED)), places)
        cast(
            Figure, axes.figure
        ).draw_without_rendering()  # settles where each point lies on the page
        centres = axes.transData.transform(self.points) * 72 / axes.figure.dpi
        radii = np.sqrt(self.dot_sizes) / 2
        boxes = np.column_stack([centres, radii, radii])  # middles and half sizes, in points
        for order, place in enumerate([*places, *others]):
            text = short(labels[int(place)])
            half = np.array([0.3 * FONT * len(text) + 1, 0.6 * FONT])
            shifts = AROUND * (half + radii[place] + 1)
            depths = boxes[:, 2:] + half - abs(centres[place] + shifts[:, None] - boxes[:, :2])
            covered = depths.clip(0).prod(axis=2).sum(axis=1)
            if order < len(places) or covered.min() == 0:
                shift = shifts[covered.argmin()]
                boxes = np.vstack([boxes, [*(centres[place] + shift), *half]])
                note = axes.annotate(
                    text,
                    tuple(self.points[place]),
                    xytext=tuple(shift),
                    textcoords="offset points",
                    ha="center",
                    va="center",
                    fontsize=FONT,
                    color="black" if order < len(places) else "#666666",
                    bbox={"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.5},
                    **PLAIN,
                )
                note.set_in_layout(False)

    def colour(self, axes: Axes, name: str, edge_colours: Any = "white") -> None:
        """Draw the nodes by a column of the node table: on a scale, or with a legend."""
        column = node_column(self.graph, name).gather(self.graph.positions[self.nodes])
        sizes, absent = self.dot_sizes, column.is_null().to_numpy()
        rims = np.broadcast_to(np.array(edge_colours, object), len(sizes))

        def draw(rows: NDArray, colours: Any = None, **style: Any) -> Any:
            return dots(
                axes,
                self.points[rows],
                sizes[rows],
                colours,
                edgecolors=list(rims[rows]),
                linewidths=1,
                **style,
            )

        if column.dtype.is_numeric() and column.n_unique() > len(COLOURS):
            shades = draw(~absent, column.drop_nulls().cast(pl.Float64).to_numpy(), cmap=RAMP)
            axes.figure.colorbar(shades, shrink=0.6).set_label(short(name), **PLAIN)
        else:
            counts = (
                column.drop_nulls()
                .alias("value")
                .value_counts()
                .sort(["count", "value"], descending=[True, False])
            )
            values = counts["value"][: len(COLOURS)].sort()
            for place, value in enumerate(values):
                draw(
                    (column == value).fill_null(False).to_numpy(),
                    label=f" {short(value)}",
                    **style_of(place),
                )
            absent = ~column.is_in(values.implode()).fill_null(False).to_numpy()
        if absent.any():
            draw(absent, GREY, label="other or none")


def edges_among(graph: Graph, nodes: Ids) -> NDArray:
    place = np.full(graph.n_nodes, -1)
    place[nodes] = np.arange(len(nodes))
    pairs: list[tuple[int, int]] = []
    for here, node in enumerate(nodes):
        near = place[neighbours_of(graph, int(node))]
        pairs += [(here, there) for there in near[near > here]]
    return np.array(pairs, int).reshape(-1, 2)


def lay_out(graph: Graph, nodes: Ids, also: Iterable[Any] = ()) -> Drawing:
    """`also` has further pairs of places that should lie close together."""
    edges = edges_among(graph, nodes)
    network = nx.empty_graph(len(nodes))
    network.add_edges_from([*edges.tolist(), *also])
    hops = nx.floyd_warshall_numpy(network)
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() / 2 + 2  # separate parts stay close by
    distances = {node: dict(enumerate(row)) for node, row in enumerate(hops)}
    places = nx.kamada_kawai_layout(network, dist=distances)
    return Drawing(graph, nodes, edges, np.array([places[node] for node in network]))


def add_legend(figure: Figure) -> None:
    if count := len(figure.axes[0].get_legend_handles_labels()[0]):
        longest = max(map(len, figure.axes[0].get_legend_handles_labels()[1]))
        columns = min(count, max(1, 110 // (longest + 6)))
        legend = figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize=9)
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True):
            text.set(**PLAIN)
            if isinstance(handle, PathCollection):
                handle.set_sizes([60])


def dots(axes: Axes, points: Any, sizes: Any, colours: Any = None, **style: Any) -> Any:
    style = {"edgecolors": "white", "linewidths": 0.4, "zorder": 2, **style}
    return axes.scatter(points[:, 0], points[:, 1], s=sizes, c=colours, **style)
