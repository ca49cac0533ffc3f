"""Graphs whose nodes and edges carry named attributes: GraphML, GEXF, GML, NetworkX and igraph."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import InputError, quoted
from nodesim.io.edges import Edges, Options, choose_labels, unused_weights
from nodesim.io.table.cells import labels_in, weights_in
from nodesim.io.table.columns import TRUTH
from nodesim.io.table.names import find_column, usual_weight
from nodesim.kernels.arrays import Flags, Ids, inverse
from nodesim.runtime.text import counted

NAME_KEYS = ("name", "label", "shared name")
ENTITY = re.compile(r"&(#[0-9]{1,7}|#x[0-9a-fA-F]{1,6}|\w{1,32});")


def unescaped(text: str) -> str:
    """GML and Pajek write characters outside ASCII as HTML does."""
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def weight_attribute(keys: Sequence[Any], options: Options, notes: list[str]) -> Any:
    """The edge attribute to use as the weight, if one is asked for."""
    usual = usual_weight(keys)
    if not options.weighted:
        notes += [] if usual is None else [unused_weights(f"{quoted(keys[usual])} is")]
        return None
    if not keys or (options.weight is True and usual is None):
        raise InputError("the edges have no weight attribute; name one, or load without weights")
    if usual is not None and options.weight is True:
        return keys[usual]
    return keys[find_column(options.weight or 0, keys, 0)]


def declared_sides(values_of: Callable[[str], Sequence[Any]], ends: list[Ids]) -> Flags | None:
    """Which nodes are targets, by NetworkX's or igraph's convention, if every edge goes across."""
    for key in ("bipartite", "type"):
        values = values_of(key)
        if values and all(str(value).strip().lower() in TRUTH for value in values):
            is_target = np.array([TRUTH[str(value).strip().lower()] for value in values])
            if is_target.any() and (is_target[ends[0]] != is_target[ends[1]]).all():
                return is_target
    return None


def on_sides(edges: Edges, is_target: Flags | None, options: Options) -> Edges:
    """Put the sources first, as a bipartite graph has them."""
    if is_target is not None and edges.nodes is not None and options.bipartite is not False:
        order = np.argsort(is_target, kind="stable")
        edges.nodes, edges.ends = (
            edges.nodes.gather(order),
            [inverse(order)[end] for end in edges.ends],
        )
        edges.bipartite, edges.n_sources = True, int((~is_target).sum())
        edges.notes.append("the nodes declare two sides; bipartite=False ignores them")
    return edges


@dataclass
class Document:
    """What a file's parser collects. Attributes are text."""

    format: str
    nodes: dict[str, dict[str, str]] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    attributes: list[dict[str, str]] = field(default_factory=list)
    arcs: list[bool] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    defaults: dict[str, str] = field(default_factory=dict)  # of edge attributes
    notes: list[str] = field(default_factory=list)

    def add_node(
        self, id: str | None, attributes: dict[str, Any], line: int | None, once: bool = False
    ) -> None:
        if id is None or not id.strip():
            raise InputError("a node has no id", line)
        if once and id in self.nodes:
            raise InputError(f"two nodes have the id {quoted(id)}; give each its own", line)
        self.nodes[id] = attributes

    def add_edge(
        self, ends: dict[str, str], attributes: dict[str, str], arc: bool, line: int
    ) -> None:
        if not ends.get("source", "").strip() or not ends.get("target", "").strip():
            raise InputError("an edge lacks its source or its target", line)
        self.sources.append(ends["source"])
        self.targets.append(ends["target"])
        self.attributes.append(attributes)
        self.arcs.append(arc)
        self.lines.append(line)

    def repeat_edge(self) -> dict[str, str]:
        """Add the last edge once more, and return the copy's attributes."""
        ends = {"source": self.sources[-1], "target": self.targets[-1]}
        self.add_edge(ends, dict(self.attributes[-1]), self.arcs[-1], self.lines[-1])
        return self.attributes[-1]

    def edges(self, options: Options) -> Edges:
        notes = self.notes
        if unlisted := [
            id for id in dict.fromkeys(self.sources + self.targets) if id not in self.nodes
        ]:
            notes.append(f"added {counted(len(unlisted), 'node')} that only edges name")
            self.nodes |= {id: {} for id in unlisted}
        place = {id: place for place, id in enumerate(self.nodes)}
        ends = [
            np.array([place[id] for id in end], np.uint32) for end in (self.sources, self.targets)
        ]

        keys = list(
            dict.fromkeys([*(key for found in self.attributes for key in found), *self.defaults])
        )
        weights = None
        if not options.weighted:  # a format's default is not worth a note
            keys = [key for key in keys if any(key in found for found in self.attributes)]
        if (key := weight_attribute(keys, options, notes)) is not None:
            cells = [found.get(key, self.defaults.get(key)) for found in self.attributes]
            weights = weights_in(_as_text(cells), np.array(self.lines), None)

        labels = labels_in(pl.Series(list(self.nodes), dtype=pl.String))
        if labels.has_nulls() or labels.n_unique() < len(labels):
            raise InputError("two node ids differ only in their spaces or their Unicode form")
        for key in NAME_KEYS:
            named, naming = choose_labels(labels, _as_text(self._of_nodes(key)), options)
            if named is not labels:
                labels, naming = named, [f"nodes are labelled by their {key}; names=False uses ids"]
                notes += naming
                break
            notes += [note for note in naming if note not in notes]
        edges = Edges(
            self.format, ends, weights, labels, arcs=np.array(self.arcs, bool), notes=notes
        )
        return on_sides(edges, declared_sides(self._of_nodes, ends), options)

    def _of_nodes(self, key: str) -> list[str | None]:
        return [attributes.get(key) for attributes in self.nodes.values()]


def _as_text(values: Sequence[Any]) -> pl.Series:
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)
