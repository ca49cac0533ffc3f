"""Sources in memory: tables, arrays, pairs, SciPy matrices, and NetworkX and igraph graphs.

Libraries are recognised by what their objects can do, so that none of them is imported.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, InputError, quoted
from nodesim.graph.labels import as_labels, collision, of_one_type
from nodesim.io.attributed import (
    attribute_table,
    by_attributes,
    declared_sides,
    from_values,
    on_sides,
    weight_attribute,
)
from nodesim.io.edges import COLUMN_OPTIONS, ROW_OPTIONS, Edges, Options, unused_weights
from nodesim.io.matrices import (
    from_dense,
    from_entries,
    from_sparse,
    has_many_zeros,
    numbered_sides,
)
from nodesim.io.table.cells import weights_in
from nodesim.io.table.columns import pick_columns
from nodesim.io.table.conditions import NONE_LEFT, dropped_note
from nodesim.io.table.dates import times_in
from nodesim.io.table.ends import SAMPLE_ROWS, Sample, choose_ends
from nodesim.io.table.layout import SAMPLE_LINES
from nodesim.io.table.names import end_names
from nodesim.kernels.arrays import Floats, Ids

PANDAS_INDEX = "__index_level_0__"  # its name in Parquet and Arrow


def read_object(data: Any, options: Options, distinct: bool = True) -> Edges:
    """Without `distinct` the labels are only to be looked up, and 5 may stand beside "5"."""
    whole_graph = any(hasattr(data, name) for name in ("tocoo", "is_multigraph", "get_edgelist"))
    usable = () if hasattr(data, "tocoo") else ROW_OPTIONS if whole_graph else COLUMN_OPTIONS
    options.allow(usable, f"a {type(data).__name__}")
    if options.format not in (None, "table", "matrix"):
        raise ArgumentError(f"format= does not apply to a {type(data).__name__}; leave it out")
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        return _from_pandas(data, options, distinct)
    if hasattr(data, "tocoo"):
        return from_sparse(data, options)
    if hasattr(data, "is_multigraph"):
        return _from_networkx(data, options)
    if hasattr(data, "get_edgelist"):
        return _from_igraph(data, options)
    if isinstance(data, pl.DataFrame) or hasattr(data, "column_names") or hasattr(data, "read_all"):
        return from_frame(pl.DataFrame(data), options, "table", distinct)
    if hasattr(data, "__array__") and np.ndim(data) == 2:
        return _from_array(np.asarray(data), options, distinct)
    if (
        isinstance(data, Iterable)
        and not isinstance(data, bytes)
        and (not isinstance(data, Mapping) or hasattr(data, "data"))
    ):
        return _from_pairs(data if isinstance(data, list) else list(data), options, distinct)
    raise InputError(
        f"a {type(data).__name__} is no network; give a path, a table, an array, pairs, a SciPy "
        "sparse matrix, or a NetworkX or igraph graph"
    )


def from_frame(frame: pl.DataFrame, options: Options, format: str, distinct: bool = True) -> Edges:
    numeric = [dtype.is_numeric() for dtype in frame.dtypes]
    return _from_columns(format, frame.columns, numeric, frame.to_series, options, distinct)


def _from_pandas(frame: Any, options: Options, distinct: bool) -> Edges:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    ends = next(iter(end_names([*levels, *frame.columns])), None)
    asked = options.source in levels or options.target in levels
    if asked or len(levels) > 1 or (ends and min(ends[:2]) < len(levels)):
        frame = frame.reset_index(levels)
    names, numeric = list(frame.columns), [dtype.kind in "biuf" for dtype in frame.dtypes]
    if all(numeric) and options.source is None and options.format != "table" and not ends:
        square = len(frame) == len(names) > 3 - 2 * (frame.index.dtype.kind == "O")
        values = frame.head(200).to_numpy(dtype=float, na_value=0).ravel()
        crossed = (levels or frame.index.dtype.kind == "O") and has_many_zeros(values)
        if options.format or crossed or (square and set(frame.index) == set(names)):
            values = frame.to_numpy(dtype=float, na_value=0)
            return from_dense(values, as_labels(frame.index), as_labels(names), options)
    return _from_columns(
        "pandas", names, numeric, lambda place: frame.iloc[:, place], options, distinct
    )


def _from_array(array: np.ndarray, options: Options, distinct: bool) -> Edges:
    if options.format == "matrix":
        rows, columns = np.nonzero(array)
        names = numbered_sides(array.shape, array.size, None, first=0)
        return from_entries("matrix", (rows, columns, array[rows, columns]), names, options)
    if array.shape == (2, 2):
        raise InputError(
            "a 2×2 array is ambiguous: its pairs may be its rows or its columns; "
            "pass array.tolist() or array.T.tolist()"
        )
    if len(array) == 2 and not options.weighted:
        array = array.T
    if array.shape[1] != 2 + options.weighted and (array.shape[1] != 3 or len(array) == 3):
        raise InputError(
            f"an array of edges is N×2 or 2×N, or N×3 with weights, and this has the shape "
            f'{array.shape}; load reads an adjacency matrix with format="matrix"'
        )
    numeric = [array.dtype.kind in "iuf"] * 2 + [True] * (array.shape[1] - 2)
    return _from_columns("array", None, numeric, lambda place: array[:, place], options, distinct)


def _from_columns(
    format: str,
    names: Sequence[Any] | None,
    numeric: list[bool],
    column: Callable[[int], Any],
    options: Options,
    distinct: bool,
) -> Edges:
    if names and options.source is None and options.format != "table" and not end_names(names):
        # A column of names, beside columns of numbers that are named after its rows.
        texts = [p for p, name in enumerate(names) if not numeric[p] or name == PANDAS_INDEX]
        if len(texts) == 1 and len(names) > 2:
            row_names, others = (
                as_labels(column(texts[0])),
                [p for p in range(len(names)) if p != texts[0]],
            )
            top = as_labels([names[place] for place in others])
            is_square = len(row_names) == len(top) and set(map(str, row_names)) == set(
                map(str, top)
            )
            if is_square or options.format == "matrix":
                values = np.column_stack([_weights(column(place)) for place in others])
                return from_dense(values, row_names, top, options)
    whole = list(map(column, range(len(numeric))))
    picked, notes = pick_columns(samples_of(names, whole), options), []
    if options.where is not None:
        tested = [as_series(whole[place]) for place in options.where.places(names, len(whole))]
        kept = np.flatnonzero(options.where.holds(tested, len(whole[0])).to_numpy())
        if not len(kept):
            raise InputError(NONE_LEFT)
        notes = dropped_note(len(whole[0]) - len(kept))
        column = [getattr(it, "iloc", it)[kept] for it in whole].__getitem__
    ends = [as_labels(column(place), distinct) for place in (picked.source, picked.target)]
    weights = None if picked.weight is None else _weights(column(picked.weight))
    # Numbers that are not all int64 become text, and are still the same numbers.
    distinct = distinct and not (numeric[picked.source] and numeric[picked.target])
    edges = Edges(format, _checked(ends, options, distinct), weights, notes=notes)
    if picked.time is not None:
        edges.times = times_in(as_series(column(picked.time)), None, options)
    edges.from_cells = names is not None and None in (options.source, options.target)
    return picked.annotate(
        edges, {p: as_labels(column(p), False) for p in picked.extras if p != picked.time}
    )


def as_series(column: Any) -> pl.Series:
    """A pandas or NumPy column in Polars, which without Arrow takes only some types directly."""
    if isinstance(column, pl.Series):
        return column
    if getattr(column.dtype, "tz", None) is not None:
        column = column.dt.tz_convert(None)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufM":
        array = np.asarray(column)
        return pl.Series(
            array.astype("M8[us]") if array.dtype.kind == "M" else array, nan_to_null=True
        )
    if hasattr(column, "notna"):
        column = column.astype(object).where(column.notna(), None)
    return from_values(column.tolist())


def samples_of(
    names: Sequence[Any] | None, columns: list[Any], choice: bool = False
) -> list[Sample]:
    """The first rows of columns in memory and, if there is a choice, others from all over."""
    count = len(columns[0]) if columns else 0
    choice = choice or len(columns) > 2
    first = min(count, SAMPLE_LINES if choice else 2)
    spread = np.linspace(first, count - 1, min(count - first, SAMPLE_ROWS) * choice)
    rows = np.append(np.arange(first), spread.astype(np.int64))
    if names and all(name in (place, f"column_{place}") for place, name in enumerate(names)):
        names = None

    def cells(column: Any) -> list[str]:
        part = column.iloc[rows] if hasattr(column, "iloc") else column[rows]
        if isinstance(part, pl.Series) and part.dtype.is_temporal():
            return ["00:00"] * len(part)  # that it is a time is all that counts
        values = part.to_list() if isinstance(part, pl.Series) else part.tolist()
        return ["" if value is None else str(value).strip() for value in values]

    return [
        Sample(place, names[place] if names else None, cells(column), first)
        for place, column in enumerate(columns)
    ]


def _checked(ends: list[pl.Series], options: Options, distinct: bool) -> list[pl.Series]:
    for end, what in zip(ends, ("source", "target"), strict=True):
        if end.has_nulls():
            row = end.is_null().arg_true()[0]
            raise InputError(
                f"the {what} in row {row} (from 0) is missing; fill it in or drop the row"
            )
    alike = of_one_type(ends)
    if distinct and ends[0].dtype != ends[1].dtype and not options.bipartite:
        shared = alike[0].filter(alike[0].is_in(alike[1].implode()))
        if len(shared):
            raise collision(int(shared[0]), shared[0])
    return alike


def _weights(values: Any) -> Floats:
    if isinstance(values, pl.Series):
        return weights_in(values, None, None)
    try:
        if hasattr(values, "iloc"):
            return values.to_numpy(dtype=float, na_value=np.nan)
        return np.array(values, dtype=float).reshape(len(values))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"weights must be numbers ({error})") from error


def _from_pairs(pairs: list[Any], options: Options, distinct: bool) -> Edges:
    if pairs and isinstance(pairs[0], dict):
        return from_frame(pl.DataFrame(pairs, strict=False), options, "records", distinct)
    if len(pairs) == 2 and all(hasattr(end, "__array__") and np.ndim(end) == 1 for end in pairs):
        lengths = set(map(len, pairs))  # two arrays that are too long for edges are the two ends
        if len(lengths) == 1 and lengths.pop() > 2 + options.weighted:
            numeric = [np.asarray(end).dtype.kind in "iuf" for end in pairs]
            return _from_columns("arrays", None, numeric, pairs.__getitem__, options, distinct)
    options.allow((), "pairs")
    kinds = set(map(type, pairs))
    sized = all(
        hasattr(kind, "__len__") and not issubclass(kind, str | bytes | Mapping) for kind in kinds
    )
    if not sized or not set(map(len, pairs)) <= {2, 3}:
        odd = next(
            p
            for p in pairs
            if isinstance(p, str | bytes | Mapping)
            or not hasattr(p, "__len__")
            or len(p) not in (2, 3)
        )
        raise InputError(
            f"{quoted(odd)} is not a pair of nodes; give [(u, v), ...], or zip two lists"
        )
    if not all(hasattr(kind, "__getitem__") for kind in kinds):
        pairs = list(map(tuple, pairs))
    places = (0, 1)
    if pairs and all(len(pair) == 3 for pair in pairs[:9]) and isinstance(pairs[0][2], str):
        triples = np.array([pair for pair in pairs[:SAMPLE_ROWS] if len(pair) == 3], object)
        places = choose_ends(samples_of(None, list(triples.T)), None, None, set())
    sources, targets = (list(map(itemgetter(place), pairs)) for place in places)
    if distinct and not options.bipartite:
        labels = as_labels(sources + targets)
        ends = [labels[: len(pairs)], labels[len(pairs) :]]
    else:
        ends = [as_labels(sources, distinct), as_labels(targets, distinct)]
    weights, notes = None, []
    if options.weighted:
        key = "weight" if options.weight is True else options.weight
        thirds = [pair[2] if len(pair) == 3 else None for pair in pairs]
        weights = _weights(
            [third.get(key) if isinstance(third, Mapping) else third for third in thirds]
        )
    elif pairs and len(pairs[0]) == 3:
        notes.append(unused_weights("the third item of each edge is"))
    return Edges("pairs", _checked(ends, options, distinct), weights, notes=notes)


def neighbour_positions(graph: Any) -> tuple[dict[Any, int], Ids, Ids]:
    """A NetworkX graph's nodes with their places, and the two ends of every list entry."""
    place = {node: place for place, node in enumerate(graph)}
    owners, lists = zip(*graph.adjacency(), strict=True) if place else ((), ())
    lengths = np.fromiter(map(len, lists), np.int64, len(lists))
    starts = np.repeat(np.fromiter(map(place.__getitem__, owners), np.uint32, len(lists)), lengths)
    return (
        place,
        starts,
        np.fromiter(map(place.__getitem__, chain.from_iterable(lists)), np.uint32, len(starts)),
    )


