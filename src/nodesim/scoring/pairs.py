"""The scores of given pairs, and the shared neighbours behind them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nodesim.arrays import NO_WEIGHTS, Adjacency, Floats, Ids, packed, run_starts
from nodesim.formulas import SUM, Term
from nodesim.graph import Graph
from nodesim.kernels import ends, paths
from nodesim.kernels import pairs as kernels
from nodesim.schedule import Runner, Task
from nodesim.scoring.engines import PathsEngine, spread
from nodesim.scoring.scorer import Scorer, sizes_of

SORTING_COST, SMALL_BATCH = 20, 20_000  # nodes that a counting sort passes while a pair is sorted
TERM_ORDER: tuple[Term, ...] = ("dot", "count", "per_size", "per_log_degree")


class PairScorer:
    """One thread's way to score pairs. The scorers differ only in their measures."""

    def __init__(self, scorers: Sequence[Scorer], drop_edge: bool = False) -> None:
        self.scorers, self.drop_edge = scorers, drop_edge
        self.graph = scorers[0].graph
        first, _, last = scorers[0].lists()
        self._ends = kernels.Ends(first, last)

    def scores(self, sources: Ids, targets: Ids) -> list[Floats]:
        """A column for each measure."""
        lost = weigh(self.graph.outgoing, sources, targets) if self.drop_edge else None
        terms = [term for term in TERM_ORDER if term in map(_term_of, self.scorers)]
        totals = self._shared_sums(terms, sources, targets) if terms else {}
        sizes: dict[bool, tuple[Floats, Floats]] = {}
        # One allocation is large enough for huge pages, which spares most page faults.
        columns = list(np.empty((len(self.scorers), len(sources))))
        for place, scorer in enumerate(self.scorers):
            term, step = _term_of(scorer), scorer.measure.step
            if scorer.measure.family == "paths":
                # No path on four distinct nodes uses the pair's own edge, so none is lost.
                columns[place] = self._paths(sources, targets)
            elif scorer.measure.family == "entropy":
                columns[place] = self._entropy(sources, targets, lost)
            elif term and step == SUM:
                columns[place] = totals[term]
            else:
                if scorer.dot not in sizes:
                    sizes[scorer.dot] = self._sizes(scorer, sources, targets, lost)
                a, b = sizes[scorer.dot]
                ends.finish_all(step, totals[term] if term else a, a, b, columns[place])
        return columns

    def explain(self, sources: Ids, targets: Ids) -> tuple[Ids, Ids]:
        """Each pair's number of shared neighbours, and a row of SHOWN that starts with them."""
        scorer = self.scorers[0]
        counts = np.empty(len(sources), np.uint32)
        names = np.zeros((len(sources), kernels.SHOWN), np.uint32)
        out = counts, names.ravel(), np.empty(kernels.SHOWN)
        if scorer.crosses:
            lists, factors = self.graph.outgoing, scorer.path_factors()
            kernels.name_first_steps(lists, factors, self._reach, sources, targets, *out)
        else:
            by_anchor = self._groups(sources, targets)
            kernels.name_shared(
                self._ends, scorer.factors(), scorer.dot, self._scratch, by_anchor, *out
            )
        return counts, names

    @cached_property
    def _scratch(self) -> kernels.Scratch:
        count = self.graph.n_nodes
        return kernels.Scratch(
            np.zeros(count, np.bool_),
            np.empty(count),
            np.empty(count + 1, np.uint32),
            np.empty(count + 1),
        )

    @cached_property
    def _reach(self) -> Floats:
        return np.zeros(self.graph.n_nodes)

    @cached_property
    def _paths_and_scratch(self) -> tuple[paths.Paths, paths.Scratch]:
        engine = PathsEngine(self.scorers[0], None, False)
        return engine.paths, engine.scratch()

    def _groups(self, sources: Ids, targets: Ids) -> kernels.Groups:
        return _by_anchor(self.graph, sources, targets, self._ends.first is not self._ends.last)

    def _shared_sums(self, terms: list[Term], sources: Ids, targets: Ids) -> dict[Term, Floats]:
        scorer = self.scorers[0]
        scaled = [term for term in terms if term.startswith("per_")]
        factors = self.graph.derived(
            ("factors", *scaled, scorer.direction, "joined"),
            lambda: _side_by_side(list(map(scorer.factors, scaled)), self.graph.n_nodes),
        )
        scales = scorer.scales() if "dot" in terms else (NO_WEIGHTS, NO_WEIGHTS)
        wanted = kernels.Terms(int("count" in terms), len(scaled), factors, *scales)
        sums = np.zeros(len(sources) * len(terms))
        kernels.add_shared(self._ends, wanted, self._scratch, self._groups(sources, targets), sums)
        return dict(zip(terms, np.ascontiguousarray(sums.reshape(-1, len(terms)).T), strict=True))

    def _sizes(
        self, scorer: Scorer, sources: Ids, targets: Ids, lost: Floats | None
    ) -> tuple[Floats, Floats]:
        a, b = np.empty((2, len(sources)))
        for sizes, nodes, out in zip(scorer.sizes(), (sources, targets), (a, b), strict=True):
            ends.gather(sizes, nodes, out)
        if lost is None:
            return a, b
        first, _, last = scorer.scaled_lists()
        own, theirs = lost, lost
        if scorer.dot:
            own, theirs = lost / scorer.scales()[0][sources], lost / scorer.scales()[1][targets]
        # The arc u→v is in the outgoing list of u and in the incoming list of v.
        if self._ends.first is self.graph.outgoing:
            ends.shrink_sizes(first, sources, targets, own, scorer.dot, a)
        if self._ends.last is self.graph.incoming:
            ends.shrink_sizes(last, targets, sources, theirs, scorer.dot, b)
        return a, b

    def _paths(self, sources: Ids, targets: Ids) -> Floats:
        if not self.graph.directed:
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
            costs = self.graph.derived("costs of starts", lambda: _start_costs(self.graph))
            turn = costs[targets] < costs[sources]
            sources, targets = np.where(turn, targets, sources), np.where(turn, sources, targets)
        order = np.argsort(sources)
        in_order, scores = np.empty((2, len(order)))
        paths.score_pairs(*self._paths_and_scratch, sources[order], targets[order], in_order)
        scores[order] = in_order
        return scores

    def _entropy(self, sources: Ids, targets: Ids, lost: Floats | None) -> Floats:
        from nodesim.kernels.profiles import score_without_edge
        from nodesim.scoring.profiles import profiled

        graph, held = self.graph, profiled(self.graph)
        scores = held.similarities(held.group_of[sources], held.group_of[targets])
        if lost is None:
            return scores
        apart = np.ones(len(lost), np.bool_)
        if graph.directed:  # the opposite arc keeps the two nodes neighbours
            apart = weigh(graph.outgoing, targets, sources) == 0
        changed = np.flatnonzero((lost > 0) & (apart | graph.weighted))
        both = np.column_stack([sources[changed], targets[changed]])
        nodes, others, sizes = both.ravel(), both[:, ::-1].flatten(), held.sizes[both.ravel()]
        ends.shrink_sizes(held.lists, nodes, others, np.repeat(lost[changed], 2), False, sizes)
        everyone = np.arange(graph.n_nodes, dtype=np.uint32)
        totals = graph.derived(
            "totals", lambda: held.sizes + spread(held.lists, held.sizes, everyone)
        )
        scratch, without = np.empty(4 * graph.n_nodes), np.empty(len(changed))
        score_without_edge(
            held.lists, held.sizes, totals, nodes, sizes, apart[changed], scratch, without
        )
        scores[changed] = without
        return scores


