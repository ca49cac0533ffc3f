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
from nodesim.plot.canvas import PLAIN, RAMP, finished, new_figure, short
from nodesim.queries.matrix import matrix
from nodesim.queries.nodes import ids_of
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
    direction: str | None = None,
    side: str | None = None,
    path: PathLike | None = None,
) -> Figure:
    """The matrix of `nodes`, ordered so that nodes with like rows stand together.

    Of more than 400 nodes it shows those with most edges or, for `relative_entropy`, an even
    spread from the most edges to the fewest.
    """
    graph = as_graph(g)
    scorer = bind("matrix", graph, find_measure(measure), direction, side)
    sources = ids_of(graph, nodes, scorer.side, unknown=unknown)
    square = among is None and not scorer.crosses
    targets = sources if square else ids_of(graph, among, scorer.target_side, unknown=unknown)
    if not len(sources) or not len(targets):
        raise ArgumentError("there are no nodes to draw")
    by_entropy = scorer.measure.compares_graphs  # roles differ most from one degree to another
    rows, columns = (graph.labels_of(_some(ids, by_entropy), "node") for ids in (sources, targets))
    scores = matrix(graph, measure, nodes=rows, among=columns, direction=direction, side=side)
    down = _ordered(scores)
    across = down if square else _ordered(scores.T)

    figure = new_figure(8, 7)
    axes = figure.subplots()
    # A node's score with itself can dwarf the rest, so it does not set the scale.
    others = scores if not square or len(rows) < 2 else scores[~np.eye(len(rows), dtype=bool)]
    image = axes.imshow(
        scores[down][:, across], RAMP, vmax=others.max(), aspect="auto", interpolation="nearest"
    )
    figure.colorbar(image, label=scorer.measure.name, shrink=0.8)
    for ticks, labels, turn in (
        (axes.set_yticks, rows[down], 0),
        (axes.set_xticks, columns[across], 90),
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
