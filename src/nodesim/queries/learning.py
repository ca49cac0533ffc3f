"""`learn` and `pair_features`: the learned measure's model, and what it is fitted on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.families.learned.features import Describer, feature_names
from nodesim.families.learned.measure import PAIR_COST, Learned, copy_cost, features_unseen
from nodesim.graph.frozen import Graph
from nodesim.graph.labels import as_labels
from nodesim.io.load import as_graph
from nodesim.io.pair_lists import PairSource
from nodesim.kernels.arrays import Ids
from nodesim.runtime import memory
from nodesim.runtime.bulk import within_threads
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.binding import bind_all
from nodesim.scoring.pairs import edge_weights

EXACT_NANOSECONDS = 5e9  # for a copy of the graph without each linked pair's edge
LEAST_FOLDS = 10


@within_threads
def learn(
    g: Any, *, seed: int = 0, threads: int | None = None, progress: bool | None = None
) -> Learned:
    """Fit the measure `learned` to a graph's own edges.

    Returns:
        A picklable measure, for this graph or another of its kind. Its `importance` is a table of
        the features that it relies on.

    Examples:
        >>> model = nodesim.learn("examples/imports.csv")
        >>> model.importance.columns
        ['feature', 'importance']
    """
    return (
        Learned()
        .with_parameters({"seed": seed})
        .prepared(as_graph(g), Runner.of(threads, progress))
    )


@within_threads
def pair_features(
    g: Any,
    pairs: Any,
    *,
    side: str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Describe pairs by the features that `learned` uses, for a model of your own.

    A linked pair never sees its own edge. If there are too many to delete each in turn, they are
    deleted in ten or more folds.

    Returns:
        The table `source, target` and a column for each feature, in the order of `pairs`.

    Examples:
        >>> nodesim.pair_features([(1, 2), (2, 3)], [(1, 3)])["common_neighbors", "hops"].rows()
        [(1.0, 2.0)]
    """
    graph, runner = as_graph(g), Runner.of(threads, progress)
    (scorer,) = bind_all("predict", graph, [Learned()], None, side)
    labels = PairSource.on(graph.labels, pairs).whole()
    sources = graph.require(as_labels(labels[0]), scorer.side)
    targets = graph.require(as_labels(labels[1]), scorer.target_side)
    names = feature_names(graph)
    memory.require(16 * len(sources) * len(names), "the features", "ask for fewer pairs at a time")
    linked, order = edge_weights(graph.outgoing, sources, targets) > 0, np.argsort(sources)
    free = order[~linked[order]]
    parts = [np.flatnonzero(linked), *(free[span] for span in runner.spans(len(free), PAIR_COST))]
    folds = max(LEAST_FOLDS, int(EXACT_NANOSECONDS / copy_cost(graph)))
    chunks = [(sources[part], targets[part]) for part in parts]
    columns = np.empty((len(names), len(sources)))
    for part, rows in zip(
        parts, runner.map(_Describe(graph, folds), chunks, "features"), strict=True
    ):
        columns[:, part] = rows.T
    ends = graph.labels_of(sources, "source"), graph.labels_of(targets, "target")
    return pl.DataFrame([*ends, *map(pl.Series, names, columns)])


@dataclass(frozen=True)
class _Describe(Task[tuple[Ids, Ids], NDArray]):
    graph: Graph
    folds: int

    def worker(self) -> Callable[[tuple[Ids, Ids]], NDArray]:
        describer = Describer(self.graph)
        return lambda chunk: features_unseen(describer, *chunk, self.folds)
