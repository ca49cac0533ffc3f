"""Which columns of a table hold the two ends, the weight and the direction."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from nodesim.arrays import Flags
from nodesim.errors import InputError, nearest, quoted
from nodesim.io.edges import Column, Options, unused_weights

_THING = "node|vertex|protein|gene|user|person|actor|author|item|entity|interactor|name|id|v"
_KIND = f"(?:{_THING})?(?:id|name|label|symbol|index)?"
_STEM = f"(?:officialsymbol|symbol|preferredname|stringid|numeric)?(?:{_THING}|)"
_AGENT = "regulator|tf|drug|compound|ligand|mirna"
# Names of the two ends, the most telling first. They are matched in lower case, without marks.
END_NAMES = [
    (
        f"{_KIND}(?:source|src|from){_KIND}",
        f"{_KIND}(?:target|tgt|trg|dst|dest|destination|to){_KIND}",
    ),
    (f"(?=...){_STEM}1{_KIND}|id1|v1", f"(?=...){_STEM}2{_KIND}|id2|v2"),
    (f"(?=...){_STEM}a{_KIND}", f"(?=...){_STEM}b{_KIND}"),
    *(
        (f"(?:{first}){_KIND}", f"(?:{second}){_KIND}")
        for first, second in [
            ("follower", "followee|followed|following"),
            ("user|customer", "item|product|movie|friend"),
            ("sender", "receiver|recipient"),
            ("origin", "dest|destination"),
            (_AGENT, "target"),
            ("citing", "cited"),
            ("bait", "prey"),
            ("parent", "child"),
            ("head", "tail"),
            ("start", "end"),
            ("left", "right"),
        ]
    ),
    ("u", "v"),
    ("i", "j"),
]
WEIGHT_NAMES = ["weight", "weights", "edgeweight", "combinedscore", "value", "strength", "score"]
WEIGHT_NAMES += ["confidence", "count", "rating", "w"]
NO_WEIGHT = re.compile(r"\w*(id|index)|time(stamp)?|date|year")
NODE_NAMES = re.compile(f"(?:{_THING}|label|symbol|source|target)s?(?:id|name|symbol)?s?")
ROW_NUMBER_NAMES = ("", "unnamed0", "index", "edgeid", "row")
CLASS_NAMES = ("label", "y", "isedge", "islink", "exists", "linked", "positive")


def folded(name: object) -> str:
    return re.sub(r"[\W_]+", "", str(name).lower())


def named_ends(names: Sequence[object]) -> tuple[int, int, int] | None:
    """The places of two columns with the usual names of ends, and those names' rank."""
    keys = [folded(name) for name in names[:200]]
    for rank, patterns in enumerate(END_NAMES):
        source, target = (
            next((place for place, key in enumerate(keys) if re.fullmatch(pattern, key)), None)
            for pattern in patterns
        )
        if source is not None and target is not None and source != target:
            # In "drug, target, source" the last says where a row comes from.
            cites = source > target > 0 and re.fullmatch(f"(?:{_AGENT}){_KIND}", keys[target - 1])
            return target - 1 if cites else source, target, rank
    return None


def counts_up(cells: list[str]) -> bool:
    return cells in ([str(first + row) for row in range(len(cells))] for first in (0, 1))


def may_number_rows(names: Sequence[object]) -> bool:
    """Whether the first column is called id, and two others could be the ends."""
    others = [name for name in names[1:] if folded(name) not in (*WEIGHT_NAMES, *CLASS_NAMES)]
    return len(others) > 1 and folded(names[0]) == "id" and not named_ends(names)


def usual_weight(names: Sequence[object]) -> int | None:
    keys = [folded(name) for name in names]
    return next((keys.index(name) for name in WEIGHT_NAMES if name in keys), None)


