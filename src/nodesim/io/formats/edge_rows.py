"""A table of text as a network: rows of edges, or an adjacency matrix."""

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import InputError, quoted
from nodesim.graph.labels import of_one_type
from nodesim.io.edges import Edges, Options
from nodesim.io.files import File
from nodesim.io.table.cells import DOTTED, labels_in, numbers_in, weights_in, whole_numbers
from nodesim.io.table.conditions import NONE_LEFT
from nodesim.io.table.dates import times_in
from nodesim.io.table.delimited import Table, joined
from nodesim.io.table.grids import matrix_kind, read_matrix
from nodesim.io.table.layout import Layout

LONG_ROW = rb"[ \t]*(?:[-+.e0-9]++[ \t,;]++){5,}+[-+.e0-9]++[ \t]*\n+"


def read_text(file: File, options: Options) -> Edges:
    text = file.lines(options.encoding)
    start = [next(text)]
    while sum(block[: 2**16].count(b"\n") for block in start) < 3 and (more := next(text, None)):
        start.append(more)
    two_rows = options.format is None and re.fullmatch(LONG_ROW * 2, b"".join(start))
    if two_rows and (edges := _from_two_rows(two_rows[0].decode(), options)):
        return edges
    return read_table(itertools.chain(start, text), options)


def _from_two_rows(text: str, options: Options) -> Edges | None:
    """A saved 2×N array, as PyTorch Geometric holds edges."""
    rows = [pl.Series(re.findall(r"[^\s,;]+", line)) for line in text.split("\n") if line]
    if len(rows[0]) != len(rows[1]) or options.weighted or options.source is not None:
        return None
    ends = of_one_type([whole_numbers(labels_in(row)) for row in rows])
    return Edges("table", ends, notes=["took the two long rows as the sources and the targets"])


def read_table(text: Iterator[bytes], options: Options, format: str = "table") -> Edges:
    table = Table(text, options, in_sheet=format == "workbook")
    layout = table.layout
    if options.where is None and options.time is None and (kind := matrix_kind(layout, options)):
        return read_matrix(table, labelled=kind == "labelled")
    picked = table.columns()
    others = picked.extras if picked.weight is None else [*picked.extras, picked.weight]
    sources, targets, weights, extras, numbers = [], [], [np.empty(0)], [], []
    decimal = options.decimal or _decimal_mark(layout, picked.weight)
    for columns, lines in table.label_blocks([picked.source, picked.target], others):
        sources.append(_narrowed(columns[0]))
        targets.append(_narrowed(columns[1]))
        extras.append(columns[2 : 2 + len(picked.extras)])
        if picked.weight is not None:
            weights.append(weights_in(columns[-1], lines, decimal, options.duplicates == "sum"))
        if picked.time is not None:
            numbers.append(np.asarray(lines))
    if not sum(map(len, sources)):
        cause = "the table has a header and no rows" if options.where is None else NONE_LEFT
        raise InputError(cause, layout.start - 1)
    notes = [*layout.notes, *table.late_notes()]
    if picked.weight is not None and options.decimal is None:
        notes += _note_on_commas(layout.column(picked.weight), decimal)
    ends = joined(*([whole_numbers(joined(blocks)[0])] for blocks in (sources, targets)))
    edges = Edges(format, ends, None if picked.weight is None else np.concatenate(weights))
    edges.notes, edges.from_cells = notes, None in (options.source, options.target)
    whole = dict(zip(picked.extras, map(pl.concat, zip(*extras, strict=True)), strict=True))
    if picked.time is not None:
        edges.times = times_in(whole[picked.time], np.concatenate(numbers), options)
    if not layout.names and options.header is None and options.where is None:
        _look_for_counts(edges, layout)
    return picked.annotate(edges, whole)


def _note_on_commas(cells: list[str], decimal: str | None) -> list[str]:
    if (row := next((row for row, cell in enumerate(cells) if "," in cell), None)) is None:
        return []
    with suppress(InputError):  # what settled the mark may lie beyond this sample
        value = numbers_in(pl.Series(cells), None, decimal)[row]
        return [f"read {quoted(cells[row])} as {value:g}; decimal= overrides"]
    return []


def _look_for_counts(edges: Edges, layout: Layout) -> None:
    """A first line may give the numbers of nodes and edges. The rows must bear that out."""
    ends: list[Any] = edges.ends
    if layout.counts:
        line, cells = layout.counts
        count = int(cells[layout.counts.filled - 1])
        if count != len(ends[0]) and count != pl.concat(ends).n_unique():
            raise InputError(
                f"this row is too short for an edge, and {count:,} counts neither the "
                f"{len(ends[0]):,} rows nor their nodes; complete it, or say skip_rows={line}",
                line,
            )
        edges.notes.append(f"line {line} counts the rows or the nodes")
    elif layout.width == 2 and ends[1][0] == len(ends[0]) - 1 > 1:
        nodes, count, rest = ends[0][0], ends[1][0], [end[1:] for end in ends]
        if nodes - max(end.max() for end in rest) not in (0, 1):
            return
        if count <= nodes + 1:
            raise InputError(
                "this may be an edge, or the numbers of nodes and edges; header=False keeps it, "
                "and header=True skips it",
                layout.start,
            )
        edges.ends = rest
        edges.notes.append(f"line {layout.start} counts the nodes and edges; header=False keeps it")


def _narrowed(labels: pl.Series) -> pl.Series:
    """Integers that fit in 32 bits take half the memory while the rest is read."""
    narrow = labels if labels.dtype == pl.String else labels.cast(pl.Int32, strict=False)
    return labels if narrow.has_nulls() else narrow


def _decimal_mark(layout: Layout, place: int | None) -> str | None:
    """Semicolons separate cells where commas mark decimals."""
    if place is None or layout.dialect.sep != ";":
        return None
    cells = layout.column(place)
    dotted = [row for row, cell in enumerate(cells) if "." in cell]
    thousands = all(re.fullmatch(DOTTED, cells[row]) for row in dotted)
    if 0 < len(dotted) < len(cells) and thousands and "," not in "".join(cells):
        raise InputError(
            f"the dot in {quoted(cells[dotted[0]])} may mark decimals or thousands; "
            'say which with decimal="." or decimal=","',
            layout.rows[dotted[0]].line,
        )
    return "," if any("," in cell for cell in cells) and not any("." in c for c in cells) else None
