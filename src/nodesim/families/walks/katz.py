"""The Katz index, cut off after a number of steps."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nodesim.errors import ArgumentError, fraction, whole_number
from nodesim.families.walks import lanes, local
from nodesim.families.walks.lanes import SOURCES
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import Floats, Ids, aligned_zeros
from nodesim.kernels.sorted_lists import matvec
from nodesim.scoring.by_rows import DenseRows, RowScorerBase, SparseRows, buffered
from nodesim.scoring.measure import ALL_PAIRS_UP_TO, Measure, parameter
from nodesim.scoring.scorer import Scorer

MOST_STEPS = 50


def _steps(name: str, value: Any) -> int:
    if whole_number(name, value) > MOST_STEPS:
        raise ArgumentError(f"{name} must be at most {MOST_STEPS}, not {value}")
    return int(value)


def _beta(name: str, value: Any) -> float:
    return 1.0 if value == 1 else fraction(name, value)


@dataclass(frozen=True)
class Katz(Measure):
    beta: float = parameter(0.001, _beta)
    steps: int = parameter(5, _steps)

    name = "katz"
    formula, weighted_formula = "Σ β^l (A^l)_uv, l ≤ steps", "A holds the weights over the greatest"
    citation = "Katz 1953"
    follows_arcs = True
    faster = "use katz:steps=3, or fewer sources with nodes= or sample="
    evaluated_up_to = 4 * ALL_PAIRS_UP_TO

    def scorer_class(self) -> type[Scorer]:
        return KatzScorer


class KatzScorer(RowScorerBase):
    lanes = SOURCES

    @property
    def sparse(self) -> bool:
        return self.measure.steps < 3 or _walk_cost(self.graph, self.measure.steps) < self._sweeps

    @property
    def _sweeps(self) -> float:
        graph = self.graph
        return (self.measure.steps - 2) * (len(graph.outgoing.ids) / 6 + 2 * graph.n_nodes)

    def row_cost(self) -> float:
        return _walk_cost(self.graph, self.measure.steps) if self.sparse else self._sweeps

    def _scales(self) -> tuple[float, Floats]:
        """What each step multiplies by, and each length's factor for the sum.

        The power of two in β goes into the steps. Counts of walks then stay exact and in range,
        so that without weights (u, v) and (v, u) have the same bits.
        """
        rest, power = math.frexp(self.measure.beta)
        greatest = self.graph.outgoing.weights.max(initial=0) or 1.0
        return 2.0**power / greatest, rest ** np.arange(1.0, self.measure.steps + 1)

    def sparse_rows(self) -> SparseRows:
        scratch = local.new_scratch(self.graph.n_nodes)
        fill = partial(local.katz_rows, self.graph.outgoing, *self._scales(), scratch)
        return buffered(fill, self.graph.n_nodes)

    def dense_rows(self) -> DenseRows:
        graph, (scale, factors) = self.graph, self._scales()
        tables = [aligned_zeros(graph.n_nodes * SOURCES) for _ in range(3)]
        ones, out = np.ones(graph.n_nodes), np.empty((SOURCES, graph.n_nodes))

        def rows(sources: Ids) -> NDArray[np.float64]:
            (totals, walks, onward), sources = tables, sources[:SOURCES]
            totals[:] = walks[:] = 0
            lanes.scatter_two_steps(graph.outgoing, scale, sources, totals, walks)
            totals *= factors[0]
            lanes.add_scaled(1.0, factors[1], walks, totals)
            for factor in factors[2:]:
                lanes.step(graph.incoming, walks, onward)
                lanes.add_scaled(scale, factor, onward, totals)
                walks, onward = onward, walks
            lanes.to_rows(totals, ones, np.zeros(len(sources)), out.ravel())
            return out[: len(sources)]

        return rows


@index
def _walk_cost(graph: Graph, steps: int) -> float:
    """Nanoseconds for the walks from a typical source, one at a time. No step exceeds the edges."""
    lists, everyone = graph.outgoing, np.arange(graph.n_nodes, dtype=np.uint32)
    walks, cost = np.ones(graph.n_nodes), 1.0
    for _ in range(steps):
        walks = np.minimum(matvec(lists, walks, everyone), len(lists.ids))
        cost += walks.sum() / max(graph.n_nodes, 1)
    return 2 * cost
