"""The stored graph's container: an uncompressed NumPy .npz archive with aligned arrays."""

import io
import json
import os
import struct
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nodesim.errors import InputError
from nodesim.runtime.atomic import PathLike, replacing

VERSION = 2
HEADER = "nodesim.json"
ALIGNMENT = 64
PADDING_FIELD = 0xD935  # the zip extra field that zipalign pads with
LOCAL_HEADER, ZIP64_FIELD = 30, 20  # bytes


def write_archive(path: PathLike, header: dict[str, Any], arrays: dict[str, NDArray]) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(HEADER), json.dumps({"version": VERSION, **header}))
            for name, array in arrays.items():
                member = zipfile.ZipInfo(f"{name}.npy")
                start = file.tell() + LOCAL_HEADER + len(member.filename) + 4 + ZIP64_FIELD
                padding = -start % ALIGNMENT
                member.extra = struct.pack("<HH", PADDING_FIELD, padding) + bytes(padding)
                with archive.open(member, "w", force_zip64=True) as stream:
                    np.save(stream, array, allow_pickle=False)
        file.flush()
        os.fsync(file.fileno())


def read_archive(path: Path) -> tuple[dict[str, Any], dict[str, NDArray], list[int]]:
    """The header, read-only arrays, and the checksums that they were found to have.

    The file is read, not mapped: a mapped file that is copied over changes under running queries.
    """
    with path.open("rb") as file, zipfile.ZipFile(file) as archive:
        file.seek(0)
        stored = np.fromfile(file, np.uint8).data.toreadonly()
        members = {member.filename: _content(stored, member) for member in archive.infolist()}
    header = json.loads(bytes(members.pop(HEADER)))
    if header["version"] > VERSION:
        raise InputError(
            f"this graph is stored in format version {header['version']}, and this nodesim reads "
            f"up to version {VERSION}; upgrade nodesim"
        )
    arrays = {name.removesuffix(".npy"): _array(data) for name, data in members.items()}
    return header, arrays, [member.CRC for member in archive.infolist()]


def _content(stored: memoryview, member: zipfile.ZipInfo) -> memoryview:
    start = member.header_offset + LOCAL_HEADER
    start += sum(struct.unpack("<HH", stored[start - 4 : start]))  # the name and the extra field
    content = stored[start : start + member.file_size]
    if zlib.crc32(content) != member.CRC:
        raise ValueError(f"the checksum of {member.filename!r} is wrong")
    return content


def _array(content: memoryview) -> NDArray:
    head = io.BytesIO(content[:4096])
    np.lib.format.read_magic(head)
    (length,), _, dtype = np.lib.format.read_array_header_1_0(head)
    return np.require(np.frombuffer(content, dtype, length, head.tell()), requirements="A")
