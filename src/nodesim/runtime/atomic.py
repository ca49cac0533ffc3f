"""Scratch files that never outlive their work, and writing a file whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nodesim.errors import NodesimError, OutputError

PathLike = str | os.PathLike[str]

_pending: set[Path] = set()


def discard(scratch: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    with suppress(OSError):
        scratch.unlink()
    _pending.discard(scratch)


def discard_all() -> None:
    """For a process that is about to end without unwinding."""
    for scratch in list(_pending):
        discard(scratch)


def new_scratch_folder() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="nodesim-"))
    _pending.add(folder)
    return folder


@contextmanager
def beside(target: Path) -> Iterator[Path]:
    """An unused name for a file or a folder, on the same disk as `target`."""
    scratch = target.with_name(f".{target.name[:60]}.{os.urandom(4).hex()}.part")
    _pending.add(scratch)
    try:
        yield scratch
    finally:
        discard(scratch)


def check_destination(path: PathLike, folder: bool = False) -> Path:
    target = Path(path).expanduser().resolve()  # through a link, not over it
    if not target.parent.is_dir():
        raise OutputError(f"cannot write {path}: the folder {target.parent} does not exist")
    if folder and target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise OutputError(f"cannot write parts to {path}: name a new or empty folder")
    if not folder and target.exists() and not target.is_file():
        raise OutputError(f"cannot write {path}: it is not an ordinary file")
    return target


@contextmanager
def replacing(path: PathLike, folder: bool = False) -> Iterator[Path]:
    """Give a scratch path to write to, and move it to `path` on success."""
    try:
        target = check_destination(path, folder)
        with beside(target) as scratch:
            scratch.mkdir() if folder else scratch.touch()
            if target.exists():
                shutil.copymode(target, scratch)
            yield scratch
            scratch.replace(target)
    except Exception as error:
        # Polars and XlsxWriter wrap the system's error in their own.
        cause = next((it for it in (error, *error.args) if isinstance(it, OSError)), None)
        if cause is None and (isinstance(error, NodesimError) or "(os error" not in str(error)):
            raise
        reason = getattr(cause, "strerror", None) or str(cause or error).splitlines()[0]
        raise OutputError(f"cannot write {path}: {reason}") from error
