"""The pairs that a query asks about, from files or from memory."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from nodesim.errors import InputError
from nodesim.forking import forked, refuse_after_fork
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
        self.tell = tell or (lambda note: None)  # hears the guesses about a file
        self.headless = False  # whether a file's first row was taken for a pair
        self._told: set[str] = set()
        self.file = None
        if is_file_like(pairs):
            self.file = pairs if isinstance(pairs, File) else File(pairs)
        else:
            edges = read_object(pairs, replace(self.options, format="table"), distinct=False)
            ends: list[Any] = edges.ends
            self._held = ends if edges.nodes is None else [edges.nodes.gather(end) for end in ends]

    @classmethod
    def on(cls, known: pl.Series, pairs: Any, one_class: bool = False) -> "PairSource":
        """Pairs of a graph's nodes, whose labels tell a row from a comment."""
        source = pairs if isinstance(pairs, cls) else cls(pairs, Options(one_class=one_class))
        if source.file:
            source.options = replace(source.options, in_labels=marks_in(known), one_class=one_class)
        return source

    def blocks(self) -> Iterator[Ends]:
        if self.file is None:
            yield Ends(*self._held)
            return
        with self.file.blamed():
            format = table_format(self.file, self.options)
            if format in FRAME_FORMATS:
                yield from self._frame_blocks(self.file, format)
                return
            table, notes = open_table(self.file, format, self.options, least_width=2)
            picked, self.headless = table.columns(), not table.layout.names
            self._say([*notes, *table.layout.notes, *picked.notes])
            for columns, lines in table.label_blocks([picked.source, picked.target]):
                yield Ends(as_labels(columns[0]), as_labels(columns[1]), lines)
            self._say(table.late_notes())

    def _say(self, notes: list[str]) -> None:
        for note in notes:
            if "weight" not in note and note not in self._told:
                self._told.add(note)
                self.tell(note.partition(";")[0])  # the rest names the options for a graph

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


def marks_in(known: pl.Series | None) -> str:
    if known is None or known.dtype != pl.String or forked():
        return ""
    return "".join(mark for mark in "#%" if known.str.starts_with(mark).any())


def table_format(file: File, options: Options) -> str:
    refuse_after_fork("read a list or a table of pairs")
    format = format_of(file, options)
    if format in (*READERS, "nodesim") and format != "konect":
        raise InputError(f"pairs and nodes are read from tables, and this file is {format}")
    return format


def open_table(
    file: File, format: str, options: Options, least_width: int
) -> tuple[Table, list[str]]:
    if format == "xlsx":
        text, options, notes = sheet_as_text(file, options, least_width)
        return Table(text, options, least_width, in_sheet=True), notes
    return Table(file.lines(options.encoding), options, least_width), []
