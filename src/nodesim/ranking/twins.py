"""Each source's best targets, searched only once for all sources that have the same row.

Sources are searched in the order of their `Searcher.twins` numbers, in which neighbours read the
same parts of an index. The rows are then handed out in the order that was asked for.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nodesim.kernels.arrays import Adjacency, Ids, offsets_of, packed, run_starts, unpacked
from nodesim.kernels.rows import hand_out
from nodesim.ranking.search import CopyRows, Found, Search
from nodesim.runtime.runner import Runner

HELD_ROWS = 2**24  # 0.2 GB, searched before any is handed out
BATCH_ROWS = 2**18


def by_twins(search: Search, sources: Ids, twins: Ids, runner: Runner) -> Iterator[Found]:
    k = search.room
    # Twins are each other's targets, so one more is found and the source itself is left out later.
    # They differ in their links, so to predict, each is searched for.
    shared = search if search.unlinked else replace(search, k=k + 1, with_self=True)
    for held in _cut(sources, HELD_ROWS // k):
        places, order = unpacked(np.sort(packed(twins[held], np.arange(len(held)))))
        is_first = run_starts(places) | search.unlinked
        kinds = np.empty(len(held), np.uint32)
        kinds[order] = np.cumsum(is_first) - 1
        chunks = shared.chunks(held[order[is_first]], runner)
        pieces = [
            found for part in runner.map(CopyRows(shared), chunks, "similar") for found in part
        ]
        _, counts, targets, scores = map(np.concatenate, zip(*pieces, strict=True))
        del pieces
        found = Adjacency(offsets_of(counts), targets, scores)
        for batch, batch_kinds in zip(
            *(_cut(a, BATCH_ROWS // k) for a in (held, kinds)), strict=True
        ):
            counts, size = np.empty(len(batch), np.int64), k * len(batch)
            targets, scores = np.empty(size, np.uint32), np.empty(size)
            across = search.scorer.other is not None
            used = hand_out(found, batch_kinds, batch, k, across, counts, targets, scores)
            yield Found(batch, counts, targets[:used], scores[:used])


def _cut(items: Ids, size: int) -> list[Ids]:
    return [items[start : start + max(size, 1)] for start in range(0, len(items), max(size, 1))]
