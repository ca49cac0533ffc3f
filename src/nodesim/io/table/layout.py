"""Seeing from a table's first lines how it is laid out. Each guess goes into the notes."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from nodesim.errors import InputError, quoted
from nodesim.io.edges import Options
from nodesim.io.table.cells import DATE, NO_VALUE, NUMBER, is_numeric
from nodesim.io.table.names import NODE_NAMES, end_names, folded
from nodesim.io.table.records import SPACES, UNIT, Dialect, Record
from nodesim.runtime.text import counted

SAMPLE_LINES = 200
TITLE_ROWS = 20  # a header is looked for this far down
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", SPACES: "spaces"}


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    names: list[str] | None
    rows: list[Record]  # a sample of the rows below the header
    start: int  # the number of the first line below the header
    notes: list[str]
    above: list[str]  # the lines before the header, or else before the first row
    counts: Record | None = None  # a line of sizes above the rows, which they must bear out

    @cached_property
    def width(self) -> int:
        if self.names:
            return len(self.names)
        return _commonest([row.filled for row in self.rows])

    def column(self, place: int) -> list[str]:
        return _column(self.rows, place)


def find_layout(block: bytes, options: Options, least_width: int = 2) -> Layout:
    """With `least_width` 1 the table may be a list, in which spaces separate nothing."""
    lines, dialect = _lines_and_dialect(block, options, least_width)
    rows = _rows(lines, dialect)
    if not rows:
        raise InputError("the file is empty: it has no rows")
    notes = []
    if options.sep is None and least_width > 1 and dialect.sep in SEPARATORS:
        notes.append(f"cells are separated by {SEPARATORS[dialect.sep]}")

    header, titles = _header_and_titles(lines, rows, dialect, options, least_width)
    above, counts = lines[: (header or rows[0]).line - 1], None
    if any(line.startswith("# Directed graph") for line in above) and options.directed is None:
        notes.append("a comment calls the graph directed; directed=True reads it so")
    if titles:
        notes.append(f"skipped {counted(titles, 'title row')}; skip_rows=0 reads them")
    if header is None:
        if options.header is None and _only_counts(rows[titles:]) and least_width > 1:
            counts, titles = rows[titles], titles + 1
        first = rows[titles]
        if options.header is None and not any(map(NUMBER.fullmatch, first.cells[:2])):
            notes.append(
                f"kept the first row ({', '.join(map(quoted, first.cells[:2]))}), which could be a "
                "header; header=True skips it"
            )
        return Layout(dialect, None, rows[titles:], first.line, notes, above, counts)
    if options.header is None:
        notes.append(f"line {header.line} is the header; header=False keeps it")
    names, body = header.cells[: header.filled], [row for row in rows if row.line > header.line]
    start = header.line + "".join(names).count("\n") + 1
    if _has_row_names(names, body, lines):
        names = ["", *names]
    return Layout(dialect, names, body, start, notes, above)


def _only_counts(rows: list[Record]) -> bool:
    """Whether the first row is whole numbers, and too short to be an edge like the others."""
    first = rows[0].cells[: rows[0].filled]
    widths = {row.filled for row in rows[1:]}
    return len(widths) == 1 and len(first) < min(*widths, 3) and all(map(str.isdecimal, first))


def _lines_and_dialect(
    block: bytes, options: Options, least_width: int
) -> tuple[list[str], Dialect]:
    comments = "#%" if options.comments is None else options.comments
    dialect = Dialect(SPACES, comments, options.in_labels)
    lines, sep = _first_lines(block, dialect, options.skip_rows or 0), options.sep
    if declared := re.fullmatch(r'"?sep=(.)"?', lines[0]):  # Excel's hint
        sep, lines[0] = sep or declared[1], ""
    tagged = replace(dialect, in_labels="#%")
    sep = sep or _separator(lines, dialect if _rows(lines, dialect) else tagged, least_width)
    # A mark that starts a label in the second column may do so in the first.
    seconds = _column(_rows(lines, replace(tagged, sep=sep)), 1) if options.comments is None else []
    marks = {cell[0] for cell in seconds if re.match(r"[#%]\S", cell)}
    return lines, Dialect(sep, comments, "".join(marks) + options.in_labels)


def _header_and_titles(
    lines: list[str], rows: list[Record], dialect: Dialect, options: Options, least_width: int
) -> tuple[Record | None, int]:
    """The header, if there is one, and the number of rows above the table."""
    if options.header is not False:
        if header := _named_header(lines, rows, dialect, options, least_width):
            return header, sum(row.line < header.line for row in rows)
        if not is_numeric(rows[0].cells) and _has_row_names(rows[0].cells, rows[1:], lines):
            return rows[0], 0
    titles = 0 if options.skip_rows is not None else _count_titles(rows, least_width)
    has_header = options.header
    if has_header is None:
        worded = not all(is_numeric([cell]) for cell in rows[titles].cells)
        has_header = (options.format == "matrix" and worded) or _stands_out(
            rows[titles:], least_width
        )
    return rows[titles] if has_header else None, titles


def _first_lines(block: bytes, dialect: Dialect, skipped: int) -> list[str]:
    """Enough lines to hold a sample of rows, with those that the user skips emptied."""
    lines: list[str] = []
    start = found = 0
    while start < len(block) and found < SAMPLE_LINES:
        stop = block.index(b"\n", start)
        lines.append("" if len(lines) < skipped else block[start:stop].decode())
        found += bool(lines[-1].strip()) and not dialect.is_comment(lines[-1])
        start = stop + 1
    return lines


def _rows(lines: list[str], dialect: Dialect) -> list[Record]:
    rows: list[Record] = []
    try:
        rows.extend(dialect.records(lines))
    except InputError:  # the sample may end inside a quote; reading the body tells
        if not rows:
            raise
    return rows


def _separator(lines: list[str], dialect: Dialect, least_width: int) -> str:
    samples, unquoted = {}, re.sub(r'"[^"\n]*"', "", "\n".join(lines))
    for sep in SEPARATORS:
        try:
            if sep == SPACES or sep in unquoted:
                samples[sep] = _rows(lines, replace(dialect, sep=sep))
        except InputError:
            continue
    words = samples.pop(SPACES)

    def share(sep: str) -> float:
        return sum(len(row.cells) > 1 for row in samples[sep]) / max(len(samples[sep]), 1)

    best = max(samples, key=share, default=None)
    if least_width == 1:
        even = best is not None and len({len(row.cells) for row in samples[best]}) == 1
        return best if best and even else UNIT
    if best is None or share(best) < 0.5:
        return SPACES
    # Spaces win over commas that only mark decimals, and over tabs that are mixed with them.
    split = [row for row in samples[best] if row.filled > 1] or samples[best]
    below = [row for row in words if row.line >= split[0].line]
    if not below or len({len(row.cells) for row in below}) > 1 or len(below[0].cells) < 2:
        return best
    if best == ",":
        decimals = [cell for row in below for cell in row.cells[2:] if "," in cell]
        in_labels = any("," in cell for row in below for cell in row.cells[:2])
        return SPACES if not in_labels and all(map(NUMBER.fullmatch, decimals)) else best
    uneven = len({row.filled for row in samples[best] if row.line >= split[0].line}) > 1
    numbers = all(NUMBER.fullmatch(cell) for row in below for cell in row.cells)
    mixed = any(" " in cell for row in split for cell in row.cells)
    # Cells that are padded with spaces to one width hide a further column from the tabs.
    aligned = len(below[0].cells) > split[0].filled and all(
        "  " in "".join(row.cells) for row in split
    )
    return SPACES if best == "\t" and (uneven or aligned or (numbers and mixed)) else best


def _named_header(
    lines: list[str], rows: list[Record], dialect: Dialect, options: Options, least_width: int
) -> Record | None:
    """The row, or the comment above the rows, that has the usual or the given column names."""
    given = [
        folded(name)
        for name in (options.source, options.target, options.weight, options.time)
        if isinstance(name, str) and not name.isdigit()
    ]
    above = [number for number in range(1, rows[0].line) if lines[number - 1].strip()][-3:]
    remarks = [
        Record(n, dialect.cells(lines[n - 1].lstrip("#% \t").replace('"', "")))
        for n in reversed(above)
    ]
    remarks = [
        remark for remark in remarks if remark.filled in (rows[0].filled, len(rows[0].cells))
    ]
    searched = rows[: TITLE_ROWS if options.skip_rows is None else 1]
    for row in [searched[0], *remarks, *searched[1:]]:
        keys = list(map(folded, row.cells))
        if least_width == 1:
            if row is rows[0] and NODE_NAMES.fullmatch(keys[0]):
                return row
            continue
        ends = next(iter(end_names(row.cells)), None)
        if not (ends or (given and set(given) <= set(keys))):
            continue
        labels = {cell for other in rows if other.line > row.line for cell in other.cells[:2]}
        earlier = [other for other in rows if other.line < row.line and other.filled == row.filled]
        if any(labels.intersection(filter(None, other.cells)) for other in earlier):
            continue  # what stands above it is edges, not titles
        if ends is None or ends[2] == 0 or row in remarks or (given and set(given) <= set(keys)):
            return row
        # Names such as node1 or u may just as well be nodes.
        stems = {_stem(label) for label in labels}
        if all(not other.cells[0] for other in earlier) and not any(
            _stem(row.cells[end]) in stems for end in ends[:2]
        ):
            return row
    return None


def _stem(label: str) -> str:
    """What labels of one series share: node1 and node7, or any two letters."""
    return (
        "letter"
        if len(label) == 1 and label.isalpha()
        else re.sub(r"([0-9]+|[A-Z]|_[a-z])$", "", label)
    )


def _count_titles(rows: list[Record], least_width: int) -> int:
    """The leading rows of prose that have not the shape of the table below."""
    width = _commonest([row.filled for row in reversed(rows)])
    count = 0
    for row, following in pairwise(rows[:TITLE_ROWS]):
        set_off = following.line > row.line + 1
        below = [other for other in rows[count + 1 :] if other.filled == width]
        over_numbers = all(
            NUMBER.fullmatch(cell) for other in below[1:] for cell in other.cells[:2]
        )
        wordy = not NUMBER.fullmatch(row.cells[0])
        sentence = row.filled == 1 and " " in row.cells[0]
        if row.filled == width or width < max(least_width, 2) or not wordy:
            break
        if not (set_off or sentence or (over_numbers and len(below) > 1)):
            break
        count += 1
    return count


def _stands_out(rows: list[Record], least_width: int) -> bool:
    """Whether the first row has words above columns of numbers, dates or codes."""
    first, body = rows[0].cells[: rows[0].filled], rows[1:]
    if not body:
        return False
    if (
        first[0] in ("", "Unnamed: 0") and len(first) >= least_width + 1
    ):  # the corner above row numbers or a matrix's row names
        return True
    if (
        not is_numeric(first[:1])
        and len(first) > 2
        and first[1 : len(body) + 1] == _column(body, 0)[: len(first)] != first[1:2]
    ):
        return all(
            is_numeric(row.cells[1:]) or set(row.cells[1:]) <= {"TRUE", "FALSE"} for row in body
        )  # a matrix with a name in its corner
    if first == [str(place) for place in range(len(first))] and not any(
        is_numeric(row.cells[:1]) or is_numeric(row.cells[1:2]) for row in body
    ):
        return True  # pandas' names for columns that have none
    worded = [
        place
        for place, cell in enumerate(first)
        if cell.lower() not in NO_VALUE
        and not (NUMBER.fullmatch(cell) or DATE.fullmatch(cell))
        and (is_numeric(cells := _column(body, place)) or all(map(DATE.fullmatch, cells)))
    ]
    unlike = [place for place, cell in enumerate(first) if _unlike(cell, _column(body, place))]
    worded = worded or unlike * (len(unlike) > 1)
    if not worded or any(map(NUMBER.fullmatch, first[:2])):
        return False
    if any(cell in row.cells[:2] for row in body for cell in first[:2]):
        return False
    return len(worded) >= least_width or worded[-1] >= 2 or len(body) >= 10


def _unlike(cell: str, below: list[str]) -> bool:
    """Whether a cell lacks the digit, or the capital, that each of many below it has."""
    traits = ("[0-9]", "^[A-Z]")
    return len(below) >= 10 and any(
        not re.search(trait, cell) and all(re.search(trait, other) for other in below)
        for trait in traits
    )


def _has_row_names(names: list[str], body: list[Record], lines: list[str]) -> bool:
    """R writes no name above its quoted row numbers, and a matrix may have no corner."""
    if not body or any(row.filled != len(names) + 1 for row in body):
        return False
    from_r = all(re.match(r'"[0-9]+"', lines[row.line - 1]) for row in body)
    return from_r or (_column(body, 0) == names[: len(body)] and len(body) >= min(len(names), 100))


def _column(rows: list[Record], place: int) -> list[str]:
    return [row.cells[place] if place < len(row.cells) else "" for row in rows]


def _commonest(values: list[int]) -> int:
    return Counter(values).most_common(1)[0][0]
