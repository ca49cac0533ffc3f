"""A description of each node's position. Nothing in it depends on the rest of the graph's size."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nodesim.families.structure import counts
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import NO_WEIGHTS, Adjacency, aligned_zeros
from nodesim.kernels.sorted_lists import matvec
from nodesim.kernels.weights import weight_sums
from nodesim.runtime import bulk
from nodesim.scoring.patterns import reciprocal, undirected

# The degrees around which a histogram's bins lie, about evenly in ln(1 + degree).
BINS = (1, 3, 7, 15, 31, 63, 127, 300, 1000, 5000)
PIECE = 2**15


@index
def steps(graph: Graph) -> dict[str, list[NDArray]]:
    """For each quantity, its values by id: the node's own, and their means one and two steps on.

    The first few also have their greatest value among the neighbours.
    """
    weighted = undirected(graph)
    lists = weighted._replace(weights=NO_WEIGHTS)
    degrees, everyone = weight_sums(lists), np.arange(graph.n_nodes, dtype=np.uint32)
    triangles, cores = _triangles_and_cores(lists)
    own = {
        "degree": np.log1p(degrees),
        "triangles": np.log1p(triangles),
        "core": np.log1p(cores),
        "neighbor_degrees": np.log1p(matvec(lists, degrees, everyone)),
        "clustering": 2 * triangles * reciprocal(degrees * (degrees - 1)),
        "neighbor_shares": np.log1p(matvec(lists, _rounded(reciprocal(degrees)), everyone)),
    }
    levels, whole = np.log1p(np.arange(degrees.max(initial=0) + 1)), degrees.astype(np.int64)
    for degree, peak in zip(BINS, np.eye(len(BINS)), strict=True):
        own[f"degree_near_{degree}"] = np.interp(levels, np.log1p(BINS), peak)[whole]
    found = _with_means(lists, own, np.empty((counts.PEAKS, graph.n_nodes)))
    further = {}
    if graph.directed:
        further = {
            f"{end}_degree": np.log1p(it.degrees())
            for end, it in (("out", graph.outgoing), ("in", graph.incoming))
        }
    if graph.weighted:
        further["strength"] = np.log1p(weight_sums(weighted))
    return found | (_with_means(lists, further, NO_WEIGHTS) if further else {})


def described(graph: Graph) -> Iterator[tuple[str, NDArray]]:
    """The named features. A histogram's share is given as its root, which evens out its noise."""
    for hops, suffix in enumerate(["", "_hop1", "_hop2"]):
        for name, values in steps(graph).items():
            yield name + suffix, np.sqrt(values[hops]) if "near" in name else values[hops]
    degrees = np.rint(np.expm1(steps(graph)["degree"][0]))
    for name, values in steps(graph).items():
        if "near" in name:
            yield f"neighbors_of_{name}", np.log1p(values[1] * degrees)
        elif len(values) > 3:
            yield f"{name}_max1", values[3]


def _rounded(values: NDArray) -> NDArray:
    return np.rint(values * counts.GRID) / counts.GRID


def _triangles_and_cores(lists: Adjacency) -> tuple[NDArray, NDArray]:
    count, parts = len(lists.offsets) - 1, 1 + 2 * (len(lists.ids) > bulk.STEP)

    def work(part: int) -> NDArray:
        if part == 0:
            cores, left = lists.degrees().astype(np.uint32), np.arange(count, dtype=np.uint32)
            counts.peel(lists, cores, left, np.empty(count + 1, np.uint32))
            return cores
        found = np.zeros(count, np.int64)
        counts.count_triangles(lists, part - 1, parts, np.zeros(count, np.bool_), found)
        return found

    cores, *triangles = bulk.for_each(work, range(parts + 1)) if parts > 1 else map(work, (0, 1))
    return np.sum(triangles, axis=0), cores


def _with_means(
    lists: Adjacency, own: dict[str, NDArray], peaks: NDArray
) -> dict[str, list[NDArray]]:
    count = len(lists.offsets) - 1
    tables = [aligned_zeros(count * counts.COLUMNS) for _ in range(3)]
    columns = np.empty((3, len(own), count))

    def fill(rows: slice) -> None:
        tables[0].reshape(-1, counts.COLUMNS)[rows, : len(own)] = _rounded(
            np.array([it[rows] for it in own.values()])
        ).T

    def step(hops: int, rows: slice) -> None:
        if hops:
            wanted = peaks.ravel() if hops == 1 else NO_WEIGHTS
            counts.average(lists, tables[hops - 1], tables[hops], wanted, rows.start, rows.stop)
        columns[hops, :, rows] = tables[hops].reshape(-1, counts.COLUMNS)[rows, : len(own)].T

    bulk.in_pieces(fill, count, PIECE)
    for hops in range(3):
        bulk.in_pieces(partial(step, hops), count, PIECE)
    return {name: [*columns[:, place], *peaks[place : place + 1]] for place, name in enumerate(own)}
