"""From a path or a stream to bytes and text: unpacking, decoding and line ends."""

import codecs
import importlib
import io
import os
import shutil
import sys
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from nodesim.errors import ArgumentError, InputError, quoted, unpacking
from nodesim.runtime.atomic import discard, new_scratch_folder

BLOCK = 2**23
LONGEST_LINE = 2**28
# Real graph files shrink 3 to 100 times. One that passes both limits is a compression bomb.
MOST_EXPANSION, ALWAYS_UNPACKED = 250, 2**26
ZIP = b"PK\x03\x04"
CODECS = {
    b"\x1f\x8b": "gzip",
    b"\xfd7zXZ\x00": "lzma",
    b"\x28\xb5\x2f\xfd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
    **{b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)},
}
WINDOWS = "cp1252"
PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zstd", ".zip")


def is_file_like(data: object) -> bool:
    return isinstance(data, str | os.PathLike | io.IOBase | File)


class File:
    """An input that can be read more than once. A pipe is first copied to a scratch file."""

    def __init__(self, data: Any) -> None:
        self.guessed_encoding: str | None = None
        self.legacy_encoding = WINDOWS  # for text that is neither UTF-8 nor UTF-16
        self.parts: list[Path] = []  # the Parquet files in a folder
        self.members: dict[str, int] = {}
        self.name = "standard input" if data == "-" else "the stream"
        if isinstance(data, io.IOBase) or data == "-":
            self._spool(sys.stdin.buffer if data == "-" else data)
        else:
            self.name, self.path = os.fspath(data), Path(data).expanduser()
        with self.blamed():
            if self.path.is_dir():
                self.parts = _parts_in(self.path)
                return
            if self.path.is_fifo():
                with self.path.open("rb") as pipe:
                    self._spool(pipe)
            with self.path.open("rb") as raw:
                self.magic = raw.read(16)
            self.members = self._members() if self.magic.startswith(ZIP) else {}

    @property
    def suffix(self) -> str:
        name = Path(next(iter(self.members)) if len(self.members) == 1 else self.name.lower())
        return (name.with_suffix("") if name.suffix in PACKED_SUFFIXES else name).suffix.lower()

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Put the file's name on errors."""
        try:
            yield
        except InputError as error:
            error.file = error.file or self.name
            raise
        except OSError as error:
            raise InputError(str(error.strerror or error).lower(), file=self.name) from error

    def blocks(self) -> Iterator[bytes]:
        """The unpacked bytes, in blocks that end with a line."""
        with ExitStack() as stack, unpacking():
            raw = stack.enter_context(self.path.open("rb"))
            stream, total = self._unpacked(raw, stack), 0
            while block := stream.read(BLOCK):
                block += stream.readline(BLOCK)
                total += len(block)
                refuse_bomb(total, raw.tell())
                yield block

    def start(self) -> bytes:
        with ExitStack() as stack, unpacking():
            return self._unpacked(stack.enter_context(self.path.open("rb")), stack).read(2**16)

    def content(self) -> bytes:
        return b"".join(self.blocks())

    def lines(self, encoding: str | None) -> Iterator[bytes]:
        """Blocks of whole lines of UTF-8, each line ended by a line feed."""
        whole, rest = b"", b""
        for block in self._as_utf8(encoding):
            if whole:  # held back until now, so that a last line without an end can join it
                yield whole
            block = rest + block
            cut = max(block.rfind(b"\n"), block.rfind(b"\r", 0, -1)) + 1
            whole, rest = _with_line_feeds(block[:cut]), block[cut:]
            if b"\0" in block:
                raise InputError("this is binary data, not text, or its encoding needs naming")
            if len(rest) > LONGEST_LINE:
                raise InputError(f"a line is longer than the limit of {LONGEST_LINE:,} bytes")
        yield whole + rest.rstrip(b"\r\x1a") + b"\n" if rest or not whole else whole

    def text(self, encoding: str | None) -> str:
        return b"".join(self.lines(encoding)).decode()

    def _as_utf8(self, encoding: str | None) -> Iterator[bytes]:
        decoder = None
        try:
            for block in self.blocks():
                if decoder is not None:
                    block = decoder.decode(block).encode()
                elif encoding is not None or not block.isascii():
                    if encoding is None:
                        encoding = self.guessed_encoding = _encoding_of(block, self.legacy_encoding)
                    decoder = codecs.getincrementaldecoder(encoding)()
                    block = decoder.decode(block).removeprefix("\ufeff").encode()
                yield block
            if decoder is not None:
                decoder.decode(b"", final=True)
        except UnicodeError as error:
            raise InputError(
                f"this is binary data, or not {encoding} text; name its encoding"
            ) from error
        except LookupError as error:
            raise ArgumentError(f"unknown encoding {quoted(encoding)}") from error

    def _spool(self, stream: Any) -> None:
        folder = new_scratch_folder()
        weakref.finalize(self, discard, folder)
        self.path = folder / "input"
        is_text = isinstance(stream, io.TextIOBase)
        with self.path.open("w", encoding="utf-8") if is_text else self.path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)

    def _members(self) -> dict[str, int]:
        """The sizes of a zip archive's files, less what macOS adds."""
        import zipfile

        with unpacking(), zipfile.ZipFile(self.path) as archive:
            return {
                member.filename: member.file_size
                for member in archive.infolist()
                if not member.is_dir()
                and not member.filename.startswith("__MACOSX/")
                and not member.filename.endswith(".DS_Store")
            }

    def _unpacked(self, raw: IO[bytes], stack: ExitStack) -> IO[bytes]:
        if self.magic.startswith(ZIP):
            import zipfile

            if len(self.members) != 1:
                listed = ", ".join(map(quoted, list(self.members)[:5]))
                raise InputError(
                    f"the archive holds {len(self.members)} files ({listed}); unpack one"
                )
            return stack.enter_context(zipfile.ZipFile(raw).open(next(iter(self.members))))
        for magic, module in CODECS.items():
            if self.magic.startswith(magic):
                return stack.enter_context(importlib.import_module(module).open(raw))
        return raw


def refuse_bomb(unpacked: int, packed: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED, MOST_EXPANSION * packed):
        raise InputError(
            f"it unpacks to over {MOST_EXPANSION} times its size, which is the limit; "
            "if you trust it, unpack it first"
        )


def _parts_in(folder: Path) -> list[Path]:
    """Spark and others mark what is no part, such as _SUCCESS, by the first character."""
    inside = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    parts = [folder / path for path in inside if not any(name[0] in "._" for name in path.parts)]
    if (folder / "_delta_log").exists():
        raise InputError("this is a Delta table, which keeps deleted parts; export it as Parquet")
    if not parts or any(part.suffix not in (".parquet", ".parq", ".pq", "") for part in parts):
        raise InputError("this is a folder, and not one of only Parquet parts; name a file in it")
    return parts


def _encoding_of(block: bytes, legacy: str) -> str:
    from charset_normalizer import from_bytes

    # UTF-16 needs an even length, and a block ends at a byte that may be half a character.
    sample = (
        block[: block.rfind(b"\n") + 1 or None] if b"\0" not in block else block[: len(block) & ~1]
    )
    usual = ["utf_8", "utf_16", legacy]  # in order of preference
    fits = from_bytes(sample, cp_isolation=usual, threshold=1.0, enable_fallback=False)
    names = {name for fit in fits for name in fit.could_be_from_charset}
    return next((name for name in usual if name in names), "utf-8" if legacy == WINDOWS else legacy)


def _with_line_feeds(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
