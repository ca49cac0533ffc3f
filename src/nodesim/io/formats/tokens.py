"""Lines of words, for the formats whose lines are lists of numbers or names."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from nodesim.errors import InputError, quoted
from nodesim.io.table.cells import numbers_in
from nodesim.kernels.arrays import Floats, Ids, Ints, offsets_of, ranges


@dataclass(frozen=True)
class Words:
    """Some words of a file, and the line of each."""

    text: pl.Series
    lines: Ints

    def integers(self) -> Ints:
        numbers = self.text.cast(pl.Int64, strict=False)
        if numbers.has_nulls():
            row = numbers.is_null().arg_true()[0]
            found = (
                "the line ends" if self.text[row] is None else f"it has {quoted(self.text[row])}"
            )
            raise InputError(f"a whole number is needed here, and {found}", int(self.lines[row]))
        return numbers.to_numpy()

    def places(self, count: int) -> Ids:
        """Node numbers from 1 to `count`, as places from 0."""
        numbers = self.integers()
        outside = (numbers < 1) | (numbers > count)
        if outside.any():
            row = int(outside.argmax())
            cause = f"node {numbers[row]} is outside the declared range, 1 to {count}"
            raise InputError(cause, int(self.lines[row]))
        return (numbers - 1).astype(np.uint32)

    def numbers(self) -> Floats:
        return numbers_in(self.text, self.lines, None)


@dataclass(frozen=True)
class Lines:
    words: pl.Series
    starts: Ints
    counts: Ints
    numbers: Ints

    @classmethod
    def of(
        cls, text: str, comments: str, first: int = 1, sep: str = " ", keep_blank: bool = False
    ) -> "Lines":
        lines = pl.Series([text.removesuffix("\n")]).str.split("\n")[0].str.strip_chars()
        wanted = pl.repeat(True, len(lines), eager=True) if keep_blank else lines != ""
        for mark in comments:
            wanted &= ~lines.str.starts_with(mark)
        lines = lines.filter(wanted)
        if sep == " " and "\t" in text:
            lines = lines.str.replace_all("\t", " ", literal=True)
        split = lines.str.split(sep)
        words = split.explode() if len(split) else pl.Series([], dtype=pl.String)
        real = words != ""
        ends = offsets_of(real.to_numpy())[offsets_of(split.list.len().to_numpy())]
        numbers = np.flatnonzero(wanted.to_numpy()) + first
        return cls(words.filter(real).rechunk(), ends[:-1], np.diff(ends), numbers)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice | np.ndarray) -> "Lines":
        return Lines(self.words, self.starts[rows], self.counts[rows], self.numbers[rows])

    def column(self, place: int) -> Words:
        """Each line's word at `place`, or null."""
        picks = pl.Series(self.starts + place)
        if (short := self.counts <= place).any():
            picks = picks.scatter(np.flatnonzero(short), None)
        return Words(self.words.gather(picks), self.numbers)

    def rest(self, place: int, step: int = 1) -> tuple[Ints, Words]:
        """The words from `place` on, and the row that each is in."""
        counts = np.maximum(self.counts - place + step - 1, 0) // step
        rows = np.repeat(np.arange(len(self)), counts)
        picks = self.starts[rows] + place + step * ranges(np.zeros_like(counts), counts)
        return rows, Words(self.words.gather(picks), self.numbers[rows])

    def header(self, least: int) -> list[int]:
        """The whole numbers on the first line."""
        if not len(self):
            raise InputError("the file is empty: it has no line of sizes")
        if self.counts[0] < least:
            raise InputError(f"the line of sizes needs {least} numbers", int(self.numbers[0]))
        return self[:1].rest(0)[1].integers().tolist()
