"""The variables in CTranslate2's `model.bin`."""

import math
import os
import struct
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dragoman.models.conversion.tensors import quantise

Array = NDArray[Any]

_VERSION = 6
_SPECIFICATION, _LEAST_REVISION = "TransformerSpec", 7
# numpy lacks bfloat16, which is the upper half of a float32.
_BFLOAT = "<u2"
# By their numbers in the file.
_TYPES = ("<f4", "i1", "<i2", "<i4", "<f2", _BFLOAT)
# These change nothing in a translation, or only beside a variable that is never understood.
_HARMLESS = (
    "alignment_layer", "alignment_heads", "embeddings_merge", "alibi_use_positive_positions",
    "scale_alibi",
)  # fmt: skip


class UnfamiliarModelError(Exception):
    """The model has a design that only CTranslate2 itself can run."""


class _Entry(NamedTuple):
    kind: str
    shape: list[int]
    offset: int


class Variables:
    """It notes what was read, so that no part of a model can be left out unnoticed."""

    def __init__(self, file: Path) -> None:
        self._file = file
        with file.open("rb") as opened:
            self._entries = _entries(opened)
        self._unread = set(self._entries)

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def __getitem__(self, name: str) -> Array:
        kind, shape, offset = self._entry(name)
        self._unread.discard(name)
        array = np.fromfile(self._file, kind, math.prod(shape), offset=offset).reshape(shape)
        return (array.astype(np.uint32) << 16).view(np.float32) if kind == _BFLOAT else array

    def height(self, name: str) -> int:
        """A matrix's rows, without reading it."""
        return self._entry(name).shape[0]

    def floats(self, name: str) -> Array:
        return self[name].astype(np.float32)

    def matrix(self, scope: str) -> tuple[Array, Array]:
        """A layer's weights in int8, and what each row must be multiplied by."""
        weights = self[f"{scope}/weight"]
        if weights.dtype == np.int8:
            return weights, 1 / self.floats(f"{scope}/weight_scale")
        weights, scales = quantise(weights)
        return weights, 1 / scales

    def check_all_read(self) -> None:
        for name in sorted(self._unread):
            is_switched_off = not self._entries[name].shape and not self[name]
            if not is_switched_off and not name.endswith(_HARMLESS):
                raise UnfamiliarModelError(f"it has {name}")

    def _entry(self, name: str) -> _Entry:
        if name not in self._entries:
            raise UnfamiliarModelError(f"it has no {name}")
        return self._entries[name]


def _entries(file: BinaryIO) -> dict[str, _Entry]:
    """A file that is cut short or garbled raises `ValueError`."""

    def number(kind: str) -> int:
        return int(struct.unpack(kind, file.read(struct.calcsize(kind)))[0])

    def text() -> str:
        return file.read(number("<H"))[:-1].decode()

    entries = {}
    try:
        if number("<I") != _VERSION or text() != _SPECIFICATION or number("<I") < _LEAST_REVISION:
            raise UnfamiliarModelError("its format is another")
        for _ in range(number("<I")):
            name, shape = text(), [number("<I") for _ in range(number("B"))]
            kind, size = _TYPES[number("B")], number("<I")
            if size != math.prod(shape) * np.dtype(kind).itemsize:
                raise ValueError
            entries[name] = _Entry(kind, shape, file.tell())
            file.seek(size, os.SEEK_CUR)
        for _ in range(number("<I")):
            alias, original = text(), text()
            entries[alias] = entries[original]
    except (struct.error, LookupError, ValueError):
        raise ValueError("model.bin cannot be read") from None
    return entries
