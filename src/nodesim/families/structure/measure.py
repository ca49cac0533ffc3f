"""`structure`: 1 / (1 + the distance between two nodes' descriptions)."""

from dataclasses import dataclass

import numpy as np

from nodesim.errors import ArgumentError
from nodesim.families.entropy import profiles
from nodesim.families.entropy.divergence import Profiles
from nodesim.families.entropy.measure import EntropyScorer, RelativeEntropy
from nodesim.families.entropy.profiles import Profiled
from nodesim.families.structure.description import steps
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import NO_WEIGHTS, Ids
from nodesim.scoring.measure import ALL_PAIRS_UP_TO, Measure
from nodesim.scoring.patterns import undirected
from nodesim.scoring.scorer import Scorer, Searcher

# What the distance counts, by quantity and steps away, and how much. The other features say much
# the same again, and each one more would slow the exact search.
COMPARED = {
    ("degree", 0): 1.0,
    ("neighbor_degrees", 0): 1.0,
    ("triangles", 0): 0.5,
    ("neighbor_shares", 0): 1.0,
    ("degree", 1): 1.0,
    ("clustering", 1): 2.0,
    ("neighbor_degrees", 1): 1.0,
    ("core", 2): 1.0,
    ("out_degree", 0): 1.0,
    ("in_degree", 0): 1.0,
    ("strength", 0): 1.0,
}


@dataclass(frozen=True)
class Structure(Measure):
    name = "structure"
    formula = "1 / (1 + the distance between two descriptions)"
    weighted_formula = "the same, with strength in the description"
    citation = "after Henderson et al. 2011"
    dense = compares_graphs = True
    evaluated_up_to = ALL_PAIRS_UP_TO
    most_pairs = RelativeEntropy.most_pairs

    def scorer_class(self) -> type[Scorer]:
        return StructureScorer

    def descriptions(self, graph: Graph) -> Profiled:
        return _points(graph)


class StructureScorer(EntropyScorer):
    explainer = Scorer.explainer

    @property
    def ordered(self) -> bool:
        return False

    def searcher(self, among: Ids | None, pruning: bool) -> Searcher:
        ours, theirs = ((it.directed, it.weighted) for it in (self.graph, self.target_graph))
        if ours != theirs:
            raise ArgumentError(
                "structure compares graphs of one kind; load both with or without weights and "
                "direction"
            )
        return super().searcher(among, pruning)


@index
def _points(graph: Graph) -> Profiled:
    found = steps(graph)
    columns = [found[name][hops] * it for (name, hops), it in COMPARED.items() if name in found]
    points = np.column_stack(columns)
    offsets = np.arange(graph.n_nodes + 1) * len(columns)
    firsts, group_of = profiles.group_rows(offsets, points.ravel().view(np.uint64))
    distinct = points[firsts].ravel()
    held = Profiles(offsets[: len(firsts) + 1], distinct, distinct, euclidean=True)
    return Profiled(undirected(graph), NO_WEIGHTS, group_of, held)
