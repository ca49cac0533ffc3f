"""Lists of nodes, from files or from memory."""

import io
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import polars as pl

from nodesim.errors import ArgumentError, InputError, quoted, unpacking
from nodesim.graph.labels import as_labels
from nodesim.io.edges import Options
from nodesim.io.files import PACKED_SUFFIXES, File
from nodesim.io.formats.frames import FRAME_FORMATS, scan_frame
from nodesim.io.objects import samples_of
from nodesim.io.pair_lists import cells_known, marks_in, open_table, table_format
from nodesim.io.table.cells import is_numeric, labels_in, whole_numbers
from nodesim.io.table.delimited import joined
from nodesim.io.table.ends import Sample
from nodesim.io.table.layout import Layout
from nodesim.io.table.names import NODE_NAMES, ROW_NUMBER_NAMES, folded
from nodesim.io.table.records import UNIT

LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".list", *PACKED_SUFFIXES)
NodeList = File | pl.Series | list[tuple[Any, Any]]  # or a table, as its named columns


def read_nodes(nodes: Any, known: pl.Series) -> pl.Series:
    """Labels from one label, any iterable, a table or a file. `known` has the graph's labels."""
    return nodes_in(node_list(nodes, known), known)


def names_a_file(text: str, known: pl.Series | None) -> bool:
    """Whether text is a path, even a mistyped one, and not a label."""
    like_a_path = text.lower().endswith(LIST_SUFFIXES) or text.startswith(("./", "../", "~/"))
    return (like_a_path or os.path.isfile(text)) and not _is_in(known, text)  # noqa: PTH113


def node_list(nodes: Any, known: pl.Series | None) -> NodeList:
    """What users gave, in a form that can be read later."""
    if isinstance(nodes, File):
        return nodes
    is_path = isinstance(nodes, str) and names_a_file(nodes, known)
    if is_path or isinstance(nodes, os.PathLike | io.IOBase):
        return File(nodes)
    if isinstance(nodes, pl.DataFrame):
        return [(column.name, column) for column in nodes]
    if hasattr(nodes, "columns") and hasattr(nodes, "iloc"):
        return list(nodes.items())
    several = isinstance(nodes, Iterable) and not isinstance(nodes, str)
    return as_labels(nodes if several else [nodes], distinct=known is None)


def nodes_in(listed: NodeList, known: pl.Series | None, adding: bool = False) -> pl.Series:
    """With `adding`, the nodes need not be `known`."""
    if isinstance(listed, File):
        with listed.blamed():
            labels = _from_file(listed, known, adding)
        as_text = known is not None and as_labels(known).dtype == pl.String
        return (
            labels if as_text and cells_known(known, {*labels.head(9)}) else whole_numbers(labels)
        )
    labels = listed if isinstance(listed, pl.Series) else _from_columns(listed, known)
    if labels.has_nulls():
        raise ArgumentError("a list of nodes has a missing value")
    return labels


def key_column(columns: list[Sample], known: pl.Series | None) -> int:
    """The column that holds most of a graph's labels, or else the one that is named for nodes."""
    found = cells_known(known, {cell for column in columns for cell in column.cells})

    def standing(column: Sample) -> tuple[bool, int, bool]:
        key = folded(column.name)
        numbers_rows = key in (*ROW_NUMBER_NAMES, "rank", "no") and bool(column.integers)
        named = bool(NODE_NAMES.fullmatch(key)) or key.endswith("id")
        return not numbers_rows, len(found.intersection(column.cells)), named

    return max(columns, key=standing).place


def _from_columns(columns: list[tuple[Any, Any]], known: pl.Series | None) -> pl.Series:
    names, cells = zip(*columns, strict=True) if columns else ([""], [pl.Series([])])
    return as_labels(cells[key_column(samples_of(names, list(cells), True), known)], False)


def _is_in(known: pl.Series | None, label: str) -> bool:
    return known is not None and bool((known.cast(pl.String) == label).any())


def _from_file(file: File, known: pl.Series | None, adding: bool) -> pl.Series:
    format = table_format(file, Options())
    if format in FRAME_FORMATS:
        with unpacking(f"the {FRAME_FORMATS[format]} file"):
            frame = scan_frame(file, format).collect()
        labels = _from_columns([(column.name, column) for column in frame], known).drop_nulls()
        return labels_in(labels).drop_nulls() if labels.dtype == pl.String else labels
    options = Options(in_labels=marks_in(known))
    table, _ = open_table(file, format, options, least_width=1)
    if table.layout.names and _is_in(known, table.layout.names[0]):
        table, _ = open_table(file, format, replace(options, header=False), least_width=1)
    elif format != "xlsx" and _has_commas_in_names(file, table.layout, known, adding):
        table, _ = open_table(file, format, replace(options, sep=UNIT), least_width=1)
    names, rows = table.layout.names, table.layout.rows
    if not names and rows[1:] and _heads_known_column(table.samples(), known):
        table, _ = open_table(file, format, replace(options, header=True), least_width=1)
    elif not names and len(rows) == 1:  # a list on one line
        return labels_in(pl.Series(rows[0].cells), unescape=True).drop_nulls()
    place = key_column(table.samples(), known)
    blocks = [columns[0] for columns, _ in table.label_blocks([place])]
    return as_labels(joined(blocks or [as_labels([])])[0])


def _heads_known_column(columns: list[Sample], known: pl.Series | None) -> bool:
    """Whether the first row of a table holds no node, and has a name such as `Employee ID`."""
    first = {column.cells[0] for column in columns}
    words = {word for cell in first for word in re.split(r"[\W_]+", cell.lower())}
    named = any(map(NODE_NAMES.fullmatch, words))
    return named and not cells_known(known, first)


def _has_commas_in_names(file: File, layout: Layout, known: pl.Series | None, adding: bool) -> bool:
    """Whether a line such as "Doe, Jane" is one name."""
    if layout.dialect.sep != "," or not layout.rows:
        return False
    line, cells = layout.rows[0]
    whole = ", ".join(cells)
    if _is_in(known, whole):
        return True
    if not adding or layout.names or len(layout.rows) == 1 or is_numeric(cells[1:]):
        return False
    if len(cells) > 1 and whole in file.text(None).splitlines():
        raise InputError(
            f"{quoted(whole)} could be one name or several cells; put each name in quotes", line
        )
    return False
