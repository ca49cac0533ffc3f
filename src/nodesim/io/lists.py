"""The formats that are plain lists: adjacency lists, SIF, METIS and KONECT."""

import re

import numpy as np
import polars as pl

from nodesim.arrays import packed
from nodesim.errors import InputError
from nodesim.io.cells import labels_in, weights_in
from nodesim.io.edges import Edges, Options, numbered, unused_weights
from nodesim.io.files import File
from nodesim.io.tokens import Lines
from nodesim.labels import of_one_type

KONECT_BANNER = re.compile(r"%[ \t]*(sym|asym|bip)\b")
NO_WEIGHTS = "this file has no weights; load it without"


def read_adjlist(file: File, options: Options) -> Edges:
    """A node and then its neighbours."""
    text = file.text(options.encoding)
    first_row = re.search(r"(?m)^[^#%\n].*", text)
    sep = options.sep or (
        "," if first_row and re.match(r"[^\s,]+,\S|\S+,\s+\S+(,|$)", first_row[0]) else " "
    )
    return _neighbour_lists("adjacency list", _lines(text, sep, options), 1, options)


def read_sif(file: File, options: Options) -> Edges:
    """A node, a kind of interaction and the partners. Only with tabs can names hold spaces."""
    text = file.text(options.encoding)
    lines = _lines(text, options.sep or ("\t" if re.search(r"\S *\t+ *\S", text) else " "), options)
    if (short := lines.counts == 2).any():
        cause = "a SIF line needs a node alone, or a node, an interaction and a partner"
        raise InputError(cause, int(lines.numbers[short.argmax()]))
    return _neighbour_lists("SIF", lines, 2, options)


def _lines(text: str, sep: str, options: Options) -> Lines:
    # A mark that also starts a name further along a line is no comment.
    marks = (
        [mark for mark in "#%" if not re.search(rf"(?m)^[^#%\n].*[\t ,]{mark}\S", text)]
        if "#" in text or "%" in text
        else []
    )
    return Lines.of(text, "".join(marks) if options.comments is None else options.comments, sep=sep)


def _neighbour_lists(format: str, lines: Lines, first: int, options: Options) -> Edges:
    if not len(lines):
        raise InputError("the file is empty: it has no rows")
    if options.weighted:
        raise InputError(NO_WEIGHTS)
    rows, partners = lines.rest(first)
    owners, partners_named = of_one_type(
        [labels_in(lines.column(0).text), labels_in(partners.text)]
    )
    ends = [owners.gather(rows), partners_named]
    if partners_named.has_nulls():  # a cell of spaces between two separators
        ends = [end.filter(partners_named.is_not_null()) for end in ends]
    return Edges(format, ends, loose=[owners.drop_nulls()])


def read_metis(file: File, options: Options) -> Edges:
    """Sizes, and then on line i the neighbours of node i, which may have none."""
    text = file.text(options.encoding)
    lines = Lines.of(text, "%", keep_blank=True)
    lines = lines[int((lines.counts > 0).argmax()) :] if len(lines) else lines
    count, n_edges, code, n_node_weights = (*lines.header(2), 0, 0)[:4]
    top, body = int(lines.numbers[0]), lines[1:]
    nodes = numbered(count, len(text), top)
    if code not in (0, 1, 10, 11, 100, 101, 110, 111) or not 0 <= n_node_weights < 2**20:
        raise InputError('this is no METIS header; for a list of edges, use format="table"', top)
    if body.counts[count:].any():
        cause = f'there are more lines than the {count} nodes; for edges, use format="table"'
        raise InputError(cause, int(body.numbers[count + (body.counts[count:] > 0).argmax()]))
    first, step = code // 100 + code // 10 % 10 * max(n_node_weights, 1), 1 + code % 10
    if (odd := np.maximum(body.counts - first, 0) % step != 0).any():
        raise InputError("a neighbour has no weight", int(body.numbers[odd.argmax()]))
    rows, listed = body.rest(first, step)
    partners = listed.places(count)
    whole = (len(rows) + np.count_nonzero(rows == partners)) / 2
    # Some writers count both ends of an edge; then at least every node must have its line.
    if n_edges != whole and (n_edges != len(rows) or len(body) < count):
        raise InputError(
            f"the header declares {n_edges:,} edges and the lists hold {len(rows):,} ends; "
            "the file may be cut short",
            top,
        )
    if options.weighted and step == 1:
        raise InputError(NO_WEIGHTS)
    # Each edge stands under both its nodes. Only an exact mirror image is dropped.
    weights = None
    if options.weighted:
        weights = weights_in(body.rest(first + 1, step)[1].text, listed.lines, None)
    forward, backward = packed(rows, partners), packed(partners, rows)
    ours, theirs = np.argsort(forward), np.argsort(backward)
    mirrored = np.array_equal(forward[ours], backward[theirs])
    mirrored = mirrored and (weights is None or np.array_equal(weights[ours], weights[theirs]))
    kept = (rows <= partners) | (not mirrored)
    notes = [unused_weights("the edge weights are")] if step == 2 and weights is None else []
    ends = [rows[kept].astype(np.uint32), partners[kept]]
    return Edges(
        "METIS", ends, None if weights is None else weights[kept], nodes, arcs=False, notes=notes
    )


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
    has_weights, weights = bool((lines.counts > 2).any()), None
    if options.weighted:
        if not has_weights:
            raise InputError(NO_WEIGHTS)
        weights = weights_in(lines.column(2).text, lines.numbers, None)
    notes = [unused_weights("the edge weights are")] if has_weights and weights is None else []
    return Edges("KONECT", ends, weights, None, loose, kind == "asym", kind == "bip", None, notes)
