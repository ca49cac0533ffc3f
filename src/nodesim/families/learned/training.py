"""The rows that the learned measure is fitted to.

A fold of the edges is hidden, and the features come from the rest, so no row sees its own edge.
With times, a fold is a window of them, and its features come from the edges before it.

For a sample of sources, the rows are their hidden edges, some of their candidates, and a few random
targets. Each row's offset, the logarithm of how much likelier it was to be drawn as a link than as
no link, undoes that sampling. So one model is right both at the top of a list and far down it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nodesim.families.learned.features import Describer
from nodesim.families.learned.recency import ages
from nodesim.graph.assemble import before, with_edges
from nodesim.graph.frozen import Graph
from nodesim.kernels.arrays import (
    NO_NODE,
    Floats,
    Ids,
    are_in,
    distinct,
    flags_at,
    packed,
    unpacked,
)
from nodesim.runtime.bulk import usable_cores
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.pairs import edge_weights

FOLDS, ROUNDS = 20, 2  # ten folds found 1% fewer links, as their graphs are thinner
POSITIVES = 24_000  # rows; with the others, about seven times as many
WINDOW = 0.1  # the share of the edges that is hidden at a time, if they have times
LEAST_IN_WINDOWS = 50
PER_SOURCE = 12  # positives, so that no hub dominates
NEAR, FAR = 4.0, 1.5  # candidates and random targets for each positive


class Examples(NamedTuple):
    rows: NDArray[np.float32]
    labels: NDArray[np.bool_]
    offsets: Floats


def examples(graph: Graph, seed: int, runner: Runner) -> Examples:
    arcs = len(graph.outgoing.ids) / (1 + graph.bipartite)
    # Large graphs share the rows among a few folds, as each fold rebuilds the graph.
    count = int(np.clip(math.ceil(POSITIVES * FOLDS / arcs), 2, FOLDS * ROUNDS))
    windows = _windows(graph, 1 + count // 3)
    count = len(windows) or count
    task = _Fold(graph, graph.edge_positions(), seed, POSITIVES / count, windows)
    local = Runner(usable_cores(), runner.progress) if runner.client else runner
    parts = local.map(task, list(range(count)), "Learning")
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _windows(graph: Graph, count: int) -> list[tuple[float, float]]:
    """The ages between which edges are hidden, newest first. None if the times say too little."""
    if graph.times is None:
        return []
    age, (starts, ends, _) = ages(graph), graph.edge_positions()
    windows, found = [], 0
    for newest in WINDOW / 3 * np.arange(count):
        older = age >= newest + WINDOW
        seen = flags_at(np.append(starts[older], ends[older]), graph.n_nodes)
        if positives := np.count_nonzero((age >= newest) & ~older & seen[starts] & seen[ends]):
            windows.append((newest, newest + WINDOW))
            found += int(positives)
    return windows if found >= LEAST_IN_WINDOWS else []


@dataclass(frozen=True)
class _Fold(Task[int, Examples]):
    graph: Graph
    edges: tuple[Ids, Ids, Floats | None]
    seed: int
    positives: float
    windows: list[tuple[float, float]]

    def worker(self) -> Callable[[int], Examples]:
        return self._examples

    def _examples(self, number: int) -> Examples:
        if self.windows:
            age, (newest, oldest) = ages(self.graph), self.windows[number]
            graph, ids = before(self.graph, self.edges, age >= oldest)
            hidden = (age >= newest) & (age < oldest)
            hidden &= np.maximum(ids[self.edges[0]], ids[self.edges[1]]) != NO_NODE
        else:
            random = np.random.default_rng([self.seed, number // FOLDS])
            hidden = random.permutation(self.graph.n_edges) % FOLDS == number % FOLDS
            graph = with_edges(self.graph, self.edges, ~hidden)
            ids = graph.ids()
        starts, ends = (ids[end[hidden]] for end in self.edges[:2])
        if not graph.directed and not graph.bipartite:
            starts, ends = np.append(starts, ends), np.append(ends, starts)
        return _sample(
            graph, starts, ends, self.positives, np.random.default_rng([self.seed, number, 1])
        )


def _sample(graph: Graph, starts: Ids, ends: Ids, positives: float, random: Any) -> Examples:
    sides = ("source", "target") if graph.bipartite else (None, None)
    sources, targets = map(graph.ids, sides)
    hidden = np.bincount(starts, minlength=graph.n_nodes)
    # Rates go by degree and never by what is hidden, or they would give the labels away.
    expected = (
        (graph.outgoing.degrees() + 1) * len(starts) / (graph.outgoing.degrees()[sources] + 1).sum()
    )
    kept = np.minimum(1, PER_SOURCE / expected)
    share = min(1, positives / (hidden * kept).sum())
    sources = np.sort(sources[random.random(len(sources)) < share])
    effort = np.sqrt(expected * kept)
    effort *= (expected * kept)[sources].sum() / effort[sources].sum()

    describer = Describer(graph)
    counts, candidates = describer.shortlister(targets)(sources)
    near = np.sort(packed(np.repeat(sources, counts), candidates))
    near_rate = np.zeros(graph.n_nodes)
    near_rate[sources] = np.minimum(1, NEAR * effort[sources] / np.maximum(counts, 1))
    drawn = np.repeat(sources, random.poisson(FAR * effort[sources]))
    far_rate = -np.expm1(-FAR * effort / len(targets))
    far = distinct(packed(drawn, random.choice(targets, len(drawn))))

    links = packed(starts, ends)
    others = np.append(
        near[random.random(len(near)) < near_rate[unpacked(near)[0]]], far[~are_in(far, near)]
    )
    found = links[
        flags_at(sources, graph.n_nodes)[starts] & (random.random(len(links)) < kept[starts])
    ]
    keys = np.sort(np.append(found, others[~are_in(others, np.sort(links))]))
    u, v = (end.copy() for end in unpacked(keys))
    free = (u != v) & (edge_weights(graph.outgoing, u, v) == 0)
    keys, u, v = keys[free], u[free], v[free]
    rates = np.where(are_in(keys, near), near_rate[u], far_rate[u])
    return Examples(describer.features(u, v), are_in(keys, np.sort(found)), np.log(kept[u] / rates))
