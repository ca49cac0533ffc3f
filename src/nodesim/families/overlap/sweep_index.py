"""The index that lets the overlap search sweep through all nodes."""

import numpy as np

from nodesim.families.overlap.formulas import SUM
from nodesim.families.overlap.sweep import Sweep, fill_rows
from nodesim.families.overlap.two_hops import Walk
from nodesim.kernels.arrays import TINY, aligned_zeros, run_starts
from nodesim.kernels.intrinsics import WIDE

# Both were the fastest on the benchmark's graphs: of 32 to 512 bytes, and of 1.3 to 2.2.
BYTES_A_PATH = 64  # of accumulator, that are passed in the time that one path takes
BAND_RATIO = 1.6  # between the norms in one band and in the next


def new_accumulator(count: int, kind: np.dtype) -> np.ndarray:
    return aligned_zeros(_padded(count), kind)


def plain_sweep(count: int, kind: np.dtype) -> Sweep:
    ends, none = np.array([_padded(count)]), np.empty(0, np.int64)
    return Sweep(kind.itemsize / BYTES_A_PATH, ends, np.zeros(1), none, none.view(np.uint64))


def index_sweep(walk: Walk, kind: np.dtype) -> Sweep:
    count, second = len(walk.target_norms), walk.second
    sweep, width = plain_sweep(count, kind), _padded(count)
    if walk.normalisation != SUM:
        least = np.minimum.reduceat(walk.target_norms, np.arange(0, count, WIDE))
        # Weights and direction make norms rise and fall; bands follow only their descent.
        classes = np.log(np.maximum(np.minimum.accumulate(least), TINY)) // np.log(BAND_RATIO)
        starts = np.flatnonzero(run_starts(classes))
        ends = np.append(starts[1:] * WIDE, width)
        sweep = sweep._replace(band_ends=ends, least_norms=np.minimum.reduceat(least, starts))
    long = np.flatnonzero(second.degrees() > width * sweep.cost)
    if len(second.weights) or not len(long):
        return sweep
    row_starts, rows = np.full(long[-1] + 1, -1), np.zeros(len(long) * width // WIDE, np.uint64)
    row_starts[long] = np.arange(0, len(rows), width // WIDE)
    fill_rows(second, row_starts, rows)
    return sweep._replace(row_starts=row_starts, rows=rows)


def _padded(count: int) -> int:
    """Room in whole vectors for `count` nodes and one more."""
    return count + WIDE - count % WIDE
