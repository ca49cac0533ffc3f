"""Refusing a result that cannot fit, before the system kills the process."""

import sys
from contextlib import suppress
from pathlib import Path

from nodesim.errors import TooLargeError

# Smaller results are never refused, which spares small queries the look at the system.
ALWAYS_FITS = 2**27


def available() -> int:
    """The bytes that this process can still take, under any container or address-space limit."""
    import psutil

    room = [psutil.virtual_memory().available]
    used = psutil.Process().memory_info()
    if sys.platform == "linux":
        limit = psutil.Process().rlimit(psutil.RLIMIT_AS)[0]
        if limit != psutil.RLIM_INFINITY:
            room.append(limit - used.vms)
        with suppress(OSError, ValueError):  # no container, or one without a limit
            room.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss)
    return max(0, min(room))


def require(size: float, what: str, instead: str) -> None:
    if size > ALWAYS_FITS and size > (free := available()):
        raise TooLargeError(
            f"{what} needs {size / 1e9:,.1f} GB and {free / 1e9:,.1f} GB is free; {instead}"
        )
