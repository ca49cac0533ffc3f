"""Tables of node attributes: reading them, and joining them to a graph by its labels."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, InputError, quoted, unpacking
from nodesim.graph.frozen import SIDES, Graph
from nodesim.graph.labels import as_labels
from nodesim.io.attributed import NAME_KEYS
from nodesim.io.edges import Column, Edges, Options
from nodesim.io.files import File, is_file_like
from nodesim.io.formats.frames import FRAME_FORMATS, scan_frame
from nodesim.io.node_lists import key_column
from nodesim.io.objects import as_series, samples_of
from nodesim.io.pair_lists import cells_known, marks_in, open_table, table_format
from nodesim.io.table.cells import labels_in, line_of, whole_numbers
from nodesim.io.table.dates import attribute
from nodesim.io.table.delimited import Table, joined
from nodesim.io.table.ends import Sample
from nodesim.io.table.names import find_column, folded
from nodesim.kernels.arrays import NO_NODE


class NodeTable(NamedTuple):
    keys: pl.Series
    attributes: pl.DataFrame
    side: str | None


def node_tables(
    given: Any,
    key: Column | None,
    known: pl.Series,
    edges: Edges,
    bipartite: bool,
    decimal: str | None,
) -> list[NodeTable]:
    """The table that users gave, or those of the two sides."""
    if isinstance(given, dict) and given.keys() <= set(SIDES):
        if not bipartite:
            raise ArgumentError("a node table for each side needs bipartite=True")
        return [NodeTable(*_read(it, key, known, decimal), side) for side, it in given.items()]
    keys, attributes = _read(given, key, known, decimal, may_have_sides=bipartite)
    if not bipartite:
        return [NodeTable(keys, attributes, None)]
    if (sides := _sides(attributes)) is not None:
        rest = attributes.drop(sides.name)
        return [
            NodeTable(
                keys.filter(sides == it), rest.filter(sides == it) if rest.width else rest, it
            )
            for it in SIDES
        ]
    stems = [re.sub("(?<=.)(id|name)$", "", folded(name)) for name in (keys.name, *edges.end_names)]
    if stems[1:].count(stems[0]) != 1:
        raise InputError(
            "it is unclear which side the node table is for; call its key as that end is called, "
            'add a column side, or give node_table={"source": ...} (--node-table source=FILE)'
        )
    return [NodeTable(keys, attributes, SIDES[stems[1:].index(stems[0])])]


def _sides(attributes: pl.DataFrame) -> pl.Series | None:
    column = next((it for it in attributes if folded(it.name) == "side"), None)
    sides = None if column is None else column.cast(pl.String).str.to_lowercase()
    return (
        sides if sides is not None and not sides.has_nulls() and sides.is_in(SIDES).all() else None
    )


def _read(
    source: Any,
    key: Column | None,
    known: pl.Series,
    decimal: str | None,
    may_have_sides: bool = False,
) -> tuple[pl.Series, pl.DataFrame]:
    if not is_file_like(source):
        return _keyed(_frame(source), key, known, None, may_have_sides)
    file = source if isinstance(source, File) else File(source)
    with file.blamed():
        format = table_format(file, Options())
        if format in FRAME_FORMATS:
            with unpacking(f"the {FRAME_FORMATS[format]} file"):
                frame = scan_frame(file, format).collect()
            return _keyed(frame, key, known, None, may_have_sides)
        table, _ = open_table(file, format, Options(header=True, in_labels=marks_in(known)), 2)
        names = table.layout.names or []
        if cells_known(known, set(names)):
            raise InputError("the first row is a node; add a header that names the columns", 1)
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise InputError(
                f"two columns are called {quoted(twice[0])}; rename one", table.layout.start - 1
            )
        place = _key_place(table.samples(), key, known)
        others = [p for p, name in enumerate(names) if p != place and name]
        blocks = list(table.label_blocks([place], others))
        if not blocks:
            raise InputError("the node table has a header and no rows")
        keys = whole_numbers(joined([block.columns[0] for block in blocks])[0]).alias(names[place])
        european = table.layout.dialect.sep == ";" and _has_decimal_commas(table, others)
        about = Options(decimal=decimal or ("," if european else None))
        columns = [
            attribute(pl.concat([block.columns[1 + i] for block in blocks]), about).alias(names[p])
            for i, p in enumerate(others)
        ]
        lines = np.concatenate([np.asarray(block.lines) for block in blocks])
        return _keyed(pl.DataFrame([keys, *columns]), 0, known, lines, may_have_sides)


def _frame(source: Any) -> pl.DataFrame:
    if hasattr(source, "iloc"):
        numbered = source.index.name is None and source.index.dtype.kind == "i"
        source = source.to_frame() if source.ndim == 1 else source
        source = source.reset_index(drop=numbered, allow_duplicates=True)
        source = {str(name): as_series(column) for name, column in source.items()}
    advice = "node_table must be a path, or a table with a column of labels"
    try:
        frame = source.collect() if isinstance(source, pl.LazyFrame) else pl.DataFrame(source)
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise ArgumentError(f"{advice} ({str(error).splitlines()[0]})") from error
    if not frame.width:
        raise ArgumentError(advice)
    return frame


def _has_decimal_commas(table: Table, places: list[int]) -> bool:
    return any(re.fullmatch(r"-?\d+,\d+", cell) for p in places for cell in table.layout.column(p))


def _key_place(samples: list[Sample], key: Column | None, known: pl.Series) -> int:
    if key is not None:
        return find_column(key, [it.name for it in samples], len(samples))
    # A key names each node once, which a column of floors or of managers does not.
    unique = [it for it in samples if 2 * len(set(it.cells)) > len(it.cells)]
    return key_column(unique or samples, known)


def _keyed(
    frame: pl.DataFrame, key: Column | None, known: pl.Series, lines: Any, may_have_sides: bool
) -> tuple[pl.Series, pl.DataFrame]:
    name = frame.columns[_key_place(samples_of(frame.columns, list(frame), True), key, known)]
    keys, attributes = as_labels(frame[name]), frame.drop(name)
    keys = (whole_numbers(labels_in(keys)) if known.dtype != pl.String else keys).alias(name)
    if keys.has_nulls():
        raise InputError(f"a row of the node table has no {quoted(name)}; fill it in or remove it")
    sides = _sides(attributes) if may_have_sides else None
    firsts = pl.DataFrame([keys] if sides is None else [keys, sides]).select(
        pl.struct(pl.all()).is_first_distinct()
    )
    if not firsts.to_series().all():
        row = (~firsts.to_series()).arg_true()[0]
        cause = f"the node table has {quoted(keys[row])} twice; keep one row for each node"
        raise InputError(cause, line_of(lines, row))
    if len(known) and len(keys) and not cells_known(known, set(keys)):
        raise InputError(
            f"no node of the graph, such as {quoted(known[0])}, is in the node table's column "
            f"{quoted(name)}; name the column of labels with node_key="
        )
    return keys, attributes


def own_tables(edges: Edges) -> list[NodeTable]:
    """The attributes that the source itself gives its nodes, less any that only repeats them."""
    nodes, table = edges.nodes, edges.attributes
    if nodes is None or table is None:
        return []
    text = nodes.cast(pl.String)
    table = table.drop(
        it.name
        for it in table
        if it.name.lower() in (*NAME_KEYS, "node", "id") and it.cast(pl.String).equals(text)
    )
    if edges.n_sources is None:
        return [NodeTable(nodes, table, None)]
    spans = slice(edges.n_sources), slice(edges.n_sources, None)
    return [
        NodeTable(nodes[span], table[span], side) for span, side in zip(spans, SIDES, strict=True)
    ]


def with_attributes(graph: Graph, tables: list[NodeTable]) -> Graph:
    """Where two tables have a column of one name, the later one's values count."""
    columns: dict[str, pl.Series] = {}
    for keys, attributes, side in tables:
        rows = np.full(graph.n_nodes, -1)
        for own in [None] if not graph.bipartite else SIDES if side is None else [side]:
            ids = graph.find(as_labels(keys), own)
            rows[graph.positions[ids[ids != NO_NODE]]] = np.flatnonzero(ids != NO_NODE)
        picks = pl.Series(rows).replace(-1, None)
        for column in attributes:
            name = column.name + "_" * (column.name in ("node", *["side"] * graph.bipartite))
            values = column.gather(picks).alias(name)
            if name in columns:
                values = pl.select(pl.coalesce(pl.lit(values), pl.lit(columns[name]))).to_series()
            columns[name] = values
    return replace(graph, attributes=pl.DataFrame(columns)) if columns else graph