def pair_work(scorers: Sequence[Scorer]) -> float:
    """The steps that a pair takes: an edge's lesser end has up to a few times the mean degree."""
    graph = scorers[0].graph
    degree = 3 * len(graph.outgoing.ids) / max(graph.n_nodes, 1)
    if any(scorer.measure.family == "paths" for scorer in scorers):
        return 100 + 10 * degree * degree
    return 20 + degree


def _start_costs(graph: Graph) -> Floats:
    """Each node's two hops, shared among its pairs. A hub has more of those than its leaves.

    Their true number would make the rounding of a score depend on the other pairs in its chunk.
    """
    degrees, everyone = sizes_of(graph, "outgoing", 0), np.arange(graph.n_nodes, dtype=np.uint32)
    return spread(graph.outgoing, degrees, everyone) / np.sqrt(degrees + 1)


def _side_by_side(columns: list[Floats], count: int) -> Floats:
    table = np.zeros((count + 1) * len(columns) + 2)
    for place, column in enumerate(columns):
        table[len(columns) + place : -2 : len(columns)] = column
    return table


def _term_of(scorer: Scorer) -> Term | None:
    if scorer.measure.family != "overlap":
        return None
    return "count" if scorer.counting else scorer.measure.term


def _by_anchor(graph: Graph, sources: Ids, targets: Ids, one_way: bool) -> kernels.Groups:
    """With `one_way`, an anchor's list depends on which end it is, so it has two groups."""
    buckets, partners = np.minimum(sources, targets), np.maximum(sources, targets)
    if one_way:
        buckets = 2 * buckets + (targets < sources)
    if len(buckets) * SORTING_COST < graph.n_nodes + SMALL_BATCH:
        order = np.argsort(buckets)
        firsts = np.flatnonzero(run_starts(buckets[order]))
        used, keys = buckets[order[firsts]], packed(partners[order], order)
    else:
        starts, keys = (
            np.zeros((1 + one_way) * graph.n_nodes + 2, np.uint32),
            np.empty(len(buckets), np.uint64),
        )
        kernels.sort_into_buckets(buckets, partners, starts, keys)
        used = np.flatnonzero(starts[1:-1] > starts[:-2]).astype(np.uint32)
        firsts = starts.take(used).astype(np.int64)
    bounds = np.concatenate([firsts, [len(keys)]], dtype=np.int64)
    flip = np.uint32(one_way)
    return kernels.Groups(used >> flip, used & flip == 1, bounds, keys)


def weigh(lists: Adjacency, sources: Ids, targets: Ids) -> Floats:
    weights = np.empty(len(sources))
    ends.weigh_edges(lists, sources, targets, weights)
    return weights


@dataclass(frozen=True)
class Scoring(Task[tuple[Ids, Ids], Floats]):
    scorer: Scorer
    drop_edge: bool

    def worker(self) -> Callable[[tuple[Ids, Ids]], Floats]:
        pair_scorer = PairScorer([self.scorer], self.drop_edge)
        return lambda chunk: pair_scorer.scores(*chunk)[0]


def score_all(
    scorer: Scorer, sources: Ids, targets: Ids, runner: Runner, drop_edge: bool = False
) -> Floats:
    spans = runner.spans(len(sources), pair_work([scorer]))
    chunks = [(sources[span], targets[span]) for span in spans]
    return np.concatenate(list(runner.map(Scoring(scorer, drop_edge), chunks, "Scoring")))
