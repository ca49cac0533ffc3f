"""Tables of text, read a block at a time.

Polars reads a regular block. Any other goes line by line, which also finds the line at fault.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.errors import InputError
from nodesim.graph.labels import of_one_type
from nodesim.io.edges import Options
from nodesim.io.table.cells import DATE, is_numeric, labels_in, line_of, numbers_in
from nodesim.io.table.columns import Columns, pick_columns
from nodesim.io.table.conditions import dropped_note
from nodesim.io.table.dates import times_in, typed
from nodesim.io.table.ends import SAMPLE_ROWS, Sample
from nodesim.io.table.layout import Layout, find_layout
from nodesim.io.table.names import end_names
from nodesim.io.table.records import SPACES, UNIT, Record, doubtful_comment
from nodesim.runtime.text import counted

# MovieLens's rows. With any usual separator in them, the colons would be part of a label.
DOUBLE_COLONS = re.compile(rb"(?:[\w.]+(?:::[\w.]+)+(?:\n+|\Z))+")
MOST_COLUMNS = 100_000  # a matrix this wide is 20 GB of text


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
        line = first[: first.find(b"\n")]
        if least_width > 1 and max(map(line.count, b" \t,;|")) > MOST_COLUMNS:
            raise InputError(
                f"this line has over {MOST_COLUMNS:,} cells; put each edge on a line of its own", 1
            )
        self.layout: Layout = find_layout(first, options, least_width)
        self.options, self._in_sheet = options, in_sheet
        self._skipped, self._filtered = Counter[str](), 0
        self._integers: Sequence[int] = ()  # columns worth parsing as numbers straight away
        self._first = first.split(b"\n", self.layout.start - 1)[-1]
        self._text: Iterator[bytes] = itertools.chain([self._first], text)
        self._check_comments(self.layout.above, 1)
        if _quoted_as_by_r(self._first[:4000], self.layout):
            self._text = map(self._without_bare_na, self._text)

    def samples(self) -> list[Sample]:
        """The first rows, and if there is a choice of columns, others from all over the block."""
        layout = self.layout
        rows = [row.cells + [""] * (layout.width - len(row.cells)) for row in layout.rows]
        body, step = self._first, max(len(self._first) // SAMPLE_ROWS, 1)
        start = len(body) - len(body.split(b"\n", (rows and layout.rows[-1].line) or 0)[-1])
        while 2 < layout.width < 1000 and (stop := body.find(b"\n", start)) >= 0:
            line = body[start:stop].decode()
            if line.count('"') % 2 == 0 and not layout.dialect.is_comment(line):
                cells = layout.dialect.cells(line)
                rows += [cells] * (len(cells) >= layout.width and cells != layout.names)
            start = body.find(b"\n", max(stop, start + step)) + 1 or len(body)
        names: Sequence[str | None] = layout.names or [None] * layout.width
        return [
            Sample(place, name, [row[place] for row in rows], len(layout.rows))
            for place, name in enumerate(names)
        ]

    def columns(self) -> Columns:
        layout = self.layout
        if not layout.names:  # rows of all lengths have no columns to choose from
            for row in layout.rows:
                if row.filled > layout.width or len(row.cells) < layout.width:
                    raise _ragged(row, layout)
        try:
            return pick_columns(self.samples(), self.options)
        except InputError as error:
            error.line = layout.start - bool(layout.names)
            raise

    def _without_bare_na(self, text: bytes) -> bytes:
        sep = re.escape(self.layout.dialect.sep.encode())
        cell = rb'(?m)("[^"]*")|(?:^|(?<=%s))NA(?=%s|$)' % (sep, sep)
        return re.sub(cell, lambda found: found[1] or b'""', text) if b"NA" in text else text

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
        where, wanted = self.options.where, len(places) + len(others)
        tested = [] if where is None else where.places(names, self.layout.width)
        for columns, lines in self.blocks([*places, *others, *tested]):
            if (
                names and columns[0].dtype == pl.String
            ):  # files that were joined end to end repeat their header
                again = columns[0].eq_missing(names[places[0]])
                again &= columns[len(places) - 1].eq_missing(names[places[-1]])
                columns, lines = Block(columns, lines).without(again)
                self._skipped["repeated header"] += int(again.sum())
            if where is not None:
                values = [
                    self._typed(*it, lines) for it in zip(tested, columns[wanted:], strict=True)
                ]
                kept = where.holds(values, len(lines))
                self._filtered += len(kept) - int(kept.sum())
                columns, lines = Block(columns[:wanted], lines).without(~kept)
            columns[: len(places)] = [
                labels_in(text, not self._in_sheet) for text in columns[: len(places)]
            ]
            if columns[0].has_nulls():  # a row may hold nothing but spaces or quotes
                blank = pl.all().cast(pl.String).str.strip_chars().fill_null("") == ""
                cells = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
                empty = cells.select(pl.all_horizontal(blank)).to_series()
                columns, lines = Block(columns, lines).without(empty)
                self._skipped["empty row"] += int(empty.sum())
            for labels, what in zip(columns[: len(places)], ("source", "target"), strict=False):
                if labels.has_nulls():
                    line = line_of(lines, labels.is_null().arg_true()[0])
                    fault = (
                        "empty, or an error such as #N/A" if self._in_sheet else "empty or missing"
                    )
                    raise InputError(f"the {what} is {fault}; fill it in or remove the row", line)
            yield Block(columns, lines)

    def _typed(self, place: int, column: pl.Series, lines: NDArray | range) -> pl.Series:
        """For a condition, a column that starts as numbers or dates must go on so."""
        sample = [cell for cell in self.layout.column(place) if cell]
        if sample and all(map(DATE.fullmatch, sample)):
            return times_in(column, lines, self.options)
        values = typed(column, replace(self.options, time_format=None))
        if (
            values.dtype == pl.String
            and is_numeric(sample)
            and not values.str.contains(r"^0\d").any()
        ):
            return pl.Series(numbers_in(values, lines, self.options.decimal)).fill_nan(None)
        return values

    def late_notes(self) -> list[str]:
        """What is known only once the body has been read."""
        fixes = {"comment line": '; comments="" reads them'}
        return [
            f"skipped {counted(count, cause)}{fixes.get(cause, '')}"
            for cause, count in self._skipped.items()
            if count
        ] + dropped_note(self._filtered)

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
        self._check_comments(lines, first)
        marks = f' \t"{layout.dialect.sep}'
        self._skipped["empty row"] += sum(not line.strip(marks) for line in lines if line.strip())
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

    def _check_comments(self, lines: list[str], first: int) -> None:
        """Count the comments, and ask about one that may be a row whose label starts with #."""
        layout, dialect = self.layout, self.layout.dialect
        seen = {*layout.column(0), *layout.column(1)}
        comments = [(n, line) for n, line in enumerate(lines, first) if dialect.is_comment(line)]
        self._skipped["comment line"] += len(comments)
        shaped = [(n, line) for n, line in comments if dialect.could_be_a_row(line, layout.width)]
        for number, line in shaped if self.options.comments is None else []:
            cells = [*dialect.cells(line.lstrip("#% ").replace('"', "")), ""]
            struck_out = not layout.names and (cells[0] in seen or is_numeric(cells[:1]))
            # Any two words have the shape of a row between spaces, and a header may be a comment.
            telling = dialect.sep != SPACES and (number >= layout.start or len(shaped) > 1)
            if (telling or cells[1] in seen) and not struck_out and not end_names(cells):
                raise doubtful_comment(line, number)


def _quoted_as_by_r(sample: bytes, layout: Layout) -> bool:
    """Whether all text is in quotes, so that a bare NA is a missing value and not a name."""
    bare = re.sub(r'"[^"]*("|$)', " ", sample.rpartition(b"\n")[0].decode())
    words = bare.replace(layout.dialect.sep, " ").split()
    return b'"' in sample and all(w in ("NA", "TRUE", "FALSE") or is_numeric([w]) for w in words)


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
    fix = "complete it" if row.filled < layout.width else "quote a label that holds the separator"
    if not layout.names:
        # No node is its own neighbour, but user 0 may well have item 0.
        two_sided = any(other.cells[0] in other.cells[1:] for other in layout.rows)
        fix += (
            ', or if a row is a user and its items, say format="adjlist" bipartite=True'
            if two_sided
            else ', or if a row is a node and its neighbours, say format="adjlist" (with '
            "bipartite=True for a user and its items)"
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
