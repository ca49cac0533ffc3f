"""The scores of given pairs, and the shared neighbours behind them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nodesim.arrays import NO_WEIGHTS, Adjacency, Floats, Ids, Words, unpacked
from nodesim.formulas import SUM, Term
from nodesim.kernels import pairs as kernels
from nodesim.kernels import paths
from nodesim.schedule import Runner, Task
from nodesim.scoring.engines import PathsEngine, spread
from nodesim.scoring.scorer import Scorer

TERM_ORDER: tuple[Term, ...] = ("dot", "count", "per_size", "per_log_degree")


class PairScorer:
    """One thread's way to score pairs. The scorers differ only in their measures."""

    def __init__(self, scorers: Sequence[Scorer], drop_edge: bool = False) -> None:
        self.scorers, self.drop_edge = scorers, drop_edge
        self.graph = scorers[0].graph
        first, _, last = scorers[0].lists()
        self._ends = kernels.Ends(first, last, first is last)

    def scores(self, sources: Ids, targets: Ids) -> list[Floats]:
        """A column for each measure."""
        lost = weigh(self.graph.outgoing, sources, targets) if self.drop_edge else None
        terms = [term for term in TERM_ORDER if term in map(_term_of, self.scorers)]
        sums = self._shared_sums(terms, sources, targets) if terms else np.zeros(1)
        sizes: dict[bool, tuple[Floats, Floats]] = {}
        columns = []
        for scorer in self.scorers:
            term, step = _term_of(scorer), scorer.measure.step
            totals = sums[terms.index(term) :] if term else sums
            if scorer.measure.family == "paths":
                # No path on four distinct nodes uses the pair's own edge, so none is lost.
                columns.append(self._paths(sources, targets))
            elif scorer.measure.family == "entropy":
                columns.append(self._entropy(sources, targets, lost))
            elif step == SUM:
                columns.append(np.ascontiguousarray(totals[:: len(terms)]))
            else:
                if scorer.dot not in sizes:
                    sizes[scorer.dot] = self._sizes(scorer, sources, targets, lost)
                columns.append(np.empty(len(sources)))
                kernels.finish_all(step, totals, len(terms), *sizes[scorer.dot], columns[-1])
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
            by_anchor = _by_anchor(sources, targets)
            kernels.name_shared(
                self._ends, scorer.factors(), scorer.dot, self._scratch, *by_anchor, *out
            )
        return counts, names

    @cached_property
    def _scratch(self) -> kernels.Scratch:
        count = self.graph.n_nodes
        return kernels.Scratch(
            np.zeros(count, np.bool_), np.empty(count), np.empty(count + 1, np.uint32)
        )

    @cached_property
    def _reach(self) -> Floats:
        return np.zeros(self.graph.n_nodes)

    @cached_property
    def _paths_and_scratch(self) -> tuple[paths.Paths, paths.Scratch]:
        engine = PathsEngine(self.scorers[0], None, False)
        return engine.paths, engine.scratch()

    def _shared_sums(self, terms: list[Term], sources: Ids, targets: Ids) -> Floats:
        scorer = self.scorers[0]
        scaled = [term for term in terms if term.startswith("per_")]
        factors = self.graph.derived(
            ("factors", *scaled, scorer.direction, "joined"),
            lambda: np.concatenate([NO_WEIGHTS, *map(scorer.factors, scaled)]),
        )
        wanted = kernels.Terms(len(terms), len(terms) - len(scaled), "dot" in terms, factors)
        sums = np.empty(len(sources) * len(terms))
        kernels.add_shared(self._ends, wanted, self._scratch, *_by_anchor(sources, targets), sums)
        return sums

    def _sizes(
        self, scorer: Scorer, sources: Ids, targets: Ids, lost: Floats | None
    ) -> tuple[Floats, Floats]:
        source_sizes, target_sizes = scorer.sizes()
        a, b = source_sizes.take(sources), target_sizes.take(targets)
        # The arc u→v is in the outgoing list of u and in the incoming list of v.
        if lost is not None and self._ends.first is self.graph.outgoing:
            kernels.shrink_sizes(self._ends.first, sources, targets, lost, scorer.dot, a)
        if lost is not None and self._ends.last is self.graph.incoming:
            kernels.shrink_sizes(self._ends.last, targets, sources, lost, scorer.dot, b)
        return a, b

    def _paths(self, sources: Ids, targets: Ids) -> Floats:
        if not self.graph.directed:  # start from the end with fewer edges
            sources, targets = np.maximum(sources, targets), np.minimum(sources, targets)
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
        ends = np.column_stack([sources[changed], targets[changed]])
        nodes, others, sizes = ends.ravel(), ends[:, ::-1].flatten(), held.sizes[ends.ravel()]
        kernels.shrink_sizes(held.lists, nodes, others, np.repeat(lost[changed], 2), False, sizes)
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
    """The steps that a pair takes, if it is an edge: roughly the degree of an edge's lesser end."""
    graph = scorers[0].graph

    def typical_degree() -> float:
        degrees = graph.outgoing.degrees()
        return float(np.sqrt(degrees).dot(degrees) / max(degrees.sum(), 1)) ** 2

    degree = min(
        graph.derived("typical degree", typical_degree), 4 * graph.n_edges / max(graph.n_nodes, 1)
    )
    three_hops = any(scorer.measure.family == "paths" for scorer in scorers)
    return 30 + degree + three_hops * 4 * degree * graph.derived("typical degree", typical_degree)


def _term_of(scorer: Scorer) -> Term | None:
    if scorer.measure.family != "overlap":
        return None
    return "count" if scorer.measure.term == "dot" and not scorer.dot else scorer.measure.term


def _by_anchor(sources: Ids, targets: Ids) -> tuple[Words, Ids]:
    """The pairs' sorted keys, and the other end of each."""
    keys = np.empty(len(sources), np.uint64)
    kernels.anchor_keys(sources, targets, keys)
    keys.sort()
    return keys, np.maximum(sources, targets).take(unpacked(keys)[1] & np.uint32(kernels.LOW))


def weigh(lists: Adjacency, sources: Ids, targets: Ids) -> Floats:
    weights = np.empty(len(sources))
    kernels.weigh_edges(lists, sources, targets, weights)
    return weights


@dataclass(frozen=True)
class Scoring(Task[tuple[Ids, Ids], Floats]):
    scorer: Scorer
    drop_edge: bool

    def worker(self) -> Callable[[tuple[Ids, Ids]], Floats]:
        pair_scorer = PairScorer([self.scorer], self.drop_edge)
        return lambda ends: pair_scorer.scores(*ends)[0]


def score_all(
    scorer: Scorer, sources: Ids, targets: Ids, runner: Runner, drop_edge: bool = False
) -> Floats:
    spans = runner.spans(len(sources), pair_work([scorer]))
    chunks = [(sources[span], targets[span]) for span in spans]
    return np.concatenate(list(runner.map(Scoring(scorer, drop_edge), chunks, "Scoring")))
