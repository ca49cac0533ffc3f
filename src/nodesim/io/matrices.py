"""Adjacency matrices, from any source: what their shape and symmetry say about the graph."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.errors import InputError, quoted
from nodesim.graph.labels import of_one_type
from nodesim.io.edges import Edges, Options, numbered, unused_weights
from nodesim.kernels.arrays import packed


def from_entries(
    format: str,
    entries: tuple[NDArray, NDArray, NDArray | None],
    names: list[pl.Series],
    options: Options,
    arcs: bool | None = None,
) -> Edges:
    """`names` label the nodes, or the rows and the columns where those are different nodes.

    `arcs` is what the format declares: False if it holds one half of a symmetric matrix, and
    True if even a triangular one is directed.
    """
    rows, columns, values = entries
    notes = []
    if values is not None:
        if (gaps := np.flatnonzero(values != values)).size:
            row, column = names[0][int(rows[gaps[0]])], names[-1][int(columns[gaps[0]])]
            raise InputError(f"the entry for {quoted(row)} and {quoted(column)} is missing")
        present = values != 0
        rows, columns, values = rows[present], columns[present], values[present]
        if not options.weighted and (values != 1).any():
            notes.append(unused_weights("the matrix's values are"))
    if options.weighted and (values is None or values.dtype.kind == "c"):
        raise InputError("this matrix has no real values to use as weights; load it without")

    nodes, n_sources, kept = names[0], None, np.s_[:]
    if len(names) == 2 or (options.bipartite and arcs is not False):
        nodes, n_sources = pl.concat(of_one_type([names[0], names[-1]])), len(names[0])
        columns, arcs = columns.astype(np.int64) + n_sources, False
        notes.append("the rows and the columns are different nodes")
    elif arcs is not False:
        if _is_symmetric(rows, columns, values):
            kept, arcs = np.flatnonzero(rows <= columns), False  # type: ignore[assignment]
        elif (
            arcs
            or options.directed is not None
            or ((rows < columns).any() and (rows > columns).any())
        ):
            arcs = True
        else:
            raise InputError(
                "the matrix is triangular, so it may be half of an undirected graph or a directed "
                "one; say which with directed=False or directed=True"
            )
    ends = [rows[kept].astype(np.uint32), columns[kept].astype(np.uint32)]
    weights = values[kept].astype(np.float64) if options.weighted and values is not None else None
    bipartite = n_sources is not None
    return Edges(format, ends, weights, nodes, [], arcs, bipartite, n_sources, notes)


def _is_symmetric(rows: NDArray, columns: NDArray, values: NDArray | None) -> bool:
    forward, backward = packed(rows, columns), packed(columns, rows)
    if values is None or (values == values[:1]).all():
        return np.array_equal(np.sort(forward), np.sort(backward))
    ours, theirs = np.argsort(forward, kind="stable"), np.argsort(backward, kind="stable")
    same_places = np.array_equal(forward[ours], backward[theirs])
    return same_places and np.array_equal(values[ours], values[theirs])


def numbered_sides(
    shape: tuple[int, ...], characters: int, line: int | None, first: int
) -> list[pl.Series]:
    return [
        numbered(count, characters, line, first) for count in shape[: 1 + (shape[0] != shape[1])]
    ]


def from_sparse(matrix: Any, options: Options, characters: int = 2**31, first: int = 0) -> Edges:
    if len(matrix.shape) != 2:
        raise InputError(f"a matrix has two dimensions, and this has the shape {matrix.shape}")
    names, entries = numbered_sides(matrix.shape, characters, None, first), matrix.tocoo()
    if not entries.has_canonical_format:  # to SciPy, repeated entries mean their sum
        wide = entries.astype(np.result_type(entries.dtype, np.float64), copy=True)
        entries = wide.tocsr().tocoo()
    return from_entries("SciPy matrix", (entries.row, entries.col, entries.data), names, options)


def has_many_zeros(values: Sequence[float] | NDArray) -> bool:
    """Whether numbers look like the cells of a matrix, not like ids and weights."""
    return len(values) > 0 and int(np.count_nonzero(values)) <= 0.7 * len(values)


def _as_r_names_them(name: str) -> tuple[str, ...]:
    dotted = re.sub(r"\W", ".", name)
    return name, dotted, f"X{dotted}", f"V{dotted}"


def mostly_the_same(row_names: Iterable[str], column_names: Iterable[str]) -> bool:
    rows, columns = ({name.casefold() for name in names} for names in (row_names, column_names))
    return len(rows & columns) > max(len(rows), len(columns), 2) / 2


def from_dense(
    values: NDArray, row_names: pl.Series, column_names: pl.Series, options: Options
) -> Edges:
    if len(row_names) == len(column_names) and not options.bipartite:
        both = zip(row_names, column_names, strict=True)
        if all(str(column) in _as_r_names_them(str(row)) for row, column in both):
            column_names = row_names
    names = of_one_type([row_names, column_names])
    for side in names:
        if side.has_nulls() or side.n_unique() < len(side):
            raise InputError(
                "the matrix's rows, and its columns, must each have a name of their own"
            )
    names = [side.cast(pl.Int64) if side.dtype.is_integer() else side for side in names]
    if len(names[0]) == len(names[1]) and names[0].sort().equals(names[1].sort()):
        values = values[:, names[1].arg_sort().gather(names[0].arg_sort().arg_sort()).to_numpy()]
        del names[1]
    elif (
        options.bipartite is None
        and names[0].dtype == pl.String
        and mostly_the_same(names[0], names[1][: len(names[0])])
    ):
        odd = min(set(names[0]) ^ set(names[1]))
        raise InputError(
            "the matrix's rows and columns have almost the same names, but only one has "
            f"{quoted(odd)}; mend that, or say bipartite=True"
        )
    rows, columns = np.nonzero(values)
    return from_entries("matrix", (rows, columns, values[rows, columns]), names, options)
