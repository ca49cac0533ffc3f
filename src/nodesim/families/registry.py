"""Every measure by its name. A new family adds its measures to MEASURES, and nothing else."""

from collections.abc import Iterable
from typing import Any

from nodesim.errors import ArgumentError, nearest, quoted
from nodesim.families.attachment.measure import Attachment
from nodesim.families.entropy.measure import RelativeEntropy
from nodesim.families.overlap.measures import OVERLAP_MEASURES
from nodesim.families.paths.measures import L3
from nodesim.scoring.measure import Measure

MEASURES: tuple[Measure, ...] = (*OVERLAP_MEASURES, Attachment(), L3(), RelativeEntropy())
CLASSIC = tuple(measure.name for measure in MEASURES[:6])
_BY_NAME = {name: measure for measure in MEASURES for name in (measure.name, *measure.aliases)}


def find_measure(name: object) -> Measure:
    if isinstance(name, Measure):
        return name
    key = str(name).strip().lower().replace("-", "_")
    if key not in _BY_NAME:
        raise ArgumentError(
            f"unknown measure {quoted(name)}{nearest(key, _BY_NAME)}; `nodesim measures` lists them"
        )
    return _BY_NAME[key]


def find_measures(names: Any) -> tuple[Measure, ...]:
    """Measures from a list or from names joined by commas, each once, in the order given."""
    listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    parts = [part for it in listed for part in (it.split(",") if isinstance(it, str) else [it])]
    if not parts:
        raise ArgumentError("no measure was given; `nodesim measures` lists them")
    return tuple(dict.fromkeys(map(find_measure, parts)))
