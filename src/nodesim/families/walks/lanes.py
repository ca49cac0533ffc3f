"""Walks from several sources at once, as the lanes of one table with a row for each node.

Method: a step is a sparse matrix times that table. Each edge then costs one vector addition for
all the sources, where it would cost a cache miss for each.

Invariants: lanes never mix, so a source's row does not depend on the others in its table.

Cost: nodes + edges vector steps for a sweep.
"""

from typing import Any

import numpy as np

from nodesim.kernels.arrays import Adjacency, Flags, Floats, FloatsOut, Ids, Singles, SinglesOut
from nodesim.kernels.intrinsics import ROW_BYTES, sum_rows
from nodesim.kernels.jit import kernel, rare_helper
from nodesim.kernels.sorted_lists import weight_at

SOURCES = ROW_BYTES // 8
SIMRANK_LANES = ROW_BYTES // 4


@kernel
def relax(
    incoming: Adjacency,
    sizes: Floats,
    starts: Flags,
    restart: Floats,
    damping: float,
    omega: Floats,
    table: FloatsOut,
    total: FloatsOut,
    changes: FloatsOut,
) -> None:
    """One sweep of successive over-relaxation for y = (restart + damping · Aᵀy) / sizes.

    Only the rows of `restart` that `starts` marks are read. A lane whose `omega` is 0 stays as it
    is. `changes` gets each lane's sum of changes in sizes · y, and then its greatest change in y.
    """
    for lane in range(2 * SOURCES):
        changes[lane] = 0.0
    for v in range(len(sizes)):
        sum_rows(incoming, v, table, total)
        if starts[v]:
            for lane in range(SOURCES):
                total[lane] += restart[v * SOURCES + lane] / damping
        relax_row(table, v * SOURCES, total, damping / sizes[v], sizes[v], omega, changes)


@rare_helper  # LLVM vectorises this only on its own
def relax_row(
    table: FloatsOut,
    first: int,
    total: Floats,
    factor: float,
    size: float,
    omega: Floats,
    changes: FloatsOut,
) -> None:
    row, greatest = table[first:], changes[len(omega) :]
    for lane in range(len(omega)):
        change = omega[lane] * (factor * total[lane] - row[lane])
        row[lane] += change
        changes[lane] += abs(change) * size
        greatest[lane] = abs(change) if abs(change) > greatest[lane] else greatest[lane]


@kernel
def scatter_two_steps(
    lists: Adjacency, scale: float, sources: Ids, first: FloatsOut, second: FloatsOut
) -> None:
    """The walks of one and of two steps, which touch too few nodes to pay for a sweep."""
    for lane in range(len(sources)):
        for entry in range(lists.offsets[sources[lane]], lists.offsets[sources[lane] + 1]):
            x, reach = lists.ids[entry], weight_at(lists, entry) * scale
            first[x * SOURCES + lane] = reach
            for onward in range(lists.offsets[x], lists.offsets[x + 1]):
                second[lists.ids[onward] * SOURCES + lane] += (
                    reach * weight_at(lists, onward) * scale
                )


@kernel
def step(incoming: Adjacency, table: Floats, out: FloatsOut) -> None:
    for v in range(len(incoming.offsets) - 1):
        sum_rows(incoming, v, table, out[v * SOURCES :])


@kernel
def add_scaled(scale: float, factor: float, table: FloatsOut, totals: FloatsOut) -> None:
    """Scale `table`, and add it `factor` times to `totals`."""
    for i in range(len(table)):
        table[i] *= scale
        totals[i] += factor * table[i]


@kernel
def to_rows(table: Floats, by_node: Floats, by_lane: Floats, rows: FloatsOut) -> None:
    """Turn the table into a row for each lane, times (by_node + by_lane), and never below 0."""
    count = len(by_node)
    for first in range(0, count, 64):  # a piece of the table that stays in the first-level cache
        for lane in range(len(by_lane)):
            for v in range(np.uint64(first), np.uint64(min(first + 64, count))):
                value = table[v * np.uint64(SOURCES) + np.uint64(lane)]
                rows[np.uint64(lane * count) + v] = max(value, 0.0) * (by_node[v] + by_lane[lane])


@kernel
def average_and_turn(
    incoming: Adjacency,
    scales: Floats,
    table: Singles,
    block: int,
    out: SinglesOut,
    tile: SinglesOut,
    last: bool,
) -> Any:
    """Half a step of SimRank: average one block of columns over in-neighbours, and transpose it.

    A matrix is held as blocks of SIMRANK_LANES columns, each with a row for each node. The `last`
    half sets the diagonal to 1. Returns the greatest change in `out`.
    """
    size, change = len(scales), 0
    for first in range(0, size, SIMRANK_LANES):
        for row in range(SIMRANK_LANES):
            own = tile[row * SIMRANK_LANES :]
            sum_rows(incoming, first + row, table[block * size * SIMRANK_LANES :], own)
            for lane in range(SIMRANK_LANES):
                own[lane] *= np.float32(scales[first + row])
        if last and first == block * SIMRANK_LANES:
            for row in range(SIMRANK_LANES):
                tile[row * SIMRANK_LANES + row] = 1
        turned = out[first * size + block * SIMRANK_LANES * SIMRANK_LANES :]
        change = max(change, _turn(tile, turned))
    return np.int32(change).view(np.float32)


@rare_helper
def _turn(tile: Singles, turned: SinglesOut) -> Any:
    """Floats of one sign are in the order of their bits, and LLVM vectorises a maximum of those."""
    change = np.int32(0)
    for place in range(SIMRANK_LANES * SIMRANK_LANES):
        value = tile[np.uint64(place % SIMRANK_LANES * SIMRANK_LANES + place // SIMRANK_LANES)]
        change = max(change, np.float32(abs(value - turned[place])).view(np.int32))
        turned[place] = value
    return change
