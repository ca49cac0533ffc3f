"""Binding measures to a graph: a query's defaults, and the refusal of what has no meaning."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

from nodesim.errors import ArgumentError, UnknownNodeError, one_of, quoted, tell
from nodesim.graph.frozen import SIDES, Graph, opposite
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import NO_NODE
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
    across: bool | None = None,
) -> Scorer:
    return prepared(bind_all(query, graph, [measure], direction, side, other, across)[0], runner)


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
    across: bool | None = None,
) -> list[Scorer]:
    """Scorers that are checked, but not yet `prepared`."""
    direction = _direction(query, graph, measures, direction)
    if across not in (None, True, False):
        raise ArgumentError(f"across must be True or False, not {quoted(across)}")
    if across is not None and not graph.bipartite:
        raise ArgumentError("across is for bipartite graphs; load this one with bipartite=True")
    graph.indexes.start_query(tuple(measures))
    return [
        measure.scorer_class()(
            graph, measure, direction, *_sides(query, graph, measure, side, other, across), other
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
    query: Query,
    graph: Graph,
    measure: Measure,
    side: str | None,
    other: Graph | None,
    across: bool | None,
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
    across = {"similar": False, "predict": True}.get(query, across)
    pairing = measure.pairings[0] if across is None else "across" if across else "within"
    if across is None and measure.pairings == ("within", "across") and _shares_labels(graph):
        tell(
            f"the two sides share labels, and {measure.name} pairs each {side} with a {side}; "
            f"say across=True for a {opposite(side)}, or across=False to confirm"
        )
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


@index
def _shares_labels(graph: Graph) -> bool:
    return bool((graph.find(graph.labels[: graph.n_sources], "target") != NO_NODE).any())


@contextmanager
def finding_targets(scorer: Scorer) -> Iterator[None]:
    """An unknown target may be on the side that the measure was not asked about."""
    try:
        yield
    except UnknownNodeError as error:
        if not scorer.graph.bipartite or len(scorer.measure.pairings) == 1:
            raise
        hint = f"across={not scorer.crosses} looks for it on the other side"
        raise UnknownNodeError(f"{error}; {hint}") from None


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
