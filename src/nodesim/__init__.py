"""Which nodes of a network are alike, and which links are missing.

The public names load on first use, so that importing the package costs nothing.
"""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from nodesim.errors import (
    ArgumentError,
    InputError,
    NodesimError,
    NodesimWarning,
    OutputError,
    TooLargeError,
    UnknownNodeError,
)

if TYPE_CHECKING:
    from nodesim import plot, stream
    from nodesim.evaluation.evaluate import evaluate
    from nodesim.evaluation.split import split
    from nodesim.families.registry import measure
    from nodesim.graph.frozen import Graph
    from nodesim.graph.report import Report
    from nodesim.handover.export import export
    from nodesim.io.load import load
    from nodesim.queries.catalogue import measures
    from nodesim.queries.learning import learn, pair_features
    from nodesim.queries.matrix import matrix
    from nodesim.queries.related import related
    from nodesim.queries.roles import node_features, profiles, roles
    from nodesim.queries.tables import predict, score, similar

__version__ = "0.2.0"

__all__ = [
    "ArgumentError",
    "Graph",
    "InputError",
    "NodesimError",
    "NodesimWarning",
    "OutputError",
    "Report",
    "TooLargeError",
    "UnknownNodeError",
    "evaluate",
    "export",
    "learn",
    "load",
    "matrix",
    "measure",
    "measures",
    "node_features",
    "pair_features",
    "plot",
    "predict",
    "profiles",
    "related",
    "roles",
    "score",
    "similar",
    "split",
    "stream",
]

_HOMES = {
    "Graph": "graph.frozen",
    "Report": "graph.report",
    "evaluate": "evaluation.evaluate",
    "export": "handover.export",
    "learn": "queries.learning",
    "pair_features": "queries.learning",
    "load": "io.load",
    "matrix": "queries.matrix",
    "measure": "families.registry",
    "related": "queries.related",
    "measures": "queries.catalogue",
    "predict": "queries.tables",
    "node_features": "queries.roles",
    "profiles": "queries.roles",
    "roles": "queries.roles",
    "score": "queries.tables",
    "similar": "queries.tables",
    "split": "evaluation.split",
}


def _note_fork() -> None:
    """Polars' threads do not survive a fork, so a child must know that it is one."""
    if "polars" in sys.modules:
        import_module("nodesim.runtime.forking").note_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        globals()[name] = getattr(import_module(f"nodesim.{_HOMES[name]}"), name)
        return globals()[name]
    if name in __all__:
        return import_module(f"nodesim.{name}")
    raise AttributeError(f"module 'nodesim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
