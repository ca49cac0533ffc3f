"""METIS graphs."""

import numpy as np

from nodesim.errors import InputError
from nodesim.io.edges import UNWEIGHTED, Edges, Options, numbered, unused_weights
from nodesim.io.files import File
from nodesim.io.formats.tokens import Lines
from nodesim.io.table.cells import weights_in
from nodesim.kernels.arrays import packed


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
        raise InputError(UNWEIGHTED)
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
