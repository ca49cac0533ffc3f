"""Every measure by its name. A new family adds its measures to MEASURES, and nothing else."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from nodesim.errors import ArgumentError, nearest, quoted
from nodesim.families.attachment.measure import Attachment
from nodesim.families.community import Ccpa, CnCommunity, RaCommunity, WithinInterCluster
from nodesim.families.custom import Custom
from nodesim.families.entropy.measure import RelativeEntropy
from nodesim.families.learned.measure import Learned
from nodesim.families.overlap.measures import OVERLAP_MEASURES
from nodesim.families.paths.measures import L3, RP3
from nodesim.families.structure.measure import Structure
from nodesim.families.walks.distance import InverseDistance
from nodesim.families.walks.katz import Katz
from nodesim.families.walks.pagerank import PageRank
from nodesim.families.walks.simrank import SimRank
from nodesim.graph.frozen import Graph
from nodesim.scoring.measure import Measure

MEASURES: tuple[Measure, ...] = (
    *OVERLAP_MEASURES,
    Attachment(),
    L3(),
    RelativeEntropy(),
    PageRank(),
    Katz(),
    InverseDistance(),
    SimRank(),
    RP3(),
    Learned(),
    Structure(),
    CnCommunity(),
    RaCommunity(),
    WithinInterCluster(),
    Ccpa(),
)
CLASSIC = tuple(it.name for it in MEASURES[:6])
_BY_NAME = {name: it for it in MEASURES for name in (it.name, *it.aliases)}


def measure(name: Any, **parameters: Any) -> Measure:
    """A measure with other parameters than its defaults, to give wherever a name is taken.

    The text `"katz:beta=0.01:steps=4"` does the same.

    Examples:
        >>> nodesim.measure("katz", beta=0.01).title
        'katz:beta=0.01'
    """
    return find_measure(name).with_parameters(parameters)


def find_measure(name: Any) -> Measure:
    if isinstance(name, Measure):
        return name
    if callable(name):
        return Custom(getattr(name, "__name__", type(name).__name__), name)
    head, *settings = str(name).split(":")
    key = head.strip().lower().replace("-", "_")
    if key not in _BY_NAME:
        raise ArgumentError(
            f"unknown measure {quoted(head)}{nearest(key, _BY_NAME)}; `nodesim measures` lists them"
        )
    pairs = [setting.partition("=") for setting in settings]
    given = {key.strip().lower(): _value(text.strip()) for key, _, text in pairs}
    return _BY_NAME[key].with_parameters(given) if given else _BY_NAME[key]


def _value(text: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text


def find_measures(names: Any) -> tuple[Measure, ...]:
    """Measures from a list or from names joined by commas, each once, in the order given."""
    listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    parts = [part for it in listed for part in (it.split(",") if isinstance(it, str) else [it])]
    if not parts:
        raise ArgumentError("no measure was given; `nodesim measures` lists them")
    found = tuple(dict.fromkeys(map(find_measure, parts)))
    titles = ["source", "target", *(it.title for it in found)]
    if twice := [title for title in titles if titles.count(title) > 1]:
        raise ArgumentError(f"two columns would be called {quoted(twice[0])}; rename a function")
    return found


def default_measure(graph: Graph) -> Measure:
    """The one that predicts links unless another is named."""
    return _BY_NAME["l3" if graph.bipartite else "ra"]
