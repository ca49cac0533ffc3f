"""`evaluate`: which measure finds a network's hidden edges best."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from nodesim.errors import ArgumentError, whole_number
from nodesim.evaluation.fixed_split import given_split
from nodesim.evaluation.ranks import Ends, among_all, among_given
from nodesim.evaluation.results import Evaluation
from nodesim.evaluation.split import choose_hidden
from nodesim.families.registry import CLASSIC, find_measures
from nodesim.graph.assemble import with_edges
from nodesim.graph.frozen import Graph
from nodesim.io.load import as_graph
from nodesim.queries.tables import as_table
from nodesim.ranking.histogram import refuse_quadratic
from nodesim.runtime.bulk import within_threads
from nodesim.runtime.runner import Runner
from nodesim.scoring.binding import bind_all


@within_threads
def evaluation(
    g: Any,
    measures: str | Iterable[str] | None = None,
    *,
    holdout: float = 0.1,
    repeats: int = 10,
    seed: int = 0,
    k: int = 10,
    test: Any = None,
    negatives: Any = None,
    sample: int | None = None,
    direction: str | None = None,
    side: str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    client: Any = None,
) -> Evaluation:
    """Hide edges and rank them among all unlinked pairs: `measure, metric, mean, std`.

    The metrics are `auc`, `average_precision`, `precision`, `hits@k` and `mrr`.

    Args:
        g: A `Graph`, or anything that `load` takes. With `test`, the training graph.
        measures: By default the six classic ones, or `l3` for a bipartite graph.
        holdout, repeats, seed: Split i is `split(g, holdout, seed=seed + i)`, for all measures.
        k: For `hits@k`.
        test: The positives, in place of random splits.
        negatives: With `test`, rank each positive against this list, not against all pairs.
        sample: Estimate from this many source nodes. Adds the column `sampled_sources`.
        direction, side, threads, progress, client: As for `predict`.
    """
    runner, graph = Runner.of(threads, progress, client), as_graph(g)
    chosen = find_measures(("l3" if graph.bipartite else CLASSIC) if measures is None else measures)
    scorers = bind_all("predict", graph, chosen, direction, side)
    k, seed = whole_number("k", k), whole_number("seed", seed, least=0)
    if negatives is not None and (test is None or sample is not None):
        raise ArgumentError("negatives= needs test=, and cannot go with sample=")
    if test is not None and (holdout != 0.1 or repeats not in (1, 10)):
        raise ArgumentError("test= is the one split, so holdout= and repeats= do not apply")
    if sample is not None and whole_number("sample", sample) >= len(scorers[0].sources()):
        sample = None
    if negatives is None:
        for scorer in scorers:
            refuse_quadratic(
                scorer, sample or len(scorer.sources()), "estimate it with sample=1000"
            )

    listed = None
    if test is None:
        repeats = whole_number("repeats", repeats)
        splits = _random_splits(graph, holdout, range(seed, seed + repeats))
    else:
        train, positives, listed = given_split(scorers[0], test, negatives)
        splits, repeats = iter([(train, positives)]), 1
    result = Evaluation({scorer.measure.title: {} for scorer in scorers}, {}, sample)
    steps = ((number, *split, scorer) for number, split in enumerate(splits) for scorer in scorers)
    total = repeats * len(scorers)
    inner = runner if total == 1 else replace(runner, progress=False)
    for number, train, positives, scorer in (
        runner.track(steps, total, "evaluate") if total > 1 else steps
    ):
        scorer = replace(scorer, graph=train)
        if listed is None:
            sources = np.random.default_rng([seed + number, 1]).permutation(scorer.sources())[
                :sample
            ]
            outcome = among_all(scorer, positives, np.sort(sources), inner)
        else:
            outcome = among_given(scorer, positives, listed, inner)
        if number == 0:
            result.curves[scorer.measure.title] = outcome.curves()
        for metric, value in outcome.metrics(k).items():
            result.values[scorer.measure.title].setdefault(metric, []).append(value)
    return result


evaluate = as_table(evaluation, Evaluation.table, "evaluate", __name__)


def _random_splits(graph: Graph, holdout: float, seeds: range) -> Iterator[tuple[Graph, Ends]]:
    edges = graph.edge_positions()
    for seed in seeds:
        hidden = choose_hidden(edges, holdout, seed)
        train = with_edges(graph, edges, ~hidden)
        yield train, (train.ids()[edges[0][hidden]], train.ids()[edges[1][hidden]])
