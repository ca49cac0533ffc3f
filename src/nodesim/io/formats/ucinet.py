"""UCINET's DL: matrices, edge lists and node lists. Only igraph, under the GPL, has a reader."""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.errors import InputError, quoted
from nodesim.io.edges import Edges, Options, numbered
from nodesim.io.files import File
from nodesim.io.formats.tokens import Words
from nodesim.io.matrices import from_entries
from nodesim.io.table.cells import labels_in

SECTION = re.compile(
    r"(?im)\b(?:(row|col|column|matrix|level)\s+)?(labels(?:\s+embedded|\s*:)|data\s*:)\s*:?"
)
SETTING = re.compile(r"(?i)\b(n|nr|nc|nm|format|diagonal)\b[\s=:,]*(\w+)")
WORD = re.compile(r'"([^"\n]*)"|([^\s,]+)')
SHAPES = {
    "fm": "fullmatrix",
    "uh": "upperhalf",
    "lh": "lowerhalf",
    "el": "edgelist",
    "nl": "nodelist",
}
DataRows = list[tuple[int, list[str]]]  # each line's number and words


def read_dl(file: File, options: Options) -> Edges:
    text = file.text(options.encoding)
    data = re.search(r"(?i)\bdata\s*:", text)
    if not data:
        raise InputError("there is no DATA: line")
    top, *parts = SECTION.split(text[: data.start()])
    listed, embedded = {}, set[str]()
    for which, keyword, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        side = (which or "both").lower()[:3]
        labels, *rest = re.split(r"(?im)^(?=\s*(?:format|diagonal)\b)", body, maxsplit=1)
        if "embedded" in keyword.lower() or labels.strip().lower() == "embedded":
            embedded |= {"row", "col"} if side == "bot" else {side}
            top += body
        else:
            listed[side], top = _words(labels), top + "".join(rest)
    given = {key.lower(): value.lower() for key, value in SETTING.findall(top)}
    sizes = [given.get(key, given.get("n", "")) for key in ("nr", "nc")]
    if not all(re.fullmatch("[0-9]{1,18}", size) for size in sizes):
        raise InputError("the header needs N=, or NR= and NC=", 1)
    if given.get("nm", "1") != "1":
        raise InputError("the file holds several matrices; export one of them", 1)
    form = re.fullmatch(r"(\D+)([12]?)", given.get("format", "fm"))
    shape = SHAPES.get(form[1], form[1]) if form else ""
    if not form or shape not in SHAPES.values():
        raise InputError(f"the format {quoted(given['format'])} is not read; export an edge list")

    names = [numbered(int(size), len(text), 1) for size in sizes]
    for place, side in enumerate(("row", "col")):
        if labels := listed.get(side, listed.get("bot")):
            names[place] = _named(labels, len(names[place]))
    first_line = text.count("\n", 0, data.end()) + 1
    lines = enumerate(text[data.end() :].split("\n"), first_line)
    rows = [(number, words) for number, line in lines if (words := _words(line)) not in ([], ["!"])]
    two_mode = form[2] == "2" or "n" not in given
    if shape.endswith("list"):
        entries = _from_lists(rows, shape, names, embedded, two_mode)
    else:
        entries = _from_matrix(rows, shape, names, embedded, given.get("diagonal") != "absent")
    arcs = not shape.endswith("half")
    return from_entries("UCINET DL", entries, names[: 1 + two_mode], options, arcs)


def _words(text: str) -> list[str]:
    return [within or bare for within, bare in WORD.findall(text)]


def _named(labels: list[str], count: int) -> pl.Series:
    names = labels_in(pl.Series(labels, dtype=pl.String))
    if names.has_nulls() or not names.n_unique() == len(names) == count:
        raise InputError(
            f"{count:,} different labels are needed, and there are {names.n_unique():,}"
        )
    return names


def _column(cells: list[tuple[int, str]]) -> Words:
    text = pl.Series([word for _, word in cells], dtype=pl.String)
    return Words(text, np.array([line for line, _ in cells], np.int64))


def _from_lists(
    rows: DataRows, shape: str, names: list[pl.Series], embedded: set[str], two_mode: bool
) -> tuple[NDArray, NDArray, NDArray]:
    """Embedded labels are put into `names`."""
    last = 2 if shape == "edgelist" else None
    pairs = [(line, words, other) for line, words in rows for other in words[1:last]]
    ends = [[(line, words[0]) for line, words, _ in pairs], [(line, v) for line, _, v in pairs]]
    places = []
    for place, side in enumerate(("row", "col")):
        if side not in embedded:
            places.append(_column(ends[place]).places(len(names[place])))
            continue
        span = slice(place, last if place else 1) if two_mode else slice(last)
        declared = names[place].to_list() if names[place].dtype == pl.String else []
        labels = list(dict.fromkeys([*declared, *(w for _, words in rows for w in words[span])]))
        if len(labels) > len(names[place]):
            raise InputError(f"the header declares {len(names[place]):,} nodes, and more are named")
        names[place], number = _named(labels, len(labels)), {w: i for i, w in enumerate(labels)}
        places.append(np.array([number[word] for _, word in ends[place]], np.uint32))
    values = [(line, words[2] if last and len(words) > 2 else "1") for line, words, _ in pairs]
    return places[0], places[1], _column(values).numbers()


def _from_matrix(
    rows: DataRows, shape: str, names: list[pl.Series], embedded: set[str], diagonal: bool
) -> tuple[NDArray, NDArray, NDArray]:
    cells = [(line, word) for line, words in rows for word in words]
    height, width = map(len, names)
    if "col" in embedded:
        names[1], cells = _named([word for _, word in cells[:width]], width), cells[width:]
    if height * (width - 1) > 2 * len(cells):
        raise InputError("the matrix has too few values; the file may be cut short")
    i, j = np.indices((height, width), sparse=True)
    filled = {"upperhalf": i <= j, "lowerhalf": i >= j}.get(shape, True) & (diagonal | (i != j))
    lengths = filled.sum(axis=1) + ("row" in embedded)
    if lengths.sum() != len(cells):
        raise InputError(f"the matrix needs {lengths.sum():,} entries, and has {len(cells):,}")
    if "row" in embedded:
        starts = set((np.cumsum(lengths) - lengths).tolist())
        names[0] = _named([cells[start][1] for start in sorted(starts)], height)
        cells = [cell for place, cell in enumerate(cells) if place not in starts]
    starts_at, ends_at = np.nonzero(filled)
    return starts_at, ends_at, _column(cells).numbers()
