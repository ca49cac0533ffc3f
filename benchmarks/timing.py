"""Timing one call, and the rows of results."""

import gc
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

ENOUGH_SECONDS, MOST_RUNS = 1.0, 25
LONG_SECONDS = 20  # such a run is not repeated


class Timing(NamedTuple):
    seconds: float
    megabytes: float | None  # the peak above what was held before the first run
    result: Any


class Row(NamedTuple):
    case: str
    graph: str
    ours: Timing
    theirs: Timing

    @property
    def speedup(self):
        return self.theirs.seconds / self.ours.seconds


def timed(call, least_runs=2):
    """The best of as many runs as fit in a second. A first run alone pays for fresh memory."""
    gc.collect()
    before, times, peak = _reset_peak(), [], None
    while len(times) < least_runs or (sum(times) < ENOUGH_SECONDS and len(times) < MOST_RUNS):
        result = None  # the last result is not this run's to free
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        if len(times) == 1 and before is not None:
            peak = max(_status("VmHWM") - before, 0)
        if times[0] > LONG_SECONDS:
            break
    return Timing(min(times), peak, result)


def _reset_peak():
    with suppress(OSError):  # only Linux can
        Path("/proc/self/clear_refs").write_text("5")
        return _status("VmRSS")
    return None


def _status(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) / 1000 for line in lines if line.startswith(field))
