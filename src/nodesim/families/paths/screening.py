"""The best targets by three hops, for sources that reach much of the graph.

Method: the last hop of 32 sources is one sweep, in single precision, with a lane for each. It only
screens: the targets that come within rounding of a lane's k-th best are scored exactly.

Invariants: each lane is divided by its greatest entry, and the weights span a narrow range, so
nothing underflows. A sum of d terms is then off by less than d × 2⁻²³ of itself. The table and the
marks are all 0 between calls.

Cost: nodes + edges vector steps for 32 sources, and each one's two-hop paths twice.
"""

from typing import NamedTuple

import numpy as np

from nodesim.families.paths.three_hops import Paths, Scratch, forget, last_hop, two_hops
from nodesim.kernels.arrays import Ids, IdsOut, IntsOut, SinglesOut
from nodesim.kernels.intrinsics import ONE, ROW_BYTES, lowest_bit, signed, sum_rows
from nodesim.kernels.jit import kernel
from nodesim.kernels.selection import VISIT, Rows, Rules, beats, begin, end, has_room, push
from nodesim.kernels.sorted_lists import neighbours

SCREENED = ROW_BYTES // 4


class Screen(NamedTuple):
    targets: Ids  # rising
    slack: float  # by which single precision may overrate one target against another
    table: SinglesOut  # a row for each y
    marks: IdsOut  # for each node, a bit for each lane whose source is it or is linked to it
    total: SinglesOut
    cutoffs: SinglesOut
    best: SinglesOut  # each lane's k best so far, rising
    kept: IdsOut  # for each lane, as many entries as there are targets
    kept_sums: SinglesOut
    kept_counts: IntsOut


@kernel
def screen(paths: Paths, scratch: Scratch, screen: Screen, k: int, sources: Ids) -> None:
    """Fill `kept` for up to SCREENED sources."""
    table, total, cutoffs, room = screen.table, screen.total, screen.cutoffs, len(screen.targets)
    for lane in range(SCREENED):
        cutoffs[lane], screen.kept_counts[lane] = 0, 0
    for lane in range(len(sources)):
        u, greatest = sources[lane], 0.0
        middles = scratch.middles[: two_hops(paths, scratch, u)]
        for y in middles:
            scratch.greatest[y] = (scratch.greatest[y] + scratch.others[y]) * paths.factors[y]
            greatest = max(greatest, scratch.greatest[y])
        for y in middles:
            table[y * SCREENED + lane] = scratch.greatest[y] / greatest
        forget(paths, scratch, u, middles)
        screen.marks[u] |= 1 << lane
        for x in neighbours(paths.outgoing, u):
            screen.marks[x] |= 1 << lane
    for place in range(SCREENED * k):
        screen.best[place] = 0

    for v in screen.targets:
        sum_rows(paths.incoming, v, table, total)
        factor, lanes = np.float32(paths.target_factors[v]), np.uint64(0)
        for lane in range(SCREENED):
            lanes |= np.uint64(total[lane] * factor > cutoffs[lane]) << np.uint64(lane)
        while lanes:
            lane = signed(lowest_bit(lanes))
            lanes &= lanes - ONE
            value, slot = total[lane] * factor, lane * room + screen.kept_counts[lane]
            screen.kept[slot], screen.kept_sums[slot] = v, value
            screen.kept_counts[lane] += 1
            # A linked target's sum includes walks that are no paths, so it sets no cutoff.
            best, place = screen.best[lane * k :], 0
            if value > best[0] and not screen.marks[v] >> lane & 1:
                while place + 1 < k and best[place + 1] < value:
                    best[place], place = best[place + 1], place + 1
                best[place] = value
                cutoffs[lane] = best[0] / screen.slack
    for place in range(len(table)):
        table[place] = 0
    for u in sources:
        screen.marks[u] = 0
        for x in neighbours(paths.outgoing, u):
            screen.marks[x] = 0


@kernel
def score_kept(
    paths: Paths, scratch: Scratch, screen: Screen, rules: Rules, rows: Rows, lane: int, u: int
) -> int:
    """Push one lane's kept targets with their exact scores. Returns their count, or -1 if full."""
    if not has_room(rules, rows):
        return -1
    begin(rules, rows, u)
    middles, first = scratch.middles[: two_hops(paths, scratch, u)], lane * len(screen.targets)
    for slot in range(first, first + screen.kept_counts[lane]):
        v = screen.kept[slot]
        if screen.kept_sums[slot] > screen.cutoffs[lane] and rows.excluded[v] != rows.state[VISIT]:
            score = last_hop(paths, scratch, u, v)
            if beats(rows, score, v):
                push(rules, rows, u, v, score)
    forget(paths, scratch, u, middles)
    return end(rules, rows)
