"""`score`: measures for given pairs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, UnknownNodeError, located, one_of
from nodesim.families.registry import CLASSIC, find_measures
from nodesim.graph.labels import as_labels, converted
from nodesim.io.load import as_graph
from nodesim.io.pair_lists import Ends, PairSource
from nodesim.io.table.cells import line_of
from nodesim.kernels.arrays import NO_NODE, Floats, Ids
from nodesim.queries.batches import Plan, Stream
from nodesim.queries.nodes import pair_describer, shown_names
from nodesim.runtime.bulk import within_threads
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.binding import bind_all, finding_targets, prepared
from nodesim.scoring.pairs import joint_scorer, score_all
from nodesim.scoring.scorer import Scorer


@within_threads
def score(
    g: Any,
    pairs: Any,
    measures: Any = CLASSIC,
    *,
    drop_edge: bool = False,
    unknown: str = "error",
    show: Any = None,
    direction: str | None = None,
    side: str | None = None,
    across: bool | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    client: Any = None,
) -> Stream:
    """Score given pairs of nodes.

    Args:
        g: A `Graph`, or anything that `load` takes.
        pairs: A table, an array, an iterable of pairs or the path of a table.
        measures: One or several, each as for `similar`.
        drop_edge: Score each pair as if its own edge were deleted, so that features for training
            do not give the label away.
        unknown: "error", or "null" for a null row where a node is not in the graph.
        show: As for `similar`.
        direction: "out", "in" or "path". A directed graph needs one.
        side: In a bipartite graph, the side of each pair's first node.
        across: Whether the second is on the other side. By default it is only for `pa` and the
            measures that score nothing else, such as `l3`.
        threads, progress, client: Where the work runs, and whether it shows a bar.

    Returns:
        The table `source, target` and a column for each measure, in the order of `pairs`.

    Examples:
        >>> nodesim.score([("a", "x"), ("b", "x")], [("a", "b")], ["cn", "ra"]).rows()
        [('a', 'b', 1.0, 0.5)]
    """
    chosen, runner = find_measures(measures), Runner.of(threads, progress, client)
    one_of("unknown", unknown, ("error", "null"))
    graph = as_graph(g)
    scorers = tuple(
        prepared(it, runner)
        for it in bind_all("score", graph, chosen, direction, side, across=across)
    )
    if drop_edge and (unable := [it.name for it in chosen if not it.drops_edge]):
        raise ArgumentError(
            f"{unable[0]} cannot leave out a pair's edge; score it on the training graph of split"
        )
    if len({scorer.target_side for scorer in scorers}) > 1:
        raise ArgumentError(
            "in a bipartite graph some measures, such as l3 and pa, score pairs across the sides, "
            "and the others pairs within one; ask for the two kinds separately, or say across=True"
        )
    source = PairSource.on(graph.labels, pairs)
    # Where pairs share their source's row, a block must be cut by source and not by its order.
    by_rows = any(scorer.shares_rows for scorer in scorers)

    def chunks() -> Iterator[Ends]:
        work, any_yet = max(scorer.pair_cost() for scorer in scorers), False
        for block in source.blocks():
            for span in [slice(None)] if by_rows else runner.spans(len(block.sources), work):
                any_yet = True
                yield block.part(span)
        if not any_yet:
            yield Ends(as_labels([]), as_labels([]))

    def plan(in_memory: bool) -> Plan:
        # Every batch must have one type, and an unknown name may not fit the graph's integers.
        as_text = graph.labels.dtype == pl.String or (
            unknown == "null"
            and any(
                converted(end, pl.Int64()).has_nulls()
                for ends in source.blocks()
                for end in ends[:2]
            )
        )
        task = _Scoring(
            scorers,
            drop_edge,
            unknown == "null",
            as_text,
            source.file.name if source.file else None,
            runner if by_rows else None,
            shown_names(show),
        )
        return Plan(task, chunks() if source.file else list(chunks()))

    return Stream("score", Runner(1) if by_rows else runner, plan, scorers[0])


@dataclass(frozen=True)
class _Scoring(Task[Ends, pl.DataFrame]):
    scorers: tuple[Scorer, ...]
    drop_edge: bool
    nulls: bool
    as_text: bool
    file: str | None
    runner: Runner | None  # for the work within a chunk
    show: list[str]

    def _columns(self) -> Callable[[Ids, Ids], list[Floats]]:
        if (runner := self.runner) is None:
            return joint_scorer(self.scorers, self.drop_edge)
        return lambda u, v: [score_all(it, u, v, runner, self.drop_edge) for it in self.scorers]

    def worker(self) -> Callable[[Ends], pl.DataFrame]:
        pair_scorer, graph = self._columns(), self.scorers[0].graph
        describe = pair_describer(graph, graph, self.show)

        def table(ends: Ends) -> pl.DataFrame:
            sources, targets = self._find(ends)
            rows = None
            if max(sources.max(initial=0), targets.max(initial=0)) == NO_NODE:
                known = np.maximum(sources, targets) != NO_NODE
                if not self.nulls:
                    self._refuse(ends, int(known.argmin()))
                rows = pl.Series(np.cumsum(known) - 1).scatter(np.flatnonzero(~known), None)
                sources, targets = sources[known], targets[known]
            scores = [
                pl.Series(scorer.measure.title, column)
                for scorer, column in zip(self.scorers, pair_scorer(sources, targets), strict=True)
            ]
            scores += describe(sources, targets)
            if rows is not None:
                scores = [column.gather(rows) for column in scores]
            dtype = pl.String() if self.as_text else pl.Int64()
            shown = (
                converted(ends[0], dtype).alias("source"),
                converted(ends[1], dtype).alias("target"),
            )
            return pl.DataFrame([*shown, *scores])

        return table

    def _find(self, ends: Ends) -> tuple[Ids, Ids]:
        scorer = self.scorers[0]
        return scorer.graph.find(ends.sources, scorer.side), scorer.graph.find(
            ends.targets, scorer.target_side
        )

    def _refuse(self, ends: Ends, row: int) -> None:
        scorer, pair = self.scorers[0], ends.part(slice(row, row + 1))
        try:
            scorer.graph.require(pair.sources, scorer.side)
            with finding_targets(scorer):
                scorer.graph.require(pair.targets, scorer.target_side)
        except UnknownNodeError as error:
            line = line_of(ends.lines, row)
            fix = 'unknown="null" gives such pairs a null row'
            if line == 1:
                fix = f"if this is a header, call its columns source and target; otherwise {fix}"
            raise UnknownNodeError(located(f"{error}; {fix}", self.file, line)) from None
