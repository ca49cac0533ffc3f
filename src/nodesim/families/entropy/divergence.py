"""Profiles, and the relative-entropy similarity of given pairs of them.

Method: a profile is a node's strength and those of its neighbours, sorted and divided by their
sum. Equal ones are found by hashing and held once, with their logarithms.

Invariants: each list runs from the strongest neighbour to the weakest.

Cost: linear in the edges to build; the shorter profile's length for a pair.
"""

import math
from typing import NamedTuple

import numpy as np

from nodesim.kernels.arrays import (
    Adjacency,
    Flags,
    Floats,
    FloatsOut,
    Ids,
    IdsOut,
    Ints,
    Words,
    WordsOut,
)
from nodesim.kernels.hashing import AHEAD, mixed
from nodesim.kernels.intrinsics import prefetch, signed
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.sorted_lists import neighbours


class Profiles(NamedTuple):
    """Distinct profiles, end to end; or points, if `euclidean`.

    Points stand in both `shares` and `logs`, which makes the divergence their squared distance.
    """

    offsets: Ints
    shares: Floats
    logs: Floats
    euclidean: bool = False


@helper
def score_at(profiles: Profiles, gap: float) -> float:
    """The similarity for a divergence."""
    return 1 / (1 + math.sqrt(gap)) if profiles.euclidean else 1 - gap


@helper
def gap_at(profiles: Profiles, score: float) -> float:
    """The divergence for a similarity."""
    return (1 / min(max(score, 1e-9), 1.0) - 1) ** 2 if profiles.euclidean else 1 - score


@helper
def divergence(p: Floats, log_p: Floats, q: Floats, log_q: Floats, limit: float) -> float:
    """1 − S over the shorter profile. Terms are never negative, so it may stop above `limit`."""
    total = 0.0
    for i in range(min(len(p), len(q))):
        total += (p[i] - q[i]) * (log_p[i] - log_q[i])
        if total > limit:
            break
    return total


@helper
def similarity(ours: Profiles, a: int, theirs: Profiles, b: int, limit: float) -> float:
    i, j = slice(ours.offsets[a], ours.offsets[a + 1]), theirs.offsets[b]
    q = theirs.shares[j : theirs.offsets[b + 1]]
    return score_at(ours, divergence(ours.shares[i], ours.logs[i], q, theirs.logs[j:], limit))


@kernel
def list_strengths(
    lists: Adjacency, strengths: Floats, reduce: bool, values: FloatsOut, first: int, stop: int
) -> None:
    """Write each node's strength in order among those of its neighbours.

    With `reduce`, they are integers, and are divided by their greatest common divisor, so that
    equal profiles have equal values.
    """
    for u in range(first, min(stop, len(strengths))):
        listed = neighbours(lists, u)
        row = values[lists.offsets[u] + u :][: len(listed) + 1]
        for place in range(len(listed)):
            row[place] = strengths[listed[place]]
        _put_in_order(row, len(listed), strengths[u] if len(listed) else 1.0)
        divisor = 0
        for place in range(len(row) - 1, -1, -1):
            if not reduce or divisor == 1:
                break
            divisor = math.gcd(divisor, int(row[place]))
        if divisor > 1:
            for place in range(len(row)):
                row[place] /= divisor


@helper
def _put_in_order(row: FloatsOut, count: int, value: float) -> None:
    """Add `value` to the first `count` of `row`, which run from high to low."""
    while count and row[count - 1] < value:
        row[count] = row[count - 1]
        count -= 1
    row[count] = value


@kernel
def digest_rows(offsets: Ints, words: Words, digests: WordsOut) -> None:
    for row in range(len(digests)):
        digest = np.uint64(0)
        for word in words[offsets[row] : offsets[row + 1]]:
            digest = mixed(digest + word)
        digests[row] = digest >> np.uint64(8)


@kernel
def first_equal_rows(
    offsets: Ints, words: Words, digests: Words, slots: IdsOut, firsts: IdsOut
) -> None:
    """For each row, the first row that equals it. `slots` is a hash table, all 0."""
    last = len(slots) - 1
    for row in range(len(firsts)):
        prefetch(slots, signed(digests[min(row + AHEAD, len(firsts) - 1)]) & last)
        own, slot = words[offsets[row] : offsets[row + 1]], signed(digests[row]) & last
        while slots[slot]:
            other = slots[slot] - 1
            if digests[other] == digests[row] and _equal(
                own, words[offsets[other] : offsets[other + 1]]
            ):
                break
            slot = (slot + 1) & last
        if not slots[slot]:
            slots[slot] = row + 1
        firsts[row] = slots[slot] - 1


