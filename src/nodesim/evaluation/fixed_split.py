"""A split that the user gives: lists of positives and of negatives."""

import os
from collections import Counter
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.errors import ArgumentError, InputError, located, quoted, tell
from nodesim.evaluation.ranks import Ends
from nodesim.graph.frozen import Graph
from nodesim.io.edges import Options
from nodesim.io.files import File
from nodesim.io.formats import format_of
from nodesim.io.formats.binary_matrices import arrays_in
from nodesim.io.load import load
from nodesim.io.pair_lists import PairSource
from nodesim.kernels.arrays import NO_NODE, Flags, packed, unpacked
from nodesim.runtime.text import counted
from nodesim.scoring.pairs import edge_weights
from nodesim.scoring.scorer import Scorer


def given_split(scorer: Scorer, test: Any, negatives: Any) -> tuple[Graph, Ends, Ends | None]:
    """The training graph with any nodes that only the lists have, and the lists in its ids."""
    train, sides = scorer.graph, ("source", "target") if scorer.graph.bipartite else (None, None)
    lists, own_rows = [], _per_positive(negatives)
    negatives = (
        negatives if own_rows is None else pl.DataFrame(own_rows.reshape(-1, 2), orient="row")
    )
    for pairs in (test, negatives)[: 1 + (negatives is not None)]:
        source = PairSource.on(train.labels, pairs, one_class=True)
        lists.append(ends := source.whole())
        unknown = [train.find(end, side) == NO_NODE for end, side in zip(ends, sides, strict=True)]
        new = [end.filter(flags) for end, flags in zip(ends, unknown, strict=True)]
        if len(new[0]) or len(new[1]):
            _doubt_new_nodes(train, source, new, unknown[0] & unknown[1])
            train = load(train, nodes={"source": new[0], "target": new[1]})
    numbered = [(train.require(s, sides[0]), train.require(t, sides[1])) for s, t in lists]

    starts, stops = numbered[0]
    if (linked := edge_weights(train.outgoing, starts, stops) > 0).any():
        row = int(linked.argmax())
        raise ArgumentError(
            f"the test edge {quoted(lists[0][0][row])} – {quoted(lists[0][1][row])} is in the "
            "training graph too; remove it there, or make both with split"
        )
    if own_rows is not None:
        if len(own_rows) != len(starts):
            raise ArgumentError(
                f"negatives has {len(own_rows):,} rows and test has {len(starts):,}; give one row "
                "for each positive, in their order"
            )
        numbered[1] = (
            numbered[1][0].reshape(len(starts), -1),
            numbered[1][1].reshape(len(starts), -1),
        )
    else:
        if not train.directed and not train.bipartite:
            starts, stops = np.minimum(starts, stops), np.maximum(starts, stops)
        starts, stops = unpacked(np.unique(packed(starts, stops)[starts != stops]))
    if not len(starts) or not np.not_equal(*numbered[-1]).any():
        raise ArgumentError("test and negatives each need at least one pair of different nodes")
    positives, listed = (
        (starts.copy(), stops.copy()),
        numbered[1] if negatives is not None else None,
    )
    if scorer.side == "target":
        positives, listed = positives[::-1], listed and listed[::-1]
    return train, positives, listed


def _per_positive(negatives: Any) -> NDArray | None:
    """The P×N×2 array, if `negatives` is one or names a file with one."""
    file = negatives.file if isinstance(negatives, PairSource) else None
    if isinstance(negatives, str | os.PathLike):
        file = File(negatives)
    if file is not None:
        with file.blamed():
            if format_of(file, Options()) != "numpy":
                return None
            negatives, *others = arrays_in(file).values()
            if others or negatives.ndim != 3:
                raise InputError("it must hold one array, of positives × negatives × 2")
    if not hasattr(negatives, "__array__") or np.ndim(negatives) != 3:
        return None
    if np.shape(negatives)[2] != 2:
        raise ArgumentError(f"negatives must be P×N×2, and it has the shape {np.shape(negatives)}")
    return np.asarray(negatives)


def _doubt_new_nodes(train: Graph, source: PairSource, new: list[pl.Series], both: Flags) -> None:
    """A node that only a list names is isolated, unless it looks like a slip."""
    uses, file = Counter([*new[0], *new[1]]), source.file.name if source.file else None
    if source.headless and both[0] and both.sum() == 1 < len(both):
        first, second = new[0][0], new[1][0]
        if isinstance(first, str) and uses[first] == uses[second] == 1:
            raise InputError(
                f"neither {quoted(first)} nor {quoted(second)} is in the graph, so the first row "
                "may be a header; start the file with the names source and target",
                file=file,
            )
    note = f"took {counted(len(uses), 'node')} that the graph lacks as isolated"
    tell(located(f"{note}, such as {quoted(next(iter(uses)))}", file, None))
