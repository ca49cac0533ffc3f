"""The user's own measure: a function from a graph and a table of pairs to a number for each."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, quoted
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import NO_WEIGHTS, Floats, Ids
from nodesim.scoring.measure import Measure
from nodesim.scoring.scorer import PairScorer, Scorer

BATCH_COST = 100.0  # nanoseconds for a pair, which gives the function batches of up to 200,000


@dataclass(frozen=True)
class Custom(Measure):
    name: str
    function: Any = None

    signed = dense = follows_arcs = True
    faster = "ask about fewer pairs, with nodes=, among=, sample= or negatives="

    def scorer_class(self) -> type[Scorer]:
        return CustomScorer


class CustomScorer(Scorer):
    def pair_scorer(self, drop_edge: bool) -> PairScorer:
        graph, name = self.graph, self.measure.name

        def score(sources: Ids, targets: Ids) -> Floats:
            if not len(sources):
                return NO_WEIGHTS
            if not graph.directed and not graph.bipartite:  # one order, and so one score
                turn = graph.positions[targets] < graph.positions[sources]
                sources, targets = (
                    np.where(turn, targets, sources),
                    np.where(turn, sources, targets),
                )
            ends = graph.labels_of(sources, "source"), graph.labels_of(targets, "target")
            with _lock_for(graph, name):
                result = self.measure.function(graph, pl.DataFrame(ends))
            try:
                listed = result if hasattr(result, "__len__") else list(result)
                scores = np.array(listed, np.float64).reshape(len(sources))
            except (TypeError, ValueError) as error:
                raise ArgumentError(
                    f"{name} must return one number for each of {len(sources):,} pairs ({error})"
                ) from error
            if not (finite := np.isfinite(scores)).all():
                row = int(finite.argmin())
                raise ArgumentError(
                    f"{name} gave {scores[row]} for {quoted(ends[0][row])} and "
                    f"{quoted(ends[1][row])}; return a finite number for each pair"
                )
            return scores

        return score

    def pair_cost(self) -> float:
        return BATCH_COST


@index
def _lock_for(graph: Graph, name: str) -> threading.Lock:
    """Users' functions need not be safe for threads."""
    return threading.Lock()
