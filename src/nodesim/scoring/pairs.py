"""Given pairs, for any measure: their scores, their own edges, and their ends without those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nodesim.graph.frozen import Graph
from nodesim.kernels import pair_ends
from nodesim.kernels.arrays import Adjacency, Floats, Ids, Ints, flags_at, packed, ranges
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.patterns import lists_of
from nodesim.scoring.scorer import Scorer, by_family


def score_all(
    scorer: Scorer, sources: Ids, targets: Ids, runner: Runner, drop_edge: bool = False
) -> Floats:
    parts, scores = scorer.pair_chunks(sources, targets, runner), np.empty(len(sources))
    chunks = [(sources[rows], targets[rows]) for rows in parts]
    results = runner.map(_ScorePairs(scorer, drop_edge), chunks, "Scoring")
    for rows, part in zip(parts, results, strict=True):
        scores[rows] = part
    return scores


@dataclass(frozen=True)
class _ScorePairs(Task[tuple[Ids, Ids], Floats]):
    scorer: Scorer
    drop_edge: bool

    def worker(self) -> Callable[[tuple[Ids, Ids]], Floats]:
        score = self.scorer.pair_scorer(self.drop_edge)
        return lambda chunk: score(*chunk)


def joint_scorer(scorers: Sequence[Scorer], drop_edge: bool) -> Callable[[Ids, Ids], list[Floats]]:
    """One thread's way to get a column for each scorer. Each family scores its own together."""
    families = by_family(scorers)
    joint = [family[0].joint_scorer(family, drop_edge) for family in families]
    grouped = [id(it) for family in families for it in family]
    order = [grouped.index(id(it)) for it in scorers]

    def score(sources: Ids, targets: Ids) -> list[Floats]:
        columns = [column for family in joint for column in family(sources, targets)]
        return [columns[place] for place in order]

    return score


def links_of(scorer: Scorer, sources: Ids, among: Ids | None = None) -> tuple[Ids, Ids]:
    """The arcs that leave `sources`, for a target `among` those given."""
    lists = scorer.graph.outgoing
    lengths = lists.offsets[sources + 1] - lists.offsets[sources]
    starts, ends = np.repeat(sources, lengths), lists.ids[ranges(lists.offsets[sources], lengths)]
    if among is None:
        return starts, ends
    kept = flags_at(among, scorer.graph.n_nodes)[ends]
    return starts[kept], ends[kept]


def never_listed(scorer: Scorer, sources: Ids) -> tuple[Ids, Ids]:
    """The pairs of `sources` that cannot be missing links: the linked, and each with itself."""
    starts, ends = links_of(scorer, sources)
    own = sources[: 0 if scorer.crosses else None]
    return np.append(starts, own), np.append(ends, own)


def edge_weights(lists: Adjacency, sources: Ids, targets: Ids) -> Floats:
    """The weight of each pair's own edge, or 0 where it has none."""
    weights = np.empty(len(sources))
    pair_ends.weigh_edges(lists, sources, targets, weights)
    return weights


def edge_numbers(graph: Graph, edges: tuple[Ids, Ids, Any], sources: Ids, targets: Ids) -> Ints:
    """Where linked pairs stand in `edges`, which is `graph.edge_positions()`."""
    ends = graph.positions[sources], graph.positions[targets]
    keys = packed(*ends) if graph.directed else packed(np.minimum(*ends), np.maximum(*ends))
    return packed(*edges[:2]).searchsorted(keys)


def drop_own_edges(
    scorer: Scorer,
    lists: Sequence[Adjacency],
    ends: Sequence[Ids],
    lost: Sequence[Floats],
    squared: bool,
    norms: Sequence[Floats],
) -> None:
    """Take each pair's edge from the `norms` of its source and of its target, in place."""
    first, _, last = lists_of(scorer.graph, scorer.direction)
    # The arc u→v is in the outgoing list of u and in the incoming list of v.
    for end, holds in enumerate([first is scorer.graph.outgoing, last is scorer.graph.incoming]):
        if holds:
            pair_ends.shrink_strengths(
                lists[end], ends[end], ends[1 - end], lost[end], squared, norms[end]
            )
