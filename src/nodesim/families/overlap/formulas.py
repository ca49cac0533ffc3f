"""The arithmetic of the overlap measures: a term for each shared neighbour, and a normalisation.

The searches rely on three properties of a normalisation f(total, a, b) by the two nodes' norms: it
never falls as `total` grows, never rises as `b` grows, and f(t, a, t) never falls as t grows.
"""

import math
from typing import Literal

from nodesim.kernels.arrays import TINY, Floats, FloatsOut
from nodesim.kernels.jit import helper, kernel

# A bit for each: LLVM turns tests for equality into a switch, which it does not vectorise.
SUM, SORENSEN, JACCARD, COSINE, SALTON, OVER_MIN, OVER_MAX, OVER_PRODUCT = (
    1 << place for place in range(8)
)
LIFT = 2.0**400  # keeps the square of the least sum from underflow, and changes no bit


@helper
def normalise(normalisation: int, total: float, a: float, b: float) -> float:
    """A score from the sum over shared neighbours and the two nodes' norms. 0/0 is 0."""
    if normalisation & SUM:
        return total
    if normalisation & JACCARD:
        return total / max(a + b - total, TINY)
    if normalisation & SORENSEN:
        return 2 * total / max(a + b, TINY)
    if normalisation & OVER_MIN:
        return total / max(min(a, b), TINY)
    if normalisation & OVER_MAX:
        return total / max(a, b, TINY)
    if normalisation & OVER_PRODUCT:
        return total / max(a * b, TINY)
    # One root of one quotient, so that cosines that are equal on paper are equal in floats.
    lifted = total * LIFT
    cosine = math.sqrt(lifted * lifted / max(a * b, TINY)) / LIFT
    return 2 * cosine if normalisation & SALTON else cosine


@kernel
def normalise_pairs(normalisation: int, sums: Floats, a: Floats, b: Floats, out: FloatsOut) -> None:
    for i in range(len(out)):
        out[i] = normalise(normalisation, sums[i], a[i], b[i])


# What a shared neighbour z adds, where a and b are the weights of its two edges:
# min(a, b); that over z's strength; that over the logarithm of z's degree; or a * b.
Term = Literal["count", "per_strength", "per_log_degree", "dot"]
