"""What every reader is given, and what it hands on."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, InputError, quoted
from nodesim.graph.labels import integers_if_plain, tidy
from nodesim.kernels.arrays import Flags, Floats, Ids

Column = str | int
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
UNWEIGHTED = "this file has no weights; load it without"
TEXT_OPTIONS = ("sep", "header", "skip_rows", "comments", "decimal", "encoding")
ROW_OPTIONS = ("where", "time", "time_format")
COLUMN_OPTIONS = ("source", "target", *ROW_OPTIONS)
MOST_DECLARED_NODES = 20_000_000  # or one for each character of the file, if that is more


@dataclass(frozen=True)
class Options:
    """The arguments of `load` that readers need."""

    source: Column | None = None
    target: Column | None = None
    weight: Column | bool | None = None
    directed: bool | None = None
    bipartite: bool | None = None
    format: str | None = None
    sep: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    comments: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: Column | None = None
    names: bool = True
    duplicates: str | None = None
    where: Any = None  # a Condition
    time: Column | None = None
    time_format: str | None = None
    node_file: bool = False  # whether a node table is read too, to which `decimal` applies
    in_labels: str = ""  # comment marks that are known to start labels
    one_class: bool = False  # whether the rows are all links, or all not links
    known: Callable[[set[str]], set[str]] | None = None  # picks out a graph's nodes, for its pairs

    def allow(self, names: Collection[str], source: str) -> None:
        """Refuse the options that this kind of source has no use for."""
        names = [*names, *["decimal"] * self.node_file]
        for name in (*COLUMN_OPTIONS, *TEXT_OPTIONS, "sheet"):
            if name not in names and getattr(self, name) is not None:
                raise ArgumentError(f"{name}= does not apply to {source}; leave it out")

    @property
    def weighted(self) -> bool:
        return self.weight is not None and self.weight is not False


@dataclass
class Edges:
    """Rows as the source has them, with its repeats and loops.

    If the source declares its nodes they are in `nodes`, and the ends are places in it. Otherwise
    the ends are labels, and `loose` has any other nodes: all or the sources, then the targets.
    """

    format: str
    ends: list[pl.Series] | list[Ids]
    weights: Floats | None = None
    nodes: pl.Series | None = None
    loose: list[pl.Series] = field(default_factory=list)
    arcs: bool | Flags | None = None  # which rows have a direction; None if the source is silent
    bipartite: bool = False
    n_sources: int | None = None  # where the targets start in `nodes`
    notes: list[str] = field(default_factory=list)
    times: pl.Series | None = None  # of the rows
    attributes: pl.DataFrame | None = None  # of `nodes`
    end_names: tuple[Any, Any] = (None, None)
    sides_in_doubt: bool = False  # whether ends so named may be two kinds of thing
    from_cells: bool = False  # whether the ends were guessed, from cells that might list several


def checked_separator(sep: str | None) -> str | None:
    sep = SEPARATOR_NAMES.get(sep or "", sep)
    if sep is not None and not re.fullmatch(r"[^\"\n\r\0\\]+|\\", sep):
        raise ArgumentError(f"sep must be the text between cells, tab or space, not {quoted(sep)}")
    return sep


def numbered(count: int, characters: int, line: int | None, first: int = 1) -> pl.Series:
    """The labels of the nodes that a header declares."""
    if not 0 <= count <= max(MOST_DECLARED_NODES, characters):
        raise InputError(
            f"the header declares {count:,} nodes; the limit is {MOST_DECLARED_NODES:,}, or one "
            "for each character of a longer file",
            line,
        )
    return pl.Series(np.arange(first, first + count))


def choose_labels(
    ids: pl.Series, names: pl.Series | None, options: Options, n_sources: int | None = None
) -> tuple[pl.Series, list[str]]:
    """A file's node names if they tell all nodes (of a side) apart, and otherwise its ids."""
    if names is None or not options.names or names.null_count() == len(names):
        return ids, []
    names = tidy(names).replace("", None)
    sides = [names] if n_sources is None else [names[:n_sources], names[n_sources:]]
    if names.has_nulls() or any(side.n_unique() < len(side) for side in sides):
        return ids, ["some node names are missing or repeated, so the file's ids are the labels"]
    return integers_if_plain(names), []


def unused_weights(what: str) -> str:
    return f"{what} not used; weight=True asks for weights"
