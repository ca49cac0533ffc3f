"""Pictures of a network: one node's surroundings, the nodes like it, and roles."""

from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nodesim.errors import ArgumentError
from nodesim.families.registry import find_measure
from nodesim.graph.frozen import SIDES, Graph
from nodesim.io.load import as_graph
from nodesim.kernels.arrays import Ids
from nodesim.plot.canvas import COLOURS, GREY, PLAIN, RAMP, finished, new_figure, short, style_of
from nodesim.plot.drawing import Drawing, around, edges_among, lay_out, neighbours_of
from nodesim.queries import roles as role_tables
from nodesim.queries.nodes import ids_of
from nodesim.queries.tables import similar
from nodesim.runtime.atomic import PathLike
from nodesim.scoring.binding import bind, checked_side

RING = 39  # neighbours
BARS = 60
MATCHES, NAMED = 30, 10
IN_THE_LEGEND = 12


def local_network(
    g: Any, node: Any, *, side: str | None = None, path: PathLike | None = None
) -> Figure:
    """A node with its neighbours, beside its profile."""
    graph = as_graph(g)
    (centre,) = ids_of(graph, [node], checked_side(graph, side))
    near = neighbours_of(graph, centre)
    nodes = np.append(centre, near[:RING])
    angles = np.linspace(0, 2 * np.pi, len(nodes) - 1, endpoint=False)
    points = np.vstack([[0, 0], np.column_stack([np.sin(angles), np.cos(angles)])])
    drawing = Drawing(graph, nodes, edges_among(graph, nodes), points)

    figure = new_figure(11, 5)
    left, right = figure.subplots(1, 2)
    drawing.draw_edges(left)
    _dots(left, points, drawing.dot_sizes, [COLOURS[1]] + [COLOURS[0]] * len(angles))
    drawing.name(left, np.arange(len(nodes)))
    left.margins(0.15)
    shown = f"the {RING} largest of its {len(near):,}" if len(near) > RING else f"its {len(near)}"
    left.set_title(f"{short(node)} and {shown} neighbours", **PLAIN)

    profile = role_tables.profiles(graph, [node], side=side)["profile"][0].to_numpy()
    positions = np.arange(1, len(profile) + 1)
    if len(profile) <= BARS:
        right.bar(positions, profile, color=COLOURS[0])
        right.locator_params(axis="x", integer=True)
    else:
        right.loglog(positions, profile, color=COLOURS[0])
    what = "weight" if graph.weighted else "degrees"
    right.set(
        xlabel="position, largest first", ylabel=f"share of the local {what}", title="Its profile"
    )
    return finished(figure, path)


def similarity(
    g: Any,
    node: Any,
    measure: str = "jaccard",
    *,
    direction: str | None = None,
    side: str | None = None,
    path: PathLike | None = None,
) -> Figure:
    """The network coloured by similarity to one node. Of a large one, the best matches' parts."""
    graph = as_graph(g)
    scorer = bind("similar", graph, find_measure(measure), direction, side)
    centre = ids_of(graph, [node], scorer.side)
    best = similar(graph, measure, k=MATCHES, nodes=[node], direction=direction, side=side)
    drawing = lay_out(
        graph, around(graph, np.append(centre, graph.require(best["target"], scorer.side)))
    )
    compared = np.isin(drawing.nodes, scorer.targets()) & (drawing.nodes != centre)
    targets = drawing.nodes[compared]
    scores = scorer.pair_scorer(False)(np.repeat(centre, len(targets)), targets)

    figure = new_figure(8.5, 7)
    axes, sizes = figure.subplots(), drawing.dot_sizes
    drawing.draw_edges(axes)
    _dots(axes, drawing.points[~compared], sizes[~compared], GREY)
    order = np.argsort(scores)  # the most similar on top
    dots = _dots(
        axes, drawing.points[compared][order], sizes[compared][order], scores[order], cmap=RAMP
    )
    _dots(
        axes,
        drawing.points[:1],
        300 + 2 * sizes[0],
        COLOURS[5],
        marker="*",
        edgecolors="black",
        zorder=3,
    )
    drawing.name(axes, np.arange(min(NAMED, len(best)) + 1))
    figure.colorbar(dots, label=scorer.measure.name, shrink=0.7)
    axes.set_title(f"Similarity to {short(node)}{drawing.caption}", **PLAIN)
    return finished(figure, path)


def roles(
    g: Any, table: pl.DataFrame | None = None, *, path: PathLike | None = None, **options: Any
) -> Figure:
    """The network coloured by role or, without `classes`, by how typical each node is.

    `table` is a result of `nodesim.roles`; otherwise `options` are passed to that function.
    """
    graph = as_graph(g)
    table = role_tables.roles(graph, **options) if table is None else table
    if table.is_empty():
        raise ArgumentError("there are no nodes to draw")
    ids = _numbers_in(graph, table)
    if "role" in table.columns:
        seeds = np.flatnonzero((table["node"] == table["exemplar"]).to_numpy())
    else:
        seeds = np.unique([0, len(table) - 1])
    drawing = lay_out(graph, around(graph, ids[seeds]))
    row_of = np.full(graph.n_nodes, -1)
    row_of[ids] = np.arange(len(ids))
    rows = row_of[drawing.nodes]

    figure = new_figure(8.5, 7.2)
    axes, points, sizes = figure.subplots(), drawing.points, drawing.dot_sizes
    drawing.draw_edges(axes)
    _dots(axes, points[rows < 0], sizes[rows < 0], GREY)
    if "role" in table.columns:
        summary = (
            table.group_by("role")
            .agg(pl.len(), pl.first("exemplar"), pl.median("degree"))
            .sort("degree", "role")
        )
        for place, (role, count, exemplar, degree) in enumerate(summary.rows()):
            members = (rows >= 0) & (table["role"].to_numpy()[rows] == role)
            label = (
                f"role {role}, like {short(exemplar)}: {count:,} nodes, median degree {degree:g}"
            )
            _dots(
                axes,
                points[members],
                sizes[members],
                label=label if place < IN_THE_LEGEND else None,
                **style_of(place),
            )
        legend = figure.legend(
            loc="outside lower center", ncols=1 + (len(summary) > 4), frameon=False, fontsize=9
        )
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True):
            text.set(**PLAIN)
            handle.set(sizes=[60])  # type: ignore[union-attr]
        axes.set_title(f"Structural roles{drawing.caption}")
    else:
        typical = table["similarity_sum"].to_numpy()[rows[rows >= 0]] / max(len(table) - 1, 1)
        dots = _dots(axes, points[rows >= 0], sizes[rows >= 0], typical, cmap=RAMP)
        figure.colorbar(dots, label="mean similarity to the other nodes", shrink=0.7)
        axes.set_title(f"From marginal to typical{drawing.caption}")
    drawing.name(axes, np.arange(min(len(seeds), len(points))))
    return finished(figure, path)


def _numbers_in(graph: Graph, table: pl.DataFrame) -> Ids:
    if not graph.bipartite:
        return graph.require(table["node"])
    on_source, on_target = (graph.find(table["node"], side) for side in SIDES)
    return np.where((table["side"] == "source").to_numpy(), on_source, on_target)


def _dots(axes: Axes, points: Any, sizes: Any, colours: Any = None, **style: Any) -> Any:
    style = {"edgecolors": "white", "linewidths": 0.4, "zorder": 2, **style}
    return axes.scatter(points[:, 0], points[:, 1], s=sizes, c=colours, **style)
