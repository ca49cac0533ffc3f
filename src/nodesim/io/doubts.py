"""Signs of a misread table that show only once all its labels are known."""

import polars as pl

from nodesim.errors import InputError, quoted
from nodesim.io.edges import Edges
from nodesim.kernels.arrays import Ids, flags_at

FEW_NODES = 20  # fewer may be numbered like two sides by chance


def refuse_lists(labels: pl.Series) -> None:
    """A cell such as "elm; oak" is no node if elm and oak are."""
    if labels.dtype != pl.String:
        return
    lists = labels.filter(labels.str.contains(r"[;,|]|^\[['\"]"))
    if lists.is_empty():
        return
    members = lists.str.extract_all(r"""[^;,|\[\]'"\s][^;,|\[\]'"]*""").explode().str.strip_chars()
    known = members.is_in(labels.implode())
    if 2 * known.sum() > len(members) or lists.str.contains(r"^\[['\"].*\]$").all():
        member = members.filter(known).first() or ""
        example = lists.filter(lists.str.contains(str(member), literal=True))[0]
        raise InputError(
            f"{quoted(example)} lists several nodes; give each pair its own row, or if it is one "
            "node, name the columns with source= and target="
        )


def check_sides(edges: Edges, labels: pl.Series, starts: Ids, ends: Ids) -> None:
    """Ask if user 5 and a 5 of unknown kind would be one node; note ids numbered as two sides."""
    if edges.sides_in_doubt:
        both = flags_at(starts, len(labels)) & flags_at(ends, len(labels))
        if both.any():
            names = " and ".join(map(quoted, edges.end_names))
            raise InputError(
                f"{quoted(labels[int(both.argmax())])} stands under both {names}; say "
                "bipartite=True if those are two kinds of thing, or bipartite=False if one"
            )
    elif labels.dtype.is_integer() and len(labels) > FEW_NODES and len(starts):
        lasts = int(starts.max()), int(ends.max())
        if min(lasts) < 0.9 * max(lasts) and all(
            flags_at(end, last + 1).all() for end, last in zip((starts, ends), lasts, strict=True)
        ):
            edges.notes.append(
                "each column numbers its ids from the start; if they are two kinds of thing, say "
                "bipartite=True"
            )
