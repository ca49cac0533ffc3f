"""The cores and the memory that a container, Slurm or systemd leaves this process."""

import functools
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_core_quotas()])


@functools.cache
def _core_quotas() -> list[int]:
    quotas = [*_limits("cpu", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return [math.ceil(quota / period) for quota, period in quotas]


def memory_limits() -> list[int]:
    names = ("memory.max", "memory.limit_in_bytes")
    return [limit for name in names for (limit,) in _limits("memory", name)]


def _limits(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in the named files, for each control group above us that sets a limit."""
    for folder in _groups(controller):
        with suppress(OSError, ValueError):  # no such file, or "max"
            numbers = [int(word) for name in names for word in (folder / name).read_text().split()]
            if min(numbers) > 0:
                yield numbers


def _groups(controller: str) -> Iterator[Path]:
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):  # version 2 names none
                own = Path(path.lstrip("/"))
                yield from (CGROUPS / controllers / group for group in (own, *own.parents))
