"""The index that lets the overlap search skip hubs."""

from typing import Any

import numpy as np

from nodesim.families.overlap.formulas import SUM
from nodesim.families.overlap.hub_skipping import Hubs
from nodesim.families.overlap.two_hops import Walk
from nodesim.graph.frozen import opposite
from nodesim.kernels.arrays import (
    NO_IDS,
    NO_LINKS,
    NO_WEIGHTS,
    Adjacency,
    Ids,
    flags_at,
    offsets_of,
    ranges,
    run_starts,
)

WORD = 64  # hubs; the first 64 carry 57 to 98% of the paths in most of the benchmark's real graphs
HUB_LENGTH = 128  # a shorter list is walked in the time that it takes to set up its scan
# Another long list gets runs if this many sources have no other neighbour: sorting it takes about
# as long as their walks through it.
LEAVES = 12

_NONE = np.empty(0, np.uint64)
NO_HUBS = Hubs(0, _NONE, _NONE, NO_LINKS.offsets, NO_WEIGHTS, NO_WEIGHTS, NO_LINKS, _NONE, False)


def index_hubs(scorer: Any, walk: Walk) -> Hubs:
    graph, second = scorer.graph, walk.second
    lengths = second.degrees()
    if not len(lengths) or lengths.max() < HUB_LENGTH:
        return NO_HUBS
    if scorer.side is None:
        hubs = np.arange(min(WORD, graph.n_nodes))
    else:
        hubs = np.sort(graph.ids(opposite(scorer.side)))[:WORD].astype(np.int64)
    count = int(hubs[lengths[hubs] >= HUB_LENGTH].max(initial=-1)) + 1
    hubs = hubs[hubs < count]
    bits, masks = np.zeros(count, np.uint64), np.zeros(graph.n_nodes, np.uint64)
    bits[hubs] = np.uint64(1) << np.arange(len(hubs), dtype=np.uint64)
    for z in hubs:
        masks[second.ids[second.offsets[z] : second.offsets[z + 1]]] |= bits[z]

    leaves = np.flatnonzero(walk.first.degrees() == 1)
    crowded = np.bincount(walk.first.ids[walk.first.offsets[leaves]], minlength=len(lengths))
    scanned = flags_at(hubs, len(lengths)) | ((crowded >= LEAVES) & (lengths >= HUB_LENGTH))
    first_runs, peaks, norms, runs = _runs(walk, np.flatnonzero(scanned))
    run_masks = masks.take(runs.ids)
    return Hubs(count, bits, masks, first_runs, peaks, norms, runs, run_masks, scorer.counting)


def _runs(
    walk: Walk, middles: Ids | np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, Adjacency]:
    """The lists of `middles`, each cut into runs of one target norm."""
    second = walk.second
    lengths = second.offsets[middles + 1] - second.offsets[middles]
    entries, owners = ranges(second.offsets[middles], lengths), np.repeat(middles, lengths)
    norms = np.zeros(len(entries))
    if walk.normalisation != SUM:
        norms = walk.target_norms[second.ids[entries]]
        for start, stop in zip(offsets_of(lengths), np.cumsum(lengths), strict=False):
            order = start + np.argsort(norms[start:stop], kind="stable")
            entries[start:stop], norms[start:stop] = entries[order], norms[order]
    starts = np.flatnonzero(run_starts(owners) | run_starts(norms))
    covered = int(middles.max(initial=-1)) + 1
    peaks, weights = np.ones(covered), NO_WEIGHTS
    if len(second.weights):
        peaks, weights = np.zeros(covered), second.weights[entries]
        np.maximum.at(peaks, owners, weights)
    ids = second.ids[entries] if len(entries) else NO_IDS
    runs = Adjacency(np.append(starts, len(entries)), ids, weights)
    return np.searchsorted(owners[starts], np.arange(covered + 1)), peaks, norms[starts], runs
