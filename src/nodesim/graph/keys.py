"""Numbering labels, and finding them again, without a loop in Python.

A label's key is the integer itself, or a hash of its text that is then checked against the text.
"""

import itertools
from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from nodesim.kernels.arrays import NO_NODE, Ids, Ints, Words, inverse
from nodesim.runtime import bulk
from nodesim.runtime.forking import forked, sort_order

# Below this many keys, sorting takes less time than importing Numba for the hash table.
HASH_TABLE_FROM = 1_000_000
# For look-ups in a query, where Numba is loaded anyway: binary search takes 100 ns a key.
HASHED_LOOKUP_FROM = 20_000


def factorize(columns: Sequence[pl.Series]) -> tuple[pl.Series, list[Ids]]:
    """The sorted distinct labels of columns of one type, and each column as positions in them."""
    filled = [column for column in columns if len(column)]
    if not filled:
        return columns[0].alias("node"), [np.empty(0, np.uint32) for _ in columns]
    if columns[0].dtype.is_integer():
        low, high = _bounds(filled)
        if _is_dense(low, high, sum(map(len, columns))):
            return _factorize_dense(columns, low, high)
    whole = pl.concat([_widened(column) for column in columns], rechunk=False)
    for seed in itertools.count():
        firsts, codes = _first_seen(_keys(whole, seed))
        labels = whole.gather(firsts)
        if labels.dtype.is_integer() or _same_text(labels, codes, whole):
            break
    order = sort_order(labels)
    codes = inverse(order).take(codes)
    ends = np.cumsum([len(column) for column in columns])[:-1]
    return labels.gather(order).alias("node"), np.split(codes, ends)


def _same_text(labels: pl.Series, codes: Ids, text: pl.Series) -> bool:
    """Whether no two labels shared a hash."""
    if forked() or len(text) < HASH_TABLE_FROM:
        return labels.gather(codes).equals(text)
    rows = pl.LazyFrame({"code": codes, "text": text})
    same = pl.lit(labels.rechunk()).gather(pl.col("code")) == pl.col("text")
    return rows.select(same.all()).collect().item()


def _widened(column: pl.Series) -> pl.Series:
    return column.cast(pl.Int64) if column.dtype.is_integer() else column


def _keys(labels: pl.Series, seed: int) -> Words:
    keyed = labels if labels.dtype.is_integer() else labels.hash(seed)
    return np.ascontiguousarray(keyed.to_numpy()).view(np.uint64)


def _bounds(columns: Sequence[pl.Series]) -> tuple[int, int]:
    ends = [int(str(end)) for column in columns for end in (column.min(), column.max())]
    return min(ends), max(ends)


def _is_dense(low: int, high: int, count: int) -> bool:
    """Whether a table with a slot for each integer in the range is about as large as the data."""
    return high - low < min(4 * count + 1024, 2**31) and low > -(2**62) and high < 2**62


def _factorize_dense(
    columns: Sequence[pl.Series], low: int, high: int
) -> tuple[pl.Series, list[Ids]]:
    present = np.zeros(high - low + 1, np.bool_)

    def slots(column: pl.Series, piece: slice) -> Ints:
        return np.subtract(column[piece].to_numpy(), low, dtype=np.int64)

    def note(column: pl.Series, piece: slice) -> None:
        present[slots(column, piece)] = True

    def code(column: pl.Series, out: Ids, piece: slice) -> None:
        out[piece] = places.take(slots(column, piece))

    for column in columns:
        bulk.in_pieces(partial(note, column), len(column))
    places = np.cumsum(present, dtype=np.uint32) - np.uint32(1)
    codes = [np.empty(len(column), np.uint32) for column in columns]
    for column, out in zip(columns, codes, strict=True):
        bulk.in_pieces(partial(code, column, out), len(column))
    return pl.Series("node", np.flatnonzero(present) + low), codes


def _first_seen(keys: Words) -> tuple[Ids, Ids]:
    """Where each distinct key first stands, and each key as a position in that list."""
    if len(keys) < HASH_TABLE_FROM:
        _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
        return firsts.astype(np.uint32), codes.astype(np.uint32)
    from nodesim.kernels.hashing import first_seen

    return first_seen(keys)


class LabelIndex:
    """Finds the node numbers of distinct labels, or NO_NODE."""

    def __init__(self, labels: pl.Series, numbers: Ids) -> None:
        self.labels = labels
        self._numbers = np.append(numbers, np.uint32(NO_NODE))
        self._dense: Ids | None = None
        self._slots: Words | None = None
        if labels.dtype.is_integer() and len(labels):
            low, high = _bounds([labels])
            if _is_dense(low, high, len(labels)):
                # One slot more at each end catches everything out of range.
                self._before = low - 1
                self._dense = np.full(high - low + 3, NO_NODE, np.uint32)
                self._dense[labels.to_numpy() - self._before] = numbers
                return
        for self._seed in itertools.count():
            self._keys = _keys(labels, self._seed)
            self._order = np.argsort(self._keys)
            self._sorted = self._keys[self._order]
            if (self._sorted[1:] != self._sorted[:-1]).all():
                break

    def find(self, wanted: pl.Series) -> Ids:
        """`wanted` has the labels' own type; a null in it is never found."""
        if not len(self.labels):
            return np.full(len(wanted), NO_NODE, np.uint32)
        if wanted.has_nulls():
            gaps = np.flatnonzero(wanted.is_null().to_numpy())
            numbers = self.find(wanted.clone().scatter(gaps, self.labels[0]))
            numbers[gaps] = NO_NODE
            return numbers
        if self._dense is not None:
            return self._look_up_dense(self._dense, np.ascontiguousarray(wanted.to_numpy()))
        places = self._candidates(_keys(wanted, self._seed))
        places[(self.labels.gather(pl.Series(places)) != wanted).to_numpy()] = len(self.labels)
        return self._numbers.take(places)

    def _look_up_dense(self, table: Ids, keys: Ints) -> Ids:
        if len(keys) < HASHED_LOOKUP_FROM:
            return table.take(keys - self._before, mode="clip")
        from nodesim.kernels.hashing import look_up_dense

        numbers = np.empty(len(keys), np.uint32)
        look_up_dense(table, self._before, keys, numbers)
        return numbers

    def _candidates(self, keys: Words) -> Ids:
        """For each key the place of its label, or any place if it has none."""
        if len(keys) < HASHED_LOOKUP_FROM:
            nearest = np.searchsorted(self._sorted, keys)
            return self._order.take(nearest, mode="clip").astype(np.uint32)
        from nodesim.kernels.hashing import look_up, slots_for

        if self._slots is None:
            self._slots = slots_for(self._keys)
        places = np.empty(len(keys), np.uint32)
        look_up(self._slots, keys, places)
        return places
