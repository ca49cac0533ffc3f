"""`profiles`, `node_features` and `roles`: the tables that describe nodes' positions."""

from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, quoted, whole_number
from nodesim.families.entropy.medoids import k_medoids
from nodesim.families.entropy.profiles import Profiled, profiled
from nodesim.families.registry import find_measure
from nodesim.families.structure.description import described, steps
from nodesim.graph.frozen import Graph
from nodesim.io.load import as_graph
from nodesim.kernels.arrays import Ids, inverse, ranges
from nodesim.queries.nodes import ids_in, ids_of, node_frame
from nodesim.runtime import bulk
from nodesim.runtime.bulk import within_threads
from nodesim.runtime.forking import as_lists, sort_order
from nodesim.runtime.runner import Runner
from nodesim.runtime.text import counted
from nodesim.scoring.binding import checked_side

TRAITS = {  # in words, if low and if high
    ("degree", 0): ("few links", "many links"),
    ("clustering", 0): ("neighbours seldom linked to each other", "a tightly knit neighbourhood"),
    ("degree", 1): ("neighbours with few links", "next to hubs"),
    ("core", 2): ("far out at the rim", "close to the dense core"),
}


@within_threads
def profiles(
    g: Any,
    nodes: Any = None,
    *,
    unknown: str = "error",
    show: Any = None,
    side: str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Each node's profile: `node, degree, profile`.

    A profile is the degrees of the node and its neighbours, from high to low, over their sum.
    In a bipartite graph `nodes` are on `side`, by default "source".

    Examples:
        >>> nodesim.profiles([(1, 2), (2, 3)], [2]).rows()
        [(2, 2, [0.5, 0.25, 0.25])]
    """
    Runner.of(threads, progress)
    graph = as_graph(g)
    side = None if side is None and nodes is None else checked_side(graph, side)
    ids, held = ids_of(graph, nodes, side, unknown=unknown), profiled(graph)
    offsets, groups = held.profiles.offsets, held.group_of[ids]
    lengths = np.diff(offsets)[groups]
    shares = pl.Series("profile", held.profiles.shares[ranges(offsets[groups], lengths)])
    return node_frame(
        graph, ids, [*_node_columns(graph, held, ids), as_lists(shares, lengths)], show
    )


@within_threads
def node_features(
    g: Any, *, show: Any = None, threads: int | None = None, progress: bool | None = None
) -> pl.DataFrame:
    """Describe each node's position by numbers that a linear model can use as they are.

    A count x is given as ln(1 + x). A column that ends in `_hop1` or `_hop2` is the mean of that
    quantity after one or two steps of a walk, and one in `_max1` its greatest among the neighbours.
    A value depends only on the node's component.

    Returns:
        The table `node`, `side` if there are sides, and the features, in the order of `g.nodes`.

    Examples:
        >>> nodesim.node_features([(1, 2), (2, 3), (3, 1), (3, 4)])["clustering"].round(2).to_list()
        [1.0, 1.0, 0.33, 0.0]
    """
    graph = as_graph(g)
    ids, named = graph.ids(), list(described(graph))
    rows = ids.astype(np.int64)
    take = bulk.for_each if len(rows) > bulk.STEP // 8 else map
    columns = take(lambda column: pl.Series(column[0], column[1].take(rows)), named)
    return node_frame(graph, ids, [it for it in (graph.sides, *columns) if it is not None], show)


@within_threads
def roles(
    g: Any,
    *,
    classes: int | None = None,
    measure: Any = "relative_entropy",
    seed: int = 0,
    show: Any = None,
    side: str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Rank nodes from the most typical to the least, or group them into roles.

    Args:
        g: A `Graph`, or anything that `load` takes.
        classes: Also group the nodes into this many roles: adds `role` and `exemplar`.
        measure: "relative_entropy", or "structure", which sees further and needs `classes`.
        show: Add these columns of the node table.
        seed: Of the grouping's random start.
        side: In a bipartite graph, compare only the nodes of this side.

    Returns:
        The table `node, degree`; by relative entropy also `similarity_sum, rank, twin_group`,
        where nodes with equal profiles share a group; and with `classes` also `role, exemplar`.

    Examples:
        >>> nodesim.roles([(0, 1), (0, 2), (0, 3)], classes=2)["node", "role"].rows()
        [(1, 1), (2, 1), (3, 1), (0, 2)]
    """
    Runner.of(threads, progress)
    graph, seed = as_graph(g), whole_number("seed", seed, least=0)
    if seed and classes is None:
        raise ArgumentError("seed= applies only with classes=")
    held = find_measure(measure).descriptions(graph)
    if held.profiles.euclidean and classes is None:
        raise ArgumentError(f"{find_measure(measure).name} groups nodes, so it needs classes=")
    ids = np.sort(graph.ids(side and checked_side(graph, side)))
    repeats = np.bincount(held.group_of[ids], minlength=held.count)
    groups = np.flatnonzero(repeats).astype(np.uint32)
    group_at = (np.cumsum(repeats > 0) - 1)[held.group_of]  # each node's place in `groups`
    ranking = []
    if not held.profiles.euclidean:  # only divergences add up in linear time
        sums = held.similarity_sums(groups, repeats[groups])[group_at[ids]]
        order = sort_order(pl.Series(-sums))
        ids = ids[order]
        ranking = [
            pl.Series("similarity_sum", sums[order]),
            pl.Series("rank", np.arange(1, len(ids) + 1)),
            pl.Series("twin_group", _renumbered(held.twins()[ids])),
        ]
    columns = [*_node_columns(graph, held, ids), *ranking]
    if classes is not None:
        if whole_number("classes", classes) > len(groups):
            raise ArgumentError(
                f"classes is {classes}, more than the number of different profiles, {len(groups)}"
            )
        kinds, exemplars = k_medoids(held, groups, repeats[groups], classes, seed)
        kinds, first_of = kinds[group_at[ids]], _first_places(group_at[ids])
        columns.append(pl.Series("role", _renumbered(kinds)))
        columns.append(graph.labels_of(ids[first_of[exemplars]][kinds], "exemplar"))
    return node_frame(graph, ids, columns, show)


def role_summary(graph: Graph, table: pl.DataFrame) -> list[str]:
    """For each role of a table from `roles`: its size, its exemplar, and what sets it apart."""
    ids, found, lines = ids_in(graph, table), steps(graph), []
    for (role,), rows in sorted(table.with_row_index().partition_by("role", as_dict=True).items()):
        members, traits = ids[rows["index"].to_numpy()], []
        for (name, hops), words in TRAITS.items():
            values = found[name][hops]
            shift = (values[members].mean() - values[ids].mean()) / (values[ids].std() or 1)
            traits.append((abs(shift), words[int(shift > 0)]))
        apart = [words for shift, words in sorted(traits, reverse=True)[:2] if shift > 0.3]
        lines.append(
            f"role {role}: {counted(len(rows), 'node')} like {quoted(rows['exemplar'][0])}; "
            f"{', '.join(apart) or 'near the average'}; median degree {np.median(rows['degree']):g}"
        )
    return lines


def _node_columns(graph: Graph, held: Profiled, ids: Ids) -> list[pl.Series]:
    columns = [pl.Series("degree", held.lists.degrees()[ids])]
    if (sides := graph.sides) is not None:
        columns.insert(0, sides.gather(graph.positions[ids]))
    return columns


def _first_places(kinds: np.ndarray) -> np.ndarray:
    """Where each kind first stands, or the length for one that does not."""
    firsts = np.full(int(kinds.max(initial=0)) + 1, len(kinds))
    np.minimum.at(firsts, kinds, np.arange(len(kinds)))
    return firsts


def _renumbered(kinds: np.ndarray) -> np.ndarray:
    """The same grouping, numbered from 1 in order of first appearance."""
    return inverse(np.argsort(_first_places(kinds))).astype(np.int64)[kinds] + 1