def _from_networkx(graph: Any, options: Options) -> Edges:
    notes: list[str] = []
    if options.weighted or graph.is_multigraph() or options.where or options.time is not None:
        place, rows = {node: i for i, node in enumerate(graph)}, list(graph.edges(data=True))
        ends = [np.array([place[row[end]] for row in rows], np.uint32) for end in (0, 1)]
        keys = list(dict.fromkeys(chain.from_iterable(map(itemgetter(2), rows))))
    else:
        _, *ends = neighbour_positions(graph)
        ends = [end[graph.is_directed() | (ends[0] <= ends[1])] for end in ends]
        rows, keys = [], list(next(iter(graph.edges(data=True)), (0, 0, {}))[2])
    key = weight_attribute(keys, options, notes)
    weights = None if key is None else _weights([row[2].get(key) for row in rows])
    edges = Edges(
        "NetworkX", ends, weights, _node_labels(list(graph)), arcs=graph.is_directed(), notes=notes
    )
    by_attributes(edges, keys, lambda key: [row[2].get(key) for row in rows], options)
    edges.attributes = attribute_table([found for _, found in graph.nodes(data=True)])
    sides = declared_sides(lambda key: [value for _, value in graph.nodes(data=key)], ends)
    return on_sides(edges, sides, options)


