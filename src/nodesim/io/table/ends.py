"""Which two columns of a table are the ends of its edges.

Every pair of columns gets points, from a sample of the rows. It gains for the usual names, for
drawing on one set of labels, and for standing first. It loses for each column that looks like
something else. The best pair must lead clearly; otherwise the user is asked.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any

from nodesim.errors import InputError, quoted
from nodesim.io.table.cells import DATE, NO_VALUE, is_numeric
from nodesim.io.table.names import CLASS_NAMES, end_names, folded, names_a_fact

SAMPLE_ROWS = 3000  # spread over the table, so that a sorted column shows its range
MOST_COLUMNS = 60
# The points are set so that any two signs outweigh one, and so that chance overlap between small
# integers, as in `user item count`, does not outweigh standing first.
NAMED, SHARED, FIRST, ALIKE = 9.0, 7.0, 3.0, 1.0
UNOPPOSED = 2.5  # more for the first two, if nothing speaks against them
NEVER, CERTAIN, LIKELY, PERHAPS = 14.0, 6.0, 3.0, 2.0  # that a column is no end
LEAD = 1.5
_WHOLE = re.compile(r"[+\-]?[0-9]{1,30}(\.0*)?|[0-9](\.[0-9]+)?e\+[0-9]{2}")


@dataclass(frozen=True)
class Sample:
    """Some cells of one column, as text, in the order of the rows."""

    place: int
    name: Any  # None without a header
    cells: list[str]
    consecutive: int  # how many of the first cells are from adjacent rows

    @cached_property
    def values(self) -> list[str]:
        return [cell for cell in self.cells if cell.lower() not in NO_VALUE]

    @cached_property
    def numeric(self) -> bool:
        return is_numeric(self.values)

    @cached_property
    def integers(self) -> list[int]:
        """The values, if all are whole numbers."""
        if not all(map(_WHOLE.fullmatch, self.values)):
            return []
        numbers = [int(cell) if cell.isdigit() else float(cell) for cell in self.values]
        return list(map(int, numbers)) if all(n == int(n) for n in numbers) else []

    @cached_property
    def labels(self) -> set[Any]:
        return set(self.integers or self.values)

    @cached_property
    def dated(self) -> bool:
        return bool(self.values) and all(map(DATE.fullmatch, self.values))

    @cached_property
    def rises(self) -> bool:
        return all(a <= b for a, b in pairwise(self.integers or self.values))  # type: ignore[operator]

    @cached_property
    def counts_up(self) -> bool:
        first = self.integers[: self.consecutive]
        distinct = len(self.labels) == len(self.cells)
        return distinct and len(first) > 1 and all(b - a == 1 for a, b in pairwise(first))

    @cached_property
    def like_a_clock(self) -> bool:
        """Unix times, years, or ticks of 5, 20 or 60 seconds."""
        if not self.integers:
            return False
        low, high = min(self.labels), max(self.labels)
        ranges = [(1800, 2100), *((3e8 * unit, 2.2e9 * unit) for unit in (1, 1e3, 1e6, 1e9))]
        if any(start <= low and high <= stop for start, stop in ranges):
            return True
        steps = [b - a for a, b in pairwise(self.integers)]
        return len(self.labels) > 3 and self.rises and math.gcd(*steps) % 5 == 0

    @cached_property
    def like_a_count(self) -> bool:
        """Small numbers, after two other columns, that thin out as they rise."""
        if self.place < 2 or not self.integers or not 1 <= min(self.labels) <= 2:
            return False
        high = max(self.labels)
        return high <= 5 or sorted(self.integers)[len(self.integers) // 2] <= high / 4

    @property
    def title(self) -> str:
        return f"column {self.place}" if self.name in (None, "") else quoted(self.name)

    @property
    def option(self) -> str:
        plain = isinstance(self.name, str) and self.name.isprintable() and self.name
        return f'"{self.name}"' if plain and '"' not in self.name else str(self.place)


def choose_ends(
    columns: Sequence[Sample], source: int | None, target: int | None, known: set[str]
) -> tuple[int, int]:
    """The places of the ends, of which one may be given. `known` has cells that are nodes."""
    ranked = weigh_pairs(columns, known, source if target is None else target)
    (best, ours), rivals = ranked[0], ranked[1:]
    # Another name for the same thing, as an airport's id beside its code, gives the same graph.
    close = [
        pair
        for points, pair in rivals
        if (points > best - LEAD or _is_finer(pair, ours) or _follows_a_time(pair, ours))
        and not any(all(map(_name_one_thing, ours, ends)) for ends in (pair, pair[::-1]))
    ]
    if close:
        raise _question([ours, *close[:2]], [column.name for column in columns])
    first, second = (column.place for column in ours)
    return (second, first) if source == second or target == first else (first, second)


def weigh_pairs(
    columns: Sequence[Sample], known: set[str], given: int | None = None
) -> list[tuple[float, tuple[Sample, Sample]]]:
    """The points of each (source, target), best first. With `given`, of the pairs with it."""
    named = {}
    if columns[0].name is not None:
        for source, target, _ in reversed(end_names([column.name for column in columns])):
            if not _is_a_span(columns[source], columns[target]):
                named[min(source, target), max(source, target)] = columns[source], columns[target]
    considered = sorted(
        {*range(min(len(columns), MOST_COLUMNS)), *(place for pair in named for place in pair)}
        | {place for place, column in enumerate(columns) if column.place == given}
    )
    doubts = {place: _doubt(columns[place], columns[:MOST_COLUMNS], known) for place in considered}
    by_standing = sorted(
        considered, key=lambda p: (columns[p].place != given, doubts[p] // CERTAIN and doubts[p])
    )
    ranked = []
    for i, j in combinations(considered, 2):
        pair = named.get((i, j), (columns[i], columns[j]))
        if given is None or given in (pair[0].place, pair[1].place):
            # Names outweigh a mere suspicion, and make ids that count up a tree's children.
            against = [
                doubts[p]
                for p in (i, j)
                if (i, j) not in named or (doubts[p] > LIKELY and not columns[p].counts_up)
            ]
            points = NAMED * ((i, j) in named) - sum(against)
            if {i, j} == {*by_standing[:2]}:
                points += FIRST + (UNOPPOSED + _alike(*pair)) * (doubts[i] + doubts[j] == 0)
            ranked.append((points + (_kinship(*pair) if points > -NEVER else 0), pair))
    return sorted(ranked, key=lambda entry: -entry[0])


def _is_finer(pair: tuple[Sample, Sample], ends: tuple[Sample, Sample]) -> bool:
    """Whether a heading stands twice over more labels, as `Account` does beside `From Bank`."""
    a, b = pair
    twice = a.name and not a.numeric and re.fullmatch(f"{folded(a.name)}[12]?", folded(b.name))
    wider = min(len(a.labels), len(b.labels)) > 2 * max(len(end.labels) for end in ends)
    return bool(twice and wider and not names_a_fact(a.name) and _overlap(a, b) > 0.05)


def _follows_a_time(pair: tuple[Sample, Sample], ends: tuple[Sample, Sample]) -> bool:
    """Whether a rising, unnamed source may be a time, as two other columns have the same labels."""
    start, same = ends[0], _overlap(*pair) > 0.9 and len(pair[0].labels) > 20
    doubted = start.name is None and start.rises and _overlap(*ends) < 0.6
    return same and doubted and ends[1] is pair[0] and pair[0].cells != pair[1].cells


def _doubt(column: Sample, columns: Sequence[Sample], known: set[str]) -> float:
    """How much speaks against a column as an end."""
    key, values = None if column.name is None else folded(column.name), column.values
    if not any(column.cells) or column.dated:
        return NEVER
    if column.counts_up and key in ("", "id", "0"):
        return CERTAIN
    if key is not None and (names_a_fact(key) or (key in CLASS_NAMES[:1] and column.numeric)):
        return CERTAIN + 1
    if key == "" and len(column.labels) == len(values) and column.integers:
        return CERTAIN  # a data frame's index, after some rows were dropped
    if column.numeric and not column.integers:
        return CERTAIN + 1
    doubt = LIKELY * bool(known and 2 * sum(cell in known for cell in values) < len(values))
    if column.counts_up and column.place == 0 and _parents_of(column, columns[1]):
        return doubt
    if _like_a_measurement(column, columns):
        return doubt + LIKELY
    if len(column.labels) == 1 and len(values) > 20:
        return doubt + (CERTAIN - 1 if column.place else PERHAPS)  # a star's centre stands first
    others = [
        other
        for other in columns[:20]
        if other is not column and (other.integers or not other.numeric)
        if not _like_a_measurement(other, columns) and not other.dated
    ]
    # A category follows from another column, or has few values beside two that are alike.
    wider = [other for other in others if len(other.labels) >= 2 * len(column.labels)]
    if len(column.labels) > 1 and any(_determines(other, column) for other in wider):
        return doubt + LIKELY
    if not column.rises and any(_alike(a, b) for a, b in combinations(wider, 2)):
        return doubt + LIKELY
    if any(_alike(column, other) or _overlap(column, other) > 0.2 for other in others):
        return doubt
    few = len(column.labels) <= 50 and len(wider) > 1
    # While two other columns share labels, this is new in each row, or has only a few values.
    extreme = len(column.labels) > 0.9 * len(values) > 9 or (
        3 * len(column.labels) <= min(len(values), 15) and not column.numeric
    )
    apart = extreme and any(
        min(len(a.labels), len(b.labels)) > 2 and _overlap(a, b) > 0.15
        for a, b in combinations(others, 2)
        if not (a.like_a_count and b.like_a_count)
    )
    return doubt + PERHAPS * (few or apart)


def _like_a_measurement(column: Sample, columns: Sequence[Sample]) -> bool:
    """A time or a row number. Large ids in the first two columns only look like Unix times."""
    large_ids = column.place < 2 and all(it.like_a_clock and not it.rises for it in columns[:2])
    large_ids = large_ids and min(column.labels) > 10**8
    return (column.like_a_clock and not large_ids) or (column.counts_up and len(column.values) > 4)


def _is_a_span(start: Sample, end: Sample) -> bool:
    """Whether `from` and `to`, or `start` and `end`, bound a period or a stretch."""
    ordered = all(a <= b for a, b in zip(start.integers, end.integers, strict=False))
    years = start.like_a_clock and end.like_a_clock and max(end.labels) <= 2100
    return years or bool(folded(start.name) == "start" and start.integers and ordered)


def _parents_of(children: Sample, parents: Sample) -> bool:
    """Whether each row names an earlier one, as in a tree that is numbered from its root."""
    rows = zip(children.integers, parents.integers, strict=False)
    spread = 10 * len(parents.labels) > len(children.labels) > 9
    return spread and bool(parents.integers) and all(parent < child for child, parent in rows)


def _alike(a: Sample, b: Sample) -> bool:
    """Whether two columns could be drawn from one set, even if too large to overlap in a sample."""
    counts = sorted(len(column.labels) for column in (a, b))
    if counts[0] < 4 or counts[1] > 3 * counts[0]:
        return False
    return _of_one_size(a, b) if a.integers and b.integers else _overlap(a, b) > 0


def _of_one_size(a: Sample, b: Sample) -> bool:
    sizes = sorted(max(map(abs, column.labels)) + 1 for column in (a, b))
    return sizes[1] <= 3 * sizes[0]


def _overlap(a: Sample, b: Sample) -> float:
    shared = len(a.labels & b.labels)
    return shared and shared / (len(a.labels) + len(b.labels) - shared)


def _kinship(a: Sample, b: Sample) -> float:
    """How much two columns look like one set of labels, in different rows."""
    if a.cells == b.cells and len(a.labels) > 1:
        return -CERTAIN
    if a.integers and b.integers:
        # Integers coincide by chance, so only a large overlap says much.
        worth = 0.3 if any(column.like_a_count or column.counts_up for column in (a, b)) else 0.7
        points = worth * SHARED * _overlap(a, b) + ALIKE * _of_one_size(a, b)
    else:
        points = SHARED * _overlap(a, b) ** 0.25 + ALIKE * (a.numeric == b.numeric)
    repeats = len(a.labels) < len(a.values) - 1
    one_thing = len(a.labels) > 1 and (repeats or (not points and len(a.labels) > 4))
    return points - LIKELY * (one_thing and not _overlap(a, b) and _name_one_thing(a, b))


def _determines(a: Sample, b: Sample) -> bool:
    """Whether `a` repeats itself, and then always with the same value of `b`."""
    distinct = len(set(a.cells))
    return 2 * distinct <= len(a.cells) and len({*zip(a.cells, b.cells, strict=True)}) == distinct


def _name_one_thing(a: Sample, b: Sample) -> bool:
    """Whether the values of two columns go together one to one, but for a few gaps."""
    together = len({*zip(a.cells, b.cells, strict=True)})
    return a is b or together <= 1.03 * min(len(set(a.cells)), len(set(b.cells)))


def _question(pairs: list[tuple[Sample, Sample]], names: list[Any]) -> InputError:
    def option(column: Sample) -> object:
        return column.option if names.count(column.name) == 1 else column.place

    columns = {column.place: column for pair in pairs for column in pair}
    shown = ", ".join(
        f"{column.title} ({', '.join(map(quoted, list(dict.fromkeys(column.cells))[:2]))})"
        for _, column in sorted(columns.items())
    )
    choices = " or ".join(f"source={option(a)} target={option(b)}" for a, b in pairs)
    return InputError(f"it is unclear which columns are the ends: {shown}; say {choices}")
