"""What a measure is, apart from any graph: its name, its parameters and its traits."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from nodesim.scoring.scorer import Scorer

Pairing = Literal["within", "across"]  # the sides of a bipartite graph


def parameter(default: Any, check: Callable[[str, Any], Any]) -> Any:
    """A field that users may set. `check(name, value)` returns a good value or raises."""
    return field(default=default, metadata={"check": check})


@dataclass(frozen=True)
class Measure:
    """A subclass names its `Scorer`, adds its parameters, and overrides the traits that differ.

    Queries decide by these traits alone, and refuse by name what a measure cannot do.
    """

    name = ""
    aliases = ()  # type: tuple[str, ...]
    formula = ""
    weighted_formula = ""
    citation = ""

    signed = False  # whether a score may be negative; then a 0 is listed like any other
    dense = False  # whether hardly any pair scores 0
    follows_arcs = False  # whether (u, v) and (v, u) differ on any directed graph
    direction = "refused"  # or "accepted", or "needed" where `score` has no default for it
    pairings = ("within", "across")  # type: tuple[Pairing, ...]  # `score` takes the first
    drops_edge = False  # whether it can score a pair as if its edge were deleted
    compares_graphs = False  # whether it takes `other=`
    tolerance = 0.0  # by which its scores may be off; smaller ones need not be listed
    most_pairs = math.inf  # that an evaluation or a calibration may have to score

    def scorer_class(self) -> "type[Scorer]":
        raise NotImplementedError

    @property
    def title(self) -> str:
        """The name, with the parameters that differ from their defaults: a column's name."""
        changed = [p for p in self.parameters() if getattr(self, p.name) != p.default]
        return ":".join([self.name, *(f"{p.name}={getattr(self, p.name)}" for p in changed)])

    def parameters(self) -> list[Any]:
        return [it for it in fields(self) if "check" in it.metadata]
