"""Lists of neighbours: adjacency lists and SIF."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from nodesim.errors import InputError
from nodesim.graph.labels import of_one_type
from nodesim.io.edges import UNWEIGHTED, Edges, Options
from nodesim.io.files import File
from nodesim.io.formats.edge_rows import read_table
from nodesim.io.formats.tokens import Lines
from nodesim.io.table.cells import labels_in, weights_in
from nodesim.io.table.records import weight_in


def read_adjlist(file: File, options: Options) -> Edges:
    """A node and then its neighbours."""
    text = file.text(options.encoding)
    if options.comments is None:  # NetworkX starts a file with its command line and the time
        text = re.sub(r"\A#.*\n# GMT .*", "\n", text)
        text = re.sub(r"(?m)^#([ \t].*)?$|[ \t]#[ \t].*$", "", text)
    if "}\n" in text and re.fullmatch(r"(\s*+\S+\s\d+(\n\S+\s\{.*\})*+)++\s*", text):
        return _multiline(text, options)
    rows = re.findall(r"(?m)^[^#%\n].*", text[:100_000])[:100]
    sep = options.sep or " "
    if options.sep is None and rows:
        if all(re.fullmatch(r"([^\s:]+:)+[^\s:]*", row) for row in rows):
            sep = ":" if any(row.endswith(":") or row.count(":") > 1 for row in rows) else sep
        elif all(re.match(r"[^\s:]+ ?:(\s|$)", row) for row in rows):
            text = re.sub(r"(?m)^([^\s:]+) ?:|,(?=\s)|(?<=\d),", r"\1 ", text)
        elif re.match(r"[^\s,]+,\S|\S+,\s+\S+(,|$)", rows[0]):
            sep = ","
    return _neighbour_lists("adjacency list", _lines(text, sep, options), 1, options)


def _multiline(text: str, options: Options) -> Edges:
    """NetworkX's other form: a node and its degree, then a line for each neighbour."""
    owners: list[str] = []
    sources, targets, weights, numbers = [], [], [], []
    for number, line in enumerate(text.split("\n"), 1):
        if words := line.split(options.sep):
            if line.endswith("}") and owners:
                sources.append(owners[-1])
                targets.append(words[0])
                weights.append(weight_in(line))
                numbers.append(number)
            else:
                owners.append(words[0])
    *ends, nodes = of_one_type([labels_in(pl.Series(it)) for it in (sources, targets, owners)])
    used = weights_in(pl.Series(weights), np.array(numbers), None) if options.weighted else None
    return Edges("adjacency list", ends, used, loose=[nodes])


def read_sif(file: File, options: Options) -> Edges:
    """A node, a kind of interaction and the partners. Only with tabs can names hold spaces."""
    text = file.text(options.encoding)
    if text.startswith("PARTICIPANT_A\t"):  # Pathway Commons: a table, and below it one of nodes
        table = text.partition("\nPARTICIPANT\t")[0] + "\n"
        return read_table(iter([table.encode()]), replace(options, source=0, target=2))
    text = re.sub(r"\Asource\t\w+\ttarget\n", "\n", text)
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
        raise InputError(UNWEIGHTED)
    rows, partners = lines.rest(first)
    owners, partners_named = of_one_type(
        [labels_in(lines.column(0).text), labels_in(partners.text)]
    )
    ends = [owners.gather(rows), partners_named]
    if partners_named.has_nulls():  # a cell of spaces between two separators
        ends = [end.filter(partners_named.is_not_null()) for end in ends]
    return Edges(format, ends, loose=[owners.drop_nulls()])
