"""A table of text as a network: rows of edges, or an adjacency matrix."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import InputError, quoted
from nodesim.io.cells import DOTTED, numbers_in, weights_in
from nodesim.io.columns import declared_arcs
from nodesim.io.delimited import Table, joined
from nodesim.io.edges import Edges, Options
from nodesim.io.grids import matrix_kind, read_matrix
from nodesim.io.layout import Layout


def read_table(text: Iterator[bytes], options: Options, format: str = "table") -> Edges:
    table = Table(text, options, in_sheet=format == "workbook")
    if kind := matrix_kind(table.layout, options):
        return read_matrix(table, labelled=kind == "labelled")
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
    notes += table.late_notes()
    if picked.weight is not None and options.decimal is None:
        notes += _note_on_commas(table.layout.column(picked.weight), decimal)
    edges = Edges(
        format,
        joined(sources, targets),
        None if picked.weight is None else np.concatenate(weights),
        arcs=declared_arcs(pl.concat(kinds)) if kinds else None,
        notes=notes,
    )
    if table.layout.width == 2 and not table.layout.names and options.header is None:
        _look_for_counts(edges, table.layout.start)
    return edges


def _note_on_commas(cells: list[str], decimal: str | None) -> list[str]:
    if (row := next((row for row, cell in enumerate(cells) if "," in cell), None)) is None:
        return []
    with suppress(InputError):  # what settled the mark may lie beyond this sample
        value = numbers_in(pl.Series(cells), None, decimal)[row]
        return [f"read {quoted(cells[row])} as {value:g}; decimal= overrides"]
    return []


def _look_for_counts(edges: Edges, line: int) -> None:
    """A first row may give the numbers of nodes and edges. It goes only if it cannot be an edge."""
    ends: list[Any] = edges.ends
    nodes, count = ends[0][0], ends[1][0]
    if count != len(ends[0]) - 1 or not count:
        return
    rest = [end[1:] for end in ends]
    highest = max(end.max() for end in rest)
    if nodes - highest not in (0, 1):
        return
    if count > nodes + 1:
        edges.ends = rest
        edges.notes.append(f"line {line} counts the nodes and edges; header=False keeps it")
    else:
        edges.notes.append(
            f"kept line {line}, which could count the nodes and edges; header=True skips it"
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
    dotted = [row for row, cell in enumerate(cells) if "." in cell]
    thousands = all(re.fullmatch(DOTTED, cells[row]) for row in dotted)
    if 0 < len(dotted) < len(cells) and thousands and "," not in "".join(cells):
        raise InputError(
            f"the dot in {quoted(cells[dotted[0]])} may mark decimals or thousands; "
            'say which with decimal="." or decimal=","',
            layout.rows[dotted[0]].line,
        )
    return "," if any("," in cell for cell in cells) and not any("." in c for c in cells) else None
