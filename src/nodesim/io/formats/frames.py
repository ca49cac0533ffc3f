"""Tables with typed columns: Parquet, also as a folder of parts, Arrow and JSON Lines."""

import io
import json
import os
from functools import partial
from typing import Any

import polars as pl

from nodesim.errors import InputError, unpacking
from nodesim.graph.labels import of_one_type
from nodesim.io.edges import Edges, Options
from nodesim.io.files import File
from nodesim.io.objects import from_frame
from nodesim.io.table.cells import labels_in, whole_numbers

FRAME_FORMATS = {"parquet": "Parquet", "arrow": "Arrow", "jsonl": "JSON Lines"}


def scan_frame(file: File, format: str) -> pl.LazyFrame:
    if format == "jsonl":
        return pl.read_ndjson(b"".join(file.lines(None)), infer_schema_length=None).lazy()
    # Arrow allows a zone such as +05:30, at which Polars would give up the whole file.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    if file.parts:
        parts = pl.scan_parquet(file.parts, glob=False, hive_partitioning=True)
        return _index_first(parts, file.parts[0])
    start = file.start()
    content = file.path if file.magic == start[: len(file.magic)] else io.BytesIO(file.content())
    if format == "parquet":
        return _index_first(pl.scan_parquet(content, glob=False), content)
    if start.startswith(b"ARROW1"):
        return pl.scan_ipc(content, glob=False)
    return pl.read_ipc_stream(content).lazy()


def _index_first(frame: pl.LazyFrame, content: Any) -> pl.LazyFrame:
    """pandas stores a table's index columns last."""
    index = json.loads(pl.read_parquet_metadata(content).get("pandas", "{}")).get("index_columns")
    names = frame.collect_schema().names()
    return frame.select(
        pl.nth(sorted(range(len(names)), key=lambda p: names[p] not in (index or [])))
    )


def frame_edges(frame: pl.DataFrame, format: str, options: Options) -> Edges:
    """Labels in these files follow the same rules as those in text."""
    edges = from_frame(frame, options, format, distinct=False)
    if edges.nodes is not None:
        return edges
    ends: list[Any] = edges.ends
    ends = [whole_numbers(labels_in(end)) for end in ends]
    if any(end.has_nulls() for end in ends):
        raise InputError("a source or a target is empty; fill it in or remove the row")
    edges.ends = of_one_type(ends)
    return edges


def read_frame(file: File, options: Options, format: str) -> Edges:
    with unpacking(f"the {FRAME_FORMATS[format]} file"):
        frame = scan_frame(file, format).collect()
    if frame.is_empty():
        raise InputError("the file is empty: it has no rows")
    return frame_edges(frame, FRAME_FORMATS[format], options)


read_parquet, read_arrow, read_jsonl = (partial(read_frame, format=name) for name in FRAME_FORMATS)
