"""The pairs that a query asks about, from files or from memory."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from nodesim.errors import InputError, unpacking
from nodesim.graph.labels import as_labels, converted
from nodesim.io.edges import COLUMN_OPTIONS, Options
from nodesim.io.files import File, is_file_like
from nodesim.io.formats import FORMATS, format_of
from nodesim.io.formats.frames import FRAME_FORMATS, frame_edges, scan_frame
from nodesim.io.formats.workbook import sheet_as_text
from nodesim.io.objects import read_object, samples_of
from nodesim.io.table.cells import whole_numbers
from nodesim.io.table.columns import pick_columns
from nodesim.io.table.delimited import Table, joined
from nodesim.runtime.forking import forked, refuse_after_fork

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
        self.options = options or Options(known=partial(cells_known, None))
        self.tell = tell or (lambda note: None)  # hears the guesses about a file
        self.headless = False  # whether a file's first row was taken for a pair
        self._text_labels = False  # whether the graph's are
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
        about: dict[str, Any] = {"one_class": one_class, "known": partial(cells_known, known)}
        source = pairs if isinstance(pairs, cls) else cls(pairs, Options(**about))
        if source.file:
            source._text_labels = known.dtype == pl.String
            source.options = replace(source.options, in_labels=marks_in(known), **about)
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
                yield Ends(self._labels(columns[0]), self._labels(columns[1]), lines)
            self._say(table.late_notes())

    def _labels(self, column: pl.Series) -> pl.Series:
        """2.0 is the node 2, unless the graph has a node that is so written."""
        whole, known = whole_numbers(column), self.options.known
        if whole is column or (
            self._text_labels
            and known
            and known({*column.filter(~column.str.contains(r"^\d+$"))[:9]})
        ):
            return as_labels(column)
        return whole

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
                batch = frame.slice(start, BATCH).collect()
                if not start:  # every batch must take the same columns
                    picked = pick_columns(samples_of(batch.columns, list(batch)), self.options)
                batch = batch.select(source=pl.nth(picked.source), target=pl.nth(picked.target))
                ends: list[Any] = frame_edges(batch, format, Options()).ends
                yield Ends(*ends)


def cells_known(known: pl.Series | None, cells: set[Any]) -> set[str]:
    """Those of `cells` that are among the labels `known`."""
    if known is None or forked():
        return set()
    text = pl.Series([str(cell) for cell in cells], dtype=pl.String)
    known = as_labels(known)
    wanted = converted(
        text if known.dtype == pl.String else text.str.replace(r"\.0+$", ""), known.dtype
    )
    return set(text.filter(wanted.is_in(known.filter(known.is_in(wanted.implode())).implode())))


def marks_in(known: pl.Series | None) -> str:
    if known is None or known.dtype != pl.String or forked():
        return ""
    return "".join(mark for mark in "#%" if known.str.starts_with(mark).any())


def table_format(file: File, options: Options) -> str:
    refuse_after_fork("read a list or a table of pairs")
    format = format_of(file, options)
    if format not in ("table", "xlsx", "konect", *FRAME_FORMATS):
        raise InputError(f"pairs and nodes are read from tables, and this file is {format}")
    options.allow((*FORMATS[format].options, *COLUMN_OPTIONS, "comments"), f"a {format} file")
    return format


def open_table(
    file: File, format: str, options: Options, least_width: int
) -> tuple[Table, list[str]]:
    if format == "xlsx":
        text, options, notes = sheet_as_text(file, options, least_width)
        return Table(text, options, least_width, in_sheet=True), notes
    return Table(file.lines(options.encoding), options, least_width), []
