"""Tables of text, read a block at a time.

Polars reads a regular block. Any other goes line by line, which also finds the line at fault.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.errors import InputError, quoted
from nodesim.io.cells import labels_in, line_of, numbers_in, weights_in
from nodesim.io.columns import Columns, declared_arcs, named_ends, pick_columns
from nodesim.io.edges import Edges, Options
from nodesim.io.layout import Layout, find_layout, is_numeric
from nodesim.io.matrices import from_dense, mostly_the_same
from nodesim.io.records import SPACES, Record
from nodesim.labels import of_one_type
from nodesim.report import counted


class Block(NamedTuple):
    columns: list[pl.Series]
    lines: NDArray | range

    def without(self, rows: pl.Series) -> "Block":
        if not rows.any():
            return self
        return Block(
            [column.filter(~rows) for column in self.columns],
            np.asarray(self.lines)[~rows.to_numpy()],
        )


class Table:
    """A table whose layout is known. Its body can be read once."""

    def __init__(
        self, text: Iterator[bytes], options: Options, least_width: int = 2, in_sheet: bool = False
    ) -> None:
        first = next(text)
        self.layout: Layout = find_layout(first, options, least_width)
        self.options, self.comment_lines, self._unescape = options, 0, not in_sheet
        self._text = itertools.chain([first.split(b"\n", self.layout.start - 1)[-1]], text)

    def columns(self) -> Columns:
        layout = self.layout
        samples = [layout.column(place) for place in range(layout.width)]
        unnamed = [p for p in range(layout.width) if not (layout.names and layout.names[p])]
        blank = [place for place in unnamed if not any(samples[place])]
        try:
            return pick_columns(layout.names, list(map(is_numeric, samples)), blank, self.options)
        except InputError as error:
            error.line = layout.start - bool(layout.names)
            raise

    def blocks(self, places: Sequence[int]) -> Iterator[Block]:
        """The given columns as text, with null for an empty cell."""
        first, held = self.layout.start, b""
        for text in itertools.chain(self._text, [b""]):
            text, held = held + text, b""
            if len(text) > 2**20 and b'"' in text and text.count(b'"') % 2:
                # A quoted cell may run on into the next block, so its lines wait for that.
                cut = text.rfind(b"\n", 0, text.rfind(b'"')) + 1
                if len(text) - cut < 2**20:
                    text, held = text[:cut], text[cut:]
            count = text.count(b"\n")
            if text and not text.isspace():
                block = self._regular(text, first, count, places)
                yield block or self._by_lines(text, first, places)
            first += count

    def label_blocks(self, places: Sequence[int], others: Sequence[int] = ()) -> Iterator[Block]:
        """Columns of labels, none of them empty, and then the `others` as text."""
        names = self.layout.names
        for columns, lines in self.blocks([*places, *others]):
            if names:  # files that were joined end to end repeat their header
                again = columns[0].eq_missing(names[places[0]])
                again &= columns[len(places) - 1].eq_missing(names[places[-1]])
                columns, lines = Block(columns, lines).without(again)
            columns[: len(places)] = [
                labels_in(text, self._unescape) for text in columns[: len(places)]
            ]
            if columns[0].has_nulls():  # a row may hold nothing but spaces or quotes
                blank = pl.all().cast(pl.String).str.strip_chars().fill_null("") == ""
                cells = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
                columns, lines = Block(columns, lines).without(
                    cells.select(pl.all_horizontal(blank)).to_series()
                )
            for labels, what in zip(columns[: len(places)], ("source", "target"), strict=False):
                if labels.has_nulls():
                    line = line_of(lines, labels.is_null().arg_true()[0])
                    raise InputError(f"the {what} is empty; fill it in or remove the row", line)
            yield Block(columns, lines)

    def _regular(self, text: bytes, first: int, count: int, places: Sequence[int]) -> Block | None:
        layout, sep = self.layout, self.layout.dialect.sep
        if text.endswith(b"\n\n"):
            trimmed = text.rstrip(b"\n")
            text, count = trimmed, count - (len(text) - len(trimmed)) + 1
        has_quotes = b'"' in text
        if b"{" in text or (has_quotes and sep != SPACES and b' "' in text):
            return None
        if sep == SPACES and (b"#" in text or b"\t" in text):
            if has_quotes or b"#" in text:
                return None
            text = text.replace(b"\t", b" ")
        trailing = text[: text.find(b"\n")].endswith(sep.encode()) and len(layout.rows) > 0
        width = max(layout.width, len(layout.rows[0].cells) + (sep == SPACES) if trailing else 0)
        try:
            table = pl.read_csv(
                text,
                has_header=False,
                separator=sep,
                quote_char='"' if has_quotes else None,
                schema={f"column_{place + 1}": pl.String for place in range(width)},
            ).get_columns()
        except pl.exceptions.PolarsError:
            return None
        needed = places if layout.names and sep != SPACES else range(layout.width)
        if (
            len(table[0]) != count
            or any(table[place].has_nulls() for place in needed)
            or any(column.null_count() < count for column in table[layout.width :])
        ):
            return None
        for mark in layout.dialect.comments:
            if mark.encode() in text and table[0].str.strip_chars().str.starts_with(mark).any():
                return None
        return Block([table[place] for place in places], range(first, first + count))

    def _by_lines(self, text: bytes, first: int, places: Sequence[int]) -> Block:
        layout, lines = self.layout, text.decode().split("\n")
        width, least = layout.width, max(places) + 1 if layout.names else layout.width
        self._note_comments(lines, first)
        rows, numbers = [], []
        for row in layout.dialect.records(lines, first):
            if len(row.cells) != width:
                if len(row.cells) < least or row.filled > width:
                    raise _ragged(row, layout)
                row.cells.extend([""] * (width - len(row.cells)))
            rows.append(row.cells)
            numbers.append(row.line)
        columns = [
            pl.Series([row[place] or None for row in rows], dtype=pl.String) for place in places
        ]
        return Block(columns, np.array(numbers))

    def _note_comments(self, lines: list[str], first: int) -> None:
        layout, dialect = self.layout, self.layout.dialect
        for number, line in enumerate(lines, first):
            if dialect.is_comment(line):
                self.comment_lines += 1
                cells = line.strip().split(dialect.sep)
                like_a_row = (
                    len(cells) == layout.width > 1 and " " not in cells[0][:2] + cells[1][:1]
                )
                if (
                    like_a_row
                    and layout.names
                    and dialect.sep != SPACES
                    and self.options.comments is None
                    and cells[1] != layout.names[1]
                ):
                    raise InputError(
                        f"{quoted(line)} could be a comment or a row; say which with "
                        f'comments="{line.strip()[0]}" or comments=""',
                        number,
                    )


def _ragged(row: Record, layout: Layout) -> InputError:
    fix = "quote a label that holds the separator" if row.filled > layout.width else "complete it"
    return InputError(
        f"this row has {counted(row.filled, 'cell')} and the table has {layout.width}; {fix}",
        row.line,
    )


def read_table(text: Iterator[bytes], options: Options, format: str = "table") -> Edges:
    if options.format == "matrix" and options.header is None:
        options = replace(options, header=True)
    table = Table(text, options, in_sheet=format == "workbook")
    if options.format == "matrix" or (options.format is None and _is_matrix(table)):
        return _read_matrix(table)
    picked = table.columns()
    others = [place for place in (picked.weight, picked.kind) if place is not None]
    sources, targets, weights, kinds = [], [], [np.empty(0)], []
    decimal = options.decimal or _decimal_mark(table.layout, picked.weight)
    for columns, lines in table.label_blocks([picked.source, picked.target], others):
        sources.append(_narrowed(columns[0]))
        targets.append(_narrowed(columns[1]))
        if picked.weight is not None:
            weights.append(weights_in(columns[2], lines, decimal))
        if picked.kind is not None:
            kinds.append(columns[-1])
    if not sum(map(len, sources)):
        raise InputError("the table has a header and no rows", table.layout.start - 1)
    notes = [*table.layout.notes, *picked.notes]
    if table.comment_lines:
        skipped = counted(table.comment_lines, "comment line")
        notes.append(f'skipped {skipped} among the rows; comments="" reads them')
    return Edges(
        format,
        joined(sources, targets),
        None if picked.weight is None else np.concatenate(weights),
        arcs=declared_arcs(pl.concat(kinds)) if kinds else None,
        notes=notes,
    )


def joined(*columns: list[pl.Series]) -> list[pl.Series]:
    """Each column's blocks end to end, all in one type."""
    blocks = of_one_type([block for column in columns for block in column])
    if len({block.dtype for block in blocks}) > 1:
        blocks = [block.cast(pl.Int64) for block in blocks]
    count = len(columns[0])
    return [pl.concat(blocks[i : i + count], rechunk=False) for i in range(0, len(blocks), count)]


