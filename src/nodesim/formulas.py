"""Every measure, written once.

An overlap measure is a term per shared neighbour and a final step on the sum of those terms.
To add one, add a row to MEASURES and, if it needs a new final step, a branch to `finish`.

The searches rely on three properties of a final step f(total, a, b): it never falls as `total`
grows, never rises as `b` grows, and f(t, a, t) never falls as t grows.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from nodesim.errors import ArgumentError, nearest, quoted

# A bit for each step: LLVM turns tests for equality into a switch, which it does not vectorise.
SUM, SORENSEN, JACCARD, COSINE, SALTON, OVER_MIN, OVER_MAX, OVER_PRODUCT, PRODUCT = (
    1 << place for place in range(9)
)
TINY = 1e-300  # below any size but 0; dividing by it in place of 0 takes no branch
LIFT = 2.0**400  # keeps the square of the least sum from underflow, and changes no bit


def finish(step: int, total: float, a: float, b: float) -> float:
    """A score from the sum over shared neighbours and the two nodes' sizes. 0/0 is 0."""
    if step & SUM:
        return total
    if step & PRODUCT:
        return a * b
    if step & JACCARD:
        return total / max(a + b - total, TINY)
    if step & SORENSEN:
        return 2 * total / max(a + b, TINY)
    if step & OVER_MIN:
        return total / max(min(a, b), TINY)
    if step & OVER_MAX:
        return total / max(a, b, TINY)
    if step & OVER_PRODUCT:
        return total / max(a * b, TINY)
    # One root of one quotient, so that cosines that are equal on paper are equal in floats.
    lifted = total * LIFT
    cosine = math.sqrt(lifted * lifted / max(a * b, TINY)) / LIFT
    return 2 * cosine if step & SALTON else cosine


# What a shared neighbour z adds, where a and b are the weights of its two edges:
# min(a, b); that over z's size; that over the logarithm of z's degree; or a * b.
Term = Literal["count", "per_size", "per_log_degree", "dot"]
Family = Literal["overlap", "attachment", "paths", "entropy"]


@dataclass(frozen=True)
class Measure:
    name: str
    alias: str | None
    formula: str
    weighted_formula: str
    step: int = SUM
    term: Term = "count"
    family: Family = "overlap"


MEASURES = (
    Measure("common_neighbors", "cn", "c", "C = Σ min(a_z, b_z)"),
    Measure("sorensen", None, "2c / (d_u + d_v)", "2C / (s_u + s_v)", SORENSEN),
    Measure("salton", None, "2c / √(d_u d_v)", "2 a·b / (‖a‖ ‖b‖)", SALTON, "dot"),
    Measure("jaccard", None, "c / (d_u + d_v − c)", "C / (s_u + s_v − C)", JACCARD),
    Measure("resource_allocation", "ra", "Σ 1 / d_z", "Σ min(a_z, b_z) / s_z", SUM, "per_size"),
    Measure("adamic_adar", "aa", "Σ 1 / ln d_z", "Σ min(a_z, b_z) / ln d_z", SUM, "per_log_degree"),
    Measure("cosine", None, "c / √(d_u d_v)", "a·b / (‖a‖ ‖b‖)", COSINE, "dot"),
    Measure("hub_promoted", None, "c / min(d_u, d_v)", "C / min(s_u, s_v)", OVER_MIN),
    Measure("hub_depressed", None, "c / max(d_u, d_v)", "C / max(s_u, s_v)", OVER_MAX),
    Measure("leicht_holme_newman", "lhn", "c / (d_u d_v)", "C / (s_u s_v)", OVER_PRODUCT),
    Measure("preferential_attachment", "pa", "d_u d_v", "s_u s_v", PRODUCT, family="attachment"),
    Measure("l3", None, "Σ 1 / √(d_x d_y)", "Σ w_ux w_xy w_yv / √(s_x s_y)", family="paths"),
    Measure(
        "relative_entropy",
        None,
        "1 − Σ (P_u − P_v)(ln P_u − ln P_v)",
        "the same, with weight sums in the profiles",
        family="entropy",
    ),
)
CLASSIC = tuple(measure.name for measure in MEASURES[:6])
_BY_NAME = {name: m for m in MEASURES for name in (m.name, m.alias) if name}


def find_measure(name: object) -> Measure:
    key = str(name).strip().lower().replace("-", "_")
    if key not in _BY_NAME:
        raise ArgumentError(
            f"unknown measure {quoted(name)}{nearest(key, _BY_NAME)}; `nodesim measures` lists them"
        )
    return _BY_NAME[key]


def find_measures(names: str | Iterable[str]) -> tuple[Measure, ...]:
    """Measures from a list or from names joined by commas, each once, in the order given."""
    listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    found = [find_measure(part) for name in listed for part in str(name).split(",")]
    if not found:
        raise ArgumentError("no measure was given; `nodesim measures` lists them")
    return tuple(dict.fromkeys(found))
