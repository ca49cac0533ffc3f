"""A measure that is bound to a graph. It speaks in node ids, and owns the measure's indexes.

A family must write `Scorer.pair_scorer`. Everything else has a default that is built on it, or
is a refusal, and is overridden for speed.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.errors import ArgumentError, TooLargeError
from nodesim.graph.frozen import Graph
from nodesim.kernels import selection
from nodesim.kernels.arrays import (
    NO_IDS,
    Adjacency,
    Flags,
    Floats,
    Ids,
    IntsOut,
    flags_at,
    run_starts,
)
from nodesim.kernels.selection import Rows, Rules
from nodesim.runtime.runner import Runner
from nodesim.scoring.counts import Binning, Counts, Positives

PairScorer = Callable[[Ids, Ids], Floats]
RowScorer = Callable[[Ids], NDArray[np.float64]]
Explainer = Callable[[Ids, Ids], list[pl.Series]]
SearchKernel = Callable[[Rules, Rows, Ids, IntsOut], int]

MOST_HOURS = 2
BLOCK_SCORES = 2**18  # in the rows that a default search holds at a time


@dataclass(frozen=True)
class Scorer:
    """Each method that returns a function makes one for one thread, with its scratch memory."""

    graph: Graph
    measure: Any  # a Measure of the subclass's family
    direction: str = "out"
    side: str | None = None  # of the sources, in a bipartite graph
    target_side: str | None = None
    other: Graph | None = None  # where the targets are, if not in `graph`

    shares_rows = False  # whether pairs with one source cost little more than one of them

    def pair_scorer(self, drop_edge: bool) -> PairScorer:
        """Scores given pairs. `drop_edge` is set only if the measure `drops_edge`."""
        raise NotImplementedError

    @classmethod
    def joint_scorer(
        cls, scorers: Sequence[Self], drop_edge: bool
    ) -> Callable[[Ids, Ids], list[Floats]]:
        """Scores given pairs by several measures of one family, which may share their work."""
        each = [scorer.pair_scorer(drop_edge) for scorer in scorers]
        return lambda sources, targets: [score(sources, targets) for score in each]

    def row_scorer(self, targets: Ids) -> RowScorer:
        """Scores each of some sources against all of `targets`."""
        score = self.pair_scorer(False)
        return lambda sources: score(
            np.repeat(sources, len(targets)), np.tile(targets, len(sources))
        ).reshape(len(sources), -1)

    def pair_chunks(self, sources: Ids, targets: Ids, runner: Runner) -> list[Any]:
        """The rows of given pairs that each chunk takes, as slices or as arrays."""
        return runner.spans(len(sources), self.pair_cost())

    def set_scores(self, seeds: Ids) -> Floats | None:
        """Each node's score against a set, if that is not the mean of those with its members."""
        return None

    def refuse_long(self, nanoseconds: float, runner: Runner) -> None:
        hours = nanoseconds / runner.threads / 3.6e12
        if self.measure.faster and hours > MOST_HOURS:
            raise TooLargeError(
                f"{self.measure.name} would take about {hours:,.0f} hours for this; "
                f"{self.measure.faster}"
            )

    def searcher(self, among: Ids | None, pruning: bool) -> "Searcher":
        return Searcher(self, among, pruning)

    def pair_cost(self) -> float:
        """Nanoseconds for a pair, roughly: an edge's lesser end has a few times the mean degree."""
        return 20 + 3 * len(self.graph.outgoing.ids) / max(self.graph.n_nodes, 1)

    def explainer(self) -> Explainer:
        """Gives the columns that say what makes up the scores of given pairs."""
        raise ArgumentError(f"{self.measure.name} cannot explain its scores; leave out explain")

    def total(self) -> float | None:
        """The sum of all scores from `sources()` to `targets()`, if there is a closed form."""
        return None

    def histogram(
        self, sources: Ids, boundaries: Floats, positives: Positives, runner: Runner
    ) -> Counts | None:
        """The unlinked pairs of `sources` by bin, if they can be counted without listing them."""
        return None

    @classmethod
    def joint_histograms(
        cls, scorers: Sequence[Self], sources: Ids, binnings: Sequence[Binning], runner: Runner
    ) -> list[Counts] | None:
        """The same for several measures of one family, if they can share the work."""
        return None

    @property
    def target_graph(self) -> Graph:
        return self.graph if self.other is None else self.other

    @property
    def crosses(self) -> bool:
        """Whether no node can be both a source and a target."""
        return self.side != self.target_side or self.other is not None

    @property
    def ordered(self) -> bool:
        """Whether (u, v) and (v, u) can differ in score."""
        return self.graph.directed and (self.direction == "path" or self.measure.follows_arcs)

    def sources(self) -> Ids:
        return self.graph.ids(self.side)

    def targets(self) -> Ids:
        return self.target_graph.ids(self.target_side)


def by_family(scorers: Sequence[Scorer]) -> list[list[Scorer]]:
    """The groups that may share their work."""
    kinds = dict.fromkeys(map(type, scorers))
    return [[it for it in scorers if type(it) is kind] for kind in kinds]


class Searcher:
    """Finds each source's best targets. This one scores whole rows, and selects from them.

    `among` limits the targets. `pruning` says whether a threshold will rise often enough to pay
    for an index.
    """

    lanes = 1  # sources that cost no more than one, and so should share a chunk

    def __init__(self, scorer: Any, among: Ids | None, pruning: bool) -> None:
        self.scorer, self.among, self.pruning = scorer, among, pruning
        self.targets = scorer.targets() if among is None else among

    def kernel(self) -> SearchKernel:
        """Fills `Rows` and the counts for as many sources as fit, and returns how many."""
        score_rows, size = self.scorer.row_scorer(self.targets), self.rows_at_once()
        left: list[Any] = [NO_IDS, None]  # the sources whose rows did not fit, and those rows

        def search(rules: Rules, rows: Rows, sources: Ids, counts: IntsOut) -> int:
            block, scores = left
            if not len(block) or not np.array_equal(block, sources[: len(block)]):
                block = sources[:size]
                scores = np.ascontiguousarray(score_rows(block), np.float64)
            done = selection.select_from_rows(
                scores.ravel(), self.targets, rules, rows, block, counts
            )
            left[:] = block[done:], scores[done:]
            return done

        return search

    def rows_at_once(self) -> int:
        return max(1, BLOCK_SCORES // max(len(self.targets), 1))

    def cost(self, sources: Ids, k: int) -> Floats | float:
        """Nanoseconds for each source, roughly, and at least its number of candidates."""
        return len(self.targets) * self.scorer.pair_cost()

    def twins(self) -> Ids | None:
        """A number for each node, shared by those with equal rows. Near numbers search alike."""
        return None

    def to_targets(self, lists: Adjacency) -> Adjacency:
        """The lists with only the entries that are targets."""
        if self.among is None:
            return lists
        return lists.keeping(flags_at(self.among, self.scorer.graph.n_nodes)[lists.ids])


def by_turns(chosen: Flags, special: SearchKernel, usual: SearchKernel) -> SearchKernel:
    """A search that gives the `chosen` nodes to one kernel, and the others to another."""

    def search(rules: Rules, rows: Rows, sources: Ids, counts: IntsOut) -> int:
        flags = chosen[sources]
        for start, stop in pairwise([*np.flatnonzero(run_starts(flags)).tolist(), len(sources)]):
            done = (special if flags[start] else usual)(
                rules, rows, sources[start:stop], counts[start:]
            )
            if start + done < stop:
                return start + done
        return len(sources)

    return search