def _from_igraph(graph: Any, options: Options) -> Edges:
    def of_nodes(key: str) -> list[Any]:
        return graph.vs[key] if key in graph.vs.attributes() else []

    notes: list[str] = []
    flat = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.uint32, 2 * graph.ecount())
    ends = [flat[::2], flat[1::2]]
    key = weight_attribute(graph.es.attributes(), options, notes)
    weights = None if key is None else _weights(graph.es[key])
    names = of_nodes("name") if options.names else []
    if None in names or len(set(names)) < len(names):
        names, notes = (
            [],
            [*notes, "some node names are missing or repeated, so ids are the labels"],
        )
    labels = _node_labels(names or list(range(graph.vcount())))
    edges = Edges("igraph", ends, weights, labels, arcs=graph.is_directed(), notes=notes)
    by_attributes(edges, graph.es.attributes(), graph.es.__getitem__, options)
    columns = [from_values(graph.vs[key]).alias(key) for key in graph.vs.attributes()]
    edges.attributes = pl.DataFrame(columns) if columns else None
    return on_sides(edges, declared_sides(of_nodes, ends), options)


def _node_labels(nodes: list[Any]) -> pl.Series:
    labels = as_labels(nodes)
    if labels.has_nulls():
        raise InputError("a node is NaN; name it or remove it")
    return labels
