"""A table of text as a network: rows of edges, or an adjacency matrix."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from nodesim.errors import InputError, quoted
from nodesim.io.cells import labels_in, numbers_in, weights_in
from nodesim.io.columns import declared_arcs, named_ends
from nodesim.io.delimited import Table, joined
from nodesim.io.edges import Edges, Options, numbered
from nodesim.io.layout import SAMPLE_LINES, Layout, counts_up, is_numeric
from nodesim.io.matrices import from_dense, has_many_zeros, mostly_the_same
from nodesim.report import counted

TICKS = {"true": "1", "false": "0", "x": "1", "-": "0"}  # what people write in a matrix


def read_table(text: Iterator[bytes], options: Options, format: str = "table") -> Edges:
    table = Table(text, options, in_sheet=format == "workbook")
    if kind := _matrix_kind(table.layout, options):
        return _read_matrix(table, kind == "labelled")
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
    labels = [*table.layout.column(picked.source), *table.layout.column(picked.target)]
    if odd := next(filter(re.compile(r"[0-9]+(\.0|e\+[0-9]+)").fullmatch, labels), None):
        notes.append(f"labels such as {quoted(odd)} are text: 2.0 and 2 would be two nodes")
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


def _matrix_kind(layout: Layout, options: Options) -> str | None:
    """ "labelled" if names stand before the rows, "bare" if not, and None for rows of edges."""
    names, rows = layout.names or [], layout.rows
    forced = options.format == "matrix"
    if not rows or not (forced or (options.format is None and options.source is None)):
        return None
    from_r = names[1:] == [f"V{place}" for place in range(1, len(rows) + 1)] != ["V1", "V2"]
    if not forced and (layout.width < 3 or (named_ends(names) and not from_r)):
        return None
    grid = [[TICKS.get(cell.lower(), cell) for cell in row.cells[: layout.width]] for row in rows]
    is_square = len(rows) == min(layout.width, SAMPLE_LINES - bool(names))
    if is_square and all(names) and all(map(is_numeric, grid[:20])):
        diagonal = [row[place] if place < len(row) else "" for place, row in enumerate(grid)]
        if forced or all(re.fullmatch(r"0(\.0*)?(e[+\-]0+)?", cell) for cell in diagonal):
            return "bare"
    if forced or not names:
        return "labelled" if forced else None

    row_names = [row[0] for row in grid]
    cells = [cell for row in grid for cell in row[1:] if cell][:2000]
    numbers = [float(cell) for cell in cells if re.fullmatch(r"-?[0-9]+\.?[0-9]*", cell)]
    if len(set(row_names)) < len(rows) or 2 * sum(is_numeric([c]) for c in cells) <= len(cells):
        return None
    if names[1:] == ["0", "1"]:  # pandas' names for the two columns of an edge list
        return None
    alike = mostly_the_same(row_names, names[1 : len(rows) + 1]) and not names[1].isdigit()
    if (
        alike
        or set(row_names) == set(names[1:])
        or (
            len(names) > 3
            and has_many_zeros(numbers)
            and "0" in [row[1][:1] for row in grid if len(row) > 1]
        )
    ):
        return "labelled"
    # An empty corner may also stand above the row numbers of an edge list.
    likely = set(numbers) <= {0, 1} or not counts_up(row_names) or len(names) > 5
    return "labelled" if not names[0] and is_numeric(cells) and likely else None


def _read_matrix(table: Table, labelled: bool) -> Edges:
    names, width = table.layout.names or [], table.layout.width
    if labelled and len(names) < 2:
        raise InputError("a matrix must be square, or have names along its top and its side")
    row_names, parts = [], []
    for columns, lines in (
        table.label_blocks([0], range(1, width)) if labelled else table.blocks(range(width))
    ):
        if labelled:
            row_names.append(columns.pop(0))
        cells = pl.concat(columns).fill_null("0")
        if cells.cast(pl.Float64, strict=False).has_nulls():
            cells = cells.str.strip_chars().str.to_lowercase().replace(TICKS)
        values = numbers_in(cells, np.tile(lines, len(columns)), table.options.decimal)
        parts.append(values.reshape(len(columns), -1).T)
    values = np.concatenate(parts)
    if not labelled and len(values) != width:
        raise InputError(f"the matrix has {width} columns and {len(values)} rows, and no row names")
    along_top = (
        labels_in(pl.Series(names[labelled:]), unescape=True)
        if names
        else numbered(width, width, None, first=0)
    )
    edges = from_dense(
        values, joined(row_names)[0] if labelled else along_top, along_top, table.options
    )
    edges.notes.insert(0, 'read as an adjacency matrix; format="table" reads rows of edges')
    return edges
