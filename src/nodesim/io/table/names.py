"""What the names of columns say. Names are compared in lower case, without marks."""

import re
from collections.abc import Sequence
from itertools import product
from typing import Any

from nodesim.errors import InputError, nearest, quoted
from nodesim.io.edges import Column

_THING = "node|vertex|protein|gene|user|person|actor|author|item|entity|interactor|name|id|v"
_KIND = f"(?:{_THING})?(?:id|name|label|symbol|index)?"
_STEM = f"(?:officialsymbol|symbol|preferredname|stringid|numeric)?(?:{_THING}|participant|)"
_IDENTIFIER = "id|idx|name|index|symbol|title|no|nr|num|number|code|key"
_USERS = "user|customer|client|buyer|shopper|reviewer|viewer|listener|visitor|subscriber"
_ITEMS = (
    "item|product|stock|sku|asin|movie|film|show|anime|video|book|isbn|paper|article|publication|song|"
    "track|album|artist|game|business|restaurant|venue|page|tag|group|eventid|course|repo|project"
)
# Two ends of different kinds are two sides.
KINDS: tuple[str, ...] = (
    f"{_USERS}|person|author|actor|student",
    _ITEMS,
    "gene|protein",
    "drug",
    "disease",
)
KINDS += ("order|basket|invoice|receipt|transaction|playlist", "patient", "doctor|hospital")
PEERS = (
    r"\w*(friend|follow|neighbou?r|contact|partner|peer|other|trust|sender|recipient|receiver|"
    rf"target|source|seller|supplier|parent|manager|refer|invit|mention|repl|retweet|{_USERS})\w*|to|from"
)
# The names of a source and a target. No node has those in the first pair; any may have the last.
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
            (KINDS[0], f"{_ITEMS}|friend"),
            ("sender", "receiver|recipient"),
            ("origin", "dest|destination"),
            ("regulator|tf|drug|compound|ligand|mirna", "target"),
            ("gene|drug", "disease"),
            ("caller|payer|exporter|lender", "callee|payee|importer|borrower"),
            ("subject", "object"),
            ("citing", "cited"),
            ("bait", "prey"),
            ("parent", "child"),
            ("(?:employee|staff|)id|employee", "parent|manager|boss|reportsto"),
            ("head", "tail"),
            ("start", "end"),
            ("left", "right"),
        ]
    ),
    *zip("uuiv", "vijw", strict=True),
]
# Names that differ only in these, as home_team and away_team do, are also a source and a target.
OPPOSITES = [
    *[("source", "target"), ("src", "dst"), ("from", "to"), ("start", "end"), ("home", "away")],
    *[("orig", "dest"), ("orig", "resp"), ("origin", "dest"), ("pickup", "dropoff"), ("pu", "do")],
    *[("departure", "return"), ("departure", "arrival")],
]
WEIGHT_NAMES = ["weight", "weights", "edgeweight", "combinedscore", "value", "strength", "score"]
WEIGHT_NAMES += ["confidence", "count", "rating", "w"]
CLASS_NAMES = ("label", "y", "isedge", "islink", "exists", "linked", "positive")
ROW_NUMBER_NAMES = ("", "unnamed0", "index", "idx", "edgeid", "row", "indexlevel0")
TIME_NAMES = re.compile(r"\w*(timestamp|time|date|year|createdat)|ts|t|day|month|week|when")
FACT_NAMES = re.compile(
    r"\w*(amount|price|cost|quantity|duration|distance|score|latitude|longitude|(?<!ac)count)|"
    r"qty|plays|frequency|freq|sign|depth|uuid|"
    r"(relation|relationship|predicate|interaction|edge)?(type|kind|id(?<=relationid))?"
)
NODE_NAMES = re.compile(f"(?:{_THING}|label|symbol|source|target)s?(?:id|name|symbol)?s?")
_ID_SPACE = re.compile(r"\w*:(START|END)_ID(?:\((.*)\))?")  # Neo4j's


def folded(name: object) -> str:
    text = str(name)
    if neo4j := _ID_SPACE.fullmatch(text):
        return "source" if neo4j[1] == "START" else "target"
    return re.sub(r"(?<=\w):(token|float|int|string)\w*$|[\W_]+", "", text.lower())


def end_names(names: Sequence[object]) -> list[tuple[int, int, int]]:
    """Each pair of places with the usual names of a source and a target, and its row above."""
    keys, found = [folded(name) for name in names[:200]], []
    for rank, patterns in enumerate(END_NAMES):
        source, target = (
            next((place for place, key in enumerate(keys) if re.fullmatch(pattern, key)), None)
            for pattern in patterns
        )
        if source is not None and target is not None and source != target:
            found.append((source, target, rank))
    for (source, key), (word, opposite) in product(enumerate(keys), OPPOSITES):
        if word in key and (other := key.replace(word, opposite, 1)) in keys:
            found.append((source, keys.index(other), len(END_NAMES)))
    return found


def names_a_fact(name: object) -> bool:
    """Whether a column so named says something about an edge, and so is no end."""
    key = folded(name)
    listed = key in (*WEIGHT_NAMES[:-1], *ROW_NUMBER_NAMES[1:])
    return listed or bool(key and (TIME_NAMES.fullmatch(key) or FACT_NAMES.fullmatch(key)))


def two_sides(source: object, target: object) -> bool | None:
    """Whether ends with these names are two kinds of thing. None if they may well be."""
    spaces = [_ID_SPACE.fullmatch(str(name)) for name in (source, target)]
    if spaces[0] and spaces[1]:
        return spaces[0][2] != spaces[1][2]
    stems = [re.sub(f"s?({_IDENTIFIER})?$", "", folded(n)) for n in (source, target)]
    kinds = [next((kind for kind in KINDS if re.fullmatch(kind, stem)), None) for stem in stems]
    if all(kinds):
        return kinds[0] != kinds[1]
    for own, other in (stems, stems[::-1]):
        if re.fullmatch(_USERS, own) and not re.fullmatch(PEERS, other):
            return None
    return False


def usual_weight(names: Sequence[object]) -> int | None:
    keys = [folded(name) for name in names]
    return next((keys.index(name) for name in WEIGHT_NAMES if name in keys), None)


def find_column(
    wanted: Column, names: Sequence[Any] | None, width: int, what: str = "column"
) -> int:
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
            f"there is no {what} {quoted(wanted)}: the table has no header, so give a number from "
            f"0 to {width - 1}"
        )
    listed = ", ".join(map(quoted, known[:20]))
    raise InputError(
        f"there is no {what} {quoted(wanted)}{nearest(wanted, known)}; there are {listed}"
    )
