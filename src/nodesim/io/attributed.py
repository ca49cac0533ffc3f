"""Graphs whose nodes and edges carry named attributes: GraphML, GEXF, GML, NetworkX and igraph."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import InputError, quoted
from nodesim.io.edges import Edges, Options, choose_labels, unused_weights
from nodesim.io.table.cells import labels_in, weights_in
from nodesim.io.table.columns import TRUTH
from nodesim.io.table.conditions import dropped_note
from nodesim.io.table.dates import times_in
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
        if edges.attributes is not None:
            edges.attributes = edges.attributes.drop("bipartite", strict=False)[order]
        edges.bipartite, edges.n_sources = True, int((~is_target).sum())
        edges.notes.append("the nodes declare two sides; bipartite=False ignores them")
    return edges


def from_values(values: Sequence[Any]) -> pl.Series:
    """A column of one plain type, or else of text."""
    values = [it.item() if isinstance(it, np.generic) else it for it in values]
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {int, float}:
        return pl.Series(values, dtype=pl.Float64, strict=False)
    if len(kinds) == 1 and issubclass(kinds.pop(), int | float | str | date):
        with suppress(OverflowError, TypeError):
            return pl.Series(values)
    return _as_text(values)


def attribute_table(records: Sequence[Mapping[Any, Any]]) -> pl.DataFrame | None:
    keys = dict.fromkeys(chain.from_iterable(records))
    columns = {str(key): from_values([record.get(key) for record in records]) for key in keys}
    return pl.DataFrame(columns) if columns else None


def by_attributes(
    edges: Edges, keys: Sequence[Any], values_of: Callable[[Any], Sequence[Any]], options: Options
) -> None:
    """Apply `where` and `time` to edges that have attributes with these keys."""
    if not keys and (options.where or options.time is not None):
        raise InputError("the edges have no attributes for where= or time=")
    kept = np.arange(len(edges.ends[0]))
    if options.where:
        tested = [from_values(values_of(keys[place])) for place in options.where.places(keys, 0)]
        kept = np.flatnonzero(options.where.holds(tested, len(kept)).to_numpy())
        edges.notes += dropped_note(len(edges.ends[0]) - len(kept))
        edges.ends = [np.asarray(end)[kept] for end in edges.ends]
        edges.weights = None if edges.weights is None else edges.weights[kept]
        edges.arcs = edges.arcs[kept] if isinstance(edges.arcs, np.ndarray) else edges.arcs
    if options.time is not None:
        times = from_values(values_of(keys[find_column(options.time, keys, 0)]))
        edges.times = times_in(times.gather(kept), None, options)


@dataclass
class Document:
    """What a file's parser collects."""

    format: str
    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    attributes: list[dict[str, Any]] = field(default_factory=list)
    arcs: list[bool] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    defaults: dict[str, Any] = field(default_factory=dict)  # of edge attributes
    notes: list[str] = field(default_factory=list)
    name_keys: tuple[str, ...] = NAME_KEYS  # the attributes that may label the nodes, in any case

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

        def values_of(key: str) -> list[Any]:
            return [found.get(key, self.defaults.get(key)) for found in self.attributes]

        weights, used = None, keys
        if not options.weighted:  # a format's default is not worth a note
            used = [key for key in keys if any(key in found for found in self.attributes)]
        if (key := weight_attribute(used, options, notes)) is not None:
            lines = None if options.where else np.array(self.lines)
            weights = weights_in(_as_text(values_of(key)), lines, None, options.duplicates == "sum")

        labels = labels_in(pl.Series(list(self.nodes), dtype=pl.String))
        if labels.has_nulls() or labels.n_unique() < len(labels):
            raise InputError("two node ids differ only in their spaces or their Unicode form")
        table, is_target = (
            attribute_table(list(self.nodes.values())),
            declared_sides(self._of_nodes, ends),
        )
        edges = Edges(
            self.format, ends, weights, labels, arcs=np.array(self.arcs, bool), notes=notes
        )
        edges.attributes = table
        by_attributes(edges, keys, values_of, options)
        on_sides(edges, is_target, options)
        self._name_nodes(edges, options)
        return edges

    def _name_nodes(self, edges: Edges, options: Options) -> None:
        table, ids = edges.attributes, edges.nodes
        if table is None or ids is None:
            return
        for key in (key for name in self.name_keys for key in table.columns if key.lower() == name):
            names = table[key].cast(pl.String)
            edges.nodes, naming = choose_labels(ids, names, options, edges.n_sources)
            if edges.nodes is not ids:
                edges.notes.append(f"nodes are labelled by their {key}; names=False uses ids")
                return
            edges.notes += [note for note in naming if note not in edges.notes]

    def _of_nodes(self, key: str) -> list[str | None]:
        return [attributes.get(key) for attributes in self.nodes.values()]


def _as_text(values: Sequence[Any]) -> pl.Series:
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)
