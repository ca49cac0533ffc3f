"""Which columns of a table hold the two ends, the weight, the direction and a class."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from nodesim.errors import InputError
from nodesim.io.edges import Edges, Options, unused_weights
from nodesim.io.table.ends import Sample, choose_ends
from nodesim.io.table.names import (
    CLASS_NAMES,
    TIME_NAMES,
    find_column,
    folded,
    two_sides,
    usual_weight,
)
from nodesim.kernels.arrays import Flags

TRUTH = {"0": False, "0.0": False, "false": False, "1": True, "1.0": True, "true": True}


@dataclass(frozen=True)
class Columns:
    source: int
    target: int
    weight: int | None
    time: int | None
    kind: int | None  # Gephi's Type
    classes: Sample | None  # a column that may tell links from other pairs
    ends: tuple[Sample, Sample]
    notes: list[str]

    @property
    def extras(self) -> list[int]:
        """The further columns that `edges` needs."""
        classes = self.classes.place if self.classes else None
        return [place for place in (self.kind, classes, self.time) if place is not None]

    def annotate(self, edges: Edges, extras: dict[int, pl.Series]) -> Edges:
        """Add what the header and the `extras` say about the graph."""
        if self.classes and {False, True} == _truths(extras[self.classes.place]):
            source, target = self.ends
            raise InputError(
                f"the column {self.classes.title} holds both 0 and 1; say "
                f"weight={self.classes.option} to drop the rows with 0, or "
                f"source={source.option} target={target.option} to keep them"
            )
        if self.kind is not None:
            edges.arcs = _declared_arcs(extras[self.kind])
        names = [end.name for end in self.ends]
        sides = None not in names and edges.arcs is None and two_sides(*names)
        edges.bipartite, edges.sides_in_doubt = bool(sides), sides is None
        edges.end_names = names[0], names[1]
        edges.notes += self.notes
        return edges


def pick_columns(columns: Sequence[Sample], options: Options) -> Columns:
    names = [column.name for column in columns] if columns and columns[0].name is not None else []
    source, target, weight, time = (
        None
        if wanted is None or isinstance(wanted, bool)
        else find_column(wanted, names, len(columns))
        for wanted in (options.source, options.target, options.weight, options.time)
    )
    notes, guessed = [], source is None or target is None
    if source is None or target is None:
        candidates = [
            c for c in columns if c.place not in (weight, time) or c.place in (source, target)
        ]
        if len(candidates) < 2:
            raise InputError("the table has one column; edges need two, a source and a target")
        cells = {cell for column in candidates for cell in column.cells}
        known = options.known(cells) if options.known and len(candidates) > 2 else set()
        source, target = choose_ends(candidates, source, target, known)
        if len(candidates) > 2:
            notes.append(
                f"took {columns[source].title} as the source and {columns[target].title} as the "
                "target"
            )
    if source == target:
        raise InputError("source and target are the same column")

    free = [column for column in columns if column.place not in (source, target, weight, time)]
    keys = {folded(column.name): column for column in reversed(free) if names}
    likely = _likely_weight(free)
    if options.weight is True:
        rest = [column for column in free if any(column.cells)]
        if likely is None and (len(rest) != 1 or rest[0].numeric):
            raise InputError("no column is plainly the weight; name one, or load without weights")
        weight = (likely or rest[0]).place
        notes.append(f"took {columns[weight].title} as the weight")
    elif weight is None and likely is not None:
        notes.append(unused_weights(f"{likely.title} is"))

    coordinates = ("y",) if "x" in map(folded, names) else ()
    classes = next(
        (
            column
            for key, column in keys.items()
            if key in CLASS_NAMES and key not in coordinates and column.place != weight
            if column.values and all(value.lower() in TRUTH for value in column.values)
        ),
        None,
    )
    if classes and options.one_class:
        raise InputError(
            f"the column {classes.title} may tell links from other pairs; give only the links as "
            "test, and the others as negatives, each without that column"
        )
    kind = keys["type"].place if "type" in keys else None
    classes = classes if guessed and not options.known else None
    return Columns(
        source, target, weight, time, kind, classes, (columns[source], columns[target]), notes
    )


def _likely_weight(free: list[Sample]) -> Sample | None:
    if (usual := usual_weight([column.name for column in free])) is not None:
        return free[usual]
    numbers = [column for column in free if column.numeric]
    if not numbers or numbers[0].name is None:
        return next((c for c in numbers if not (c.counts_up and c.place == 0)), None)
    keys = [folded(column.name) for column in numbers]
    numbers = [
        column
        for column, key in zip(numbers, keys, strict=True)
        if key and not key.endswith(("id", "index", "unnamed0")) and not TIME_NAMES.fullmatch(key)
    ]
    return numbers[0] if len(numbers) == 1 else None


def _truths(column: pl.Series) -> set[bool | None]:
    return {TRUTH.get(str(value).strip().lower()) for value in column.drop_nulls().unique()}


def _declared_arcs(kinds: pl.Series) -> Flags | None:
    """Which rows Gephi's Type column calls directed, if it is such a column."""
    if kinds.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return None
    kinds = kinds.cast(pl.String).str.strip_chars().str.to_lowercase().replace("", None)
    if not kinds.drop_nulls().is_in(["directed", "undirected", "mutual"]).all():
        return None
    return None if kinds.is_null().all() else (kinds == "directed").fill_null(False).to_numpy()
