"""An open-addressing table from 64-bit keys to their order of first appearance.

A slot is two words side by side, the key and its code plus one, so a look-up costs one cache miss.
"""

import numpy as np

from nodesim.kernels.arrays import Ids, IdsOut, Ints, Words, WordsOut
from nodesim.kernels.intrinsics import prefetch, signed
from nodesim.kernels.jit import helper, kernel

GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio scatters regular keys
AHEAD = 16  # keys between asking for a slot and reading it
FIRST_CAPACITY = 2**16


def first_seen(keys: Words) -> tuple[Ids, Ids]:
    """Where each distinct key first stands, and each key as a position in that list."""
    codes, firsts = np.empty(len(keys), np.uint32), np.empty(0, np.uint32)
    done, capacity = 0, FIRST_CAPACITY
    while done < len(keys):
        count = len(firsts)
        slots = slots_for(keys[firsts], capacity)
        firsts = np.append(firsts, np.empty(capacity - count, np.uint32))
        done, count = _insert(slots, keys, done, codes, firsts, count)
        firsts, capacity = firsts[:count], capacity * 4
    return firsts, codes


def slots_for(distinct: Words, capacity: int = 1) -> Words:
    """A table of `distinct` that is at most half full when it holds `capacity` keys."""
    count = len(distinct)
    slots = np.zeros(4 << (max(count, capacity) - 1).bit_length(), np.uint64)
    _insert(slots, distinct, 0, np.empty(count, np.uint32), np.empty(count, np.uint32), 0)
    return slots


@helper
def mixed(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(32))) * GOLDEN
    return word ^ (word >> np.uint64(29))


@helper
def _home(slots: Words, key: np.uint64) -> int:
    return signed(mixed(key) >> np.uint64(8)) & (len(slots) - 2)


@helper
def _slot_of(slots: Words, keys: Words, i: int) -> int:
    """The slot that holds key i, or the empty one where it belongs."""
    prefetch(slots, _home(slots, keys[min(i + AHEAD, len(keys) - 1)]))
    key, slot, last = keys[i], _home(slots, keys[i]), len(slots) - 2
    while slots[slot] != key and slots[slot + 1]:
        slot = (slot + 2) & last
    return slot


@kernel
def _insert(
    slots: WordsOut, keys: Words, start: int, codes: IdsOut, firsts: IdsOut, count: int
) -> tuple[int, int]:
    """Code keys from `start` on, until they end or `firsts` is full."""
    for i in range(start, len(keys)):
        slot = _slot_of(slots, keys, i)
        if not slots[slot + 1]:
            if count == len(firsts):
                return i, count
            firsts[count] = i
            count += 1
            slots[slot], slots[slot + 1] = keys[i], count
        codes[i] = slots[slot + 1] - np.uint64(1)
    return len(keys), count


@kernel
def look_up(slots: Words, keys: Words, codes: IdsOut) -> None:
    """A key that is not in the table gets the code 0."""
    for i in range(len(keys)):
        codes[i] = max(slots[_slot_of(slots, keys, i) + 1], np.uint64(1)) - np.uint64(1)


@kernel
def look_up_dense(table: Ids, first: int, keys: Ints, values: IdsOut) -> None:
    """The table starts at the key `first`. Keys outside it get its last value."""
    last = np.uint64(len(table) - 1)
    for i in range(len(keys)):
        values[i] = table[min(np.uint64(keys[i]) - np.uint64(first), last)]
