"""Measures that favour shared neighbours in the pair's own community, and one of closeness.

Method: a walk of two hops from the source adds up, for each target, its shared neighbours and
those of them that are in the source's community. As in NetworkX, weights do not count.

Invariants: the sums are all 0 between sources.

Cost: the source's two-hop paths; for `ccpa` also a breadth-first search.
"""

import math
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nodesim.errors import ArgumentError, fraction, nearest, quoted
from nodesim.families.overlap.measures import shared_neighbours
from nodesim.families.paths.searcher import path_counts
from nodesim.families.walks.distance import DistanceScorer
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import Adjacency, FloatsOut, Ids
from nodesim.kernels.jit import kernel
from nodesim.kernels.sorted_lists import neighbours
from nodesim.runtime.runner import Runner
from nodesim.scoring.by_rows import (
    DenseRows,
    ListBuffer,
    RowScorerBase,
    RowSearcher,
    SparseRows,
    buffered,
)
from nodesim.scoring.measure import ALL_PAIRS_UP_TO, Measure, parameter
from nodesim.scoring.pairs import links_of
from nodesim.scoring.scorer import Explainer, Scorer, Searcher

COUNT_BOTH, ALLOCATE, RATIO = range(3)


def _column(name: str, value: Any) -> str:
    return str(value)


def _positive(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise ArgumentError(f"{name} must be a number above 0, not {value!r}")
    return float(value)


def _share(name: str, value: Any) -> float:
    return float(value) if value in (0, 1) else fraction(name, value)


@dataclass(frozen=True)
class _Undirected(Measure):
    weighted_formula = "the same"

    def suits(self, graph: Graph) -> bool:
        return not graph.directed and super().suits(graph)

    def prepared(self, graph: Graph, runner: Runner) -> Measure:
        if graph.directed:
            raise ArgumentError(f"{self.name} is for undirected graphs; say directed=False")
        return self


@dataclass(frozen=True)
class CnCommunity(_Undirected):
    by: str | None = parameter(None, _column)

    name = "cn_community"
    formula = "c + the z in the community of both"
    citation = "Soundarajan and Hopcroft 2012"
    pairings = ("within",)
    rule = COUNT_BOTH

    def scorer_class(self) -> type[Scorer]:
        return CommunityScorer

    def suits(self, graph: Graph) -> bool:
        return self.by is not None and super().suits(graph)

    def prepared(self, graph: Graph, runner: Runner) -> Measure:
        communities(graph, self.name, self.by)
        return super().prepared(graph, runner)


@dataclass(frozen=True)
class RaCommunity(CnCommunity):
    name = "ra_community"
    formula = "Σ 1 / d_z over the z in the community of both"
    rule = ALLOCATE


@dataclass(frozen=True)
class WithinInterCluster(CnCommunity):
    delta: float = parameter(0.001, _positive)

    name = "within_inter_cluster"
    formula = "the z in the community of both / (the other z + δ)"
    citation = "Valverde-Rebaza and de Andrade Lopes 2012"
    rule = RATIO


@dataclass(frozen=True)
class Ccpa(_Undirected):
    alpha: float = parameter(0.8, _share)

    name = "ccpa"
    formula = "α c + (1 − α) nodes / hops"
    citation = "Ahmad, Akhtar, Noor and Shahnaz 2020"
    faster = "ask about fewer sources, with nodes= or sample="
    evaluated_up_to = ALL_PAIRS_UP_TO

    def scorer_class(self) -> type[Scorer]:
        return CcpaScorer


@index
def communities(graph: Graph, measure: str, by: str | None) -> Ids:
    """A number for each id's community."""
    names = [] if graph.attributes is None else graph.attributes.columns
    name = next((it for it in [by, *names] if it in names and it.lower() == str(by).lower()), None)
    if graph.attributes is None or name is None:
        raise ArgumentError(
            f"{measure} needs a column of the node table, as in {measure}:by=department"
            f"{nearest(by, names) if by else ''}"
        )
    column = graph.attributes[name].gather(graph.positions)
    if len(gaps := np.flatnonzero(column.is_null().to_numpy() & (graph.degrees() > 0))):
        node = graph.labels[int(graph.positions[gaps[0]])]
        raise ArgumentError(f"node {quoted(node)} has no {quoted(name)}; fill it in")
    return column.rank("dense").fill_null(0).to_numpy().astype(np.uint32)


class CommunityScorer(RowScorerBase):
    @property
    def sparse(self) -> bool:
        return True

    def row_cost(self) -> float:
        return 20 + 3 * path_counts(self.graph)[0].sum() / max(self.graph.n_nodes, 1)

    def sparse_rows(self) -> SparseRows:
        graph, measure = self.graph, self.measure
        own = (
            communities(graph, measure.name, measure.by),
            measure.rule,
            getattr(measure, "delta", 0.0),
        )
        return buffered(
            partial(_rows, graph.outgoing, *own, *np.zeros((2, graph.n_nodes))), graph.n_nodes
        )

    def explainer(self) -> Explainer:
        return shared_neighbours(self)


class CcpaScorer(DistanceScorer):
    def dense_rows(self) -> DenseRows:
        graph, alpha, closeness = self.graph, self.measure.alpha, super().dense_rows()
        lists = graph.outgoing

        def rows(sources: Ids) -> NDArray[np.float64]:
            ends = links_of(
                self, lists.ids[lists.offsets[sources[0]] : lists.offsets[sources[0] + 1]]
            )[1]
            scores = alpha * np.bincount(ends, minlength=graph.n_nodes)
            scores = scores + (1 - alpha) * graph.n_nodes * closeness(sources)
            scores[0, sources[0]] = 0
            return scores

        return rows

    def searcher(self, among: Ids | None, pruning: bool) -> Searcher:
        return RowSearcher(self, among, pruning)


@kernel
def _rows(
    lists: Adjacency,
    community: Ids,
    rule: int,
    delta: float,
    shared: FloatsOut,
    within: FloatsOut,
    out: ListBuffer,
    sources: Ids,
) -> int:
    for i in range(len(sources)):
        u, used = sources[i], out.offsets[i]
        if used + len(shared) >= len(out.ids):
            return i
        for z in neighbours(lists, u):
            term = 1 / len(neighbours(lists, z)) if rule == ALLOCATE else 1.0
            term *= community[z] == community[u]
            for v in neighbours(lists, z):
                out.ids[used] = v
                used += shared[v] == 0
                shared[v] += 1
                within[v] += term
        for entry in range(out.offsets[i], used):
            v = out.ids[entry]
            score = within[v] * (community[v] == community[u])
            score = score / (shared[v] - score + delta) if rule == RATIO else score
            out.scores[entry] = score + shared[v] * (rule == COUNT_BOTH)
            shared[v] = within[v] = 0.0
        out.offsets[i + 1] = used
    return len(sources)
