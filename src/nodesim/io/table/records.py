"""Splitting lines of a delimited table into cells, one at a time and with their line numbers."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from nodesim.errors import InputError, quoted

SPACES = " "  # as a separator: any run of spaces and tabs
UNIT = "\x1f"  # the unit separator, which no text holds
_WORD = re.compile(r'"((?:[^"]|"")*)"(?![^ \t])|([^ \t]+)')
# What NetworkX writes after an edge, and a remark after a row.
_ATTRIBUTES = re.compile(r"""[ \t,;](\{(?:['"].*)?\})[ \t]*$""")
_WEIGHT = re.compile(r"""['"]weight['"]: *(?:np\.\w+\()?([^,})]+)""")
_REMARK = re.compile(r"[ \t]#[ \t].*")


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        """The width without empty cells at the end."""
        count = len(self.cells)
        while count and not self.cells[count - 1]:
            count -= 1
        return count


@dataclass(frozen=True)
class Dialect:
    sep: str
    comments: str = "#%"  # the marks that start a comment line
    in_labels: str = ""  # those that also start labels, and so are comments only before a space

    def is_comment(self, line: str) -> bool:
        line = line.lstrip(" ")
        if not line or line[0] not in self.comments:
            return False
        return line[0] not in self.in_labels or line[1:2] in ("", " ")

    def could_be_a_row(self, line: str, width: int) -> bool:
        """Whether a comment has a row's shape, and no space after its mark or its separator."""
        cells = line.split() if self.sep == SPACES else line.strip().split(self.sep)
        shaped = (
            len(cells) == width > 1 and cells[0].strip("#%")[:1].strip() and cells[1][:1] != " "
        )
        return self.is_comment(line) and bool(shaped)

    def records(self, lines: Iterable[str], first: int = 1) -> Iterator[Record]:
        """The rows that hold anything, with their cells trimmed."""
        numbered = enumerate(lines, first)
        for number, line in numbered:
            if not self.is_comment(line):
                cells = self.cells(line, (later for _, later in numbered), number)
                if any(cells):
                    yield Record(number, cells)

    def cells(self, line: str, later: Iterable[str] = (), number: int | None = None) -> list[str]:
        if "{" in line and (attributes := _ATTRIBUTES.search(line)):
            return [*self.cells(line[: attributes.start()], (), number), weight_in(attributes[1])]
        if self.sep == SPACES:
            if '"' not in line and "#" not in line and line.isascii():
                return line.split()
            words = _WORD.findall(line if '"' in line else _REMARK.sub("", line))
            return [bare or within.replace('""', '"').strip() for within, bare in words]
        if '"' not in line:
            return [cell.strip() for cell in line.split(self.sep)]
        # A quoted cell may go on in later lines, unless this one's quotes are all paired.
        is_open = line.count('"') % 2 == 1
        lines = (text + "\n" for text in itertools.chain([line], later if is_open else ()))
        try:
            row = next(csv.reader(lines, delimiter=self.sep, skipinitialspace=True, strict=is_open))
        except csv.Error as error:
            raise InputError("a quote opens here and is not closed properly", number) from error
        return [cell.strip() for cell in row]


def weight_in(attributes: str) -> str:
    """The weight in the dict that NetworkX writes after an edge."""
    weight = _WEIGHT.search(attributes)
    return weight[1] if weight else "NaN"


def doubtful_comment(line: str, number: int) -> InputError:
    return InputError(
        f"{quoted(line)} could be a comment or a row; say which with "
        f'comments="{line.strip()[0]}" or comments=""',
        number,
    )
