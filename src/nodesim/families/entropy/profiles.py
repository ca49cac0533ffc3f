"""A graph's profiles, each distinct one held once."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nodesim.families.entropy import divergence as kernels
from nodesim.families.entropy.divergence import Profiles
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import (
    NO_WEIGHTS,
    Adjacency,
    Floats,
    Ids,
    Ints,
    inverse,
    offsets_of,
    packed,
)
from nodesim.kernels.weights import weight_sums
from nodesim.runtime import bulk
from nodesim.scoring.patterns import undirected

# Weight sums that are equal on paper differ in their last bits. Twins ignore 20 of the 52.
NOISE_BITS = np.uint64(20)
PIECE = 2**16  # profiles for a thread at a time: some milliseconds


@dataclass(frozen=True)
class Profiled:
    lists: Adjacency  # undirected, each from the largest neighbour to the smallest
    strengths: Floats
    group_of: Ids  # each node's profile
    profiles: Profiles

    @property
    def count(self) -> int:
        return len(self.profiles.offsets) - 1

    def twins(self) -> Ids:
        """A number for each node that only the nodes with an equal profile share."""
        if not len(self.lists.weights):
            return self.group_of
        half = np.uint64(1) << (NOISE_BITS - np.uint64(1))
        rounded = (self.profiles.shares.view(np.uint64) + half) >> NOISE_BITS
        return group_rows(self.profiles.offsets, rounded)[1][self.group_of]

    def similarity_sums(self, groups: Ids, repeats: NDArray) -> Floats:
        """For each of `groups`, the sum of S over all others, with each group repeated."""
        longest = int(np.diff(self.profiles.offsets)[groups].max(initial=0))
        apart = np.empty(len(groups))
        kernels.add_up_similarities(
            self.profiles, groups, repeats.astype(np.float64), np.zeros(4 * longest), apart
        )
        return repeats.sum() - 1 - np.maximum(apart, 0)

    def similarities(self, sources: Ids, targets: Ids) -> Floats:
        """S for pairs of profiles."""
        scores = np.empty(len(sources))
        kernels.score_pairs(self.profiles, sources, targets, scores)
        return scores


@index
def profiled(graph: Graph) -> Profiled:
    lists = undirected(graph)
    strengths = weight_sums(lists)
    if graph.weighted or graph.directed:  # otherwise the node numbers are in this order already
        ranks = inverse(np.argsort(-strengths, kind="stable"))
        order = np.argsort(packed(lists.owners(), ranks[lists.ids]))
        weights = lists.weights[order] if graph.weighted else NO_WEIGHTS
        lists = Adjacency(lists.offsets, lists.ids[order], weights)
    offsets = lists.offsets + np.arange(graph.n_nodes + 1)
    values = np.empty(offsets[-1])
    listing = partial(kernels.list_strengths, lists, strengths, not graph.weighted, values)
    bulk.in_pieces(lambda nodes: listing(nodes.start, nodes.stop), graph.n_nodes, PIECE)
    firsts, group_of = group_rows(offsets, values.view(np.uint64))
    distinct = offsets_of(np.diff(offsets)[firsts])
    shares = np.empty(distinct[-1])

    def normalise(rows: slice) -> None:
        kernels.normalise(offsets, values, firsts[rows], shares[distinct[rows.start] :])

    bulk.in_pieces(normalise, len(firsts), PIECE)
    logs = values[: len(shares)] if 2 * len(shares) > len(values) else np.empty(len(shares))
    bulk.in_pieces(lambda piece: np.log(shares[piece], out=logs[piece]), len(shares))
    return Profiled(lists, strengths, group_of, Profiles(distinct, shares, logs))


def group_rows(offsets: Ints, words: NDArray) -> tuple[Ids, Ids]:
    """The first of each kind of row, and each row's kind."""
    count = len(offsets) - 1
    equal, digests = np.empty(count, np.uint32), np.empty(count, np.uint64)
    bulk.in_pieces(
        lambda rows: kernels.digest_rows(offsets[rows.start :], words, digests[rows]), count, PIECE
    )
    slots = np.zeros(2 << count.bit_length(), np.uint32)
    kernels.first_equal_rows(offsets, words, digests, slots, equal)
    is_first = equal == np.arange(count)
    kinds = np.cumsum(is_first, dtype=np.uint32) - np.uint32(1)
    return np.flatnonzero(is_first).astype(np.uint32), kinds[equal]
