"""Adjacency matrices saved as tables: telling them from rows of edges, and reading them."""

import re
from typing import Literal

import numpy as np
import polars as pl

from nodesim.errors import InputError
from nodesim.io.edges import Edges, Options
from nodesim.io.matrices import from_dense, has_many_zeros, mostly_the_same
from nodesim.io.table.cells import is_numeric, labels_in, numbers_in
from nodesim.io.table.delimited import Table, joined
from nodesim.io.table.layout import SAMPLE_LINES, Layout
from nodesim.io.table.names import end_names

TICKS = {"true": "1", "false": "0", "x": "1", "-": "0"}  # what people write in a matrix
ZERO = re.compile(r"0(\.0*)?(e[+\-]0+)?")
PLAIN_NUMBER = re.compile(r"-?[0-9]+\.?[0-9]*")
SAMPLE_CELLS = 2000

Grid = list[list[str]]


def matrix_kind(layout: Layout, options: Options) -> Literal["labelled", "bare"] | None:
    """Whether a name stands before each row of a matrix, or None for rows of edges."""
    forced = options.format == "matrix"
    if not layout.rows or not (forced or _may_be_a_matrix(layout, options)):
        return None
    names, width = layout.names or [], layout.width
    padded = (row.cells[:width] + [""] * (width - len(row.cells)) for row in layout.rows)
    grid = [[TICKS.get(cell.lower(), cell) for cell in cells] for cells in padded]
    is_square = len(grid) == min(width, SAMPLE_LINES - bool(names))
    if (
        is_square
        and all(names)
        and all(map(is_numeric, grid[:20]))
        and (forced or all(ZERO.fullmatch(row[place]) for place, row in enumerate(grid)))
    ):
        return "bare"
    return "labelled" if forced or (names and _has_row_names(names, grid)) else None


def _may_be_a_matrix(layout: Layout, options: Options) -> bool:
    names = layout.names or []
    if options.format == "table" or options.source is not None or layout.width < 3:
        return False
    if names[1:] == ["0", "1"]:  # pandas' names for the two columns of an edge list
        return False
    from_r = names[1:] == [f"V{row + 1}" for row in range(len(layout.rows))] and len(names) > 3
    return from_r or not end_names(names)


def _has_row_names(names: list[str], grid: Grid) -> bool:
    row_names, top = [row[0] for row in grid], names[1:]
    cells = [cell for row in grid for cell in row[1:] if cell][:SAMPLE_CELLS]
    if len(set(row_names)) < len(grid) or 2 * sum(is_numeric([c]) for c in cells) <= len(cells):
        return False
    if set(row_names) == set(top):
        return True
    if not top[0].isdigit() and mostly_the_same(row_names, top[: len(grid)]):
        return True
    numbers = [float(cell) for cell in cells if PLAIN_NUMBER.fullmatch(cell)]
    # Ids are seldom 0, so neither of the first two columns of an edge list has many zeros.
    zeros = all(any(ZERO.fullmatch(row[place] or "0") for row in grid) for place in (1, 2))
    if len(top) > 2 and has_many_zeros(numbers) and zeros:
        return True
    if names[0] or not is_numeric(cells):
        return False
    if set(numbers) <= {0, 1} or not is_numeric(row_names):
        return True
    if len(top) > 4:
        raise InputError(
            "this may be a matrix with numbered rows, or rows of edges with an index; say "
            'format="matrix" or format="table"'
        )
    return False


def read_matrix(table: Table, labelled: bool) -> Edges:
    names, width = table.layout.names or [], table.layout.width
    if labelled and len(names) < 2:
        raise InputError("a matrix must be square, or have names along its top and its side")
    blocks = table.label_blocks([0], range(1, width)) if labelled else table.blocks(range(width))
    row_names, parts = [], []
    for columns, lines in blocks:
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
    top = (
        labels_in(pl.Series(names[labelled:]), unescape=True) if names else pl.Series(range(width))
    )
    edges = from_dense(values, joined(row_names)[0] if labelled else top, top, table.options)
    edges.notes.insert(0, 'read as an adjacency matrix; format="table" reads rows of edges')
    return edges
