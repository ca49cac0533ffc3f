"""What the times of its edges say about a node: how long it has been there, and how active it is.

An edge's age is the share of the edges that are newer, so no unit of time matters.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nodesim.graph.assemble import assemble, moments
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.graph.report import Report
from nodesim.kernels.arrays import Floats, totals_by

MEMORIES = (0.01, 0.05, 0.25)  # ages at which an edge counts 1/e
RECENCY = [
    "last_age",
    "first_age",
    *(f"{end}_{it}" for it in MEMORIES for end in ("sent", "activity")),
]


def ages(graph: Graph) -> Floats:
    assert graph.times is not None
    times = moments(graph.times)
    return 1 - np.sort(times).searchsorted(times, "right") / max(len(times), 1)


@index
def recency(graph: Graph) -> NDArray[np.float32]:
    """A row of RECENCY for each id."""
    starts, ends = (graph.ids()[end] for end in graph.edge_positions()[:2])
    age, count = ages(graph), graph.n_nodes
    both, twice = np.append(starts, ends), np.append(age, age)
    columns = [np.full(count, 2.0), np.full(count, -1.0)]
    np.minimum.at(columns[0], both, twice)
    np.maximum.at(columns[1], both, twice)
    for memory in MEMORIES:
        fading = np.exp(-twice / memory)
        columns += [
            totals_by(starts, fading[: len(age)], count) * graph.directed,
            totals_by(both, fading, count),
        ]
    return np.column_stack(columns).astype(np.float32)


def faded(graph: Graph) -> Graph:
    """The graph with the same ids, in which recent edges weigh most."""
    weights = np.exp(-ages(graph) / 0.1)
    kind: dict[str, Any] = {"directed": graph.directed, "n_sources": graph.n_sources}
    return assemble(graph.labels, *graph.edge_positions()[:2], weights, report=Report(), **kind)
