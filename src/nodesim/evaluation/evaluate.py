"""`evaluate`: which measure finds a network's hidden edges best."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from nodesim.errors import ArgumentError, tell, whole_number
from nodesim.evaluation.fixed_split import given_split
from nodesim.evaluation.metrics import Outcome, metric_names
from nodesim.evaluation.ranks import Ends, among_all, among_given, asked_about
from nodesim.evaluation.results import Evaluation, Evaluations
from nodesim.evaluation.split import cut
from nodesim.families.registry import MEASURES, default_measure, find_measures
from nodesim.graph.frozen import Graph
from nodesim.io.load import as_graph
from nodesim.queries.tables import as_table
from nodesim.ranking.histogram import refuse_quadratic
from nodesim.runtime.bulk import at_most, within_threads
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.binding import bind_all, checked_side, prepared
from nodesim.scoring.measure import Measure
from nodesim.scoring.scorer import Scorer, by_family

# Up to this many nodes, whole splits run side by side, as fitting a model takes only one thread.
# Even SimRank's matrices are then small enough to hold for each.
SIDE_BY_SIDE = 8000
Trial = tuple[str, dict[str, float], Outcome]  # a measure's title, and how it did on one split


@within_threads
def evaluation(
    g: Any,
    measures: Any = None,
    *,
    holdout: float = 0.1,
    repeats: int = 10,
    seed: int = 0,
    k: int | Iterable[int] = 10,
    test: Any = None,
    negatives: Any = None,
    sample: int | None = None,
    connected: bool = False,
    by: str = "random",
    per_split: bool = False,
    direction: str | None = None,
    side: str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    client: Any = None,
) -> Evaluations:
    """Hide edges, and see how well each measure ranks them among all unlinked pairs.

    Args:
        g: A `Graph` or anything that `load` takes, or a dict of them by name. With `test`, the
            training graph.
        measures: By default all that suit the graph and are quick at its size, best first. A
            warning names the others; "all" leaves none out.
        holdout, repeats, seed, connected: Split i is `split(g, holdout, seed=seed + i)`.
        by: "time" makes one split, which hides the newest edges.
        k: One cut-off or several, for `hits@k`, `recall@k` and `ndcg@k`.
        test: The positives, in place of random splits.
        negatives: With `test`, rank each positive against this list, or against its own row of a
            P×N×2 array, and not against all pairs.
        sample: Estimate from this many source nodes. Adds the column `sampled_sources`.
        per_split: Give `split, value` in place of `mean, std`.
        direction, side, threads, progress, client: As for `predict`.

    Returns:
        The table `measure, metric, mean, std`, after `graph` if there are several. The metrics
        are `auc`, `average_precision`, `precision`, `hits@k` and `mrr`, and without `negatives`
        also `recall@k` and `ndcg@k`.

    Examples:
        >>> square = [(1, 2), (2, 3), (3, 4), (4, 1), (4, 5), (5, 6), (6, 7)]
        >>> nodesim.evaluate(square, "cn", test=[(1, 3)]).row(0)
        ('common_neighbors', 'auc', 0.9615384615384616, 0.0)
    """
    runner = Runner.of(threads, progress, client)
    ks = [whole_number("k", it) for it in dict.fromkeys(k if isinstance(k, Iterable) else [k])]
    if negatives is not None and (test is None or sample is not None):
        raise ArgumentError("negatives= needs test=, and cannot go with sample=")
    if test is not None and (
        holdout != 0.1 or repeats not in (1, 10) or connected or by != "random"
    ):
        raise ArgumentError(
            "test= is the one split, so holdout=, repeats=, by= and connected= do not apply"
        )
    if by == "time" and repeats not in (1, 10):
        raise ArgumentError('by="time" makes one split, so repeats= does not apply')
    named = type(g) is dict
    if (named and (not g or test is not None)) or not ks:
        raise ArgumentError("give at least one graph and one k, and with test= only one graph")
    seed = whole_number("seed", seed, least=0)
    seeds = range(
        seed, seed + (whole_number("repeats", repeats) if test is None and by != "time" else 1)
    )
    sample = None if sample is None else whole_number("sample", sample)
    protocol = _Protocol(holdout, seeds, connected, by, ks, test, negatives, sample)
    results = {}
    for name, source in g.items() if named else [(None, g)]:
        graph = as_graph(source)
        chosen = _chosen(graph, measures, sample, side)
        result = protocol.run(bind_all("predict", graph, chosen, direction, side), runner)
        if measures is None or (isinstance(measures, str) and measures == "all"):
            result = result.ranked_by("average_precision")
        results[str(name) if named else None] = result
    return Evaluations(results, per_split)


evaluate = as_table(evaluation, Evaluations.table, "evaluate", __name__)


def _chosen(graph: Graph, measures: Any, sample: int | None, side: str | None) -> Sequence[Measure]:
    if measures is not None and not (isinstance(measures, str) and measures == "all"):
        return find_measures(measures)
    suited = [it for it in MEASURES if it.suits(graph)]
    sources = len(graph.ids(checked_side(graph, side)))
    size = min(sample or sources, sources) * (graph.n_nodes + graph.n_edges)
    default = default_measure(graph)
    slow = [it for it in suited if size > it.evaluated_up_to and it != default and not measures]
    if slow:
        names = ", ".join(it.name for it in slow)
        tell(f'left out as slow at this size: {names}; measures="all" takes them too')
    return [it for it in suited if it not in slow]


@dataclass(frozen=True)
class _Protocol:
    holdout: float
    seeds: range
    connected: bool
    by: str
    ks: list[int]
    test: Any
    negatives: Any
    sample: int | None

    def run(self, scorers: list[Scorer], runner: Runner) -> Evaluation:
        n_sources = len(scorers[0].sources())
        sample = self.sample if (self.sample or n_sources) < n_sources else None
        for scorer in scorers if self.negatives is None else []:
            refuse_quadratic(scorer, sample or n_sources, "estimate it with sample=1000")
        result = Evaluation({scorer.measure.title: {} for scorer in scorers}, {}, sample)
        splits = zip(self.seeds, self._splits(scorers[0]), strict=True)
        small = scorers[0].graph.n_nodes <= SIDE_BY_SIDE and runner.client is None
        at_once = min(runner.threads, len(self.seeds)) if small else 1
        families = by_family(scorers)
        groups = [families] if at_once > 1 else [[family] for family in families]
        steps = ((seed, *split, group) for seed, split in splits for group in groups)
        total = len(self.seeds) * len(groups)
        outer = Runner(at_once, runner.progress if total > 1 else False)
        inner = replace(runner, threads=runner.threads // at_once)
        trials = _Trials(self.ks, sample, inner if total == 1 else replace(inner, progress=False))
        for title, values, outcome in chain.from_iterable(
            outer.map(trials, steps, "evaluate", total)
        ):
            if title not in result.curves:
                result.curves[title] = outcome.curves()
            for metric, value in values.items():
                result.values[title].setdefault(metric, []).append(value)
        return replace(result, curves={title: result.curves[title] for title in result.values})

    def _splits(self, scorer: Scorer) -> Iterator[tuple[Graph, Ends, Ends | None]]:
        """Each training graph, with its positives and any given negatives in its ids."""
        if self.test is not None:
            yield given_split(scorer, self.test, self.negatives)
            return
        edges = scorer.graph.edge_positions()
        for seed in self.seeds:
            train, hidden, ids = cut(
                scorer.graph, edges, self.holdout, seed, self.connected, self.by
            )
            if not hidden.any():
                raise ArgumentError("no newer edge joins two older nodes; raise holdout=")
            yield train, (ids[edges[0][hidden]], ids[edges[1][hidden]]), None


@dataclass(frozen=True)
class _Trials(Task[tuple, list[Trial]]):
    """Tries some families of measures on one split."""

    ks: list[int]
    sample: int | None
    runner: Runner

    def worker(self) -> Callable[[tuple], list[Trial]]:
        return lambda step: [it for family in step[-1] for it in self._trials(family, *step[:-1])]

    def _trials(
        self, family: list[Scorer], seed: int, train: Graph, positives: Ends, listed: Ends | None
    ) -> list[Trial]:
        titles, runner = [it.measure.title for it in family], self.runner
        train.indexes.start_query(tuple(titles))
        for measure in (it.measure for it in family):
            if measure.has_seen(train, *positives):
                raise ArgumentError(
                    "this model learned from edges that are now hidden, so it would do too well; "
                    f'pass "{measure.name}", which is fitted to each training graph alone'
                )
        with at_most(None if runner.client else runner.threads):
            scorers = [prepared(replace(it, graph=train), runner) for it in family]
            if listed is None:
                sources = np.random.default_rng([seed, 1]).permutation(scorers[0].sources())
                sources = np.sort(sources[: self.sample])
                asked = asked_about(train, positives, sources)
                results = list(among_all(scorers, asked, sources, self.ks, runner))
            else:
                outcomes = [among_given(it, positives, listed, runner) for it in scorers]
                results = [(outcome.metrics(self.ks), outcome) for outcome in outcomes]
        names = metric_names(self.ks, listed is None)
        return [
            (title, dict(zip(names, values, strict=True)), outcome)
            for title, (values, outcome) in zip(titles, results, strict=True)
        ]
