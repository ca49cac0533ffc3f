"""NetworkX's link-prediction functions, run by nodesim: `backend="nodesim"`."""

import math
from collections.abc import Callable, Iterator, Sized
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any

import networkx as nx
import numpy as np
import polars as pl

from nodesim.backend.all_pairs import simrank_similarity
from nodesim.backend.info import BY_COMMUNITY, FUNCTIONS
from nodesim.families.community import Ccpa
from nodesim.families.registry import find_measure
from nodesim.graph.assemble import assemble
from nodesim.graph.frozen import Graph
from nodesim.graph.report import Report
from nodesim.io.objects import neighbour_positions
from nodesim.kernels.arrays import Ids
from nodesim.runtime.runner import Runner
from nodesim.scoring.binding import bind
from nodesim.scoring.pairs import score_all

FEW_PAIRS = 100
BATCH = 2**18  # of all non-edges, which are quadratic in number
Scored = Iterator[tuple[Any, Any, float]]


@dataclass(frozen=True)
class Converted:
    """A graph on the places of NetworkX's nodes, so that any hashable node will do."""

    __networkx_backend__ = "nodesim"

    original: Any

    @cached_property
    def place(self) -> dict[Any, int]:
        return self._converted[0]

    @cached_property
    def graph(self) -> Graph:
        return self._converted[1]

    @cached_property
    def _converted(self) -> tuple[dict[Any, int], Graph]:
        place, starts, ends = neighbour_positions(self.original)
        if (starts == ends).any():
            raise NotImplementedError("NetworkX counts self-loops, and nodesim does not")
        once, labels = starts < ends, pl.Series(np.arange(len(place)))
        return place, assemble(
            labels, starts[once], ends[once], None, directed=False, n_sources=None, report=Report()
        )

    def current(self) -> "Converted":
        """NetworkX caches the conversion of a view even when the graph behind it changes."""
        fresh = Converted(self.original) if nx.is_frozen(self.original) and self._is_view else self
        _ = fresh.graph
        return fresh

    @property
    def _is_view(self) -> bool:
        return hasattr(self.original, "_graph")

    def is_directed(self) -> bool:
        return self.original.is_directed()

    def is_multigraph(self) -> bool:
        return self.original.is_multigraph()

    def scored(self, measure: Any, graph: Graph, pairs: list[Any]) -> Scored:
        sources, targets = [u for u, _ in pairs], [v for _, v in pairs]
        try:
            starts, ends = self._numbers(sources), self._numbers(targets)
        except (KeyError, TypeError):
            node = next(node for node in chain.from_iterable(pairs) if node not in self.original)
            raise nx.NodeNotFound(f"Node {node} not in G.") from None
        scorer = bind("score", graph, find_measure(measure))
        scores = score_all(scorer, starts, ends, Runner.of(None, False))
        whole = scorer.measure.name in ("preferential_attachment", "cn_community")
        values = scores.astype(np.int64) if whole else scores
        rows = zip(sources, targets, values.data, strict=True)
        if measure == "aa" and (row := self._first_zero_division(starts, ends)) is not None:
            return chain(islice(rows, row), ((u, v, 1 / math.log(1)) for u, v in pairs[row:]))
        return rows

    def _numbers(self, nodes: list[Any]) -> Ids:
        return self.graph.ids()[
            np.fromiter(map(self.place.__getitem__, nodes), np.int64, len(nodes))
        ]

    def _first_zero_division(self, starts: Ids, ends: Ids) -> int | None:
        """NetworkX divides by ln 1 for a node, paired with itself, that has a leaf."""
        lists, degrees = self.graph.outgoing, self.graph.outgoing.degrees()
        rows = np.flatnonzero((starts == ends) & (degrees[starts] > 0))
        failing = rows[degrees[lists.ids[lists.offsets[starts[rows] + 1] - 1]] == 1]
        return int(failing[0]) if len(failing) else None


def _scored(
    G: Converted, ebunch: Any, measure: Any, communities: pl.Series | None = None
) -> Scored:
    graph = G.graph if communities is None else replace(G.graph, attributes=communities.to_frame())
    if ebunch is not None:
        return G.scored(measure, graph, ebunch if isinstance(ebunch, list) else list(ebunch))
    unlinked = nx.non_edges(G.original)
    batches = iter(lambda: list(islice(unlinked, BATCH)), [])
    return chain.from_iterable(G.scored(measure, graph, batch) for batch in batches)


def _predictor(measure: str) -> Callable[..., Scored]:
    return lambda G, ebunch=None: _scored(G.current(), ebunch, measure)


def _by_community(
    name: str, G: Converted, ebunch: Any = None, community: Any = "community", **parameters: Any
) -> Scored:
    """NetworkX misses a node's community only when it comes to a pair that needs it."""
    G, codes, nodes = G.current(), dict[Any, int](), G.original.nodes
    lacking = {node for node in nodes if community not in nodes[node]}
    column = [codes.setdefault(it, len(codes)) for _, it in nodes(data=community, default=object())]
    chosen = find_measure(name).with_parameters({"by": "community", **parameters})
    rows = _scored(G, ebunch, chosen, pl.Series("community", column, pl.Int64))

    def checked(row: tuple[Any, Any, float]) -> tuple[Any, Any, float]:
        u, v, _ = row
        together = column[G.place[u]] == column[G.place[v]]
        for node in (u, v, *(nx.common_neighbors(G.original, u, v) if together else ())):
            if node in lacking:
                raise nx.NetworkXAlgorithmError(
                    f"No community information available for Node {node}"
                )
        return row

    return map(checked, rows) if lacking else rows


def within_inter_cluster(
    G: Converted, ebunch: Any = None, delta: float = 0.001, community: Any = "community"
) -> Scored:
    if delta <= 0:
        raise nx.NetworkXAlgorithmError("Delta must be greater than zero")
    return _by_community("within_inter_cluster", G, ebunch, community, delta=delta)


def common_neighbor_centrality(G: Converted, ebunch: Any = None, alpha: float = 0.8) -> Scored:
    def checked(row: tuple[Any, Any, float]) -> tuple[Any, Any, float]:
        if row[0] == row[1]:
            raise nx.NetworkXAlgorithmError("Self loops are not supported")
        return row

    return map(checked, _scored(G.current(), ebunch, Ccpa(alpha)))


class Backend:
    within_inter_cluster = staticmethod(within_inter_cluster)
    common_neighbor_centrality = staticmethod(common_neighbor_centrality)
    simrank_similarity = staticmethod(simrank_similarity)

    @staticmethod
    def should_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
        given = dict(zip(("G", "ebunch"), args, strict=False)) | kwargs
        graph, pairs = given["G"], given.get("ebunch")
        if (
            name != "simrank_similarity"
            and isinstance(pairs, Sized)
            and len(pairs) < max(FEW_PAIRS, len(graph) // 4)
        ):
            return "NetworkX scores so few pairs before the graph could be converted"
        return True

    @staticmethod
    def convert_from_nx(graph: Any, *_: Any, **__: Any) -> Converted:
        return Converted(graph)

    @staticmethod
    def convert_to_nx(result: Any, **_: Any) -> Any:
        return result.original if isinstance(result, Converted) else result


for _name, _measure in FUNCTIONS.items():
    setattr(Backend, _name, staticmethod(_predictor(_measure)))
for _name, _measure in BY_COMMUNITY.items():
    setattr(Backend, _name, staticmethod(partial(_by_community, _measure)))
