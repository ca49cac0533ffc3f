"""Timing one call, and the rows of results."""

import gc
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from numba.core import event

ENOUGH_SECONDS, MOST_RUNS = 0.25, 25
LONG_SECONDS = 1.5  # such a run is not repeated


class Timing(NamedTuple):
    seconds: float
    megabytes: float | None  # the peak above what was held before the first run
    result: Any


class Row(NamedTuple):
    case: str
    graph: str
    ours: Timing
    theirs: Timing
    peer: str | None = None  # if it is not the job's own
    judged: bool = True  # whether the job's target applies


def timed(call, least_runs=2):
    """The best of several runs. A run that compiles does not count, unless every run does."""
    gc.collect()
    before, times, peak, spared = _reset_peak(), [], None, False
    while len(times) < least_runs or (sum(times) < ENOUGH_SECONDS and len(times) < MOST_RUNS):
        result = None  # the last result is not this run's to free
        with event.install_recorder("numba:compile") as compiled:
            start = time.perf_counter()
            result = call()
            seconds = time.perf_counter() - start
        if compiled.buffer and not spared:
            result, spared = None, True
            before = _reset_peak()
            continue
        times.append(seconds)
        if len(times) == 1 and before is not None:
            peak = max(_status("VmHWM") - before, 0)
        if times[0] > LONG_SECONDS and least_runs <= 2:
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
