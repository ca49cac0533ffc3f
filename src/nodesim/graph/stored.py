"""Opening a stored graph. Kernels check no bounds, so nothing is trusted until it is checked."""

import io
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.errors import InputError, unpacking
from nodesim.graph.assemble import GREATEST_WEIGHT, LEAST_WEIGHT
from nodesim.graph.container import read_archive
from nodesim.graph.frozen import Graph
from nodesim.graph.report import Report
from nodesim.kernels.arrays import Adjacency
from nodesim.runtime.bulk import STEP, occurrences

DTYPES = {"offsets": np.int64, "ids": np.uint32, "weights": np.float64}


def open_graph(path: Path, expected: list[int] | None = None) -> Graph:
    """With `expected` checksums, it must still be the graph that had them."""
    with unpacking("the stored graph"):
        header, arrays, checksums = read_archive(path)
        if expected not in (None, checksums):
            raise InputError("the stored graph has changed; run the query again", file=str(path))
        reopen = partial(open_graph, path.resolve(), checksums)
        return replace(_graph(header, arrays), reopen=reopen)


def _graph(header: dict[str, Any], arrays: dict[str, NDArray]) -> Graph:
    directed, weighted = bool(header["directed"]), bool(header["weighted"])
    tables = {
        name: pl.read_ipc(io.BytesIO(arrays[name].tobytes())).rechunk()
        for name in arrays.keys() & {"labels", "attributes", "times"}
    }
    labels, attributes = tables["labels"].to_series(), tables.get("attributes")
    times = tables["times"].to_series() if "times" in tables else None
    places, count, n_sources = arrays["places"], len(labels), header["n_sources"]
    _check(labels.dtype in (pl.Int64, pl.String) and not labels.has_nulls(), "labels")
    _check(places.dtype == np.uint32 and np.array_equal(np.sort(places), np.arange(count)), "order")
    outgoing = _lists(arrays, "outgoing", count, weighted)
    incoming = _lists(arrays, "incoming", count, weighted) if directed else outgoing
    for ours, theirs in [(outgoing, incoming), (incoming, outgoing)][: 1 + directed]:
        _check(np.array_equal(occurrences(ours.ids, count), theirs.degrees()), "degrees")
    if n_sources is not None:
        _check(type(n_sources) is int and 0 <= n_sources <= count and not directed, "sides")
        is_source = places < n_sources
        across = np.repeat(is_source, outgoing.degrees()) != is_source[outgoing.ids]
        _check(bool(across.all()), "sides")
    for side in [labels] if n_sources is None else [labels[:n_sources], labels[n_sources:]]:
        _check(side.n_unique() == len(side), "labels")
    report = Report(**{**header["report"], "notes": tuple(header["report"]["notes"])})
    graph = Graph(labels, places, outgoing, incoming, directed, weighted, n_sources, report)
    _check(attributes is None or len(attributes) == count, "attributes")
    _check(times is None or (len(times) == graph.n_edges and not times.has_nulls()), "times")
    spanning = bool(header.get("weights_span_times"))  # version 1 has none of these three
    return replace(graph, attributes=attributes, times=times, weights_span_times=spanning)


def _lists(arrays: dict[str, NDArray], name: str, count: int, weighted: bool) -> Adjacency:
    offsets, ids, weights = lists = Adjacency(*(arrays[f"{name}_{part}"] for part in DTYPES))
    _check([array.dtype for array in lists] == list(DTYPES.values()), "types")
    _check(len(offsets) == count + 1 and offsets[0] == 0 and offsets[-1] == len(ids), "offsets")
    _check(bool((offsets[1:] >= offsets[:-1]).all()), "offsets")
    _check(not len(ids) or ids.max() < count, "neighbours")
    for start in range(0, len(ids), STEP):  # a number may fall only where a new list starts
        rises = np.diff(ids[start : start + STEP + 1].astype(np.int64)) > 0
        low, high = offsets.searchsorted([start + 1, start + len(rises) + 1])
        rises[offsets[low:high] - start - 1] = True
        _check(bool(rises.all()), "neighbours")
    _check(len(weights) == len(ids) * weighted, "weights")
    in_range = not len(weights) or LEAST_WEIGHT <= weights.min() <= weights.max() <= GREATEST_WEIGHT
    _check(bool(in_range), "weights")
    return lists


def _check(holds: bool, part: str) -> None:
    if not holds:
        raise ValueError(f"its {part} do not add up")
