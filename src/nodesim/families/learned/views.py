"""The undirected views of a graph in which the learned measure looks at a pair.

Every graph is seen without direction. A directed one is also seen as two sides, its nodes as
sources and again as targets, where a path of three hops is u→x←y→v. One with times is also seen
with its old edges faded.
"""

import numpy as np

from nodesim.families.learned.columns import FACTS, REACH
from nodesim.families.learned.embedding import embed
from nodesim.families.learned.neighbourhood import View
from nodesim.families.learned.recency import faded
from nodesim.families.structure.counts import count_triangles
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import Adjacency, Ids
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
    triangles = np.zeros(count, np.int64)
    count_triangles(lists, 0, 1, np.zeros(count, np.bool_), triangles)
    clustering = 2 * triangles * reciprocal(degrees * (degrees - 1))
    sizes = np.bincount(components)[components]
    logs, shares = np.log(np.maximum(degrees, 1)), reciprocal(sums)
    everyone, inverses = np.arange(count, dtype=np.uint32), reciprocal(degrees)
    around = [degrees, inverses, 1.0 * (degrees == 1), clustering, logs, logs**2]
    means = [matvec(lists, values, everyone) * inverses for values in around]
    means[-1] = np.sqrt(np.maximum(means[-1] - means[-2] ** 2, 0)).round(5)
    facts[:, :REACH] = np.column_stack([degrees, sums, sizes, clustering, *means])
    places = np.resize(positions, count) + np.arange(count) // len(positions) * len(positions)
    embedding = embed(lists, shares, places)
    roots = np.sqrt(inverses)
    return View(lists, roots, shares, reciprocal(logs), components, embedding, facts.ravel())