def _narrowed(labels: pl.Series) -> pl.Series:
    """Integers that fit in 32 bits take half the memory while the rest is read."""
    narrow = labels if labels.dtype == pl.String else labels.cast(pl.Int32, strict=False)
    return labels if narrow.has_nulls() else narrow


def _decimal_mark(layout: Layout, place: int | None) -> str | None:
    """Semicolons separate cells where commas mark decimals."""
    if place is None or layout.dialect.sep != ";":
        return None
    cells = layout.column(place)
    return "," if any("," in cell for cell in cells) and not any("." in c for c in cells) else None


def _is_matrix(table: Table) -> bool:
    layout, options = table.layout, table.options
    names, rows = layout.names or [], layout.rows
    if len(names) < 3 or not rows or named_ends(names) or options.source is not None:
        return False
    row_names = [row.cells[0] for row in rows]
    cells = [cell for row in rows for cell in row.cells[1:] if cell]
    if len(set(row_names)) < len(rows) or 2 * sum(
        map(is_numeric, ([cell] for cell in cells[:999]))
    ) <= len(cells[:999]):
        return False
    if (mostly_the_same(row_names, names[1 : len(rows) + 1]) and not names[1].isdigit()) or set(
        row_names
    ) == set(names[1:]):
        return True
    # An empty corner may also stand above the row numbers of an edge list.
    counting = row_names in ([str(first + i) for i in range(len(rows))] for first in (0, 1))
    ticks = set(cells) <= {"0", "1", "0.0", "1.0"}
    return not names[0] and is_numeric(cells) and (ticks or not counting or len(names) > 5)


def _read_matrix(table: Table) -> Edges:
    names = table.layout.names or []
    if len(names) < 2 or not table.layout.rows:
        raise InputError("a matrix needs a row of names on top, and a name before each row")
    row_names, parts = [], []
    for (labels, *columns), lines in table.label_blocks([0], range(1, len(names))):
        row_names.append(labels)
        cells = pl.concat(columns).fill_null("0")
        values = numbers_in(cells, np.tile(lines, len(columns)), table.options.decimal)
        parts.append(values.reshape(len(columns), -1).T)
    column_names = labels_in(pl.Series(names[1:]), unescape=True)
    edges = from_dense(np.concatenate(parts), joined(row_names)[0], column_names, table.options)
    edges.notes.insert(0, 'read as an adjacency matrix; format="table" reads rows of edges')
    return edges
