"""Pictures of results: the listed nodes, and what joins them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from nodesim.errors import ArgumentError
from nodesim.families.registry import find_measure
from nodesim.graph.frozen import Graph
from nodesim.graph.surroundings import between, neighbours_of
from nodesim.io.load import as_graph
from nodesim.kernels.arrays import Ids
from nodesim.plot.canvas import COLOURS, GREY, PLAIN, RAMP, finished, new_figure, short
from nodesim.plot.drawing import MOST_NODES, add_legend, dots, lay_out
from nodesim.queries.nodes import ends_in, ids_of
from nodesim.queries.related import related as related_nodes
from nodesim.queries.tables import similar
from nodesim.runtime.atomic import PathLike
from nodesim.runtime.text import counted
from nodesim.scoring.binding import bind_all, checked_side
from nodesim.scoring.measure import Measure

MOST_LISTED, MOST_LINKS = 30, 40
JOINERS = 2  # shared neighbours that are drawn for a pair


def similarity(
    g: Any,
    node: Any,
    measure: Any = "jaccard",
    *,
    label: str | None = None,
    color: str | None = None,
    side: str | None = None,
    path: PathLike | None = None,
    **options: Any,
) -> Figure:
    """One node, those most like it, and what joins them. `options` are those of `similar`.

    `label` and `color` are columns of the node table.
    """
    graph = as_graph(g)
    best = similar(graph, measure, nodes=[node], side=side, **options)
    side = checked_side(graph, side)
    centre, listed = ids_of(graph, [node], side), graph.require(best["target"], side)
    title = f"Nodes like {short(node)}"
    return _ranked(
        graph, centre, listed, best["score"], find_measure(measure), title, label, color, path
    )


def related(
    g: Any,
    seeds: Any,
    measure: Any = "pagerank",
    *,
    label: str | None = None,
    color: str | None = None,
    path: PathLike | None = None,
    **options: Any,
) -> Figure:
    """A set of nodes, those most related, and what joins them. `options` are those of `related`."""
    graph, chosen = as_graph(g), find_measure(measure)
    (scorer,) = bind_all(
        "matrix",
        graph,
        [chosen],
        options.get("direction"),
        options.get("side"),
        across=options.get("across"),
    )
    members = ids_of(graph, seeds, scorer.side, unknown=options.get("unknown", "error"))
    best = related_nodes(graph, graph.labels_of(members, "node"), chosen, **options)
    listed, title = (
        graph.require(best["node"], scorer.target_side),
        f"Nodes related to {counted(len(members), 'seed')}",
    )
    return _ranked(
        graph, members[: 3 * MOST_LISTED], listed, best["score"], chosen, title, label, color, path
    )


def suggestions(
    g: Any,
    table: pl.DataFrame,
    *,
    label: str | None = None,
    color: str | None = None,
    sides: tuple[str | None, str | None] | None = None,
    path: PathLike | None = None,
) -> Figure:
    """The best links of a table from `predict`, dashed, among the known ones around them."""
    graph = as_graph(g)
    if table.is_empty():
        raise ArgumentError("there are no suggestions to draw")
    best = table.sort("score", descending=True, maintain_order=True)
    pairs = np.column_stack(ends_in(graph, best, sides))
    pairs = pairs if graph.directed else np.sort(pairs)
    distinct = pairs[np.sort(np.unique(pairs, axis=0, return_index=True)[1])]
    pairs = distinct[:MOST_LINKS]
    nodes, ends = _joined(graph, pairs.ravel(), pairs), len(np.unique(pairs))
    dashed = np.argsort(nodes)[np.sort(nodes).searchsorted(pairs)]
    drawing, figure = lay_out(graph, nodes, dashed.tolist()), new_figure(8, 7)
    axes = figure.subplots()
    drawing.draw_edges(axes)
    axes.plot([], [], color=GREY, label="known link")
    lines: Any = drawing.points[dashed]
    axes.add_collection(
        LineCollection(lines, colors=COLOURS[5], linestyles="dashed", label="suggested link")
    )
    if color is None:
        dots(
            axes,
            drawing.points,
            drawing.dot_sizes,
            [COLOURS[0]] * ends + [GREY] * (len(nodes) - ends),
        )
    else:
        drawing.colour(axes, color)
    some = f"The best {len(pairs)} of " if len(pairs) < len(distinct) else ""
    axes.set_title(f"{some}{counted(len(distinct), 'suggested link')}")
    add_legend(figure)
    drawing.name(axes, np.arange(ends), label)
    return finished(figure, path)


def _joined(graph: Graph, first: Ids, pairs: Iterable[Any]) -> Ids:
    """The `first` nodes, and then some that join each pair."""
    joiners = []
    for u, v in pairs:
        found = between(graph, u, v)
        shared = len(found) and found[0] in neighbours_of(graph, v)  # and not a longer path
        joiners += found[: JOINERS if shared else None].tolist()
    return np.array(list(dict.fromkeys([*first.tolist(), *joiners]))[:MOST_NODES], np.uint32)


def _ranked(
    graph: Graph,
    asked: Ids,
    listed: Ids,
    scores: pl.Series,
    measure: Measure,
    title: str,
    label: str | None,
    color: str | None,
    path: PathLike | None,
) -> Figure:
    if len(listed) > MOST_LISTED:
        title, listed = f"{title}: the best {MOST_LISTED} of {len(listed):,}", listed[:MOST_LISTED]
    apart = [
        v for v in listed if len(asked) == 1 or not np.isin(neighbours_of(graph, v), asked).any()
    ]
    few = asked[:10]
    nearest = [few[np.argmin([len(between(graph, u, v)) or np.inf for u in few])] for v in apart]
    nodes = _joined(graph, np.append(asked, listed), zip(nearest, apart, strict=True))
    drawing, figure = lay_out(graph, nodes), new_figure(8, 6.5)
    axes, points, sizes = figure.subplots(), drawing.points, drawing.dot_sizes
    stars, best = slice(len(asked)), slice(len(asked), len(asked) + len(listed))
    drawing.draw_edges(axes)
    if color is None:
        if len(nodes) > best.stop:
            dots(axes, points[best.stop :], sizes[best.stop :], GREY, label="joins them")
        shades = dots(axes, points[best], sizes[best], scores[: len(listed)].to_numpy(), cmap=RAMP)
        figure.colorbar(shades, shrink=0.6).set_label(short(measure.title), **PLAIN)
    else:
        drawing.colour(axes, color, ["black"] * best.stop + ["white"] * (len(nodes) - best.stop))
    dots(
        axes,
        points[stars],
        2.5 * sizes[stars],
        COLOURS[5] if color is None else "white",
        marker="*",
        edgecolors="black",
        zorder=3,
        label="asked about",
    )
    axes.set_title(title, **PLAIN)
    add_legend(figure)
    drawing.name(axes, np.arange(best.stop), label)
    return finished(figure, path)
