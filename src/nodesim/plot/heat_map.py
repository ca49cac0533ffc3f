"""The similarity matrix as a heat map."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import pdist

from nodesim.errors import ArgumentError
from nodesim.families.registry import find_measure
from nodesim.io.load import as_graph
from nodesim.plot.canvas import GREY, PLAIN, RAMP, finished, new_figure, short
from nodesim.queries.matrix import matrix
from nodesim.queries.nodes import ids_of, node_column
from nodesim.runtime.atomic import PathLike
from nodesim.scoring.binding import bind

MOST_ROWS, MOST_NAMED = 400, 60


def heatmap(
    g: Any,
    measure: str = "relative_entropy",
    *,
    nodes: Any = None,
    among: Any = None,
    unknown: str = "error",
    min_degree: int | None = None,
    label: str | None = None,
    direction: str | None = None,
    side: str | None = None,
    across: bool | None = None,
    path: PathLike | None = None,
) -> Figure:
    """The matrix of `nodes`, ordered so that nodes with like rows stand together.

    Of more than 400 nodes it shows those with most edges or, for `relative_entropy`, an even
    spread from the most edges to the fewest.
    """
    graph = as_graph(g)
    scorer = bind("matrix", graph, find_measure(measure), direction, side, across=across)
    sources = ids_of(graph, nodes, scorer.side, False, unknown, min_degree)
    square = among is None and not scorer.crosses
    targets = (
        sources if square else ids_of(graph, among, scorer.target_side, False, unknown, min_degree)
    )
    if not len(sources) or not len(targets):
        raise ArgumentError("there are no nodes to draw")
    by_entropy = scorer.measure.compares_graphs  # roles differ most from one degree to another
    shown = [_some(ids, by_entropy) for ids in (sources, targets)]
    rows, columns = (graph.labels_of(ids, "node") for ids in shown)
    scores = matrix(
        graph, measure, nodes=rows, among=columns, direction=direction, side=side, across=across
    )
    down = _ordered(scores)
    along = down if square else _ordered(scores.T)

    if label is not None:
        rows, columns = (node_column(graph, label).gather(graph.positions[ids]) for ids in shown)
    figure = new_figure(8, 7)
    axes = figure.subplots()
    # A node's score with itself can dwarf the rest, so it does not set the scale.
    others = scores if not square or len(rows) < 2 else scores[~np.eye(len(rows), dtype=bool)]
    image = axes.imshow(
        scores[down][:, along], RAMP, vmax=others.max(), aspect="auto", interpolation="nearest"
    )
    beyond = "max" if scores.max() > others.max() else "neither"
    about = short(scorer.measure.title) + " (a node with itself is off the scale)" * (
        beyond == "max"
    )
    figure.colorbar(image, shrink=0.8, extend=beyond).set_label(about, **PLAIN)
    image.cmap = image.cmap.with_extremes(over=GREY)
    for ticks, labels, turn in (
        (axes.set_yticks, rows[down], 0),
        (axes.set_xticks, columns[along], 90),
    ):
        named = list(map(short, labels)) if len(labels) <= MOST_NAMED else []
        ticks(range(len(named)), named, fontsize=7, rotation=turn, **PLAIN)
    title = f"{len(rows):,} nodes"
    if len(rows) < len(sources):
        which = "of all degrees" if by_entropy else "with most edges"
        title = f"{len(rows):,} of {len(sources):,} nodes, {which}"
    axes.set_title(f"{title}, like ones together")
    return finished(figure, path)


def _some(ids: NDArray, spread: bool) -> NDArray:
    step = -(-len(ids) // MOST_ROWS) if spread else 1
    return np.sort(ids)[::step][:MOST_ROWS]


def _ordered(rows: NDArray) -> NDArray:
    if len(rows) < 3:
        return np.arange(len(rows))
    return leaves_list(linkage(pdist(rows), "average", optimal_ordering=True))
