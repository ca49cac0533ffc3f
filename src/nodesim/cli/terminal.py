"""Standard output: a short table for a person, and complete CSV for a program."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import accumulate
from typing import Any

import polars as pl

from nodesim.io.writers import write_delimited
from nodesim.runtime.text import printable

SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_ITEMS, CELL_WIDTH = 30, 12, 8, 70
FOLDED_WIDTH = 10


def print_table(batches: Iterable[pl.DataFrame], whole: bool = False) -> None:
    if whole or not sys.stdout.isatty():
        with suppress(BrokenPipeError):  # the reader, such as head, has seen enough
            write_delimited(batches, sys.stdout.buffer)
            sys.stdout.flush()
        return
    held: list[pl.DataFrame] = []
    for batch in batches:
        held.append(batch)
        if sum(map(len, held)) > SHOWN_ROWS:
            break
    getattr(batches, "close", lambda: None)()
    _show(pl.concat(held))


def _show(frame: pl.DataFrame) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(highlight=False)
    shown = frame[:SHOWN_ROWS, :SHOWN_COLUMNS]
    if _fitting(shown, console.width) < shown.width and shown.columns[0] == "source":
        from nodesim.families.registry import MEASURES

        shown = shown.rename({m.name: m.aliases[0] for m in MEASURES if m.aliases}, strict=False)
    shown = shown[:, : max(_fitting(shown, console.width), 2)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, dtype in shown.schema.items():
        title, is_number = Text(printable(name, CELL_WIDTH)), dtype.is_numeric()
        justify: Any = "right" if is_number else "left"
        table.add_column(title, justify=justify, overflow="fold", no_wrap=is_number)
    for row in shown.iter_rows():
        table.add_row(*(Text(_cell(value)) for value in row))
    console.print(table)
    if shown.shape != frame.shape:
        console.print("… there is more; -o FILE or a pipe gets all of it", style="dim")
    elif frame.is_empty():
        console.print("no rows", style="dim")


def _fitting(frame: pl.DataFrame, room: int) -> int:
    """The columns that fit. Text may fold, but a number that is cut in two reads as two."""
    return sum(end <= room + 2 for end in accumulate(_least_width(c) + 2 for c in frame))


def _least_width(column: pl.Series) -> int:
    width = max(len(text) for text in [column.name, *map(_cell, column)])
    return width if column.dtype.is_numeric() else min(width, FOLDED_WIDTH)


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value[:SHOWN_ITEMS])) + ", …" * (len(value) > SHOWN_ITEMS)
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or 1e-3 <= abs(value) < 1e9 else f"{value:.3e}"
    return "" if value is None else printable(value, CELL_WIDTH)
