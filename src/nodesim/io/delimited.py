"""Tables of text, read a block at a time.

Polars reads a regular block. Any other goes line by line, which also finds the line at fault.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.errors import InputError
from nodesim.io.cells import labels_in, line_of
from nodesim.io.columns import (
    Columns,
    counts_up,
    may_number_rows,
    named_ends,
    pick_columns,
)
from nodesim.io.edges import Options
from nodesim.io.layout import Layout, find_layout, is_numeric
from nodesim.io.records import SPACES, UNIT, Record, doubtful_comment
from nodesim.labels import of_one_type
from nodesim.report import counted

# MovieLens's rows. With any usual separator in them, the colons would be part of a label.
DOUBLE_COLONS = re.compile(rb"(?:[\w.]+(?:::[\w.]+)+(?:\n+|\Z))+")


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
        sample = first[:2000].rpartition(b"\n")[0]
        if options.sep is None and least_width > 1 and DOUBLE_COLONS.fullmatch(sample):
            options = replace(options, sep="::")
        if options.sep and len(options.sep.encode()) > 1:
            wide, options = options.sep.encode(), replace(options, sep=UNIT)
            text = (block.replace(wide, UNIT.encode()) for block in itertools.chain([first], text))
            first = next(text)
        self.layout: Layout = find_layout(first, options, least_width)
        self.options, self.comment_lines, self._in_sheet = options, 0, in_sheet
        self._integers: Sequence[int] = ()  # columns worth parsing as numbers straight away
        self._text = itertools.chain([first.split(b"\n", self.layout.start - 1)[-1]], text)

    def columns(self) -> Columns:
        layout = self.layout
        samples = [layout.column(place) for place in range(layout.width)]
        unnamed = [p for p in range(layout.width) if not (layout.names and layout.names[p])]
        blank = [place for place in unnamed if not any(samples[place])]
        if layout.width > 2 and not named_ends(layout.names or []):
            if may_number_rows(layout.names or []) and counts_up(samples[0]):
                blank.append(0)
            # In "a -> b" or "a binds b", the middle cell is no node.
            first, middle, last = map(set, samples[:3])
            if first & last and not middle & (first | last) and not is_numeric(samples[2]):
                blank.append(1)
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
            count = int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))
            if text and not text.isspace():
                block = self._regular(text, first, count, places)
                yield block or self._by_lines(text, first, places)
            first += count

    def label_blocks(self, places: Sequence[int], others: Sequence[int] = ()) -> Iterator[Block]:
        """Columns of labels, none of them empty, and then the `others` as text."""
        names = self.layout.names
        if all(cell.isdigit() for place in places for cell in self.layout.column(place)):
            self._integers = places
        for columns, lines in self.blocks([*places, *others]):
            if (
                names and named_ends(names) and columns[0].dtype == pl.String
            ):  # files that were joined end to end repeat their header
                again = columns[0].eq_missing(names[places[0]])
                again &= columns[len(places) - 1].eq_missing(names[places[-1]])
                columns, lines = Block(columns, lines).without(again)
            columns[: len(places)] = [
                labels_in(text, not self._in_sheet) for text in columns[: len(places)]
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
                    fault = "empty, or an error such as #N/A" if self._in_sheet else "empty"
                    raise InputError(f"the {what} is {fault}; fill it in or remove the row", line)
            yield Block(columns, lines)

    def late_notes(self) -> list[str]:
        """What is known only once the body has been read."""
        if not self.comment_lines:
            return []
        skipped = counted(self.comment_lines, "comment line")
        return [f'skipped {skipped} among the rows; comments="" reads them']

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
        table = None
        if self._integers and not has_quotes:
            table = _parsed(text, sep, width, self._integers)
        if table is None or not _are_plain(table, len(text) + (text[-1:] != b"\n")):
            self._integers = ()  # a file with one other label mostly has more
            table = _parsed(text, sep, width, ())
        if table is None:
            return None
        needed = places if layout.names and sep != SPACES else range(layout.width)
        if (
            len(table[0]) != count
            or any(table[place].has_nulls() for place in needed)
            or any(column.null_count() < count for column in table[layout.width :])
        ):
            return None
        for mark in layout.dialect.comments:
            if (
                mark.encode() in text
                and table[0].dtype == pl.String
                and table[0].str.strip_chars().str.starts_with(mark).any()
            ):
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
        # In a file of words and spaces, a row is often struck out that way. In CSV it is not.
        strict = dialect.sep != SPACES and self.options.comments is None
        seen = set() if layout.names else {*layout.column(0), *layout.column(1)}
        for number, line in enumerate(lines, first):
            if dialect.is_comment(line):
                self.comment_lines += 1
                cells = line.lstrip("#% ").split(dialect.sep)
                struck_out = not layout.names and (cells[0] in seen or is_numeric(cells[:1]))
                doubtful = dialect.could_be_a_row(line, layout.width) and not named_ends(cells)
                if strict and doubtful and not struck_out:
                    raise doubtful_comment(line, number)


def _parsed(text: bytes, sep: str, width: int, integers: Sequence[int]) -> list[pl.Series] | None:
    schema = {f"column_{p + 1}": pl.Int32 if p in integers else pl.String for p in range(width)}
    quote = '"' if b'"' in text else None
    try:
        return pl.read_csv(
            text, has_header=False, separator=sep, quote_char=quote, schema=schema
        ).get_columns()
    except pl.exceptions.PolarsError:
        return None


def _are_plain(table: list[pl.Series], size: int) -> bool:
    """Whether the cells, with no 007 or +5 among the integers, account for every byte."""
    for column in table:
        size -= len(column)  # separators and line ends
        if column.dtype == pl.String:
            size -= int(column.str.len_bytes().sum())
        elif column.has_nulls() or (values := column.to_numpy()).min() < 0:
            return False
        else:
            tens = (10**digits for digits in range(1, len(str(values.max()))))
            size -= len(values) + sum(int(np.count_nonzero(values >= ten)) for ten in tens)
    return size == 0


def _ragged(row: Record, layout: Layout) -> InputError:
    fix = (
        'quote a label that holds the separator, or try format="adjlist"'
        if row.filled > layout.width
        else "complete it"
    )
    return InputError(
        f"this row has {counted(row.filled, 'cell')} and the table has {layout.width}; {fix}",
        row.line,
    )


def joined(*columns: list[pl.Series]) -> list[pl.Series]:
    """Each column's blocks end to end, all in one type."""
    blocks = of_one_type([block for column in columns for block in column])
    if len({block.dtype for block in blocks}) > 1:
        blocks = [block.cast(pl.Int64) for block in blocks]
    count = len(columns[0])
    return [pl.concat(blocks[i : i + count], rechunk=False) for i in range(0, len(blocks), count)]
