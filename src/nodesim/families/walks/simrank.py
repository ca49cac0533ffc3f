"""SimRank: two nodes are alike if their in-neighbours are. It is worked out for all pairs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nodesim.errors import ArgumentError, TooLargeError, fraction
from nodesim.families.walks import lanes
from nodesim.families.walks.lanes import SIMRANK_LANES
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import Adjacency, Ids, aligned_zeros
from nodesim.kernels.weights import weight_sums, weights_over
from nodesim.runtime import bulk, memory
from nodesim.runtime.runner import Runner
from nodesim.scoring.measure import ALL_PAIRS_UP_TO, Measure, parameter
from nodesim.scoring.patterns import reciprocal
from nodesim.scoring.scorer import PairScorer, RowScorer, Scorer

TOLERANCE = 1e-4
MOST_NODES = 30_000  # two matrices of 3.6 GB


def _decay(name: str, value: Any) -> float:
    if fraction(name, value) > 0.99:
        raise ArgumentError(f"{name} must be at most 0.99, or the scores never settle")
    return float(value)


@dataclass(frozen=True)
class SimRank(Measure):
    decay: float = parameter(0.8, _decay)

    name = "simrank"
    formula, weighted_formula = "decay × mean S(x, y) over neighbours", "the mean is by weight"
    citation = "Jeh and Widom 2002"
    dense = True
    pairings = ("within",)
    tolerance = TOLERANCE
    evaluated_up_to = ALL_PAIRS_UP_TO

    def scorer_class(self) -> type[Scorer]:
        return SimRankScorer

    def prepared(self, graph: Graph, runner: Runner) -> Measure:
        if graph.n_nodes > MOST_NODES:
            raise TooLargeError(
                f"simrank holds all pairs, and is limited to {MOST_NODES:,} nodes; this graph has "
                f"{graph.n_nodes:,}. Use pagerank or jaccard"
            )
        return self


class SimRankScorer(Scorer):
    def pair_scorer(self, drop_edge: bool) -> PairScorer:
        blocks = _all_pairs(self.graph, self.measure.decay)
        return lambda u, v: blocks[v // SIMRANK_LANES, u, v % SIMRANK_LANES].astype(np.float64)

    def row_scorer(self, targets: Ids) -> RowScorer:
        blocks = _all_pairs(self.graph, self.measure.decay)
        return lambda sources: as_rows(blocks, sources).take(targets, axis=1)

    def pair_cost(self) -> float:
        return 5.0

    @property
    def ordered(self) -> bool:
        return False


@index
def _all_pairs(graph: Graph, decay: float) -> NDArray[np.float32]:
    # Each round shrinks the error by `decay`, which bounds what is left by the last change.
    enough = 0.9 * TOLERANCE * (1 - decay) / decay
    return next(blocks for blocks, change in iterate(graph.incoming, decay) if change <= enough)


def iterate(incoming: Adjacency, decay: float) -> Iterator[tuple[NDArray[np.float32], float]]:
    """The scores after each round, in blocks of columns, and how much the round changed them."""
    count = len(incoming.offsets) - 1
    size = -(-count // SIMRANK_LANES) * SIMRANK_LANES
    memory.require(8 * size**2, "simrank", "use pagerank or jaccard")
    sums = weight_sums(incoming)
    if len(incoming.weights):  # shares are safe in single precision, whatever the weights
        incoming, sums = weights_over(incoming, sums, by_owner=True), np.sign(sums)
    scales = np.pad(math.sqrt(decay) * reciprocal(sums), (0, size - count))
    lists = incoming._replace(offsets=np.pad(incoming.offsets, (0, size - count), "edge"))
    scores, half = (aligned_zeros(size * size, np.float32) for _ in range(2))
    blocks, everyone = scores.reshape(-1, size or 1, SIMRANK_LANES), np.arange(size)
    blocks[everyone // SIMRANK_LANES, everyone, everyone % SIMRANK_LANES] = 1

    def half_round(last: bool, part: NDArray) -> float:
        tile, change = aligned_zeros(SIMRANK_LANES**2, np.float32), 0.0
        for block in part:
            table, out = (half, scores) if last else (scores, half)
            change = max(
                change, lanes.average_and_turn(lists, scales, table, block, out, tile, last)
            )
        return change

    parts = np.array_split(np.arange(len(blocks)), max(1, min(size // 250, 64)))
    while True:
        bulk.for_each(partial(half_round, False), parts)
        yield blocks, max(bulk.for_each(partial(half_round, True), parts))


def as_rows(blocks: NDArray[np.float32], sources: Ids) -> NDArray[np.float64]:
    return blocks[:, sources].transpose(1, 0, 2).reshape(len(sources), -1).astype(np.float64)
