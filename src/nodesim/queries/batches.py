"""A result that is made a batch at a time, and its three fates: a loop, a table or a file."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from nodesim.errors import OutputError
from nodesim.runtime import bulk, memory
from nodesim.runtime.atomic import PathLike, replacing
from nodesim.runtime.forking import refuse_after_fork, stacked
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.scorer import Scorer

INSTEAD = "write it to a file instead, with nodesim.stream.{}(...).write(path) or -o"


class Plan(NamedTuple):
    task: Task[Any, pl.DataFrame]
    chunks: Iterable[Any]  # at least one


@dataclass(frozen=True)
class Stream:
    """A query's rows, not yet worked out. Each use runs the query again."""

    name: str
    runner: Runner
    plan: Callable[[bool], Plan]  # is told whether the whole result will be held in memory
    scorer: Scorer  # of the first measure, which says whose nodes the rows name
    known_size: int = 0  # bytes that the table is sure to take

    def __repr__(self) -> str:
        return f"<nodesim stream of {self.name}: loop over it, or call collect() or write(path)>"

    def __iter__(self) -> Iterator[pl.DataFrame]:
        """The rows in order, in batches of up to about a million."""
        yield from self.runner.map(*self._planned(False), self.name)

    def _planned(self, in_memory: bool) -> Plan:
        with bulk.at_most(None if self.runner.client else self.runner.threads):
            return self.plan(in_memory)

    def collect(self) -> pl.DataFrame:
        """All rows as one table. Refused as soon as it is clear that they will not fit."""
        memory.require(self.known_size, "the result", INSTEAD.format(self.name))
        batches, size = [], 0
        for batch in self.runner.map(*self._planned(True), self.name):
            batches.append(batch)
            size += 16 * batch.height * batch.width
            # What is held is already counted as used; this leaves room to work with it.
            memory.require(size / 4, "the rest of the result", INSTEAD.format(self.name))
        return stacked(batches)

    def write(self, path: PathLike) -> int:
        """Write the rows to a file, in the format of its suffix, and count them.

        A folder, or a path that ends with a slash, gets numbered Parquet parts, which the
        threads or a cluster's workers write themselves.
        """
        from nodesim.io.writers import write_table

        if not is_folder(path):
            return write_table(self, path)
        refuse_after_fork("write a table")
        with replacing(path, folder=True) as folder:
            task, chunks = self._planned(False)
            total = len(chunks) if isinstance(chunks, list) else None
            return sum(self.runner.map(_Parts(task, folder), enumerate(chunks), self.name, total))


def is_folder(path: PathLike) -> bool:
    return os.fspath(path).endswith(("/", os.sep)) or Path(path).is_dir()


@dataclass(frozen=True)
class _Parts(Task[tuple[int, Any], int]):
    task: Task[Any, pl.DataFrame]
    folder: Path

    def worker(self) -> Callable[[tuple[int, Any]], int]:
        make = self.task.worker()

        def write(numbered: tuple[int, Any]) -> int:
            table = make(numbered[1])
            if not self.folder.is_dir():
                raise OutputError("a worker cannot see the folder; use shared storage, or one file")
            # A chunk that is run again, after its worker died, writes over its own part.
            table.write_parquet(self.folder / f"part-{numbered[0]:08d}.parquet")
            return table.height

        return write
