"""From distinct edges to a Graph: the one place that numbers nodes and sorts neighbour lists."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.graph.frozen import Graph
from nodesim.graph.report import Report
from nodesim.kernels.arrays import (
    NO_NODE,
    NO_WEIGHTS,
    Adjacency,
    Flags,
    Floats,
    Ids,
    Ints,
    flags_at,
    inverse,
    offsets_of,
    packed,
    unpacked,
)
from nodesim.runtime import bulk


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
    """`starts` and `ends` are positions in `labels`; no edge is a loop or is there twice."""
    leaving, arriving = (bulk.occurrences(end, len(labels)) for end in (starts, ends))
    degrees = leaving + arriving
    standing = packed(degrees.max(initial=0) - degrees, np.arange(len(labels)))
    positions = unpacked(np.sort(standing))[1].copy()
    node_ids = inverse(positions)
    if directed:
        outgoing = _lists((starts, ends), False, node_ids, leaving[positions], weights)
        incoming = _lists((ends, starts), False, node_ids, arriving[positions], weights)
    else:
        outgoing = incoming = _lists((starts, ends), True, node_ids, degrees[positions], weights)
    labels = labels.rechunk().alias("node")
    return Graph(
        labels, positions, outgoing, incoming, directed, weights is not None, n_sources, report
    )


def _lists(
    arcs: tuple[Ids, Ids], both_ways: bool, node_ids: Ids, degrees: Ints, weights: Floats | None
) -> Adjacency:
    words = np.empty((1 + both_ways, len(arcs[0])), np.uint64)

    def fill(piece: slice) -> None:
        starts, ends = (node_ids.take(positions[piece]) for positions in arcs)
        for row, halves in zip(words, [(starts, ends), (ends, starts)], strict=False):
            high, low = unpacked(row[piece])
            high[:], low[:] = halves

    bulk.in_pieces(fill, len(arcs[0]))
    entries = words.ravel()
    if weights is None:
        bulk.sort(entries)
        ids = np.empty(len(entries), np.uint32)
        bulk.in_pieces(lambda piece: np.copyto(ids[piece], unpacked(entries[piece])[1]), len(ids))
        return Adjacency(offsets_of(degrees), ids, NO_WEIGHTS)
    order = np.argsort(entries)
    in_order = weights.take(order, mode="wrap") if len(weights) else NO_WEIGHTS
    return Adjacency(offsets_of(degrees), unpacked(entries)[1][order], in_order)


def with_edges(graph: Graph, edges: tuple[Ids, Ids, Floats | None], kept: NDArray) -> Graph:
    """A graph of the same kind on the same nodes, with some of `graph.edge_positions()`."""
    starts, ends = edges[0][kept], edges[1][kept]
    part = assemble(
        graph.labels,
        starts,
        ends,
        None if edges[2] is None else edges[2][kept],
        directed=graph.directed,
        n_sources=graph.n_sources,
        report=Report("part of another graph", len(starts)),
    )
    times = None if graph.times is None else graph.times.gather(np.flatnonzero(kept))
    return replace(
        part, attributes=graph.attributes, times=times, weights_span_times=graph.weights_span_times
    )


def before(graph: Graph, edges: tuple[Ids, Ids, Floats | None], older: Flags) -> tuple[Graph, Ids]:
    """The graph of only the `older` edges and their ends, and each position's id in it, if any."""
    seen = flags_at(np.append(edges[0][older], edges[1][older]), graph.n_nodes)
    kept, moved = np.flatnonzero(seen), np.cumsum(seen, dtype=np.uint32) - np.uint32(1)
    attributes = graph.attributes
    fewer = replace(
        graph,
        labels=graph.labels.gather(kept),
        n_sources=graph.n_sources and int(seen[: graph.n_sources].sum()),
        attributes=None
        if attributes is None
        else pl.DataFrame([it.gather(kept) for it in attributes]),
    )
    earlier = with_edges(fewer, (moved[edges[0]], moved[edges[1]], edges[2]), older)
    return earlier, np.where(seen, earlier.ids().take(moved, mode="clip"), np.uint32(NO_NODE))


def moments(times: pl.Series) -> NDArray:
    """Times as numbers that are in the same order."""
    return times.to_physical().to_numpy()


# Squares of sums of products of weights must stay within float64.
LEAST_WEIGHT, GREATEST_WEIGHT = 1e-60, 1e60
