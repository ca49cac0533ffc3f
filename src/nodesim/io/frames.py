"""Tables in binary files: Parquet, Arrow, JSON Lines and Excel workbooks."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any

import polars as pl

from nodesim.errors import InputError
from nodesim.io.cells import labels_in
from nodesim.io.columns import find_column, named_ends
from nodesim.io.edges import Edges, Options
from nodesim.io.files import File, refuse_bomb, unpacking
from nodesim.io.objects import from_frame
from nodesim.labels import of_one_type
from nodesim.report import counted

FRAME_FORMATS = {"parquet": "Parquet", "arrow": "Arrow", "jsonl": "JSON Lines"}
MOST_CELLS = 50_000_000  # a sheet is held as a full rectangle, 32 bytes to a cell


def scan_frame(file: File, format: str) -> pl.LazyFrame:
    if format == "jsonl":
        return pl.read_ndjson(b"".join(file.lines(None)), infer_schema_length=None).lazy()
    start = file.start()
    content = file.path if file.magic == start[: len(file.magic)] else io.BytesIO(file.content())
    if format == "parquet":
        return pl.scan_parquet(content, glob=False)
    if start.startswith(b"ARROW1"):
        return pl.scan_ipc(content, glob=False)
    return pl.read_ipc_stream(content).lazy()


def frame_edges(frame: pl.DataFrame, format: str, options: Options) -> Edges:
    """Labels in these files follow the same rules as those in text."""
    edges = from_frame(frame, options, FRAME_FORMATS[format], distinct=False)
    if edges.nodes is not None:
        return edges
    ends = [labels_in(end) if end.dtype == pl.String else end for end in edges.ends]  # type: ignore[arg-type]
    if any(end.has_nulls() for end in ends):  # type: ignore[union-attr]
        raise InputError("a source or a target is empty; fill it in or remove the row")
    edges.ends = of_one_type(ends)  # type: ignore[arg-type]
    return edges


def read_frame(file: File, options: Options, format: str) -> Edges:
    with unpacking(f"the {FRAME_FORMATS[format]} file"):
        frame = scan_frame(file, format).collect()
    if (
        format == "jsonl"
        and len(frame) == 1
        and any(dtype.is_nested() for dtype in frame.dtypes)
        and not named_ends(frame.columns)
    ):
        raise InputError("this is one nested record, not a table; save the edges as rows")
    if frame.is_empty():
        raise InputError("the file is empty: it has no rows")
    return frame_edges(frame, format, options)


def sheet_as_text(
    file: File, options: Options, least_width: int = 2
) -> tuple[Iterator[bytes], Options, list[str]]:
    """A sheet as comma-separated lines, one for each row, and the options to read them with."""
    from python_calamine import CalamineWorkbook

    with unpacking("the workbook"):
        _refuse_huge_sheets(file)
        with file.path.open("rb") as content, CalamineWorkbook.from_filelike(content) as book:
            names = book.sheet_names
            chosen = [] if options.sheet is None else [_sheet(options.sheet, names)]
            sheets = (
                book.get_sheet_by_index(place, load_merged_cells=False)
                for place in chosen or _likeliest_first(names)
            )
            filled = [sheet for sheet in sheets if sheet.height and sheet.width]
            # A cover sheet with a title and some notes has one column.
            sheet = min(filled, key=lambda sheet: sheet.width < least_width, default=None)
            rows = sheet.to_python(skip_empty_area=False) if sheet else []
    text = io.StringIO()
    # With every cell in quotes, only a remark that stands alone in its row is a comment.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        is_remark = str(row[0]).startswith(("#", "%")) and not any(cell != "" for cell in row[1:])
        writer.writerow([] if is_remark else map(_cell, row))
    notes = [f"read the sheet {sheet.name!r}; sheet= picks another"] if sheet and names[1:] else []
    lines = iter([text.getvalue().encode() + b"\n"])
    return lines, replace(options, sep=",", comments=""), notes + _doubts(rows, least_width)


def _doubts(rows: list[list[Any]], least_width: int) -> list[str]:
    """What Excel may have done to the cells. Its errors come to us as empty cells."""
    notes, filled = [], [len(row) - row.count("") for row in rows]
    table = [place for place, count in enumerate(filled) if count >= least_width]
    if table and (empty := filled[table[0] : table[-1]].count(0)):
        notes.append(f"skipped {counted(empty, 'row')} with nothing, or only errors such as #N/A")
    for column in zip(*rows, strict=True):
        dates = [cell for cell in column if isinstance(cell, date)]
        if 0 < len(dates) < sum(isinstance(cell, str) and cell != "" for cell in column):
            return [
                *notes,
                f"{dates[0]} stands among names; Excel makes dates of some, as of SEPT2",
            ]
    return notes


def _sheet(wanted: str | int, names: list[str]) -> int:
    try:
        return find_column(wanted, names, len(names))
    except InputError as error:
        raise InputError(error.cause.replace("no column", "no sheet", 1)) from None


def _likeliest_first(names: list[str]) -> list[int]:
    return sorted(range(len(names)), key=lambda place: not re.search("(?i)edge|link", names[place]))


def _cell(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _refuse_huge_sheets(file: File) -> None:
    import zipfile

    refuse_bomb(sum(file.members.values()), file.path.stat().st_size)
    for name in file.members:
        if name.startswith("xl/worksheets/"):
            with zipfile.ZipFile(file.path) as archive, archive.open(name) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
            width = sum((c - 64) * 26**i for i, c in enumerate(corner[1][::-1])) if corner else 0
            if corner and width * int(corner[2]) > MOST_CELLS:
                raise InputError(
                    f"a sheet reaches cell {corner[1].decode()}{corner[2].decode()}, past the "
                    f"limit of {MOST_CELLS:,} cells; clear stray cells, or save it as CSV"
                )
