"""What a measure is, apart from any graph: its name, its parameters and its traits."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Literal, Self

from nodesim.errors import ArgumentError, nearest, quoted

if TYPE_CHECKING:
    from nodesim.graph.frozen import Graph
    from nodesim.kernels.arrays import Ids
    from nodesim.runtime.runner import Runner
    from nodesim.scoring.scorer import Scorer

Pairing = Literal["within", "across"]  # the sides of a bipartite graph


# For measures that score every pair: ten splits then take a few seconds on two cores.
ALL_PAIRS_UP_TO = 2.5e7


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
    pairings = ("within", "across")  # type: tuple[Pairing, ...]  # the first is the default
    drops_edge = False  # whether it can score a pair as if its edge were deleted
    lists_candidates = False  # whether its lists come from a shortlist, and so may miss a pair
    compares_graphs = False  # whether it takes `other=`
    tolerance = 0.0  # by which its scores may be off; smaller ones need not be listed
    faster = ""  # advice for work that is refused as too long; if empty, none is refused for that
    # `evaluate` takes it unasked up to this many sources × (nodes + edges).
    evaluated_up_to = math.inf
    most_pairs = math.inf  # that an evaluation or a calibration may have to score

    def scorer_class(self) -> "type[Scorer]":
        raise NotImplementedError

    @property
    def title(self) -> str:
        """The name, with the parameters that differ from their defaults: a column's name."""
        changed = [p for p in self.parameters() if getattr(self, p.name) != p.default]
        return ":".join([self.name, *(f"{p.name}={getattr(self, p.name)}" for p in changed)])

    def with_parameters(self, given: dict[str, Any]) -> Self:
        checks = {it.name: it.metadata["check"] for it in self.parameters()}
        for name in given.keys() - checks.keys():
            known = f"it has {', '.join(checks)}" if checks else "it has none"
            raise ArgumentError(
                f"{self.name} has no parameter {quoted(name)}{nearest(name, checks)}; {known}"
            )
        return replace(self, **{name: checks[name](name, it) for name, it in given.items()})

    def prepared(self, graph: "Graph", runner: "Runner") -> "Measure":
        """The measure as it will score this graph. It may refuse the graph, or learn from it."""
        return self

    def has_seen(self, graph: "Graph", sources: "Ids", targets: "Ids") -> bool:
        """Whether it has learned from these edges, so that they cannot test it."""
        return False

    def refitted(self, graph: "Graph", runner: "Runner") -> "Measure":
        """The measure as it would be if it had learned from this graph alone."""
        return self

    def descriptions(self, graph: "Graph") -> Any:
        """What it compares of each node, if it is a measure of roles: a `Profiled`."""
        raise ArgumentError(f"{self.name} knows no roles; use relative_entropy or structure")

    def suits(self, graph: "Graph") -> bool:
        """Whether it can predict this graph's links as it stands."""
        return not graph.bipartite or "across" in self.pairings

    def parameters(self) -> list[Any]:
        return [it for it in fields(self) if "check" in it.metadata]
