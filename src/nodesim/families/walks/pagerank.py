"""Rooted PageRank: where a walk stays that keeps returning to its source."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nodesim.errors import ArgumentError, fraction
from nodesim.families.walks import lanes, local
from nodesim.families.walks.lanes import SOURCES
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import Floats, Ids, Ints, aligned_zeros, flags_at
from nodesim.scoring.by_rows import DenseRows, RowScorerBase, SparseRows, buffered
from nodesim.scoring.measure import ALL_PAIRS_UP_TO, Measure, parameter
from nodesim.scoring.patterns import strengths
from nodesim.scoring.scorer import Scorer

TOLERANCE = 1e-8


def _damping(name: str, value: Any) -> float:
    if fraction(name, value) > 0.999:
        raise ArgumentError(f"{name} must be at most 0.999, or the walk never settles")
    return float(value)


def _epsilon(name: str, value: Any) -> float | None:
    if value is not None and fraction(name, value) < 1e-12:
        raise ArgumentError(f"{name} must be at least 1e-12; leave it out for exact scores")
    return value and float(value)


@dataclass(frozen=True)
class PageRank(Measure):
    damping: float = parameter(0.85, _damping)
    epsilon: float | None = parameter(None, _epsilon)

    name = "pagerank"
    aliases = ("ppr", "rwr")
    formula, weighted_formula = "π_u(v) + π_v(u)", "the walk follows edges by their weights"
    citation = "Tong, Faloutsos and Pan 2006"
    follows_arcs = True
    tolerance = TOLERANCE
    faster = "use pagerank:epsilon=1e-4, or fewer sources with nodes= or sample="
    evaluated_up_to = 4 * ALL_PAIRS_UP_TO

    def scorer_class(self) -> type[Scorer]:
        return PageRankScorer


class PageRankScorer(RowScorerBase):
    """Solves for y = π / strength. Without direction π_v(u) = strength of u × y_u(v)."""

    lanes = SOURCES

    @property
    def sparse(self) -> bool:
        return self.measure.epsilon is not None

    def row_cost(self) -> float:
        graph, leaving = self.graph, 1 - self.measure.damping
        sweep = len(graph.outgoing.ids) + 5 * graph.n_nodes
        if self.sparse:
            return min(2 / (self.measure.epsilon * leaving), 200 * sweep)
        return sweep * (1.5 / leaving if graph.directed else 1.5 / math.sqrt(leaving))

    def sparse_rows(self) -> SparseRows:
        graph = self.graph
        arguments = (
            walk_sizes(graph),
            push_limits(graph, self.measure.epsilon),
            self.measure.damping,
        )
        scratch = local.new_scratch(graph.n_nodes)
        fill = partial(local.push_rows, graph.outgoing, *arguments, not graph.directed, scratch)
        return buffered(fill, graph.n_nodes)

    def dense_rows(self) -> DenseRows:
        graph, sizes = self.graph, walk_sizes(self.graph)
        table, out = aligned_zeros(graph.n_nodes * SOURCES), np.empty((SOURCES, graph.n_nodes))

        def rows(sources: Ids) -> NDArray[np.float64]:
            sources = sources[:SOURCES]
            self._solve(sources, np.arange(len(sources)), table)
            lanes.to_rows(table, sizes, sizes[sources] * (not graph.directed), out.ravel())
            found = out[: len(sources)]
            if graph.directed:  # what a dead end loses starts again, which only rescales the row
                found /= found.sum(axis=1, keepdims=True)
            else:
                alone = np.flatnonzero(
                    graph.outgoing.offsets[sources + 1] == graph.outgoing.offsets[sources]
                )
                found[alone, sources[alone]] = 2
            return found

        return rows

    def set_scores(self, seeds: Ids) -> Floats:
        table = aligned_zeros(self.graph.n_nodes * SOURCES)
        self._solve(seeds, np.zeros(len(seeds), np.int64), table)
        scores = np.maximum(table[::SOURCES], 0) * walk_sizes(self.graph)
        return scores / scores.sum()

    def _solve(self, seeds: Ids, lane_of: Ints, table: Floats) -> None:
        """Fill each lane with y for walks that restart at its seeds, and end at dead ends."""
        graph, sizes, damping = self.graph, walk_sizes(self.graph), self.measure.damping
        restart, table[:] = np.zeros(len(table)), 0
        restart[seeds.astype(np.int64) * SOURCES + lane_of] = 1 - damping
        own_sizes = np.zeros(SOURCES)
        own_sizes[lane_of] = sizes[seeds] * (not graph.directed)
        # Over-relaxation converges for any symmetric system; 1.07 times the factor that is best
        # for a lattice took fewest sweeps on social networks. Directed, it is Gauss-Seidel.
        best = 2 / (1 + math.sqrt(1 - damping**2))
        omega = np.full(SOURCES, 1.0 if graph.directed else best + 0.3 * (best - 1) * (2 - best))
        # The residual is at most twice a sweep's change, and the error that over 1 − damping.
        # Rescaling for dead ends may enlarge it as much again.
        enough = TOLERANCE * (1 - damping) ** (1 + graph.directed) / 2
        starts, total, changes = (
            flags_at(seeds, len(sizes)),
            np.empty(SOURCES),
            np.empty(2 * SOURCES),
        )
        while omega.any():
            lanes.relax(
                graph.incoming, sizes, starts, restart, damping, omega, table, total, changes
            )
            omega[changes[:SOURCES] + own_sizes * changes[SOURCES:] <= enough] = 0


@index
def walk_sizes(graph: Graph) -> Floats:
    """Each node's outgoing strength, or 1 where it has none."""
    sizes = strengths(graph, "outgoing")
    return np.where(sizes > 0, sizes, 1.0)


@index
def push_limits(graph: Graph, epsilon: float) -> Floats:
    """ε times each strength, in units of the mean weight: without weights, ε times the degree."""
    sizes, weights = strengths(graph, "outgoing"), graph.outgoing.weights
    return epsilon * np.where(sizes > 0, sizes / (weights.mean() if len(weights) else 1), 1.0)
