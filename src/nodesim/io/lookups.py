"""The pairs and the nodes that a query asks about, from files or from memory."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import polars as pl

from nodesim.errors import ArgumentError, InputError
from nodesim.forking import refuse_after_fork
from nodesim.io.cells import labels_in
from nodesim.io.columns import NODE_NAMES, ROW_NUMBER_NAMES, folded
from nodesim.io.delimited import Table, joined
from nodesim.io.edges import Options
from nodesim.io.files import File, is_file_like, unpacking
from nodesim.io.formats import READERS, format_of
from nodesim.io.frames import FRAME_FORMATS, frame_edges, scan_frame, sheet_as_text
from nodesim.io.objects import read_object
from nodesim.labels import as_labels

BATCH = 2**21  # rows of a Parquet or Arrow file


class Ends(NamedTuple):
    sources: pl.Series
    targets: pl.Series
    lines: Any = None  # of each pair, in a text file

    def part(self, rows: slice) -> "Ends":
        lines = None if self.lines is None else self.lines[rows]
        return Ends(self.sources[rows], self.targets[rows], lines)


class PairSource:
    """Pairs in their order, with their repeats. A file is read a block at a time, and again."""

    def __init__(
        self, pairs: Any, options: Options | None = None, tell: Callable[[str], None] | None = None
    ) -> None:
        self.options = options or Options()
        self._tell = tell  # hears the guesses about a file
        self.file = (
            (pairs if isinstance(pairs, File) else File(pairs)) if is_file_like(pairs) else None
        )
        if self.file is None:
            edges = read_object(pairs, Options(format="table"), distinct=False)
            ends: list[Any] = edges.ends
            self._held = ends if edges.nodes is None else [edges.nodes.gather(end) for end in ends]

    def blocks(self) -> Iterator[Ends]:
        if self.file is None:
            yield Ends(*self._held)
            return
        with self.file.blamed():
            format = _table_format(self.file, self.options)
            if format in FRAME_FORMATS:
                yield from self._frame_blocks(self.file, format)
                return
            table = _table(self.file, format, self.options, least_width=2)
            picked = table.columns()
            if tell := self._tell:
                self._tell = None  # once is enough
                for note in [*table.layout.notes, *picked.notes]:
                    if "weight" not in note:
                        tell(note.partition(";")[0])
            for columns, lines in table.label_blocks([picked.source, picked.target]):
                yield Ends(as_labels(columns[0]), as_labels(columns[1]), lines)

    def whole(self) -> list[pl.Series]:
        blocks = list(self.blocks()) or [Ends(as_labels([]), as_labels([]))]
        return joined([block.sources for block in blocks], [block.targets for block in blocks])

    def _frame_blocks(self, file: File, format: str) -> Iterator[Ends]:
        with unpacking(f"the {FRAME_FORMATS[format]} file"):
            frame = scan_frame(file, format)
            for start in range(0, frame.select(pl.len()).collect().item(), BATCH):
                ends: list[Any] = frame_edges(
                    frame.slice(start, BATCH).collect(), format, self.options
                ).ends
                yield Ends(*ends)


def read_nodes(nodes: Any, distinct: bool = False, known: pl.Series | None = None) -> pl.Series:
    """Labels from one label, any iterable, or a file given as a `Path`.

    `known` settles whether the first line of a file is a header.
    """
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


def _nodes_in(file: File, known: pl.Series | None) -> pl.Series:
    format = _table_format(file, Options())
    if format in FRAME_FORMATS:
        with unpacking(f"the {FRAME_FORMATS[format]} file"):
            labels = as_labels(_node_column(scan_frame(file, format).collect())).drop_nulls()
        return labels_in(labels).drop_nulls() if labels.dtype == pl.String else labels
    table = _table(file, format, Options(), least_width=1)
    names = table.layout.names
    if names and known is not None and (known.cast(pl.String) == names[0]).any():
        table, names = _table(file, format, Options(header=False), least_width=1), None
    rows = table.layout.rows
    if not names and len(rows) == 1:  # a list on one line
        return labels_in(pl.Series(rows[0].cells), unescape=True).drop_nulls()
    blocks = [columns[0] for columns, _ in table.label_blocks([_node_place(names or [])])]
    return as_labels(joined(blocks or [as_labels([])])[0])


def _node_place(names: list[Any]) -> int:
    keys = list(map(folded, names))
    usual = (place for place, key in enumerate(keys) if NODE_NAMES.fullmatch(key))
    return next(usual, int(len(keys) > 1 and keys[0] in ROW_NUMBER_NAMES))


def _node_column(frame: pl.DataFrame) -> pl.Series:
    return frame.to_series(_node_place(frame.columns))


def _table_format(file: File, options: Options) -> str:
    refuse_after_fork("read a list or a table of pairs")
    format = format_of(file, options)
    if format in (*READERS, "nodesim") and format != "konect":
        raise InputError(f"pairs and nodes are read from tables, and this file is {format}")
    return format


def _table(file: File, format: str, options: Options, least_width: int) -> Table:
    if format == "xlsx":
        text, options, _ = sheet_as_text(file, options, least_width)
        return Table(text, options, least_width, in_sheet=True)
    return Table(file.lines(options.encoding), options, least_width)
