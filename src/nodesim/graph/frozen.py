"""The frozen graph.

A node has a label, which users see; a position in `nodes`; and an id, which kernels use. Ids count
from the node with most edges, and among equals by position. So hubs come first in every neighbour
list, and the tie rule is "the lower id".
"""

import io
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property, partial
from html import escape
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import UnknownNodeError, nearest, quoted, require_extra
from nodesim.graph.indexes import Indexes, bytes_in
from nodesim.graph.keys import LabelIndex
from nodesim.graph.labels import converted, tidy
from nodesim.graph.report import Report
from nodesim.kernels.arrays import NO_NODE, Adjacency, Ids, Ints, inverse, packed, unpacked
from nodesim.runtime.atomic import PathLike
from nodesim.runtime.forking import forked, in_new_process
from nodesim.runtime.tasks import Shared
from nodesim.runtime.text import counted

SIDES = ("source", "target")
HINT_CANDIDATES = 2000  # difflib takes about 20 µs for each


@dataclass(frozen=True, eq=False, repr=False)
class Graph(Shared):
    """A simple graph with the user's labels. Immutable, picklable and safe to share by threads.

    Make one with `nodesim.load`.
    """

    labels: pl.Series  # in the order of `nodes`
    positions: Ids  # of each id in `labels`
    outgoing: Adjacency
    incoming: Adjacency  # the same object unless the graph is directed
    directed: bool
    weighted: bool
    n_sources: int | None  # where a bipartite graph's targets start in `labels`
    report: Report
    attributes: pl.DataFrame | None = None  # of the nodes, in the order of `nodes`
    times: pl.Series | None = None  # of the edges, in the order of `edges()`
    weights_span_times: bool = False  # whether any was merged from rows of different times
    reopen: Callable[[], "Graph"] | None = field(default=None, compare=False)  # from its file

    def __post_init__(self) -> None:
        for array in (self.positions, *self.outgoing, *self.incoming):
            array.flags.writeable = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, tuple(getattr(self, part.name) for part in fields(self) if part.compare)

    def reopener(self) -> Callable[[], "Graph"] | None:
        return self.reopen

    @property
    def nodes(self) -> pl.Series:
        """The labels: in the source's order where it declares its nodes, otherwise sorted."""
        return self.labels.clone()

    @property
    def n_nodes(self) -> int:
        return len(self.positions)

    @property
    def n_edges(self) -> int:
        return len(self.outgoing.ids) // (1 if self.directed else 2)

    @property
    def bipartite(self) -> bool:
        return self.n_sources is not None

    @property
    def sides(self) -> pl.Series | None:
        """For a bipartite graph, "source" or "target" for each of `nodes`."""
        if self.n_sources is None:
            return None
        is_target = np.arange(self.n_nodes) >= self.n_sources
        return pl.Series("side", SIDES).gather(is_target.astype(np.uint32))

    @property
    def node_table(self) -> pl.DataFrame:
        """`node`, `side` if there are sides, and the nodes' attributes, in the order of `nodes`."""
        attributes = [] if self.attributes is None else self.attributes.get_columns()
        return pl.DataFrame([it for it in (self.labels, self.sides, *attributes) if it is not None])

    def edges(self) -> pl.DataFrame:
        """Each edge once, in the order of `nodes`: `source, target`, any `weight` and `time`."""
        return self.edge_table(self.edge_positions())

    def to_scipy(self) -> Any:
        """The adjacency matrix as a SciPy CSR array, with rows and columns in `nodes` order."""
        from scipy.sparse import csr_array

        lists, shape = self.outgoing, (self.n_nodes, self.n_nodes)
        values = lists.weights if self.weighted else np.ones(len(lists.ids))
        return csr_array(
            (values, (self.positions[lists.owners()], self.positions[lists.ids])), shape
        )

    def to_networkx(self) -> Any:
        """A NetworkX graph. If both sides share a label, its nodes are (side, label)."""
        require_extra("plot", "networkx")
        import networkx as nx

        network, nodes = nx.DiGraph() if self.directed else nx.Graph(), self.labels.to_list()
        sides = [] if self.sides is None else self.sides.to_list()
        if len(set(nodes)) < len(nodes):
            nodes = list(zip(sides, nodes, strict=True))
        network.add_nodes_from(nodes)
        if self.attributes is not None:
            for node, row in zip(nodes, self.attributes.iter_rows(named=True), strict=True):
                network.nodes[node].update({key: it for key, it in row.items() if it is not None})
        for node, side in zip(nodes, sides, strict=False):
            network.nodes[node]["bipartite"] = SIDES.index(side)
        starts, ends, weights = self.edge_positions()
        data = ({"weight": w} for w in weights.tolist()) if self.weighted else ({} for _ in starts)
        network.add_edges_from(
            (nodes[u], nodes[v], it) for u, v, it in zip(starts, ends, data, strict=True)
        )
        return network

    def save(self, path: PathLike) -> None:
        """Store the graph in one file, which `load` opens without parsing."""
        from nodesim.graph.container import write_archive

        if forked():
            return in_new_process(partial(self.save, path))
        arrays: dict[str, Any] = {"places": self.positions}
        for name in ("labels", "attributes", "times"):
            if (part := getattr(self, name)) is not None:
                content = io.BytesIO()
                pl.DataFrame(part).write_ipc(content, compat_level=pl.CompatLevel.oldest())
                arrays[name] = np.frombuffer(content.getvalue(), np.uint8)
        for name in ("outgoing", "incoming")[: 1 + self.directed]:
            arrays |= {f"{name}_{part}": a for part, a in getattr(self, name)._asdict().items()}
        kind = {"directed": self.directed, "weighted": self.weighted, "n_sources": self.n_sources}
        kind["weights_span_times"] = self.weights_span_times
        write_archive(path, {**kind, "report": asdict(self.report)}, arrays)

    def __str__(self) -> str:
        kinds = ["weighted"] if self.weighted else []
        kinds.append("directed" if self.directed else "undirected")
        if self.n_sources is not None:
            kinds[-1] = f"bipartite ({self.n_sources:,} + {self.n_nodes - self.n_sources:,})"
        return ", ".join([counted(self.n_nodes, "node"), counted(self.n_edges, "edge"), *kinds])

    def __repr__(self) -> str:
        return f"<nodesim.Graph: {self}>"

    def _repr_html_(self) -> str:
        return f"<p><b>nodesim.Graph</b>: {escape(str(self))}</p>{self.report._repr_html_()}"

    # What follows serves the queries. It speaks in ids and is not public.

    @cached_property
    def indexes(self) -> Indexes:
        return Indexes(bytes_in([self.outgoing, self.incoming][: 1 + self.directed]))

    @cached_property
    def _ids(self) -> Ids:
        return inverse(self.positions)

    def ids(self, side: str | None = None) -> Ids:
        """The ids of all nodes, or of one side, in the order of `nodes`."""
        return self._ids[self._span(side)]

    def degrees(self) -> Ints:
        """Each id's number of edges, whichever way they point."""
        return self.outgoing.degrees() + self.directed * self.incoming.degrees()

    @cached_property
    def label_codes(self) -> Ints:
        """For each id, its label if that is an integer, and otherwise its position."""
        if self.labels.dtype == pl.String:
            return self.positions.astype(np.int64)
        return self.labels.to_numpy().take(self.positions)

    @cached_property
    def _label_indexes(self) -> dict[str | None, LabelIndex]:
        return {}

    def labels_by_code(self, codes: Ints, name: str) -> pl.Series:
        column = pl.Series(name, codes)
        return self.labels.gather(column).alias(name) if self.labels.dtype == pl.String else column

    def labels_of(self, ids: Ids, name: str) -> pl.Series:
        return self.labels_by_code(self.label_codes.take(ids), name)

    def edge_positions(self) -> tuple[Ids, Ids, Any]:
        """Each edge once, as sorted positions in `nodes`, with its weight if there are weights."""
        starts, ends = self.positions[self.outgoing.owners()], self.positions[self.outgoing.ids]
        kept = np.flatnonzero(self.directed | (starts < ends))
        keys = packed(starts[kept], ends[kept])
        weights = self.outgoing.weights[kept[np.argsort(keys)]] if self.weighted else None
        starts, ends = unpacked(np.sort(keys))
        return starts.copy(), ends.copy(), weights

    def edge_table(self, edges: tuple[Ids, Ids, Any], rows: Any = slice(None)) -> pl.DataFrame:
        """Some `rows` of `edge_positions()`, by their labels."""
        table = {
            "source": self.labels.gather(edges[0][rows]),
            "target": self.labels.gather(edges[1][rows]),
        }
        if self.weighted:
            table["weight"] = edges[2][rows]
        if self.times is not None:
            table["time"] = self.times.gather(np.arange(self.n_edges)[rows])
        return pl.DataFrame(table)

    def find(self, wanted: pl.Series, side: str | None = None) -> Ids:
        """The ids of labels, with NO_NODE for those that the graph lacks."""
        if side not in self._label_indexes:
            self._label_indexes[side] = LabelIndex(self.labels[self._span(side)], self.ids(side))
        index = self._label_indexes[side]
        ids = index.find(converted(wanted, self.labels.dtype))
        if wanted.dtype == pl.String and NO_NODE in ids:
            # Labels from files are tidied, so the same spelling must find them.
            missed = np.flatnonzero(ids == NO_NODE)
            ids[missed] = index.find(converted(tidy(wanted[missed]), self.labels.dtype))
        return ids

    def require(self, wanted: pl.Series, side: str | None = None) -> Ids:
        """The ids of labels that must all be in the graph. The error names all that are not."""
        ids = self.find(wanted, side)
        if len(ids) and ids.max() == NO_NODE:
            unknown = wanted.gather(np.flatnonzero(ids == NO_NODE))
            _, *others = dict.fromkeys(unknown.to_list())
            also = f"; also unknown: {', '.join(map(quoted, others))}" if others else ""
            raise UnknownNodeError(self._missing(unknown[:1], side) + also)
        return ids

    def _missing(self, wanted: pl.Series, side: str | None) -> str:
        name = wanted[0]
        if side and self.find(wanted, other := opposite(side))[0] != NO_NODE:
            return f"node {quoted(name)} is on the {other} side, and a {side} is needed here"
        if self.labels.dtype != pl.String or forked():
            return f"unknown node {quoted(name)}"
        # The labels that share most pairs of letters with the name are the ones worth comparing.
        folded, labels = str(name).lower()[:100], self.labels[self._span(side)]
        pieces = [folded[i : i + 2] for i in range(max(1, len(folded) - 1))]
        shared = labels.str.to_lowercase().str.extract_many(pieces, overlapping=True).list.len()
        likely = labels.gather(shared.arg_sort(descending=True).head(HINT_CANDIDATES))
        return f"unknown node {quoted(name)}{nearest(name, likely)}"

    def _span(self, side: str | None) -> slice:
        if side is None:
            return slice(None)
        return slice(self.n_sources) if side == "source" else slice(self.n_sources, None)


def opposite(side: str) -> str:
    return SIDES[side == SIDES[0]]
