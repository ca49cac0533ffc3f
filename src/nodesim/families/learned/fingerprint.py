"""A sample of a graph's edges, by which a model knows the network that it learned from."""

import zlib

import numpy as np

from nodesim.graph.frozen import Graph
from nodesim.kernels.arrays import Ids, Words
from nodesim.kernels.hashing import GOLDEN

SIZE = 2**14


def fingerprint(graph: Graph) -> Words:
    """The least hashes, so that two graphs sample the same of the edges that they share."""
    return np.sort(_hashes(graph, *graph.edge_positions()[:2]))[:SIZE].copy()


def has_seen(seen: Words, graph: Graph, sources: Ids, targets: Ids) -> bool:
    """Whether `seen` is of this network and has any of these edges, which `graph` may lack."""
    ends = graph.positions[sources], graph.positions[targets]
    asked = _hashes(graph, *(ends if graph.directed else np.sort(ends, axis=0)))
    own = np.append(fingerprint(graph), asked)
    own = np.unique(own[own <= seen[-1]])[:SIZE]
    # Unrelated networks with numbered nodes share a few edges by chance.
    related = 2 * np.isin(own, seen).sum() > min(len(own), len(seen))
    return bool(related and np.isin(asked, seen).any())


def _hashes(graph: Graph, starts: Ids, ends: Ids) -> Words:
    """By label, and the same in every process, since a model may be pickled."""
    codes = np.array([zlib.crc32(str(it).encode()) for it in graph.labels.to_list()], np.uint64)
    u, v = codes[starts], codes[ends]
    if not graph.directed and not graph.bipartite:
        u, v = np.minimum(u, v), np.maximum(u, v)
    return (u * GOLDEN + v) * GOLDEN
