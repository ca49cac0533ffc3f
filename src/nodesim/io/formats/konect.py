"""KONECT's edge lists."""

import re

import polars as pl

from nodesim.errors import InputError
from nodesim.io.edges import UNWEIGHTED, Edges, Options, numbered, unused_weights
from nodesim.io.files import File
from nodesim.io.formats.tokens import Lines
from nodesim.io.table.cells import weights_in
from nodesim.runtime.text import counted

KONECT_BANNER = re.compile(r"%[ \t]*(sym|asym|bip)\b(.*)")


def read_konect(file: File, options: Options) -> Edges:
    """A banner with the kind of graph, perhaps the sizes, and rows of two ids and a weight."""
    text = file.text(options.encoding).lstrip("\ufeff")
    banner = KONECT_BANNER.match(text.lstrip())
    kind = banner[1] if banner else "sym"
    lines = Lines.of(
        text.replace(",", " ") if re.search(r"(?m)^\d+,\d", text[:9999]) else text, "%#"
    )
    if not len(lines):
        raise InputError("the file is empty: it has no rows")
    ends = [pl.Series(lines.column(end).integers()) for end in (0, 1)]
    loose = []
    if sizes := re.match(r"\s*%.*\n%[ \t]*(\d{1,18})[ \t]+(\d{1,18})[ \t]+(\d{1,18})\s", text):
        if len(lines) < int(sizes[1]):
            raise InputError(
                f"the header declares {sizes[1]} rows and there are {len(lines)}; "
                "the file may be cut short",
                2,
            )
        loose = [
            numbered(int(count), len(text), 2) for count in sizes.groups()[1 : 2 + (kind == "bip")]
        ]
    has_weights, weights, notes = bool((lines.counts > 2).any()), None, []
    if has_weights and banner and "dynamic" in banner[2]:
        loose = loose or [end.unique() for end in ends]
        kept = _standing(ends, lines, kind != "sym")
        ends, has_weights = [end.gather(kept) for end in ends], False
        notes.append(f"left out {counted(len(lines) - len(kept), 'row')} that a later one undoes")
    if options.weighted:
        if not has_weights:
            raise InputError(UNWEIGHTED)
        weights = weights_in(lines.column(2).text, lines.numbers, None, options.duplicates == "sum")
    notes += [unused_weights("the edge weights are")] if has_weights and weights is None else []
    return Edges("KONECT", ends, weights, None, loose, kind == "asym", kind == "bip", None, notes)


def _standing(ends: list[pl.Series], lines: Lines, ordered: bool) -> pl.Series:
    """The rows of a dynamic network that add an edge which no later row removes."""
    sign, time = (lines.column(place).numbers() for place in (2, 3))
    rows = pl.DataFrame({"u": ends[0], "v": ends[1], "sign": sign, "time": time}).with_row_index()
    if not ordered:
        rows = rows.with_columns(u=pl.min_horizontal("u", "v"), v=pl.max_horizontal("u", "v"))
    last = rows.sort("time", maintain_order=True).unique(["u", "v"], keep="last")
    return last.filter(pl.col("sign") > 0)["index"]
