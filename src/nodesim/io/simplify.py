"""From a source's rows to a simple graph: nodes, sides, direction, loops, repeats and weights."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, InputError, quoted
from nodesim.graph.assemble import assemble
from nodesim.graph.frozen import Graph
from nodesim.graph.keys import factorize
from nodesim.graph.labels import integers_if_plain, of_one_type
from nodesim.graph.report import Report
from nodesim.io.attributed import on_sides
from nodesim.io.doubts import check_sides, refuse_lists
from nodesim.io.edges import Edges, Options
from nodesim.io.table.cells import weight_fault
from nodesim.kernels.arrays import Floats, Ids, Words, flags_at, packed, run_starts, unpacked
from nodesim.runtime import bulk

MOST_NODES = 2**31 - 1
DUPLICATES = ("sum", "max", "mean", "count")


def simplify(edges: Edges, options: Options, extra: list[pl.Series]) -> Graph:
    """`extra` has nodes to add: all or the sources, and then perhaps the targets.

    Uses up `edges`, so that its columns are freed as early as they can be.
    """
    bipartite = edges.bipartite if options.bipartite is None else options.bipartite
    if bipartite and options.directed:
        raise ArgumentError(
            "the edges of a bipartite graph have no direction; leave out directed, or load it "
            "with bipartite=False"
        )
    duplicates = options.duplicates
    if duplicates == "count":
        if options.weight is not None:
            raise ArgumentError('duplicates="count" makes the weights itself; leave out weight=')
        edges.weights, duplicates = np.ones(len(edges.ends[0])), "sum"
    if duplicates is not None and edges.weights is None:
        raise ArgumentError("duplicates= says how to merge weights, so it needs weight=")
    if bipartite and options.bipartite is None and edges.nodes is None:
        edges.notes.append("sources and targets are two sides; bipartite=False merges them")
    labels, n_sources, starts, ends = _number_nodes(edges, options, bipartite, extra)
    if edges.from_cells:
        refuse_lists(labels)
    if options.bipartite is None and not bipartite and edges.nodes is None:
        check_sides(edges, labels, starts, ends)
    if len(labels) > MOST_NODES:
        raise InputError(f"the graph has {len(labels):,} nodes, and the limit is {MOST_NODES:,}")

    def edge(start: int, end: int) -> str:
        return f"the edge {quoted(labels[int(start)])} – {quoted(labels[int(end)])}"

    weights, rows = edges.weights, len(starts)
    row_times, spanning = edges.times, False
    if weights is not None and (
        fault := weight_fault(np.abs(weights) if duplicates == "sum" else weights)
    ):
        raise InputError(f"{edge(starts[fault[0]], ends[fault[0]])}: {fault[1]}")
    if n_sources is not None and (within := (starts < n_sources) == (ends < n_sources)).any():
        row = within.argmax()
        raise InputError(f"{edge(starts[row], ends[row])} stays on one side; try bipartite=False")

    directed = bool(np.any(edges.arcs)) if options.directed is None else options.directed
    directed = directed and not bipartite
    if directed and options.directed is None:
        edges.notes.append("the source declares arcs; directed=False ignores that")
    real = starts != ends
    keys = _keys(starts, ends, directed)
    if directed and edges.arcs is not None:  # an undirected edge among arcs goes both ways
        back = np.flatnonzero(real & ~np.asarray(edges.arcs))
        keys, real = np.append(keys, packed(ends[back], starts[back])), np.append(real, real[back])
        weights = None if weights is None else np.append(weights, weights[back])
        row_times = None if row_times is None else row_times.clone().append(row_times.gather(back))
    del starts, ends
    if row_times is not None:
        timed, times, spanning = _earliest(keys, row_times)
    loops, zeros = len(real) - int(np.count_nonzero(real)), 0
    if weights is None:
        keys[~real] = np.iinfo(np.uint64).max  # loops sort to the end, and are cut off there
        bulk.sort(keys)
        keys = keys[: len(keys) - loops]
        keys = keys if (firsts := run_starts(keys)).all() else keys[firsts]
    else:
        keys, weights = _merge(keys[real], weights[real], duplicates, edge)
        zeros = len(weights) - int(np.count_nonzero(weights))
        keys, weights = keys[weights > 0], weights[weights > 0]
    repeats = len(real) - loops - zeros - len(keys)
    report = Report(edges.format, rows, repeats, loops, zeros, tuple(edges.notes))
    graph = assemble(
        labels, *unpacked(keys), weights, directed=directed, n_sources=n_sources, report=report
    )
    if row_times is None:
        return graph
    rows_at = timed.searchsorted(keys)
    spanning = duplicates is not None and bool(np.asarray(spanning)[rows_at].any())
    return replace(graph, times=times.gather(rows_at), weights_span_times=spanning)


def _earliest(keys: Words, times: pl.Series) -> tuple[Words, pl.Series, Any]:
    """The distinct keys, the earliest time of each, and whether it has a later one too."""
    rows = pl.DataFrame({"key": keys, "time": times}).group_by("key")
    found = rows.agg(pl.min("time"), later=pl.max("time") > pl.min("time")).sort("key")
    return found["key"].to_numpy(), found["time"], found["later"].to_numpy()


def _keys(starts: Ids, ends: Ids, directed: bool) -> Words:
    """One word for each row, the same for all rows of one edge."""
    keys = np.empty(len(starts), np.uint64)

    def fill(piece: slice) -> None:
        high, low = unpacked(keys[piece])
        u, v = starts[piece], ends[piece]
        high[:], low[:] = (u, v) if directed else (np.minimum(u, v), np.maximum(u, v))

    bulk.in_pieces(fill, len(keys))
    return keys


def _merge(
    keys: Words, weights: Floats, duplicates: str | None, edge: Callable[[int, int], str]
) -> tuple[Words, Floats]:
    order = np.argsort(keys)
    keys, weights = keys[order], weights[order]
    is_first = run_starts(keys)
    firsts = np.flatnonzero(is_first)
    if len(firsts) == len(keys) and weights.min(initial=0) >= 0:
        return keys, weights
    least, most = np.minimum.reduceat(weights, firsts), np.maximum.reduceat(weights, firsts)
    if duplicates is None and (unequal := least != most).any():
        row = unequal.argmax()
        raise InputError(
            f"{edge(*divmod(int(keys[firsts[row]]), 2**32))} is there more than once, with the "
            f'weights {least[row]} and {most[row]}; choose duplicates="sum", "max" or "mean"'
        )
    if duplicates in (None, "max"):
        return keys[firsts], most
    # Added from small to large, so that the order of the rows cannot change the last bit.
    sums = np.add.reduceat(weights[np.lexsort((weights, np.cumsum(is_first)))], firsts)
    sums[np.abs(sums) < 1e-12 * np.maximum(most, -least)] = 0  # they cancel, but for rounding
    means = np.clip(sums / np.diff(firsts, append=len(keys)), least, most)
    merged = sums if duplicates == "sum" else means
    if fault := weight_fault(merged):
        raise InputError(f"{edge(*divmod(int(keys[firsts[fault[0]]]), 2**32))}: {fault[1]}")
    return keys[firsts], merged


def _number_nodes(
    edges: Edges, options: Options, bipartite: bool, extra: list[pl.Series]
) -> tuple[pl.Series, int | None, Ids, Ids]:
    """The labels, where the targets start among them, and the rows' ends as places in them."""
    if edges.nodes is not None and bipartite != (edges.n_sources is not None):
        _change_sides(edges, options, bipartite)
    columns: list[Any] = edges.ends
    edges.ends = []
    if edges.nodes is not None:
        return _with_declared(edges.nodes, edges.n_sources, columns[0], columns[1], extra)
    if columns[0].dtype.is_integer():
        extra = [integers_if_plain(nodes) if nodes.dtype == pl.String else nodes for nodes in extra]
    columns = of_one_type([*columns, *edges.loose, *extra])
    if not bipartite:
        labels, (starts, ends, *_) = factorize(columns)
        return _widened(labels), None, starts, ends
    sides = [0, 1, *range(len(edges.loose)), *range(len(extra))]
    (sources, (starts, *_)), (targets, (ends, *_)) = (
        factorize([column for column, on in zip(columns, sides, strict=True) if on == side])
        for side in (0, 1)
    )
    labels = pl.concat([_widened(sources), _widened(targets)])
    return labels, len(sources), starts, ends + np.uint32(len(sources))


