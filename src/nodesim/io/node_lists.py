"""Lists of nodes, from files or from memory."""

import io
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from nodesim.errors import ArgumentError, InputError, quoted
from nodesim.io.cells import labels_in
from nodesim.io.columns import NODE_NAMES, ROW_NUMBER_NAMES, folded
from nodesim.io.delimited import joined
from nodesim.io.edges import Options
from nodesim.io.files import File, unpacking
from nodesim.io.frames import FRAME_FORMATS, scan_frame
from nodesim.io.layout import Layout, is_numeric
from nodesim.io.lookups import marks_in, open_table, table_format
from nodesim.io.records import UNIT
from nodesim.labels import as_labels

LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".xlsx", ".parquet")


def read_nodes(nodes: Any, distinct: bool = False, known: pl.Series | None = None) -> pl.Series:
    """Labels from one label, any iterable, or a file.

    `known` settles whether the first line of a file is a header.
    """
    is_path = isinstance(nodes, str) and nodes.lower().endswith(LIST_SUFFIXES)
    if is_path and Path(nodes).is_file() and not _is_in(known, nodes):
        nodes = Path(nodes)
    if isinstance(nodes, os.PathLike | io.IOBase | File):
        file = nodes if isinstance(nodes, File) else File(nodes)
        with file.blamed():
            return _nodes_in(file, known)
    if isinstance(nodes, pl.DataFrame):
        nodes = _node_column(nodes)
    elif hasattr(nodes, "columns") and hasattr(nodes, "iloc"):
        nodes = nodes.iloc[:, _node_place(list(nodes.columns))]
    labels = as_labels(
        nodes if isinstance(nodes, Iterable) and not isinstance(nodes, str) else [nodes], distinct
    )
    if labels.has_nulls():
        raise ArgumentError("a list of nodes has a missing value")
    return labels


def _is_in(known: pl.Series | None, label: str) -> bool:
    return known is not None and bool((known.cast(pl.String) == label).any())


def _nodes_in(file: File, known: pl.Series | None) -> pl.Series:
    format = table_format(file, Options())
    if format in FRAME_FORMATS:
        with unpacking(f"the {FRAME_FORMATS[format]} file"):
            labels = as_labels(_node_column(scan_frame(file, format).collect())).drop_nulls()
        return labels_in(labels).drop_nulls() if labels.dtype == pl.String else labels
    options = Options(in_labels=marks_in(known))
    table, _ = open_table(file, format, options, least_width=1)
    if table.layout.names and _is_in(known, table.layout.names[0]):
        table, _ = open_table(file, format, replace(options, header=False), least_width=1)
    elif format != "xlsx" and _has_commas_in_names(file, table.layout, known):
        table, _ = open_table(file, format, replace(options, sep=UNIT), least_width=1)
    names, rows = table.layout.names, table.layout.rows
    if not names and len(rows) == 1:  # a list on one line
        return labels_in(pl.Series(rows[0].cells), unescape=True).drop_nulls()
    blocks = [columns[0] for columns, _ in table.label_blocks([_node_place(names or [])])]
    return as_labels(joined(blocks or [as_labels([])])[0])


def _has_commas_in_names(file: File, layout: Layout, known: pl.Series | None) -> bool:
    """Whether a line such as "Doe, Jane" is one name."""
    if layout.dialect.sep != "," or not layout.rows:
        return False
    line, cells = layout.rows[0]
    whole = ", ".join(cells)
    if known is not None or layout.names or len(layout.rows) == 1 or is_numeric(cells[1:]):
        return _is_in(known, whole)
    if len(cells) > 1 and whole in file.text(None).splitlines():
        raise InputError(
            f"{quoted(whole)} could be one name or several cells; put each name in quotes", line
        )
    return False


def _node_place(names: list[Any]) -> int:
    keys = list(map(folded, names))
    usual = (place for place, key in enumerate(keys) if NODE_NAMES.fullmatch(key))
    return next(usual, int(len(keys) > 1 and keys[0] in ROW_NUMBER_NAMES))


def _node_column(frame: pl.DataFrame) -> pl.Series:
    return frame.to_series(_node_place(frame.columns))
