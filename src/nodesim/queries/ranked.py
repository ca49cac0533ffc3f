"""`similar` and `predict`: the best pairs, for each node or overall."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any

from nodesim.errors import ArgumentError, fraction, one_of, whole_number
from nodesim.families.registry import default_measure, find_measure
from nodesim.io.load import as_graph
from nodesim.kernels.arrays import NO_FLAGS, Ids, flags_at
from nodesim.queries.batches import Plan, Stream
from nodesim.queries.listing import EachSource, Labelling, Listing, Overall, Probability
from nodesim.queries.nodes import ids_of, pair_describer, shown_names
from nodesim.ranking.overall import Pairs, all_pairs, best_pairs
from nodesim.ranking.search import FEW_SOURCES, Search
from nodesim.ranking.twins import by_twins
from nodesim.runtime.bulk import within_threads
from nodesim.runtime.runner import Runner
from nodesim.scoring.binding import bind
from nodesim.scoring.scorer import Scorer

DEFAULT_K = 10
BYTES_A_ROW = 32


@within_threads
def similar(
    g: Any,
    measure: Any = "jaccard",
    *,
    k: int | None = None,
    top: int | None = None,
    min_score: float | None = None,
    nodes: Any = None,
    among: Any = None,
    explain: bool = False,
    other: Any = None,
    min_degree: int | None = None,
    show: Any = None,
    unknown: str = "error",
    direction: str | None = None,
    side: str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    client: Any = None,
) -> Stream:
    """Find the most similar other nodes, linked or not.

    Args:
        g: A `Graph`, or anything that `load` takes.
        measure: A name from `nodesim.measures()`, a `nodesim.measure`, or a function of your own.
        k: The targets for each source; 10 if none of `k`, `top` and `min_score` is given.
        top: The best pairs overall, in place of `k`.
        min_score: The lowest score to list; alone, or with `k` or `top`.
        nodes, among: Limit the sources and the targets: labels, the path of a list, or a Polars
            expression on `g.node_table`.
        min_degree: Leave out sources and targets with fewer edges.
        show: Add these columns of the node table, or "degree", for both ends; or "linked".
        explain: Add `shared_count`, and `shared`: up to five neighbours that add most.
        other: Another network to find counterparts in, by `relative_entropy`.
        unknown: "error", or "skip" to go on without listed nodes that the graph lacks.
        direction: In a directed graph, "out" (the default), "in" or "path".
        side: In a bipartite graph, "source" (the default) or "target".
        threads, progress, client: Where the work runs, and whether it shows a bar.

    Returns:
        The table `source, target, score, rank`, best first for each source or overall.

    Examples:
        >>> nodesim.similar([("a", "x"), ("b", "x"), ("b", "y")], nodes=["a"]).rows()
        [('a', 'b', 0.5, 1)]
    """
    chosen, runner = find_measure(measure), Runner.of(threads, progress, client)
    selection = _Selection.of(k, top, min_score, nodes, among, unknown, min_degree)
    if explain and other is not None:
        raise ArgumentError("nodes of two networks share no neighbours; leave out explain")
    second = None if other is None else as_graph(other)
    scorer = bind("similar", as_graph(g), chosen, direction, side, second, runner)
    return _stream("similar", scorer, selection, explain, show, runner)


@within_threads
def predict(
    g: Any,
    measure: Any = None,
    *,
    k: int | None = None,
    top: int | None = None,
    min_score: float | None = None,
    nodes: Any = None,
    among: Any = None,
    explain: bool = False,
    probability: str | None = None,
    missing: float = 0.1,
    min_degree: int | None = None,
    show: Any = None,
    unknown: str = "error",
    direction: str | None = None,
    side: str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    client: Any = None,
) -> Stream:
    """Find the likeliest missing links: the best pairs that are not linked.

    The arguments are those of `similar`, and:

    Args:
        measure: By default `resource_allocation`, or `l3` for a bipartite graph.
        probability: Add that column: "proportional" to the score, or "calibrated", the share of
            such suggestions that are true links if links are missing at random.
        missing: The share of the true links that is taken to be absent from the graph.
        direction: In a directed graph, "path" (the default), "out" or "in".

    Returns:
        The table `source, target, score, rank`, and then perhaps `probability`.

    Examples:
        >>> nodesim.predict([("a", "x"), ("b", "x")], top=1).rows()
        [('a', 'b', 0.5, 1)]
    """
    chosen = None if measure is None else find_measure(measure)
    runner, selection = (
        Runner.of(threads, progress, client),
        _Selection.of(k, top, min_score, nodes, among, unknown, min_degree),
    )
    if probability is not None:
        one_of("probability", probability, ("proportional", "calibrated"))
    elif fraction("missing", missing) != 0.1:
        raise ArgumentError("missing= applies only with probability=")
    missing, graph = fraction("missing", missing), as_graph(g)
    scorer = bind("predict", graph, chosen or default_measure(graph), direction, side, None, runner)
    return _stream("predict", scorer, selection, explain, show, runner, probability, missing)


@dataclass(frozen=True)
class _Selection:
    k: int | None
    top: int | None
    min_score: float | None
    nodes: Any
    among: Any
    unknown: str
    min_degree: int | None

    @classmethod
    def of(
        cls, k: Any, top: Any, min_score: Any, nodes: Any, among: Any, unknown: str, min_degree: Any
    ) -> "_Selection":
        if k is not None and top is not None:
            raise ArgumentError("k is for each node and top is overall; give one of them")
        if min_score is not None and (not isinstance(min_score, Real) or math.isnan(min_score)):
            raise ArgumentError(f"min_score must be a number, not {min_score!r}")
        if k is None and top is None and min_score is None:
            k = DEFAULT_K
        return cls(
            None if k is None else whole_number("k", k),
            None if top is None else min(whole_number("top", top), 2**62),
            None if min_score is None else float(min_score),
            nodes,
            among,
            unknown,
            min_degree,
        )


def _stream(
    name: str,
    scorer: Scorer,
    selection: _Selection,
    explain: bool,
    show: Any,
    runner: Runner,
    probability: str | None = None,
    missing: float = 0.0,
) -> Stream:
    graph, k, top = scorer.graph, selection.k, selection.top
    limits = False, selection.unknown, selection.min_degree
    sources = ids_of(graph, selection.nodes, scorer.side, *limits)
    targets = ids_of(scorer.target_graph, selection.among, scorer.target_side, *limits)
    pair_describer(graph, scorer.target_graph, show := shown_names(show))  # refuses a wrong name
    if explain:
        scorer.explainer()  # refuses now, if the measure has none
    unlinked, mirrored = name == "predict", NO_FLAGS
    if k is None and not (scorer.crosses or scorer.ordered or (unlinked and graph.directed)):
        mirrored = flags_at(sources, graph.n_nodes) & flags_at(targets, graph.n_nodes)
    search = Search(
        scorer,
        len(sources),
        None if selection.among is None and not selection.min_degree else targets,
        k or top,
        ranked=k is not None,
        min_score=selection.min_score,
        unlinked=unlinked,
        mirrored=mirrored,
    )

    def plan(in_memory: bool) -> Plan:
        listing = Listing(
            scorer, explain, _probability(probability, search, sources, missing, runner), show
        )
        many = k is not None and search.room and len(sources) > FEW_SOURCES
        if many and (twins := search.searcher.twins()) is not None:
            return Plan(Labelling(listing), by_twins(search, sources, twins, runner))
        if k is not None:
            return Plan(
                EachSource(search, listing), search.chunks(sources, runner, 200 if explain else 20)
            )
        if top is not None:
            batches = best_pairs(search, sources, top, runner)
        else:
            batches = all_pairs(search, sources, runner, spill=not in_memory)
        return Plan(Overall(listing, mirrored), _with_ranks(batches))

    # A signed measure lists every pair, so the size of its result is known.
    rows = (
        len(sources) * search.room if k else min(top or math.inf, len(sources) * len(targets) / 2)
    )
    known = scorer.measure.signed and selection.min_score is None
    return Stream(name, runner, plan, scorer, int(known * rows * BYTES_A_ROW))


def _probability(
    kind: str | None, search: Search, sources: Ids, missing: float, runner: Runner
) -> Probability | None:
    if kind is None:
        return None
    from nodesim.ranking.calibration import calibrated
    from nodesim.ranking.proportional import proportional

    if kind == "proportional":
        return proportional(search.scorer, missing, runner)
    return calibrated(search, sources, missing, runner)


def _with_ranks(batches: Iterator[Pairs]) -> Iterator[tuple[int, Pairs]]:
    rank = 1
    for pairs in batches:
        yield rank, pairs
        rank += len(pairs.scores)
