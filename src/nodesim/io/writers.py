"""Writing batches of rows as one table, which replaces the file only when it is whole."""

import io
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import polars as pl

from nodesim.errors import OutputError, nearest, quoted
from nodesim.io.table.cells import escaped
from nodesim.io.typeset import typeset
from nodesim.runtime.atomic import PathLike, beside, check_destination, replacing
from nodesim.runtime.forking import refuse_after_fork

SUFFIXES = (".csv", ".tsv", ".parquet", ".jsonl", ".ndjson", ".xlsx", ".md", ".tex")
PART_ROWS = 2**22  # held in memory at a time on the way to Parquet
SHEET_ROWS, SHEET_COLUMNS, CELL_LENGTH = 1_048_575, 16_384, 32_767  # Excel's limits
EXACT_IN_A_SHEET, WIDEST_COLUMN = 10**15, 60


def check_table_path(path: PathLike) -> str:
    """The suffix of a path that a table can be written to."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise OutputError(
            f"cannot write {path}: unknown suffix {quoted(suffix)}{nearest(suffix, SUFFIXES)}; "
            f"use one of {' '.join(SUFFIXES)}"
        )
    check_destination(path)
    return suffix


def write_table(batches: Iterable[pl.DataFrame], path: PathLike) -> int:
    """Write one or more batches, and count their rows."""
    refuse_after_fork("write a table")
    suffix, heights = check_table_path(path), []

    def counting() -> Iterator[pl.DataFrame]:
        for batch in batches:
            heights.append(batch.height)
            yield batch

    with replacing(path) as scratch:
        if suffix == ".parquet":
            _write_parquet(counting(), scratch)
        elif suffix in (".md", ".tex"):
            scratch.write_text(typeset(map(lists_as_words, counting()), suffix), encoding="utf-8")
        elif suffix == ".xlsx":
            _write_sheet(counting(), scratch)
        else:
            with scratch.open("wb") as file:
                if suffix in (".csv", ".tsv"):
                    write_delimited(counting(), file, "," if suffix == ".csv" else "\t")
                else:
                    for batch in counting():
                        batch.write_ndjson(file)
    return sum(heights)


def write_delimited(batches: Iterable[pl.DataFrame], file: IO[bytes], sep: str = ",") -> None:
    for place, batch in enumerate(batches):
        batch = lists_as_text(batch)
        if place == 0:
            file.write(_header(batch.columns, sep))
        batch = batch.cast({pl.Categorical: pl.String, pl.Enum: pl.String})
        text = [name for name, dtype in batch.schema.items() if dtype == pl.String]
        if text:
            batch = batch.with_columns(escaped(pl.col(name)).alias(name) for name in text)
        # Without quotes, a row that starts with one of these would be read back as a comment.
        risky = batch.columns[0] in text and batch.to_series().str.contains(r"^\s*[#%]").any()
        # Through a buffer, so that a closed pipe or a full disk raises Python's own error.
        buffer = io.BytesIO()
        batch.write_csv(
            buffer,
            include_header=False,
            separator=sep,
            quote_style="non_numeric" if risky else "necessary",
        )
        file.write(buffer.getvalue())


def _header(names: list[str], sep: str) -> bytes:
    cells = pl.DataFrame({"name": names}).select(escaped(pl.col("name"))).transpose()
    return cells.write_csv(include_header=False, separator=sep).encode()


def _spelled_out(batch: pl.DataFrame) -> pl.DataFrame:
    """Columns that Polars cannot write as text, as Python prints them."""

    def is_odd(dtype: Any) -> bool:
        odd = (pl.Duration, pl.Struct, pl.Array, pl.Binary, pl.Object)
        return is_odd(dtype.inner) if dtype == pl.List else dtype in odd

    texts = [
        pl.Series(
            column.name, [it if it is None else str(it) for it in column.to_list()], pl.String
        )
        for column in batch
        if is_odd(column.dtype)
    ]
    return batch.with_columns(texts) if texts else batch


def lists_as_text(batch: pl.DataFrame) -> pl.DataFrame:
    """List columns as JSON arrays, for formats that have only flat cells."""
    batch = _spelled_out(batch)
    lists = [name for name, dtype in batch.schema.items() if dtype == pl.List]
    wrapped = (pl.struct(x=name).struct.json_encode().alias(name) for name in lists)
    return (
        batch.with_columns(json.str.strip_prefix('{"x":').str.strip_suffix("}") for json in wrapped)
        if lists
        else batch
    )


def lists_as_words(batch: pl.DataFrame) -> pl.DataFrame:
    """List columns as people write them. A list within a list is a path."""

    def words(column: pl.Series) -> pl.Series:
        item = pl.element()
        if getattr(column.dtype, "inner", None) == pl.List:
            item = item.cast(pl.List(pl.String)).list.join(" – ")
        return column.list.eval(item.cast(pl.String)).list.join(", ")

    batch = _spelled_out(batch)
    plain = {it.name: it.cast(pl.String) for it in batch if it.dtype in (pl.Categorical, pl.Enum)}
    return batch.with_columns(*(words(it) for it in batch if it.dtype == pl.List), **plain)


def _write_parquet(batches: Iterator[pl.DataFrame], path: Path) -> None:
    """Polars cannot append to Parquet, so a long table goes by way of parts on disk."""
    parts = _in_parts(batches)
    first = next(parts)
    if first.height < PART_ROWS:
        first.write_parquet(path)
        return
    with beside(path) as folder:
        folder.mkdir()
        paths = []
        for number, part in enumerate(itertools.chain([first], parts)):
            paths.append(folder / f"{number}.parquet")
            part.write_parquet(paths[-1], compression="lz4", statistics=False)
        pl.scan_parquet(paths, glob=False).sink_parquet(path)


def _in_parts(batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    held: list[pl.DataFrame] = []
    rows = 0
    for batch in batches:
        held.append(batch)
        rows += batch.height
        if rows >= PART_ROWS:
            yield pl.concat(held)
            held, rows = [], 0
    if held:
        yield pl.concat(held)


def _write_sheet(batches: Iterator[pl.DataFrame], path: Path) -> None:
    import xlsxwriter

    table = lists_as_words(next(_in_parts(batches)))
    table = table.with_columns(it.cast(pl.String) for it in table if it.dtype.is_temporal())
    if table.height > SHEET_ROWS or table.width > SHEET_COLUMNS:
        raise OutputError(
            f"a sheet holds {SHEET_ROWS:,} rows of {SHEET_COLUMNS:,} columns, and this table is "
            "larger; write .csv or .parquet"
        )
    for column in table:
        if column.dtype == pl.String and (column.str.len_chars() > CELL_LENGTH).any():
            raise OutputError(f"a cell holds {CELL_LENGTH:,} characters; write .csv or .parquet")
        if (
            column.dtype == pl.Int64
            and not column.is_between(-EXACT_IN_A_SHEET, EXACT_IN_A_SHEET).all()
        ):
            table = table.with_columns(column.cast(pl.String))  # Excel would round it
    content = io.BytesIO()  # so that a full disk raises Python's own error
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet("nodesim")
        sheet.freeze_panes(1, 0)
        for place, column in enumerate(table):
            sheet.write_string(0, place, column.name)
            write = sheet.write_boolean if column.dtype == pl.Boolean else sheet.write_number
            write = sheet.write_string if column.dtype == pl.String else write
            shown = (
                column.head(1000).round_sig_figs(9)
                if column.dtype.is_float()
                else column.head(1000)
            )
            longest = max(len(str(value)) for value in [column.name, *shown])
            sheet.set_column(place, place, min(longest + 2, WIDEST_COLUMN))
            for row, value in enumerate(column.to_list(), 1):
                if value is not None and value == value:  # NaN is an empty cell too
                    write(row, place, value)
    path.write_bytes(content.getvalue())
