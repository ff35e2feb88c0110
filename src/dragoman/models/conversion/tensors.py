"""A tensor's place in a file, so that weights can be read and rounded one at a time."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_ROWS_AT_ONCE = 4096
# By safetensors' names. numpy has no bfloat16, so those are read as their bits.
ELEMENT_TYPES = {
    "F64": "<f8",
    "F32": "<f4",
    "F16": "<f2",
    "BF16": "<u2",
    "I64": "<i8",
    "I32": "<i4",
    "U8": "u1",
    "BOOL": "?",
}


def element_size(element: str) -> int:
    return np.dtype(ELEMENT_TYPES[element]).itemsize


class StoredTensor(NamedTuple):
    """`start` counts bytes and `strides` elements. No strides means row by row."""

    file: Path
    start: int
    element: str
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None = None

    def read(self) -> Array:
        """Map the values into memory, which is given back when the array is dropped."""
        if "F" not in self.element or self.element not in ELEMENT_TYPES:
            raise ValueError(f"{self.file.name} holds weights of type {self.element}")
        size = element_size(self.element)
        strides = tuple(size * stride for stride in self.strides) if self.strides else None
        try:
            content = np.memmap(self.file, mode="r")
            # numpy checks here that every element lies inside the file.
            values: Array = np.ndarray(
                self.shape, ELEMENT_TYPES[self.element], content, self.start, strides
            )
        except (TypeError, ValueError):
            raise ValueError(f"{self.file.name} is cut short or damaged") from None
        if self.element == "BF16":
            return np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
        return values


def quantise(matrix: Array) -> tuple[Array, Array]:
    """A matrix as int8, and the scale of each row."""
    values = np.empty(matrix.shape, np.int8)
    scales = np.empty(len(matrix), np.float32)
    for start in range(0, len(matrix), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        block = np.asarray(matrix[rows], np.float32)
        largest = np.abs(block).max(axis=1)
        scales[rows] = 127 / np.where(largest > 1e-30, largest, np.float32(127))
        values[rows] = np.rint(block * scales[rows, None])
    return values, scales