def find_column(wanted: Column, names: Sequence[Any] | None, width: int) -> int:
    """A column by its name, by its name in any case, or by its place from 0."""
    known = list(names or [])
    if wanted in known:
        return known.index(wanted)
    relaxed = [str(name).strip("#% ").casefold() for name in known]
    if (key := str(wanted).strip("#% ").casefold()) in relaxed:
        return relaxed.index(key)
    if re.fullmatch("[0-9]{1,9}", str(wanted)) and int(wanted) < width:
        return int(wanted)
    if not known:
        raise InputError(
            f"there is no column {quoted(wanted)}: the table has no header, so give a number from "
            f"0 to {width - 1}"
        )
    listed = ", ".join(map(quoted, known[:20]))
    raise InputError(
        f"there is no column {quoted(wanted)}{nearest(wanted, known)}; there are {listed}"
    )


@dataclass(frozen=True)
class Columns:
    source: int
    target: int
    weight: int | None
    kind: int | None  # Gephi's Type
    notes: list[str]


def pick_columns(
    names: Sequence[Any] | None, numeric: Sequence[bool], blank: Sequence[int], options: Options
) -> Columns:
    """`numeric` says which columns hold numbers, and `blank` lists those that hold nothing."""
    width = len(numeric)
    source, target, weight = (
        None if wanted is None or isinstance(wanted, bool) else find_column(wanted, names, width)
        for wanted in (options.source, options.target, options.weight)
    )
    usual = named_ends(names or [])
    free = [place for place in range(width) if place not in (source, target, weight, *blank)]
    if names and len(free) > 2 and folded(names[free[0]]) in ROW_NUMBER_NAMES:
        del free[0]
    keys = list(map(folded, names or []))
    values = [p for p in free if keys and numeric[p] and keys[p] in (*WEIGHT_NAMES, *CLASS_NAMES)]
    values = [p for p in values if keys[p] != "y" or "x" not in keys]
    if len(free) > 2 and free[0] in values:  # a weight or a class may stand before the ends
        free.append(free.pop(0))
    ends = [source, target]
    for end in (0, 1):
        if ends[end] is None:
            if not free:
                raise InputError("the table has one column; edges need two, a source and a target")
            ends[end] = usual[end] if usual and usual[end] in free else free[0]
            free.remove(ends[end])  # type: ignore[arg-type]
    source, target = ends
    assert source is not None and target is not None
    if source == target:
        raise InputError("source and target are the same column")

    def title(place: int) -> str:
        return quoted(names[place]) if names else f"column {place}"

    if options.one_class and (mixed := [p for p in free if p in values and keys[p] in CLASS_NAMES]):
        raise InputError(
            f"the column {title(mixed[0])} may tell links from other pairs; give only the links as "
            "test, and the others as negatives, each without that column"
        )
    notes = []
    if width > 2 + (weight is not None) and None in (options.source, options.target):
        notes.append(f"took {title(source)} as the source and {title(target)} as the target")
    likely = usual_weight(names or [])
    if likely not in free:
        numbers = [
            p for p in free if numeric[p] and not (names and NO_WEIGHT.fullmatch(folded(names[p])))
        ]
        likely = numbers[0] if len(numbers) == 1 or (numbers and not names) else None
    if options.weight is True:
        if likely is None and (len(free) != 1 or numeric[free[0]]):
            raise InputError("no column is plainly the weight; name one, or load without weights")
        weight = free[0] if likely is None else likely
        notes.append(f"took {title(weight)} as the weight")
    elif weight is None and likely is not None:
        notes.append(unused_weights(f"{title(likely)} is"))
    kind = next((place for place in free if names and folded(names[place]) == "type"), None)
    return Columns(source, target, weight, kind, notes)


def declared_arcs(kinds: pl.Series) -> Flags | None:
    """Which rows Gephi's Type column calls directed, if it is such a column."""
    if kinds.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return None
    kinds = kinds.cast(pl.String).str.strip_chars().str.to_lowercase().replace("", None)
    if not kinds.drop_nulls().is_in(["directed", "undirected", "mutual"]).all():
        return None
    return None if kinds.is_null().all() else (kinds == "directed").fill_null(False).to_numpy()
