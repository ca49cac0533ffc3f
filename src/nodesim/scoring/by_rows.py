"""Bases for measures that work out a source's whole row at once, as walks from it do."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nodesim.kernels import selection
from nodesim.kernels.arrays import (
    Adjacency,
    Floats,
    FloatsOut,
    Ids,
    IdsOut,
    Ints,
    IntsOut,
    flags_at,
    packed,
    run_starts,
)
from nodesim.kernels.selection import Rows, Rules
from nodesim.runtime.runner import Runner
from nodesim.scoring.scorer import PairScorer, RowScorer, Scorer, Searcher, SearchKernel

# Each takes some sources, and returns the rows of the first few.
DenseRows = Callable[[Ids], NDArray[np.float64]]  # with a column for each node id
SparseRows = Callable[[Ids], Adjacency]  # the targets that score, in any order, and their scores


class RowScorerBase(Scorer):
    """A subclass writes `row_cost`, and `dense_rows` or `sparse_rows`."""

    shares_rows = True
    lanes = 1  # rows that are worked out together

    @property
    def sparse(self) -> bool:
        return False

    def dense_rows(self) -> DenseRows:
        raise NotImplementedError

    def sparse_rows(self) -> SparseRows:
        raise NotImplementedError

    def row_cost(self) -> float:
        """Nanoseconds for a row, roughly."""
        raise NotImplementedError

    def pair_scorer(self, drop_edge: bool) -> PairScorer:
        rows_of = self.sparse_rows() if self.sparse else self.dense_rows()

        def score(sources: Ids, targets: Ids) -> Floats:
            order, scores, done = np.argsort(sources), np.empty(len(sources)), 0
            distinct, firsts, row_of = np.unique(
                sources[order], return_index=True, return_inverse=True
            )
            firsts = np.append(firsts, len(order))
            while done < len(distinct):
                rows = rows_of(distinct[done:])
                count = len(rows.offsets) - 1 if isinstance(rows, Adjacency) else len(rows)
                span = slice(firsts[done], firsts[done + count])
                scores[order[span]] = _look_up(rows, row_of[span] - done, targets[order[span]])
                done += count
            return scores

        return score

    def row_scorer(self, targets: Ids) -> RowScorer:
        rows_of = self.dense_rows()
        return lambda sources: rows_of(sources).take(targets, axis=1)

    def pair_chunks(self, sources: Ids, targets: Ids, runner: Runner) -> list[Any]:
        order = np.argsort(sources, kind="stable")
        firsts = np.flatnonzero(run_starts(sources[order]))
        self.refuse_long(len(firsts) * self.row_cost(), runner)
        spans = runner.spans(len(firsts), self.row_cost(), multiple=self.lanes)
        return np.split(order, firsts[[span.start for span in spans[1:]]])

    def searcher(self, among: Ids | None, pruning: bool) -> Searcher:
        return RowSearcher(self, among, pruning)


class RowSearcher(Searcher):
    def __init__(self, scorer: RowScorerBase, among: Ids | None, pruning: bool) -> None:
        super().__init__(scorer, among, pruning)
        self.lanes = 1 if scorer.sparse else scorer.lanes

    def kernel(self) -> SearchKernel:
        count = self.scorer.graph.n_nodes
        if not self.scorer.sparse:
            self.targets = np.sort(self.targets)  # so that a row is read in order
            return super().kernel()
        rows_of, allowed = self.scorer.sparse_rows(), flags_at(self.targets, count)

        def search(rules: Rules, rows: Rows, sources: Ids, counts: IntsOut) -> int:
            lists = rows_of(sources)
            block = sources[: len(lists.offsets) - 1]
            return selection.select_from_lists(lists, allowed, rules, rows, block, counts)

        return search

    def rows_at_once(self) -> int:
        return self.lanes

    def cost(self, sources: Ids, k: int) -> Floats | float:
        return self.scorer.row_cost()


class ListBuffer(NamedTuple):
    """Where a kernel puts sparse rows. It starts one only while there is room for every node."""

    offsets: IntsOut
    ids: IdsOut
    scores: FloatsOut


def buffered(fill: Callable[[ListBuffer, Ids], int], n_nodes: int) -> SparseRows:
    size = n_nodes + 2**16
    buffer = ListBuffer(np.zeros(4097, np.int64), np.empty(size, np.uint32), np.empty(size))

    def rows(sources: Ids) -> Adjacency:
        offsets = buffer.offsets[: fill(buffer, sources[:4096]) + 1]
        return Adjacency(offsets, buffer.ids[: offsets[-1]], buffer.scores[: offsets[-1]])

    return rows


def _look_up(rows: Adjacency | NDArray, row_of: Ints, targets: Ids) -> Floats:
    if not isinstance(rows, Adjacency):
        return rows[row_of, targets]
    keys, wanted = packed(rows.owners(), rows.ids), packed(row_of, targets)
    if not len(keys):
        return np.zeros(len(wanted))
    order = np.argsort(keys)
    entries = order.take(keys.searchsorted(wanted, sorter=order), mode="clip")
    return np.where(keys[entries] == wanted, rows.weights[entries], 0.0)
