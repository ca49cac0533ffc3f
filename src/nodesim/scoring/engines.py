"""What each family of measures needs in order to search, and what a search will cost."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from nodesim.arrays import (
    NO_WEIGHTS,
    Adjacency,
    Floats,
    Ids,
    IntsOut,
    flags_at,
    run_starts,
)
from nodesim.formulas import SUM
from nodesim.kernels import attachment, candidates, overlap, paths
from nodesim.kernels.lists import add_up_neighbours
from nodesim.kernels.machine import LANES, WIDE
from nodesim.kernels.selection import Rows, Rules
from nodesim.kernels.sweep import MOST_COUNT
from nodesim.kernels.walk import Walk
from nodesim.scoring import hubs, sweep
from nodesim.scoring.scorer import Scorer, sizes_of

if TYPE_CHECKING:
    from nodesim.kernels.entropy import Tree

T = TypeVar("T")
Kernel = Callable[[Rules, Rows, Ids, IntsOut], int]

NARROW_FROM = 50_000  # entries; a smaller graph takes milliseconds, and one kernel serves it
FEW_PATHS = 50_000  # take under a millisecond without any shortcut
SHORT_LISTS = 32  # up to this length, the longest list is a good enough guess for all
ENTROPY_WORK = 20_000  # a search of the tree took 2 to 60 µs on the benchmark's graphs


class Engine:
    """`among` limits the targets. `pruning` says whether a bar will rise often enough to use."""

    def __init__(self, scorer: Scorer, among: Ids | None, pruning: bool) -> None:
        self.scorer, self.among, self.pruning = scorer, among, pruning
        self.targets = scorer.targets() if among is None else among

    def kernel(self) -> Kernel:
        """The search, with scratch memory for one thread."""
        raise NotImplementedError

    def work(self, sources: Ids, k: int) -> Floats | float:
        """The steps that each source takes, which is also at least its number of candidates."""
        raise NotImplementedError

    def _index(self, key: tuple[Any, ...], build: Callable[[], T]) -> T:
        if self.among is not None:
            return build()
        scorer = self.scorer
        return scorer.target_graph.derived((*key, scorer.direction, scorer.target_side), build)

    def _to_targets(self, lists: Adjacency) -> Adjacency:
        if self.among is None:
            return lists
        return lists.keeping(flags_at(self.among, self.scorer.graph.n_nodes)[lists.ids])


class OverlapEngine(Engine):
    def __init__(self, scorer: Scorer, among: Ids | None, pruning: bool) -> None:
        super().__init__(scorer, among, pruning)
        first, second, last = scorer.scaled_lists()
        step, term = scorer.measure.step, scorer.measure.term
        self.walk = Walk(
            first,
            self._to_targets(second),
            last,
            scorer.factors(),
            *scorer.sizes(),
            step,
            scorer.dot,
        )
        narrow = len(first.ids) > NARROW_FROM and scorer.counting
        self.kind = np.dtype(np.uint16 if narrow and _most_shared(scorer) <= MOST_COUNT else float)
        self.hubs, self.sweep = hubs.NO_HUBS, sweep.plain_sweep(scorer.graph.n_nodes, self.kind)
        self.plain = len(first.ids) <= FEW_PATHS and _most_paths(scorer) <= FEW_PATHS
        if pruning and not self.plain:
            key = (step == SUM, term, self.kind)
            self.hubs = self._index(("hubs", *key), lambda: hubs.index_hubs(scorer, self.walk))
            self.sweep = self._index(
                ("sweep", *key), lambda: sweep.index_sweep(self.walk, self.kind)
            )

    def kernel(self) -> Kernel:
        count, block = self.scorer.graph.n_nodes, candidates.BLOCK + 2 * WIDE
        ends = len(self.walk.second.ids) if self.plain else count
        scratch = candidates.Scratch(
            np.empty(ends + 2 * candidates.FIRST_BLOCK, np.uint32),
            np.empty(block, np.uint32),
            np.ones(block),
            np.ones(block),
            np.ones(block),
            np.empty(LANES),
            np.empty(hubs.WORD),
            np.empty(hubs.WORD),
        )
        sums = sweep.new_sums(count, self.kind)
        if self.plain:
            return partial(overlap.plain_search, self.walk, None, None, sums, scratch)
        return partial(overlap.SEARCHES[self.kind], self.walk, self.hubs, self.sweep, sums, scratch)

    def work(self, sources: Ids, k: int) -> Floats | float:
        lengths = self.walk.second.degrees().astype(np.float64)
        if (longest := lengths.max(initial=0)) <= SHORT_LISTS:
            return longest * len(self.walk.first.ids) / max(len(lengths), 1)
        # A hub's list is mostly left early. A fixed share of it would make a star look quadratic.
        skipped = np.flatnonzero(np.diff(self.hubs.first_runs))
        lengths[skipped] = np.minimum(lengths[skipped], k + 2 * np.sqrt(lengths[skipped]))
        return spread(self.walk.first, lengths, sources)


class AttachmentEngine(Engine):
    def __init__(self, scorer: Scorer, among: Ids | None, pruning: bool) -> None:
        super().__init__(scorer, among, pruning)
        self.sized = self._index(("by size",), self._by_size)

    def _by_size(self) -> attachment.BySize:
        source_sizes, target_sizes = self.scorer.sizes()
        targets = np.sort(self.targets)
        targets = targets[np.argsort(target_sizes[targets], kind="stable")]
        starts = np.flatnonzero(run_starts(target_sizes[targets]))
        runs = Adjacency(np.append(starts, len(targets)), targets, NO_WEIGHTS)
        return attachment.BySize(source_sizes, target_sizes[targets[starts]], runs)

    def kernel(self) -> Kernel:
        return partial(attachment.search, self.sized)

    def work(self, sources: Ids, k: int) -> Floats | float:
        return float(k)


class PathsEngine(Engine):
    def __init__(self, scorer: Scorer, among: Ids | None, pruning: bool) -> None:
        super().__init__(scorer, among, pruning)
        outgoing, incoming = scorer.graph.outgoing, scorer.graph.incoming
        self.paths = paths.Paths(
            outgoing, incoming, self._to_targets(outgoing), scorer.path_factors()
        )

    def scratch(self) -> paths.Scratch:
        count = self.scorer.graph.n_nodes
        firsts, greatest, others, sums = np.zeros((4, count))
        middles, met = np.empty((2, count + 1), np.uint32)
        return paths.Scratch(firsts, greatest, others, sums, middles, met)

    def kernel(self) -> Kernel:
        return partial(paths.search, self.paths, self.scratch())

    def work(self, sources: Ids, k: int) -> Floats | float:
        outgoing, graph = self.paths.outgoing, self.scorer.graph
        everyone = np.arange(graph.n_nodes, dtype=np.uint32)
        two_hops = spread(outgoing, sizes_of(graph, "outgoing", 0) + 2, everyone)
        return np.minimum(spread(outgoing, two_hops, sources), 4 * len(outgoing.ids))


class EntropyEngine(Engine):
    def __init__(self, scorer: Scorer, among: Ids | None, pruning: bool) -> None:
        from nodesim.scoring.profiles import profiled
        from nodesim.scoring.tree import plant

        super().__init__(scorer, among, pruning)
        self.ours, theirs = profiled(scorer.graph), profiled(scorer.target_graph)
        self.tree: Tree = self._index(("tree",), lambda: plant(theirs, self.targets))

    def kernel(self) -> Kernel:
        from nodesim.kernels import entropy

        depth = entropy.WIDTH * len(self.tree.groups).bit_length()
        scratch = entropy.Scratch(
            np.empty(entropy.BLOCKS, np.float32),
            np.empty(entropy.WIDTH, np.float32),
            np.empty(depth, np.uint32),
            np.empty(depth, np.float32),
            np.empty(entropy.BATCH + entropy.WIDTH, np.uint32),
            np.empty(entropy.BATCH + entropy.WIDTH, np.float32),
        )
        ours = self.ours
        return partial(
            entropy.search, ours.profiles, ours.group_of, self.tree, entropy.BLOCK_ENDS, scratch
        )

    def work(self, sources: Ids, k: int) -> Floats | float:
        return min(ENTROPY_WORK, 20.0 * self.ours.count) + 20.0 * k

    def places(self) -> Ids:
        """A number for each profile of the sources: where it stands in the tree, if it does."""
        places = np.arange(self.ours.count, dtype=np.uint32)
        if self.scorer.other is None:
            places += np.uint32(len(self.tree.groups))
            places[self.tree.groups] = np.arange(len(self.tree.groups), dtype=np.uint32)
        return places


ENGINES: dict[str, type[Engine]] = {
    "overlap": OverlapEngine,
    "attachment": AttachmentEngine,
    "paths": PathsEngine,
    "entropy": EntropyEngine,
}


def _most_shared(scorer: Scorer) -> float:
    return scorer.graph.derived(("most shared", scorer.direction), scorer.sizes()[0].max)


def _most_paths(scorer: Scorer) -> float:
    first, second, _ = scorer.lists()
    return scorer.graph.derived(
        ("paths", scorer.direction), lambda: second.degrees()[first.ids].sum()
    )


def spread(lists: Adjacency, values: Floats, nodes: Ids) -> Floats:
    """For each of `nodes`, the sum of its neighbours' values."""
    totals = np.empty(len(nodes))
    add_up_neighbours(lists, values, nodes, totals)
    return totals
