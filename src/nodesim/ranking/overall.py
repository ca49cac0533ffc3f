"""The best pairs of a whole graph, in order: the `top` few, or all above a score."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from nodesim.kernels.arrays import Floats, Ids, Words, packed
from nodesim.ranking.search import Finder, Found, Search, Threshold
from nodesim.runtime import memory
from nodesim.runtime.atomic import discard, new_scratch_folder
from nodesim.runtime.forking import sort_order
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task

LEAST_PIECE = 2048  # rows between raisings of the threshold; fewer, and Python's share shows
RUN = 2**24  # rows that are sorted in memory at a time: 0.3 GB, and twice that to sort them
BATCH = 2**20
BYTES_A_ROW = 100  # to hold, sort and label it


class Pairs(NamedTuple):
    sources: Ids
    targets: Ids
    scores: Floats

    @classmethod
    def of(cls, found: Found) -> "Pairs":
        return cls(found.each_source(), found.targets.copy(), found.scores.copy())

    @classmethod
    def joined(cls, parts: list["Pairs"]) -> "Pairs":
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    def at(self, rows: np.ndarray | slice) -> "Pairs":
        return Pairs(self.sources[rows], self.targets[rows], self.scores[rows])

    def keys(self) -> Words:
        """Tied pairs compare their better node first, then the other."""
        ends = self.sources, self.targets
        return packed(np.minimum(*ends), np.maximum(*ends))

    def order(self) -> Ids:
        return sort_order(pl.Series(-self.scores), pl.Series(self.keys()), pl.Series(self.sources))


class Leaderboard:
    """Keeps the best `top` of the pairs that it is given, and a few more between cuts."""

    def __init__(self, top: int, threshold: Threshold) -> None:
        self.top, self.threshold = top, threshold
        self._parts: list[Pairs] = []
        self._held = 0

    def add(self, pairs: Pairs) -> None:
        self._parts.append(pairs)
        self._held += len(pairs.scores)
        _require_room(self._held)
        if self._held >= 1.5 * self.top:
            self.leaders()

    def leaders(self) -> Pairs:
        pairs = Pairs.joined(self._parts)
        if self._held > self.top:
            score = np.partition(pairs.scores, -self.top)[-self.top]
            above, tied = (
                np.flatnonzero(pairs.scores > score),
                np.flatnonzero(pairs.scores == score),
            )
            keys, needed = pairs.at(tied).keys(), self.top - len(above)
            last = np.partition(keys, needed - 1)[needed - 1]
            pairs = pairs.at(np.append(above, tied[keys <= last]))
            self.threshold = Threshold(float(score), *divmod(int(last), 2**32))
        self._parts, self._held = [pairs], len(pairs.scores)
        return pairs


@dataclass(frozen=True)
class CollectPairs(Task[tuple[Ids, Threshold], Pairs]):
    search: Search
    top: int | None

    def worker(self) -> Callable[[tuple[Ids, Threshold]], Pairs]:
        finder = Finder(self.search, self.top and min(max(self.top, LEAST_PIECE), BATCH))

        def gather(chunk: tuple[Ids, Threshold]) -> Pairs:
            sources, threshold = chunk
            # Chunks leave early, so this thread's last threshold is often the higher.
            finder.threshold = min(
                threshold, finder.threshold, key=lambda f: (-f.score, f.better, f.other)
            )
            if self.top is None:
                return Pairs.joined([Pairs.of(found) for found in finder.pieces(sources)])
            board = Leaderboard(self.top, finder.threshold)
            for found in finder.pieces(sources):
                board.add(Pairs.of(found))
                finder.threshold = board.threshold
            return board.leaders()

        return gather


def best_pairs(search: Search, sources: Ids, top: int, runner: Runner) -> Iterator[Pairs]:
    board = Leaderboard(top, search.threshold)
    chunks = search.chunks(np.sort(sources), runner, row_work=0)
    # Each chunk leaves with the threshold of its moment. That changes the work, never the result.
    with_thresholds = ((chunk, board.threshold) for chunk in chunks)
    for pairs in runner.map(CollectPairs(search, top), with_thresholds, "Searching", len(chunks)):
        board.add(pairs)
    leaders = board.leaders()
    return _batches(leaders.at(leaders.order()[:top]))


def all_pairs(search: Search, sources: Ids, runner: Runner, spill: bool) -> Iterator[Pairs]:
    """With `spill`, sorted runs go to temporary files, so the rows need not fit in memory."""
    chunks = [(chunk, search.threshold) for chunk in search.chunks(sources, runner, row_work=1)]
    parts: list[Pairs] = []
    runs: list[Pairs] = []
    held = 0
    with ExitStack() as cleanup:
        for pairs in runner.map(CollectPairs(search, None), chunks, "Searching"):
            if spill and held >= RUN:
                cleanup.callback(discard, folder := new_scratch_folder())
                runs.append(_on_disk(_sorted(parts), folder))
                parts, held = [], 0
            parts.append(pairs)
            held += len(pairs.scores)
            if not spill:
                _require_room(held)
        runs.append(_sorted(parts))
        del parts
        yield from _merged(runs) if len(runs) > 1 else _batches(runs[0])


def _require_room(rows: int) -> None:
    memory.require(
        rows * BYTES_A_ROW,
        f"a table of over {rows:,} pairs",
        "raise min_score, use k or a smaller top, or write min_score alone to a file "
        "(nodesim.stream, or -o)",
    )


def _sorted(parts: list[Pairs]) -> Pairs:
    pairs = Pairs.joined(parts)
    return pairs.at(pairs.order())


def _batches(pairs: Pairs) -> Iterator[Pairs]:
    for start in range(0, max(len(pairs.scores), 1), BATCH):
        yield pairs.at(slice(start, start + BATCH))


def _on_disk(pairs: Pairs, folder: Path) -> Pairs:
    for name, column in pairs._asdict().items():
        np.save(folder / f"{name}.npy", column)
    return Pairs(*(np.load(folder / f"{name}.npy", mmap_mode="r") for name in Pairs._fields))


def _merged(runs: list[Pairs]) -> Iterator[Pairs]:
    """Sort the runs' heads together, and give out rows until the first head is used up."""
    while runs := [run for run in runs if len(run.scores)]:
        heads = [run.at(slice(max(1, BATCH // len(runs)))) for run in runs]
        lengths = [len(head.scores) for head in heads]
        pairs, origin = Pairs.joined(heads), np.repeat(np.arange(len(runs)), lengths)
        order = pairs.order()
        safe = order[: np.isin(order, np.cumsum(lengths) - 1).argmax() + 1]
        yield pairs.at(safe)
        taken = np.bincount(origin[safe], minlength=len(runs))
        runs = [run.at(slice(count, None)) for run, count in zip(runs, taken, strict=True)]
