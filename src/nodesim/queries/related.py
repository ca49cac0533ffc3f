"""`related`: the nodes that belong with a whole set."""

from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, whole_number
from nodesim.families.registry import find_measure
from nodesim.io.load import as_graph
from nodesim.queries.nodes import ids_of, node_frame
from nodesim.ranking.search import CopyRows, Search
from nodesim.runtime.bulk import within_threads
from nodesim.runtime.runner import Runner
from nodesim.scoring.binding import bind, finding_targets


@within_threads
def related(
    g: Any,
    seeds: Any,
    measure: Any = "pagerank",
    *,
    k: int = 20,
    among: Any = None,
    min_degree: int | None = None,
    show: Any = None,
    unknown: str = "error",
    direction: str | None = None,
    side: str | None = None,
    across: bool | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    client: Any = None,
) -> pl.DataFrame:
    """Rank the other nodes against a set of nodes.

    By `pagerank` a score is that of one walk that returns to a random seed (Köhler et al. 2008).
    By any other measure it is the mean score with the seeds.

    Args:
        g: A `Graph`, or anything that `load` takes.
        seeds: Labels, or the path of a list.
        k: How many nodes to list.
        across: In a bipartite graph, whether to list the side opposite the seeds, as for `score`.
        measure, among, min_degree, show, unknown: As for `similar`, as are the other arguments.

    Returns:
        The table `node, score, rank`, best first, with `side` after `node` if there are sides.

    Examples:
        >>> nodesim.related([(1, 2), (2, 3), (3, 4), (4, 5)], [1, 3], k=2)["node"].to_list()
        [2, 4]
    """
    chosen, runner, k = (
        find_measure(measure),
        Runner.of(threads, progress, client),
        whole_number("k", k),
    )
    scorer = bind(
        "matrix", graph := as_graph(g), chosen, direction, side, runner=runner, across=across
    )
    sources = ids_of(graph, seeds, scorer.side, unknown=unknown)
    if seeds is None or not len(sources):
        raise ArgumentError("related needs at least one seed that is in the graph")
    with finding_targets(scorer):
        targets = ids_of(graph, among, scorer.target_side, False, unknown, min_degree)
    targets = np.setdiff1d(targets, sources)
    if (scores := scorer.set_scores(sources)) is None:
        search, scores = Search(scorer, len(sources), targets), np.zeros(graph.n_nodes)
        for pieces in runner.map(
            CopyRows(search), search.chunks(np.sort(sources), runner), "related"
        ):
            for found in pieces:
                np.add.at(scores, found.targets, found.scores)  # in order, however they are cut
        scores /= len(sources)
    targets = targets[(scores[targets] != 0) | chosen.signed]
    best = targets[np.argsort(-scores[targets], kind="stable")[:k]]
    columns = [pl.Series("score", scores[best]), pl.Series("rank", np.arange(1, len(best) + 1))]
    if graph.sides is not None:
        columns.insert(0, graph.sides.gather(graph.positions[best]))
    return node_frame(graph, best, columns, show)
