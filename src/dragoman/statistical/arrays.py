"""Arrays on disk, mapped into memory, and a few idioms for ragged ones."""

import json
import zlib
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dragoman.drafts import replace_with_array
from dragoman.errors import UsageError

Array = NDArray[Any]

_CHECKSUMS = "checksums.json"
# Kernels do not check their indices, so damage must be found first. A larger file is checked only
# this far, since loading is not to read all of a model.
_CHECKED_BYTES = 1 << 26


class Stored:
    """A dataclass of arrays, lists of words and other such dataclasses, kept as a folder."""

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        checksums = {}
        for field in fields(self):  # type: ignore[arg-type]
            value = getattr(self, field.name)
            if isinstance(value, Stored):
                value.save(folder / field.name)
                continue
            if isinstance(value, list):
                value = np.frombuffer("\n".join(value).encode(), np.uint8)
            replace_with_array(folder / f"{field.name}.npy", np.ascontiguousarray(value))
            checksums[field.name] = _checksum(value)
        (folder / _CHECKSUMS).write_text(json.dumps(checksums), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        values: dict[str, Any] = {}
        for field in fields(cls):  # type: ignore[arg-type]
            if field.type == list[str]:
                values[field.name] = _mapped(folder, field.name).tobytes().decode().split("\n")
            elif field.type is Array:
                values[field.name] = _mapped(folder, field.name)
            else:
                values[field.name] = field.type.load(folder / field.name)  # type: ignore[union-attr]
        return cls(**values)


def _mapped(folder: Path, name: str) -> Array:
    path = folder / f"{name}.npy"
    # numpy reads a header as Python's source, so a damaged one can raise nearly anything.
    with suppress(Exception):
        # Copy on write, since numba would compile each kernel again for read-only arrays.
        array = np.asarray(np.load(path, mmap_mode="c"))
        if _checksum(array) == json.loads((folder / _CHECKSUMS).read_bytes())[name]:
            return array
    raise UsageError(f"{path} is missing or damaged: restore it, or train the model again")


def _checksum(array: Array) -> int:
    head = np.ascontiguousarray(array).reshape(-1).view(np.uint8)[:_CHECKED_BYTES]
    return zlib.crc32(head.data, zlib.crc32(f"{array.dtype.str}{array.shape}".encode()))


def offsets(sizes: Array) -> Array:
    """Where each of several runs starts, and then where the last one ends."""
    found = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=found[1:])
    return found


def ranges(starts: Array, sizes: Array) -> Array:
    """The indices of several runs, one after another."""
    before = offsets(sizes)
    indices: Array = np.arange(before[-1]) + np.repeat(starts - before[:-1], sizes)
    return indices


def paired(high: Array, low: Array) -> Array:
    """One key for two ids, which sorts by the first and then the second."""
    keys: Array = high.astype(np.int64) << 32 | low
    return keys


def unpaired(keys: Array) -> tuple[Array, Array]:
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)
