"""Steps that Polars would run on its thread pool, which does not survive a fork.

In a forked child such a step waits for ever, so there it is done another way.
"""

import sys
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.errors import InputError, NodesimError
from nodesim.kernels.arrays import Ids, offsets_of

T = TypeVar("T")
SMALL = 1000  # for fewer values than this, waking the pool takes longer than the work

_forks: list[None] = []


def note_fork() -> None:
    _forks.append(None)


def forked() -> bool:
    return bool(_forks)


def stacked(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Tables end to end, without a copy."""
    whole = tables[0].clone() if len(tables) > 1 else tables[0]
    for table in tables[1:]:
        whole.vstack(table, in_place=True)
    return whole


def sort_order(*columns: pl.Series) -> Ids:
    """The stable order of rows by the first column, then the second, and so on."""
    if forked() or len(columns[0]) < SMALL:
        return np.lexsort([column.to_numpy() for column in reversed(columns)]).astype(np.uint32)
    table = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
    return table.select(pl.arg_sort_by(table.columns, maintain_order=True)).to_series().to_numpy()


def in_new_process(call: Callable[[], T], parsing: str | None = None) -> T:
    """For work that needs the pool throughout, or for `parsing` by a library that may crash.

    `call` and its result must be picklable.
    """
    import pickle
    import subprocess

    serve = f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import _serve; _serve()"
    done = subprocess.run(
        [sys.executable, "-c", serve], input=pickle.dumps(call), capture_output=True
    )
    said = done.stderr.decode(errors="replace").strip().splitlines() or ["the parser crashed"]
    complaints = [line[7:] for line in said if line.startswith("Error: ")]
    if parsing and (done.returncode or complaints):
        raise InputError(f"{parsing} is truncated or damaged ({[*complaints, said[-1]][0][:120]})")
    if done.returncode:
        raise NodesimError(f"a helper process failed: {said[-1]}")
    result = pickle.loads(done.stdout)
    if isinstance(result, NodesimError):
        raise result
    return result


def _serve() -> None:
    import pickle

    try:
        result = pickle.load(sys.stdin.buffer)()
    except NodesimError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)


def refuse_after_fork(what: str) -> None:
    if forked():
        raise NodesimError(
            f"Polars cannot {what} in a forked process; do that in the parent, or start processes "
            'with multiprocessing.get_context("spawn")'
        )


def as_lists(values: pl.Series, lengths: NDArray) -> pl.Series:
    """Cut `values` into a list for each length."""
    kind = pl.List(values.dtype)
    if forked() or len(values) < SMALL:
        items = values.to_list()
        lists = [items[start:stop] for start, stop in pairwise(offsets_of(lengths).tolist())]
        return pl.Series(values.name, lists, dtype=kind)
    rows = pl.Series("row", np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths))
    table = pl.DataFrame([rows.set_sorted(), values])
    filled = table.group_by("row", maintain_order=True).agg(values.name)[values.name]
    if len(filled) == len(lengths):
        return filled
    places = np.where(lengths > 0, np.cumsum(lengths > 0) - 1, len(filled))
    return filled.append(pl.Series([[]], dtype=kind)).gather(places)
