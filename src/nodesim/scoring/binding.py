"""Binding measures to a graph: a query's defaults, and the refusal of what has no meaning."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from nodesim.errors import ArgumentError, one_of
from nodesim.graph.frozen import SIDES, Graph, opposite
from nodesim.runtime.runner import Runner
from nodesim.scoring.measure import Measure
from nodesim.scoring.patterns import PATTERNS
from nodesim.scoring.scorer import Scorer

Query = Literal["similar", "predict", "score", "matrix"]


def bind(
    query: Query,
    graph: Graph,
    measure: Measure,
    direction: str | None = None,
    side: str | None = None,
    other: Graph | None = None,
    runner: Runner | None = None,
) -> Scorer:
    return prepared(bind_all(query, graph, [measure], direction, side, other)[0], runner)


def prepared(scorer: Scorer, runner: Runner | None = None) -> Scorer:
    """The scorer, ready to score: its measure has seen the graph."""
    measure = scorer.measure.prepared(scorer.graph, runner or Runner.of(None, False))
    return scorer if measure is scorer.measure else replace(scorer, measure=measure)


def bind_all(
    query: Query,
    graph: Graph,
    measures: Sequence[Measure],
    direction: str | None,
    side: str | None,
    other: Graph | None = None,
) -> list[Scorer]:
    """Scorers that are checked, but not yet `prepared`."""
    direction = _direction(query, graph, measures, direction)
    graph.indexes.start_query(tuple(measures))
    return [
        measure.scorer_class()(
            graph, measure, direction, *_sides(query, graph, measure, side, other), other
        )
        for measure in measures
    ]


def checked_side(graph: Graph, side: str | None) -> str | None:
    if graph.bipartite:
        return "source" if side is None else one_of("side", side, SIDES)
    if side is not None:
        raise ArgumentError("side is for bipartite graphs; load this one with bipartite=True")
    return None


def _sides(
    query: Query, graph: Graph, measure: Measure, side: str | None, other: Graph | None
) -> tuple[str | None, str | None]:
    """The side of the sources, and that of the targets."""
    if other is not None:
        if not measure.compares_graphs:
            raise ArgumentError(
                f"{measure.name} cannot compare two networks, whose nodes share no neighbours; "
                "use relative_entropy with other"
            )
        side = checked_side(other if other.bipartite else graph, side)
        return side if graph.bipartite else None, side if other.bipartite else None
    if (side := checked_side(graph, side)) is None:
        return None, None
    pairing = {"similar": "within", "predict": "across"}.get(query, measure.pairings[0])
    if pairing in measure.pairings:
        return side, side if pairing == "within" else opposite(side)
    if pairing == "across":
        raise ArgumentError(
            f"{measure.name} is always 0 across a bipartite graph; predict with l3 or pa, "
            f"or use similar for {measure.name} within one side"
        )
    raise ArgumentError(
        f"{measure.name} is always 0 within one side of a bipartite graph; use it with predict, "
        "or use jaccard here"
    )


def _direction(
    query: Query, graph: Graph, measures: Sequence[Measure], direction: str | None
) -> str:
    wants = {measure.direction for measure in measures}
    if direction is not None:
        one_of("direction", direction, list(PATTERNS))
        if not graph.directed:
            raise ArgumentError(
                "direction is for directed graphs; load this one with directed=True"
            )
        if wants == {"refused"}:
            raise ArgumentError(f"{measures[0].name} takes no direction; leave it out")
        return direction
    if graph.directed and query == "score" and "needed" in wants:
        raise ArgumentError(
            'this graph is directed, so give a direction: "out" (u→z←v), "in" (u←z→v) or "path" '
            "(u→z→v); or load it with directed=False"
        )
    return "path" if graph.directed and query == "predict" else "out"
