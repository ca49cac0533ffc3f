"""Tables for a document: Markdown and LaTeX. Users' text is escaped, so it stays text."""

import re
from collections.abc import Iterable
from typing import Any

import polars as pl

from nodesim.errors import OutputError
from nodesim.runtime.text import printable

MOST_ROWS = 10_000
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": "$<$", ">": "$>$", "|": "$|$", "±": r"$\pm$", "[": "{[}", "*": "{*}"}
# The file compiles as it is, and also under \input, where a class has already defined \section.
_OPENING = (
    r"\ifdefined\section\else\documentclass{article}\begin{document}"
    r"\def\nodesimend{\end{document}}\fi"
)
_CLOSING = r"\csname nodesimend\endcsname"


def typeset(batches: Iterable[pl.DataFrame], suffix: str) -> str:
    """Batches with other columns than the last start a new table."""
    tables: list[list[tuple[Any, ...]]] = []
    for batch in batches:
        if not tables or tables[-1][0] != tuple(batch.columns):
            tables.append([tuple(batch.columns)])
        if len(tables[-1]) + len(batch) > MOST_ROWS:
            raise OutputError(f"a {suffix} table holds {MOST_ROWS:,} rows; write .csv or .parquet")
        tables[-1] += batch.rows()
    if suffix == ".md":
        return "\n".join(map(_markdown, tables))
    return "\n".join([_OPENING, *map(_latex, tables), _CLOSING, ""])


def _text(value: Any) -> str:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else printable(value)


def _markdown(rows: list[tuple[Any, ...]]) -> str:
    marks = r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])"
    cells = [[re.sub(marks, r"\\\g<0>", _text(value)) for value in row] for row in rows]
    cells.insert(1, ["---"] * len(rows[0]))
    return "".join(f"| {' | '.join(row)} |\n" for row in cells)


def _latex(rows: list[tuple[Any, ...]]) -> str:
    def cell(value: Any) -> str:
        marks = r"[\\~^<>|±\[*#$%&_{}]"
        return re.sub(marks, lambda mark: _LATEX.get(mark[0], "\\" + mark[0]), _text(value))

    header, *body = (" & ".join(map(cell, row)) + r" \\" for row in rows)
    opening = r"\begin{tabular}{l" + "r" * (len(rows[0]) - 1) + "}"
    return "\n".join([opening, r"\hline", header, r"\hline", *body, r"\hline", "\\end{tabular}\n"])
