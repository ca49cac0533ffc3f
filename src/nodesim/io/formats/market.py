"""Matrix Market. SciPy's reader refuses the loose banners and sizes of Network Repository."""

import re

import numpy as np

from nodesim.errors import InputError
from nodesim.io.edges import Edges, Options
from nodesim.io.files import File
from nodesim.io.formats.tokens import Lines
from nodesim.io.matrices import from_entries, numbered_sides
from nodesim.io.table.cells import weights_in

BANNER = re.compile(r"\s*%+[ \t]*MatrixMarket(.*)", re.IGNORECASE)
SIZES_IN_A_COMMENT = re.compile(
    r"(?m)^%+[ \t]*(\d{1,18})[ \t]+(\d{1,18})[ \t]+(\d{1,18})[ \t]*\n(?!%)"
)
HALVES = {"symmetric", "skew-symmetric", "hermitian"}


def read_market(file: File, options: Options) -> Edges:
    text = file.text(options.encoding)
    banner = BANNER.match(text)
    words = set(banner[1].lower().split()) if banner else set()
    half = bool(words & HALVES)
    lines = Lines.of(text, "%#")
    top = int(lines.numbers[0]) if len(lines) else 1
    remark = SIZES_IN_A_COMMENT.search(text[:100_000])
    if (
        remark
        and len(lines)
        and (lines.counts[0] != 3 or lines[:1].column(2).text[0] != str(len(lines) - 1))
        and (int(remark[3]) == len(lines) or lines.counts[0] == 2)
        and "array" not in words
    ):
        sizes, top = list(map(int, remark.groups())), top - 1
    else:
        sizes, lines = lines.header(2 if "array" in words else 3), lines[1:]
    names = numbered_sides((sizes[0], sizes[1]), len(text), top, first=1)
    if half and len(names) == 2:
        raise InputError("a symmetric matrix must be square", top)

    skew = "skew-symmetric" in words
    dense = sizes[0] * (sizes[0] + 1 - 2 * skew) // 2 if half else sizes[0] * sizes[1]
    declared = dense if "array" in words else sizes[2]
    if len(lines) != declared:
        cut = "; the file may be cut short" if len(lines) < declared else ""
        raise InputError(
            f"the header declares {declared:,} entries and there are {len(lines):,}{cut}", top
        )
    rows: np.ndarray
    columns: np.ndarray
    if "array" not in words:
        rows, columns, first = lines.column(0).places(sizes[0]), lines.column(1).places(sizes[1]), 2
    elif half:
        (columns, rows), first = np.triu_indices(sizes[0], int(skew)), 0
    else:
        (columns, rows), first = np.divmod(np.arange(dense), max(sizes[0], 1)), 0

    values = None
    if (lines.counts > first).any() and ("pattern" not in words or (lines.counts > first).all()):
        cells = lines.column(first)
        values = weights_in(cells.text, cells.lines, None) if options.weighted else cells.numbers()
        if "complex" in words:
            values = values + 1j * lines.column(first + 1).numbers()
    return from_entries(
        "Matrix Market", (rows, columns, values), names, options, False if half else None
    )
