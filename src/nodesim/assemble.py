"""From distinct edges to a Graph: the one place that numbers nodes and sorts neighbour lists."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.arrays import (
    NO_WEIGHTS,
    Adjacency,
    Floats,
    Ids,
    Ints,
    inverse,
    offsets_of,
    unpacked,
)
from nodesim.graph import Graph
from nodesim.report import Report

# NumPy widens indexes to 64 bits, so whole-array steps would cost 8 more bytes an edge.
STEP = 2**22


def assemble(
    labels: pl.Series,
    starts: Ids,
    ends: Ids,
    weights: Floats | None,
    *,
    directed: bool,
    n_sources: int | None,
    report: Report,
) -> Graph:
    """`starts` and `ends` are places in `labels`; no edge is a loop or is there twice."""
    leaving, arriving = occurrences(starts, len(labels)), occurrences(ends, len(labels))
    degrees = leaving + arriving
    places = np.argsort(-degrees, kind="stable").astype(np.uint32)
    numbers = inverse(places)
    if directed:
        outgoing = _lists([(starts, ends)], numbers, leaving[places], weights)
        incoming = _lists([(ends, starts)], numbers, arriving[places], weights)
    else:
        both_ways = [(starts, ends), (ends, starts)]
        outgoing = incoming = _lists(both_ways, numbers, degrees[places], weights)
    labels = labels.rechunk().alias("node")
    return Graph(
        labels, places, outgoing, incoming, directed, weights is not None, n_sources, report
    )


def occurrences(ids: NDArray, count: int) -> Ints:
    totals, step = np.zeros(count, np.int64), max(STEP, count)
    for start in range(0, len(ids), step):
        totals += np.bincount(ids[start : start + step], minlength=count)
    return totals


def _lists(
    arcs: list[tuple[Ids, Ids]], numbers: Ids, degrees: Ints, weights: Floats | None
) -> Adjacency:
    words = np.empty((len(arcs), len(arcs[0][0])), np.uint64)
    for row, ends in zip(words, arcs, strict=True):
        for half, places in zip(unpacked(row), ends, strict=True):
            for start in range(0, len(places), STEP):
                half[start : start + STEP] = numbers.take(places[start : start + STEP])
    entries = words.ravel()
    if weights is None:
        entries.sort()
        return Adjacency(offsets_of(degrees), unpacked(entries)[1].copy(), NO_WEIGHTS)
    order = np.argsort(entries)
    in_order = weights.take(order, mode="wrap") if len(weights) else NO_WEIGHTS
    return Adjacency(offsets_of(degrees), unpacked(entries)[1][order], in_order)


def with_edges(graph: Graph, edges: tuple[Ids, Ids, Floats | None], kept: NDArray) -> Graph:
    """A graph of the same kind on the same nodes, with some of `graph.edge_places()`."""
    starts, ends = edges[0][kept], edges[1][kept]
    return assemble(
        graph.labels,
        starts,
        ends,
        None if edges[2] is None else edges[2][kept],
        directed=graph.directed,
        n_sources=graph.n_sources,
        report=Report("part of another graph", len(starts)),
    )
