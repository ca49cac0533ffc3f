"""Pictures of a network: one node's surroundings, and roles."""

from typing import Any

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from nodesim.errors import ArgumentError
from nodesim.graph.surroundings import around, neighbours_of
from nodesim.io.load import as_graph
from nodesim.plot.canvas import COLOURS, GREY, PLAIN, RAMP, finished, new_figure, short, style_of
from nodesim.plot.drawing import MOST_NODES, Drawing, add_legend, dots, edges_among, lay_out
from nodesim.queries import roles as role_tables
from nodesim.queries.nodes import ids_in, ids_of
from nodesim.runtime.atomic import PathLike
from nodesim.scoring.binding import checked_side

RING = 39  # neighbours
BARS = 60
IN_THE_LEGEND = 24


def local_network(
    g: Any,
    node: Any,
    *,
    label: str | None = None,
    side: str | None = None,
    path: PathLike | None = None,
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
    dots(left, points, drawing.dot_sizes, [COLOURS[1]] + [COLOURS[0]] * len(angles))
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
    drawing.name(left, np.arange(len(nodes)), label)
    return finished(figure, path)


def roles(
    g: Any,
    table: pl.DataFrame | None = None,
    *,
    label: str | None = None,
    path: PathLike | None = None,
    **options: Any,
) -> Figure:
    """The network coloured by role or, without `classes`, by how typical each node is.

    `table` is a result of `nodesim.roles`; otherwise `options` are passed to that function.
    """
    graph = as_graph(g)
    table = role_tables.roles(graph, **options) if table is None else table
    if table.is_empty():
        raise ArgumentError("there are no nodes to draw")
    ids = ids_in(graph, table)
    if "role" in table.columns:
        seeds = np.flatnonzero((table["node"] == table["exemplar"]).to_numpy())
    else:
        seeds = np.unique([0, len(table) - 1])
    drawing = lay_out(graph, around(graph, ids[seeds], MOST_NODES))
    row_of = np.full(graph.n_nodes, -1)
    row_of[ids] = np.arange(len(ids))
    rows = row_of[drawing.nodes]

    figure = new_figure(8.5, 7.2)
    axes, points, sizes = figure.subplots(), drawing.points, drawing.dot_sizes
    drawing.draw_edges(axes)
    dots(axes, points[rows < 0], sizes[rows < 0], GREY)
    if "role" in table.columns:
        summary = (
            table.group_by("role")
            .agg(pl.len(), pl.first("exemplar"), pl.median("degree"))
            .sort("role")
        )
        for place, (role, count, exemplar, degree) in enumerate(summary.rows()):
            members = (rows >= 0) & (table["role"].to_numpy()[rows] == role)
            about = (
                f"role {role}, like {short(exemplar)}: {count:,} nodes, median degree {degree:g}"
            )
            dots(
                axes,
                points[members],
                sizes[members],
                label=about if place < IN_THE_LEGEND else None,
                **style_of(place),
            )
        add_legend(figure)
        axes.set_title(f"Structural roles{drawing.caption}")
    else:
        typical = table["similarity_sum"].to_numpy()[rows[rows >= 0]] / max(len(table) - 1, 1)
        shades = dots(axes, points[rows >= 0], sizes[rows >= 0], typical, cmap=RAMP)
        figure.colorbar(shades, label="mean similarity to the other nodes", shrink=0.7)
        axes.set_title(f"From the least typical to the most{drawing.caption}")
    drawing.name(axes, np.arange(min(len(seeds), len(points))), label)
    return finished(figure, path)
