"""The undirected views of a graph in which the learned measure looks at a pair.

Every graph is seen without direction. A directed one is also seen as two sides, its nodes as
sources and again as targets, where a path of three hops is u→x←y→v. One with times is also seen
with its old edges faded.
"""

import numpy as np
from numpy.typing import NDArray

from nodesim.families.learned import pair_kernel
from nodesim.families.learned.neighbourhood import View
from nodesim.families.learned.pair_kernel import DIFFUSION_LANES, FACTS, SCALES
from nodesim.families.learned.recency import faded
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import TINY, Adjacency, Floats, Ids, Singles, aligned_zeros
from nodesim.kernels.sorted_lists import matvec
from nodesim.kernels.weights import weight_sums
from nodesim.scoring.patterns import reciprocal, undirected


@index
def views_of(graph: Graph) -> list[View]:
    both = [undirected(graph)]
    if graph.directed:
        leaving, arriving, count = graph.outgoing, graph.incoming, np.uint32(graph.n_nodes)
        offsets = np.append(leaving.offsets, arriving.offsets[1:] + len(leaving.ids))
        ids = np.append(leaving.ids + count, arriving.ids)
        both.append(Adjacency(offsets, ids, np.append(leaving.weights, arriving.weights)))
    if graph.times is not None:
        both.append(undirected(faded(graph)))
    return [_view(lists, graph.positions) for lists in both]


def _view(lists: Adjacency, positions: Ids) -> View:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    if len(lists.weights):  # far-out weights would leave single precision
        lists = lists._replace(weights=np.maximum(lists.weights / lists.weights.mean(), 1e-6))
    degrees, sums = weight_sums(lists, 0), weight_sums(lists)
    count = len(degrees)
    pattern = csr_array(
        (np.ones(len(lists.ids), np.int8), lists.ids.view(np.int32), lists.offsets), (count, count)
    )
    components = connected_components(pattern, connection="strong")[1].astype(np.uint32)
    facts = np.full((count, len(FACTS)), np.nan, np.float32)
    around = matvec(lists, degrees, np.arange(count, dtype=np.uint32)) * reciprocal(degrees)
    facts[:, :4] = np.column_stack([degrees, sums, around, np.bincount(components)[components]])
    logs, shares = np.log(np.maximum(degrees, 1)), reciprocal(sums)
    diffusion = _diffused(
        lists,
        shares,
        np.resize(positions, count) + np.arange(count) // len(positions) * len(positions),
    )
    return View(
        lists,
        np.sqrt(reciprocal(degrees)),
        shares,
        reciprocal(logs),
        components,
        diffusion,
        facts.ravel(),
    )


def _diffused(lists: Adjacency, shares: Floats, positions: NDArray) -> Singles:
    """Random signs, smoothed by a lazy walk. Nodes of one region end up with like vectors.

    The signs go by position, so they stay with their nodes when edges are deleted.
    """
    count = len(shares)
    signs = np.random.default_rng(0).integers(0, 2, (count, DIFFUSION_LANES), np.int8)[positions]
    table, spare = (aligned_zeros(count * DIFFUSION_LANES, np.float32) for _ in range(2))
    table.reshape(count, -1)[:] = (2 * signs - 1) * np.sqrt(shares, dtype=np.float32)[:, None]
    mass = reciprocal(shares)
    mass = (mass / max(mass.sum(), TINY)).astype(np.float32)
    snapshots = np.empty((count, len(SCALES), DIFFUSION_LANES), np.float32)
    for scale, steps in enumerate(np.diff(SCALES, prepend=0)):
        for _ in range(steps):
            pair_kernel.diffuse(lists, shares, table, spare)
            table, spare = spare, table
        rows = table.reshape(count, -1)
        rows -= np.einsum("i,ij", mass, rows)  # what all nodes end up with says nothing
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
        np.divide(rows, np.maximum(lengths, 1e-18)[:, None], out=snapshots[:, scale])
    return snapshots.ravel()