def _widened(labels: pl.Series) -> pl.Series:
    return labels.cast(pl.Int64) if labels.dtype.is_integer() else labels


def _change_sides(edges: Edges, options: Options, bipartite: bool) -> None:
    """Give sides to declared nodes that have none, or take them away."""
    nodes = edges.nodes
    assert nodes is not None
    starts, ends = (flags_at(np.asarray(end), len(nodes)) for end in edges.ends)
    if bipartite and not (starts & ends).any():
        on_sides(edges, ends, options).notes.pop()
    elif bipartite and not np.all(edges.arcs):
        raise InputError(
            "the nodes declare no sides, and some stand at both ends of edges; give each node a "
            "'bipartite' attribute of 0 or 1, or load a table of sources and targets"
        )
    elif not bipartite and nodes.n_unique() == len(nodes):
        edges.n_sources = None
    else:  # go by the labels, as for a table
        edges.ends = [nodes.gather(end) for end in edges.ends]
        edges.nodes, edges.loose = None, [nodes.filter(~starts & ~ends)]


def _with_declared(
    nodes: pl.Series, n_sources: int | None, starts: Ids, ends: Ids, extra: list[pl.Series]
) -> tuple[pl.Series, int | None, Ids, Ids]:
    """Added nodes follow the declared ones of their side."""
    if not extra:
        return _widened(nodes), n_sources, starts, ends
    if nodes.dtype.is_integer():
        extra = [integers_if_plain(added) if added.dtype == pl.String else added for added in extra]
    nodes, *extra = of_one_type([nodes, *extra])
    if n_sources is None:
        return pl.concat([nodes, *extra]).unique(maintain_order=True), None, starts, ends
    sources = pl.concat([nodes[:n_sources], *extra[:1]]).unique(maintain_order=True)
    targets = pl.concat([nodes[n_sources:], *extra[1:]]).unique(maintain_order=True)
    shift = np.uint32(len(sources) - n_sources)
    starts, ends = (places + shift * (places >= n_sources) for places in (starts, ends))
    return pl.concat([sources, targets]), len(sources), starts, ends
