"""Excel and OpenDocument workbooks, whose sheets are read as tables of text."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any

from nodesim.errors import InputError, quoted, unpacking
from nodesim.io.edges import Edges, Options
from nodesim.io.files import File, refuse_bomb
from nodesim.io.formats.edge_rows import read_table
from nodesim.io.table.delimited import Table
from nodesim.io.table.ends import NAMED, weigh_pairs
from nodesim.io.table.layout import SAMPLE_LINES
from nodesim.io.table.names import find_column
from nodesim.runtime.text import counted

# A sheet is held as a full rectangle, 32 bytes to a cell, however few of them are filled.
MOST_CELLS, ALWAYS_HELD = 50_000_000, 2_000_000
NAMED_FOR_EDGES = re.compile(r"(?i:(?<![a-z])(edge|link)(s|list)?(?![a-z]))|(Edge|Link)s?(?![a-z])")


def read_workbook(file: File, options: Options) -> Edges:
    text, options, notes = sheet_as_text(file, options)
    edges = read_table(text, options, "workbook")
    edges.notes[:0] = notes
    return edges


def sheet_as_text(
    file: File, options: Options, least_width: int = 2
) -> tuple[Iterator[bytes], Options, list[str]]:
    """A sheet as comma-separated lines, one for each row, and the options to read them with."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with unpacking("the workbook"):
        _refuse_huge_sheets(file)
        with file.path.open("rb") as content, CalamineWorkbook.from_filelike(content) as book:
            names, about = book.sheet_names, book.sheets_metadata
            places = [p for p, it in enumerate(about) if it.visible == SheetVisibleEnum.Visible]
            if options.sheet is not None:
                places = [find_column(options.sheet, names, len(names), "sheet")]
            sheets = (book.get_sheet_by_index(place, load_merged_cells=False) for place in places)
            filled = [sheet for sheet in sheets if sheet.height and sheet.width]
            sheet = _likeliest(filled, least_width) if filled else None
            rows = sheet.to_python(skip_empty_area=False) if sheet else []
    notes = [f"read the sheet {quoted(sheet.name)}; sheet= picks another"] if sheet else []
    notes = notes[: len(names) > 1] + _doubts(rows, least_width)
    return _as_lines(rows), replace(options, sep=",", comments=""), notes


def _as_lines(rows: list[list[Any]]) -> Iterator[bytes]:
    text = io.StringIO()
    # With every cell in quotes, only a remark that stands alone in its row is a comment.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        is_remark = str(row[0]).startswith(("#", "%")) and not any(cell != "" for cell in row[1:])
        writer.writerow([] if is_remark else map(_cell, row))
    return iter([text.getvalue().encode() + b"\n"])


def _likeliest(sheets: list[Any], least_width: int) -> Any:
    """The first sheet whose best two columns look nearly as much like ends as any other's."""
    wide = [sheet for sheet in sheets if sheet.width >= least_width] or sheets
    if len(wide) == 1 or least_width == 1:
        return wide[0]
    points = [_points(sheet) + NAMED * bool(NAMED_FOR_EDGES.search(sheet.name)) for sheet in wide]
    return next(sheet for sheet, own in zip(wide, points, strict=True) if own > max(points) - 3)


def _points(sheet: Any) -> float:
    try:
        rows = sheet.to_python(nrows=SAMPLE_LINES)
        table = Table(_as_lines(rows), Options(sep=",", comments=""))
        if not table.layout.names or table.layout.names[0]:
            return weigh_pairs(table.samples(), set())[0][0]
        return NAMED  # an empty corner: a matrix, or a saved data frame
    except (InputError, IndexError):  # a cover sheet, with no table
        return -NAMED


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


def _cell(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _refuse_huge_sheets(file: File) -> None:
    refuse_bomb(sum(file.members.values()), file.path.stat().st_size)
    for name, size in file.members.items():
        if not re.fullmatch(r"xl/worksheets/[^/]+", name):
            continue
        limit = min(max(size, ALWAYS_HELD), MOST_CELLS)
        with zipfile.ZipFile(file.path) as archive, archive.open(name) as sheet:
            start = sheet.read(4096)
            cells = re.findall(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', start)
            if not cells or _area(cells)[0] > limit:  # cells with only a colour do not count
                filled = rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>'
                cells = re.findall(filled, start + sheet.read())
        if cells and (area := _area(cells))[0] > limit:
            raise InputError(
                f"a sheet reaches cell {area[1]}, past the limit of {limit:,} cells for its size; "
                "clear stray cells, or save it as CSV"
            )


def _area(cells: list[tuple[bytes, bytes]]) -> tuple[int, str]:
    """The number of cells up to the last row and column, and the name of that corner."""
    column = max((letters for letters, _ in cells), key=lambda letters: (len(letters), letters))
    row = max(int(digits) for _, digits in cells)
    width = sum((letter - 64) * 26**i for i, letter in enumerate(column[::-1]))
    return width * row, f"{column.decode()}{row}"
