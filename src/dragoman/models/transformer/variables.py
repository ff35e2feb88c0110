"""The variables in CTranslate2's `model.bin`."""

import mmap
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dragoman.models.conversion.tensors import quantise

Array = NDArray[Any]

_VERSION = 6
_SPECIFICATION, _LEAST_REVISION = "TransformerSpec", 7
# By their numbers in the file. The last is bfloat16, which numpy lacks.
_TYPES = ("<f4", "i1", "<i2", "<i4", "<f2", "<u2")
# These change nothing in a translation, or only beside a variable that is never understood.
_HARMLESS = (
    "alignment_layer", "alignment_heads", "embeddings_merge", "alibi_use_positive_positions",
    "scale_alibi",
)  # fmt: skip


class UnfamiliarModelError(Exception):
    """The model has a design that only CTranslate2 itself can run."""


class Variables:
    """It notes what was read, so that no part of a model can be left out unnoticed."""

    def __init__(self, file: Path) -> None:
        with file.open("rb") as opened:
            self._arrays = _read(mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ))
        self._unread = set(self._arrays)

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def __getitem__(self, name: str) -> Array:
        if name not in self._arrays:
            raise UnfamiliarModelError(f"it has no {name}")
        self._unread.discard(name)
        array = self._arrays[name]
        return (array.astype(np.uint32) << 16).view(np.float32) if array.dtype == "<u2" else array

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
            is_switched_off = self._arrays[name].shape == () and not self._arrays[name]
            if not is_switched_off and not name.endswith(_HARMLESS):
                raise UnfamiliarModelError(f"it has {name}")


def _read(data: mmap.mmap) -> dict[str, Array]:
    """Views of the file. One that is cut short or garbled raises `ValueError`."""

    def number(kind: str) -> int:
        return int(struct.unpack(kind, data.read(struct.calcsize(kind)))[0])

    def text() -> str:
        return data.read(number("<H"))[:-1].decode()

    arrays = {}
    try:
        if number("<I") != _VERSION or text() != _SPECIFICATION or number("<I") < _LEAST_REVISION:
            raise UnfamiliarModelError("its format is another")
        for _ in range(number("<I")):
            name, shape = text(), [number("<I") for _ in range(number("B"))]
            kind, size = np.dtype(_TYPES[number("B")]), number("<I")
            flat = np.frombuffer(data, kind, size // kind.itemsize, data.tell())
            arrays[name] = flat.reshape(shape)
            data.seek(size, 1)
        for _ in range(number("<I")):
            alias, original = text(), text()
            arrays[alias] = arrays[original]
    except (struct.error, LookupError, ValueError):
        raise ValueError("model.bin cannot be read") from None
    return arrays
