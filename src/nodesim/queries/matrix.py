"""`matrix`: all scores between two lists of nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.families.registry import find_measure
from nodesim.graph.frozen import Graph
from nodesim.io.load import as_graph
from nodesim.kernels.arrays import Ids, offsets_of
from nodesim.kernels.rows import scatter_rows
from nodesim.queries.nodes import free_name, ids_of
from nodesim.ranking.search import Finder, Search
from nodesim.runtime import memory
from nodesim.runtime.bulk import within_threads
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.binding import bind, bind_all, finding_targets

INSTEAD = "use similar(g, k=10) for each node's best, or limit it with nodes= and among="


@within_threads
def matrix(
    g: Any,
    measure: Any,
    *,
    nodes: Any = None,
    among: Any = None,
    sparse: bool = False,
    unknown: str = "error",
    min_degree: int | None = None,
    direction: str | None = None,
    side: str | None = None,
    across: bool | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Any:
    """The scores of `nodes` (rows) against `among` (columns), by default all in `g.nodes` order.

    `across` is as for `score`, and the other arguments are those of `similar`.

    Returns:
        A NumPy array or, with `sparse`, a SciPy CSR array.

    Examples:
        >>> nodesim.matrix([(1, 2), (2, 3)], "cn").tolist()
        [[1.0, 0.0, 1.0], [0.0, 2.0, 0.0], [1.0, 0.0, 1.0]]
    """
    chosen, runner = find_measure(measure), Runner.of(threads, progress)
    scorer = bind("matrix", as_graph(g), chosen, direction, side, runner=runner, across=across)
    sources = ids_of(scorer.graph, nodes, scorer.side, True, unknown, min_degree)
    with finding_targets(scorer):
        targets = ids_of(scorer.graph, among, scorer.target_side, True, unknown, min_degree)
    among = targets if min_degree else among
    shape = len(sources), len(targets)
    what = f"a {shape[0]:,} × {shape[1]:,} matrix"
    if chosen.dense:
        memory.require((24 if sparse else 8) * shape[0] * shape[1], what, INSTEAD)
    elif not sparse:
        memory.require(8 * shape[0] * shape[1], what, f"{INSTEAD}, or try sparse=True")

    distinct = np.unique(targets) if among is not None else targets
    repeated = len(distinct) < len(targets)
    columns = np.zeros(scorer.graph.n_nodes, np.uint32)
    columns[distinct if repeated else targets] = np.arange(len(distinct))
    search = Search(scorer, len(sources), None if among is None else distinct, with_self=True)
    result = (_sparse if sparse else _dense)(search, sources, columns, runner)
    return result[:, columns[targets]] if repeated else result


def matrix_table(
    graph: Graph, measure: str, sparse: bool, **options: Any
) -> tuple[pl.DataFrame, tuple[str | None, str | None]]:
    """`matrix` with its labels, and their sides as `export` takes them.

    There is a column for each node, or rows of `source, target, score`.
    """
    scores = matrix(graph, measure, sparse=sparse, **options)
    limits = True, options["unknown"], options["min_degree"]
    (scorer,) = bind_all(
        "matrix",
        graph,
        [find_measure(measure)],
        options["direction"],
        options["side"],
        across=options["across"],
    )
    sources = ids_of(graph, options["nodes"], scorer.side, *limits)
    targets = ids_of(graph, options["among"], scorer.target_side, *limits)
    if sparse:
        scores.sort_indices()
        starts = graph.labels_of(np.repeat(sources, np.diff(scores.indptr)), "source")
        ends = graph.labels_of(targets[scores.indices], "target")
        return pl.DataFrame([starts, ends, pl.Series("score", scores.data)]), (
            scorer.side,
            scorer.target_side,
        )
    memory.require(scores.nbytes, "writing the matrix", INSTEAD)
    columns = dict(zip(graph.labels_of(targets, "").cast(pl.String), scores.T, strict=True))
    corner = free_name("node", columns)
    return pl.DataFrame({corner: graph.labels_of(sources, corner), **columns}), (
        scorer.side,
        scorer.side,
    )


def _dense(search: Search, sources: Ids, columns: Ids, runner: Runner) -> NDArray[np.float64]:
    out = np.zeros((len(sources), search.n_targets))
    spans = search.spans(sources, runner, 4, extra=search.n_targets)
    chunks = [(sources[span], out[span]) for span in spans]
    for _ in runner.map(_Filling(search, columns), chunks, "matrix"):
        pass
    return out


@dataclass(frozen=True)
class _Filling(Task[tuple[Ids, NDArray[np.float64]], None]):
    search: Search
    columns: Ids

    def worker(self) -> Callable[[tuple[Ids, NDArray[np.float64]]], None]:
        finder = Finder(self.search)

        def fill(chunk: tuple[Ids, NDArray[np.float64]]) -> None:
            sources, out = chunk
            for found in finder.pieces(sources):
                block, out = out[: len(found.sources)], out[len(found.sources) :]
                scatter_rows(found.counts, found.targets, found.scores, self.columns, block.ravel())

        return fill


def _sparse(search: Search, sources: Ids, columns: Ids, runner: Runner) -> Any:
    from scipy.sparse import csr_array

    parts: list[tuple[NDArray, ...]] = []
    entries = 0
    for pieces in runner.map(_Rows(search, columns), search.chunks(sources, runner, 4), "matrix"):
        parts += pieces
        entries += sum(len(scores) for _, _, scores in pieces)
        memory.require(16 * entries, f"a sparse matrix of over {entries:,} scores", INSTEAD)
    counts, indices, scores = map(np.concatenate, zip(*parts, strict=True))
    offsets = offsets_of(counts if len(counts) else np.zeros(len(sources), np.int64))
    if entries < 2**31:
        offsets, indices = offsets.astype(np.int32), indices.view(np.int32)
    return csr_array((scores, indices, offsets), shape=(len(sources), search.n_targets))


@dataclass(frozen=True)
class _Rows(Task[Ids, list[tuple[NDArray, ...]]]):
    search: Search
    columns: Ids

    def worker(self) -> Callable[[Ids], list[tuple[NDArray, ...]]]:
        finder = Finder(self.search)
        return lambda sources: [
            (found.counts, self.columns.take(found.targets), found.scores.copy())
            for found in finder.pieces(sources)
        ]