@helper
def _equal(a: Words, b: Words) -> bool:
    if len(a) != len(b):
        return False
    place = 0
    while place < len(a) and a[place] == b[place]:
        place += 1
    return place == len(a)


@kernel
def normalise(offsets: Ints, values: Floats, rows: Ids, shares: FloatsOut) -> None:
    """Write the given rows end to end, each divided by its sum."""
    place = 0
    for row in rows:
        own, total = values[offsets[row] : offsets[row + 1]], 0.0
        for value in own:
            total += value
        for value in own:
            shares[place] = value / total
            place += 1


@kernel
def score_pairs(profiles: Profiles, sources: Ids, targets: Ids, out: FloatsOut) -> None:
    for i in range(len(sources)):
        out[i] = similarity(profiles, sources[i], profiles, targets[i], math.inf)


@kernel
def score_without_edge(
    lists: Adjacency,
    strengths: Floats,
    totals: Floats,
    ends: Ids,
    new_strengths: Floats,
    apart: Flags,
    scratch: FloatsOut,
    out: FloatsOut,
) -> None:
    """Score linked pairs whose two `ends` have `new_strengths`, and if `apart` no edge left.

    `totals` is the sum that each profile is divided by. Only the shorter profile's length is
    built of either, so a hub costs no more than its partner.
    """
    room = len(scratch) // 4
    for i in range(len(out)):
        u, v = ends[2 * i], ends[2 * i + 1]
        length = min(len(neighbours(lists, u)), len(neighbours(lists, v))) + 1 - apart[i]
        for side in range(2):
            node, other = ends[2 * i + side], ends[2 * i + 1 - side]
            own, theirs = new_strengths[2 * i + side], new_strengths[2 * i + 1 - side]
            row, logs = scratch[2 * side * room :], scratch[(2 * side + 1) * room :]
            total = (
                totals[node]
                - strengths[node]
                - strengths[other]
                + own
                + (0.0 if apart[i] else theirs)
            )
            whole = 2 * total < totals[node]  # then that difference is not to be trusted
            count = 0
            for z in neighbours(lists, node):
                if count == length and not whole:
                    break
                if z != other:
                    row[count] = strengths[z]
                    count += 1
            if not apart[i]:
                _put_in_order(row, count, theirs)
                count += 1
            _put_in_order(row, count, own if count else 1.0)
            if whole or not count:
                total = 0.0
                for value in row[: count + 1]:
                    total += value
            for place in range(length):
                row[place] /= total
                logs[place] = math.log(row[place])
        out[i] = 1 - divergence(
            scratch[:length], scratch[room:], scratch[2 * room :], scratch[3 * room :], math.inf
        )


@kernel
def add_up_similarities(
    profiles: Profiles, members: Ids, repeats: Floats, totals: FloatsOut, sums: FloatsOut
) -> None:
    """Each member's summed divergence from all members, which stand `repeats` times each.

    A term is p·ln p − p·ln q − q·ln p + q·ln q. With four totals for each position, over the
    profiles that reach it, a member's sum costs only its own length. `totals` starts at 0.
    """
    for i in range(len(members)):
        start = profiles.offsets[members[i]]
        for place in range(profiles.offsets[members[i] + 1] - start):
            q, log_q = profiles.shares[start + place], profiles.logs[start + place]
            totals[4 * place] += repeats[i]
            totals[4 * place + 1] += repeats[i] * q
            totals[4 * place + 2] += repeats[i] * log_q
            totals[4 * place + 3] += repeats[i] * q * log_q
    for i in range(len(members)):
        start, total = profiles.offsets[members[i]], 0.0
        for place in range(profiles.offsets[members[i] + 1] - start):
            p, log_p = profiles.shares[start + place], profiles.logs[start + place]
            count, qs, logs, products = totals[4 * place : 4 * place + 4]
            total += p * (count * log_p - logs) + (products - qs * log_p)
        sums[i] = total
