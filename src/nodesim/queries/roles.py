"""`profiles` and `roles`: the tables of nodes by the relative-entropy method."""

from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, whole_number
from nodesim.families.entropy.medoids import k_medoids
from nodesim.families.entropy.profiles import Profiled, profiled
from nodesim.graph.frozen import Graph
from nodesim.io.load import as_graph
from nodesim.kernels.arrays import Ids, inverse, ranges
from nodesim.queries.nodes import ids_of
from nodesim.runtime.bulk import within_threads
from nodesim.runtime.forking import as_lists, sort_order
from nodesim.runtime.runner import Runner
from nodesim.scoring.binding import checked_side


@within_threads
def profiles(
    g: Any,
    nodes: Any = None,
    *,
    unknown: str = "error",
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
    return pl.DataFrame([*_node_columns(graph, held, ids), as_lists(shares, lengths)])


@within_threads
def roles(
    g: Any,
    *,
    classes: int | None = None,
    seed: int = 0,
    side: str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Nodes from the most typical to the most marginal, by `relative_entropy`.

    The columns are `node, degree, similarity_sum, rank, twin_group`. Nodes with equal profiles
    share a twin group.

    Args:
        g: A `Graph`, or anything that `load` takes.
        classes: Also group the nodes into this many roles: adds `role` and `exemplar`.
        seed: Of the grouping's random start.
        side: In a bipartite graph, compare only the nodes of this side.
    """
    Runner.of(threads, progress)
    graph, seed = as_graph(g), whole_number("seed", seed, least=0)
    if seed and classes is None:
        raise ArgumentError("seed= applies only with classes=")
    held = profiled(graph)
    ids = np.sort(graph.ids(side and checked_side(graph, side)))
    repeats = np.bincount(held.group_of[ids], minlength=held.count)
    groups = np.flatnonzero(repeats).astype(np.uint32)
    group_at = (np.cumsum(repeats > 0) - 1)[held.group_of]  # each node's place in `groups`
    sums = held.similarity_sums(groups, repeats[groups])[group_at[ids]]
    order = sort_order(pl.Series(-sums))
    ids = ids[order]
    columns = [
        *_node_columns(graph, held, ids),
        pl.Series("similarity_sum", sums[order]),
        pl.Series("rank", np.arange(1, len(ids) + 1)),
        pl.Series("twin_group", _renumbered(held.twins()[ids])),
    ]
    if classes is not None:
        if whole_number("classes", classes) > len(groups):
            raise ArgumentError(
                f"classes is {classes}, more than the id of different profiles, {len(groups)}"
            )
        kinds, exemplars = k_medoids(held, groups, repeats[groups], classes, seed)
        kinds, first_of = kinds[group_at[ids]], _first_places(group_at[ids])
        columns.append(pl.Series("role", _renumbered(kinds)))
        columns.append(graph.labels_of(ids[first_of[exemplars]][kinds], "exemplar"))
    return pl.DataFrame(columns)


def _node_columns(graph: Graph, held: Profiled, ids: Ids) -> list[pl.Series]:
    columns = [graph.labels_of(ids, "node"), pl.Series("degree", held.lists.degrees()[ids])]
    if (sides := graph.sides) is not None:
        columns.insert(1, sides.gather(graph.positions[ids]))
    return columns


def _first_places(kinds: np.ndarray) -> np.ndarray:
    """Where each kind first stands, or the length for one that does not."""
    firsts = np.full(int(kinds.max(initial=0)) + 1, len(kinds))
    np.minimum.at(firsts, kinds, np.arange(len(kinds)))
    return firsts


def _renumbered(kinds: np.ndarray) -> np.ndarray:
    """The same grouping, numbered from 1 in order of first appearance."""
    return inverse(np.argsort(_first_places(kinds))).astype(np.int64)[kinds] + 1
