"""Pajek networks and projects. NetworkX misreads the list sections, and igraph is under the GPL."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from nodesim.errors import InputError, quoted
from nodesim.io.attributed import unescaped
from nodesim.io.edges import Edges, Options, choose_labels, numbered, unused_weights
from nodesim.io.files import File
from nodesim.io.formats.tokens import Lines, Words
from nodesim.io.matrices import from_entries
from nodesim.io.table.cells import NUMBER, weights_in
from nodesim.kernels.arrays import Floats, Ids

MARKER = re.compile(r"\n[ \t]*\*([A-Za-z]+)(.*)")
VERTEX = r'^\s*(\S+)(?:\s+(?:"(.*?)"(?:\s|$)|(\S+)))?'
LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
OTHER_DATA = ("partition", "vector", "permutation", "cluster", "hierarchy")


class Section(NamedTuple):
    name: str
    arguments: list[str]
    line: int
    body: str

    def lines(self) -> Lines:
        return Lines.of(self.body, "%#", self.line)


def read_pajek(file: File, options: Options) -> Edges:
    text = file.text(options.encoding)
    vertices, links, notes = _first_network(text)
    sizes = Words(
        pl.Series(vertices.arguments[:1] or [None], dtype=pl.String), np.array([vertices.line])
    )
    ids = numbered(int(sizes.integers()[0]), len(text), vertices.line)
    n_sources = None
    if re.fullmatch("[0-9]{1,18}", "".join(vertices.arguments[1:2])) and int(vertices.arguments[1]):
        n_sources = int(vertices.arguments[1])
        if n_sources > len(ids):
            raise InputError("the first mode has more vertices than the network", vertices.line)
    nodes, naming = choose_labels(ids, _names(vertices, len(ids)), options, n_sources)

    parts = [_links(section, len(ids), n_sources, options) for section in links]
    parts.append((np.empty(0, np.uint32), np.empty(0, np.uint32), np.empty(0)))
    starts, ends, weights = map(np.concatenate, zip(*parts, strict=True))
    if [section.name for section in links] == ["matrix"] and n_sources is None:
        edges = from_entries("Pajek", (starts, ends, weights), [nodes], options, arcs=True)
        edges.notes += notes + naming
        return edges
    kinds = [not section.name.startswith("edges") for section in links]
    arcs = np.repeat(np.array([*kinds, False]), [len(part[0]) for part in parts])
    if not options.weighted and (weights != 1).any():
        notes.append(unused_weights("the line values are"))
    used = weights if options.weighted else None
    two_mode = n_sources is not None
    return Edges(
        "Pajek", [starts, ends], used, nodes, [], arcs, two_mode, n_sources, notes + naming
    )


def _sections(text: str) -> Iterator[Section]:
    text = "\n" + text
    markers, line, counted_to = list(MARKER.finditer(text)), 0, 0
    for marker, following in zip(markers, [*markers[1:], None], strict=False):
        line += text.count("\n", counted_to, marker.end())
        counted_to = marker.end()
        body = text[marker.end() : following.start() if following else None]
        yield Section(marker[1].lower(), marker[2].split(), line, body)


def _first_network(text: str) -> tuple[Section, list[Section], list[str]]:
    vertices, links, in_other_data = None, [], False
    for section in _sections(text):
        if section.name in OTHER_DATA:
            in_other_data = True
        elif section.name == "network" or (section.name == "vertices" and not in_other_data):
            if vertices is not None:
                return vertices, links, ["the file holds several networks; read the first"]
            vertices, in_other_data = section if section.name == "vertices" else None, False
        elif section.name in LINKS and vertices is not None:
            links.append(section)
        elif not in_other_data and section.name not in ("description", "end"):
            cause = "comes before *Vertices" if section.name in LINKS else "is no Pajek section"
            raise InputError(f"{quoted('*' + section.name)} {cause}", section.line)
    if vertices is None:
        raise InputError('there is no *Vertices line; for a list of edges, use format="table"')
    return vertices, links, []


def _names(vertices: Section, count: int) -> pl.Series | None:
    lines = vertices.lines()
    if not len(lines):
        return None
    places = lines.column(0).places(count)
    rows = pl.Series(vertices.body.split("\n")).gather(lines.numbers - vertices.line)
    _, within, bare = rows.str.extract_groups(VERTEX).struct.unnest()
    picks = pl.repeat(None, count, dtype=pl.UInt32, eager=True).scatter(
        places, np.arange(len(places))
    )
    names = within.fill_null(bare)
    if "&#" in vertices.body:
        names = pl.Series([name and unescaped(name) for name in names], dtype=pl.String)
    return names.gather(picks)


def _links(
    section: Section, count: int, n_sources: int | None, options: Options
) -> tuple[Ids, Ids, Floats]:
    lines = section.lines()
    if section.name == "matrix":
        height, first = (count, 0) if n_sources is None else (n_sources, n_sources)
        cells = lines.rest(0)[1]
        if len(cells.text) != height * (count - first):
            cause = f"the matrix needs {height} × {count - first} values, and has {len(cells.text)}"
            raise InputError(cause, section.line)
        values = weights_in(cells.text, cells.lines, None) if options.weighted else cells.numbers()
        rows, columns = np.divmod(np.flatnonzero(values), max(count - first, 1))
        return rows.astype(np.uint32), (columns + first).astype(np.uint32), values[values != 0]
    if lines.words.str.ends_with(":").any():  # "2:" before a line gives its relation
        tagged = lines.column(0).text.str.ends_with(":").to_numpy()
        lines = Lines(lines.words, lines.starts + tagged, lines.counts - tagged, lines.numbers)

    def places(words: Words) -> Ids:  # a minus sign only changes how the line is drawn
        return Words(words.text.str.strip_prefix("-"), words.lines).places(count)

    starts = places(lines.column(0))
    if section.name.endswith("list"):
        rows, listed = lines.rest(1)
        return starts[rows], places(listed), np.ones(len(rows))
    # A third word is the value unless it starts the drawing options. The default is 1.
    third = lines.column(2).text
    if not options.weighted:
        weights = third.cast(pl.Float64, strict=False).fill_null(1).to_numpy()
    else:
        is_value = third.str.contains(f"(?i)^({NUMBER.pattern}|-?inf|nan?)$").fill_null(False)
        weights = weights_in(third.set(~is_value, "1"), lines.numbers, None)
    return starts, places(lines.column(1)), weights
