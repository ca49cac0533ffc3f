"""Probabilities that are proportional to the score."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from nodesim.errors import ArgumentError
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import Unkeyed, index
from nodesim.kernels.arrays import Floats, Ids, Ints, offsets_of
from nodesim.ranking.search import Finder, Found, Search
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.pairs import never_listed, score_all
from nodesim.scoring.scorer import Scorer


@dataclass(frozen=True)
class Proportional:
    scale: float

    def __call__(self, sources: Ids, scores: Floats, ranks: Ints) -> Floats:
        return np.minimum(1.0, self.scale * scores)


def proportional(scorer: Scorer, missing: float, runner: Runner) -> Proportional:
    if scorer.measure.signed:
        raise ArgumentError(
            f"{scorer.measure.name} can be negative, so no probability is proportional to it; "
            'use probability="calibrated"'
        )
    # An undirected pair is summed from both its ends, and so is an edge counted.
    arcs = len(scorer.graph.outgoing.ids) // (1 + scorer.graph.bipartite)
    total = _kept_total(scorer.graph, replace(scorer, graph=None), Unkeyed(runner))  # type: ignore[arg-type]
    return Proportional(arcs * missing / (1 - missing) / total if total > 0 else 0.0)


@index
def _kept_total(graph: Graph, unbound: Scorer, runner: Unkeyed) -> float:
    return _unlinked_total(replace(unbound, graph=graph), runner.value)


def _unlinked_total(scorer: Scorer, runner: Runner) -> float:
    """The sum of the scores of all unlinked pairs."""
    sources = scorer.sources()
    if (everything := scorer.total()) is not None:
        taken = score_all(scorer, *never_listed(scorer, sources), runner).sum()
        if taken < 0.999 * everything:  # otherwise the difference is mostly rounding error
            return float(everything - taken)
    search = Search(scorer, len(sources), unlinked=True)
    sums = runner.map(SumRows(search), search.chunks(sources, runner, 2), "Summing")
    return math.fsum(np.concatenate(list(sums)))


@dataclass(frozen=True)
class SumRows(Task[Ids, Floats]):
    """A sum for each source, so that the total does not depend on where chunks are cut."""

    search: Search

    def worker(self) -> Callable[[Ids], Floats]:
        finder = Finder(self.search)

        def add_up(found: Found) -> Floats:
            return np.add.reduceat(found.scores, offsets_of(found.counts)[:-1][found.counts > 0])

        return lambda sources: np.concatenate([add_up(found) for found in finder.pieces(sources)])
