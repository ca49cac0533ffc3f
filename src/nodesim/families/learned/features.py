"""A graph's features and candidates, put together from its views."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from nodesim.families.learned import neighbourhood, pair_kernel
from nodesim.families.learned.columns import N_FEATURES, NAMES
from nodesim.families.learned.recency import RECENCY, recency
from nodesim.families.learned.shortlist import GRADES, Picking, shortlist
from nodesim.families.learned.views import views_of
from nodesim.families.overlap.measures import OVERLAP_MEASURES, OverlapScorer
from nodesim.graph.frozen import Graph
from nodesim.kernels.arrays import Ids, Ints, distinct, flags_at, packed, unpacked

CANDIDATES = 64
POPULAR, TRENDING = 3, 24  # places among them for the nodes with most edges, or most recent ones
WEIGHTED = [p for p, name in enumerate(NAMES) if re.search("walk|flow|diff|of_|mutual", name)]
# In a directed graph, resource allocation by each pattern, and whether it is from v to u.
ARC_PATTERNS = {
    "path": ("path", False),
    "back": ("path", True),
    "out": ("out", False),
    "in": ("in", False),
}
_RA = next(it for it in OVERLAP_MEASURES if it.name == "resource_allocation")


def feature_names(graph: Graph) -> list[str]:
    """End a is the source if there are sides or directions, and otherwise has fewer edges."""
    names = list(NAMES)
    if graph.directed:
        names += [f"arcs_{name}" for name in NAMES]
    if graph.times is not None:
        names += [f"recent_{NAMES[place]}" for place in WEIGHTED]
        names += [f"{name}_{end}" for end in "ab" for name in RECENCY]
    return names + [f"resource_allocation_{name}" for name in ARC_PATTERNS if graph.directed]


class Describer:
    """One thread's way to get the features of unlinked pairs, and a source's candidates."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.views = graph, views_of(graph)
        self._scratches = [neighbourhood.new_scratch(len(view.roots)) for view in self.views]
        self._patterns = [
            (OverlapScorer(graph, _RA, direction).pair_scorer(False), turned)
            for direction, turned in ARC_PATTERNS.values()
            if graph.directed
        ]

    def features(self, sources: Ids, targets: Ids) -> NDArray[np.float32]:
        """Pairs with one source should stand together."""
        graph, parts = self.graph, []
        source_is_a = graph.directed | (sources > targets)
        if graph.n_sources is not None:
            source_is_a = graph.positions[sources] < graph.n_sources
        for view, scratch in zip(self.views, self._scratches, strict=True):
            ends = targets + np.uint32(len(view.roots) - graph.n_nodes)
            parts.append(np.empty((len(sources), N_FEATURES), np.float32))
            pair_kernel.fill_facts(view, scratch, np.append(sources, ends))
            pair_kernel.fill_features(view, scratch, sources, ends, source_is_a, parts[-1].ravel())
        if graph.times is not None:
            ends = np.where(source_is_a, [sources, targets], [targets, sources])
            parts[-1:] = parts[-1].take(WEIGHTED, axis=1), *recency(graph)[ends]
        for score, turned in self._patterns:
            scores = score(targets, sources) if turned else score(sources, targets)
            parts.append(scores.astype(np.float32)[:, None])
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def shortlister(
        self, targets: Ids, wanted: int = CANDIDATES
    ) -> Callable[[Ids], tuple[Ints, Ids]]:
        """Gives some sources' numbers of candidates among `targets`, and those candidates."""
        graph, popular = self.graph, np.sort(targets)
        pickings = []
        if graph.times is not None:
            activity = recency(graph)[popular, RECENCY.index("activity_0.05")]
            popular = popular[np.argsort(-activity, kind="stable")]
        for view in self.views:
            count, shift = len(view.roots), np.uint32(len(view.roots) - graph.n_nodes)
            pickings.append(
                Picking(
                    flags_at(targets + shift, count),
                    view.lists if shift else graph.outgoing,
                    popular + shift,
                    POPULAR if graph.times is None else TRENDING,
                    np.zeros(count, np.bool_),
                    np.zeros(count),
                    np.empty(count + 1, np.uint32),
                    np.empty(wanted, np.uint32),
                    np.empty(wanted),
                    np.empty(GRADES, np.int64),
                )
            )

        def candidates(sources: Ids) -> tuple[Ints, Ids]:
            found = []
            for view, scratch, picking in zip(self.views, self._scratches, pickings, strict=True):
                counts, out = (
                    np.empty(len(sources), np.int64),
                    np.empty(len(sources) * wanted, np.uint32),
                )
                shortlist(view, scratch, picking, wanted, sources, counts, out)
                found.append((counts, out[: counts.sum()] % np.uint32(graph.n_nodes)))
            if len(found) == 1:
                return found[0]
            keys = [
                packed(np.repeat(np.arange(len(sources)), counts), out) for counts, out in found
            ]
            rows, merged = unpacked(distinct(np.concatenate(keys)))
            other = sources[rows] != merged
            return np.bincount(rows[other], minlength=len(sources)), merged[other]

        return candidates
