"""A split that the user gives: lists of positives and of negatives."""

from collections import Counter
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, InputError, quoted
from nodesim.evaluation.ranks import Ends
from nodesim.graph.frozen import Graph
from nodesim.io.load import load
from nodesim.io.pair_lists import PairSource
from nodesim.kernels.arrays import NO_NODE, Flags, packed, unpacked
from nodesim.runtime.text import counted
from nodesim.scoring.pairs import edge_weights
from nodesim.scoring.scorer import Scorer


def given_split(scorer: Scorer, test: Any, negatives: Any) -> tuple[Graph, Ends, Ends | None]:
    """The training graph with any nodes that only the lists have, and the lists in its numbers."""
    train, sides = scorer.graph, ("source", "target") if scorer.graph.bipartite else (None, None)
    lists = []
    for pairs in (test, negatives)[: 1 + (negatives is not None)]:
        source = PairSource.on(train.labels, pairs, one_class=True)
        lists.append(ends := source.whole())
        unknown = [train.find(end, side) == NO_NODE for end, side in zip(ends, sides, strict=True)]
        new = [end.filter(flags) for end, flags in zip(ends, unknown, strict=True)]
        if len(new[0]) or len(new[1]):
            _doubt_new_nodes(train, source, new, unknown[0] & unknown[1])
            train = load(train, nodes={"source": new[0], "target": new[1]})
    numbered = [(train.require(s, sides[0]), train.require(t, sides[1])) for s, t in lists]

    if negatives is not None:
        starts, stops = numbered[1]
        numbered[1] = starts[starts != stops], stops[starts != stops]
    starts, stops = numbered[0]
    if (linked := edge_weights(train.outgoing, starts, stops) > 0).any():
        row = int(linked.argmax())
        raise ArgumentError(
            f"the test edge {quoted(lists[0][0][row])} – {quoted(lists[0][1][row])} is in the "
            "training graph too; remove it there, or make both with split"
        )
    if not train.directed and not train.bipartite:
        starts, stops = np.minimum(starts, stops), np.maximum(starts, stops)
    starts, stops = unpacked(np.unique(packed(starts, stops)[starts != stops]))
    if not len(starts) or not len(numbered[-1][0]):
        raise ArgumentError("test and negatives each need at least one pair of different nodes")
    positives, listed = (
        (starts.copy(), stops.copy()),
        numbered[1] if negatives is not None else None,
    )
    if scorer.side == "target":
        positives, listed = positives[::-1], listed and listed[::-1]
    return train, positives, listed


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
    source.tell(f"took {counted(len(uses), 'node')} that the graph lacks as isolated")
