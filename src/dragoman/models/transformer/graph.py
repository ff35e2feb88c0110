"""Writing an ONNX graph, and loading it into ONNX Runtime.

The graph is encoded here, by the field numbers of `onnx.proto`, because importing the `onnx`
package takes longer than loading a model.
"""

import itertools
import os
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from dragoman.models.transformer.variables import Array

# Its published builds report to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

onnxruntime.disable_telemetry_events()

#: A value in a graph, by name, or else a constant.
Operand = str | Array | np.generic
Attribute = int | float | str | Sequence[int]

_MICROSOFT = "com.microsoft"
_MICROSOFTS_OWN = {"MatMulIntegerToFloat", "QuickGelu"}
_OPERATOR_SETS = {"": 23, _MICROSOFT: 1}
_FORMAT_VERSION = 11
_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}
FLOAT = _TYPES["float32"]
# Larger constants are handed over as arrays, which saves two copies.
_MOST_INLINE_BYTES = 16_384
_ERRORS_ONLY = 3


class Session:
    """A loaded graph. Any number of threads may run it at once, each on one core."""

    def __init__(self, model: bytes, constants: Mapping[str, Array]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        # It would keep a plan for each combination of shapes, without end.
        options.enable_mem_pattern = False
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(each) for each in constants.values()]
        options.add_external_initializers(list(constants), values)
        try:
            self._session = onnxruntime.InferenceSession(
                model, options, ["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # Its errors have no other base in common.
            raise ValueError(f"ONNX Runtime cannot load it: {error}") from error

    def __call__(self, inputs: Mapping[str, Array]) -> list[Array]:
        return list(self._session.run(None, inputs))


class Graph:
    def __init__(self) -> None:
        self._fields: list[bytes] = []
        self._large: dict[str, Array] = {}
        self._small: dict[tuple[Any, ...], str] = {}
        self._names = (f"v{number}" for number in itertools.count())

    def input(self, name: str, kind: DTypeLike, rank: int) -> str:
        shape = _field(2, _field(1, b"") * rank)
        tensor = _field(1, _TYPES[np.dtype(kind).name]) + shape
        self._fields.append(_field(11, _field(1, name) + _field(2, _field(1, tensor))))
        return name

    def __call__(self, operator: str, *operands: Operand, **attributes: Attribute) -> str:
        return self.several(operator, 1, *operands, **attributes)[0]

    def several(
        self, operator: str, count: int, *operands: Operand, **attributes: Attribute
    ) -> list[str]:
        """An operator with `count` results."""
        results = list(itertools.islice(self._names, count))
        node = [
            *(_field(1, self._named(operand)) for operand in operands),
            *(_field(2, result) for result in results),
            _field(4, operator),
            *(_field(5, _attribute(name, value)) for name, value in attributes.items()),
            _field(7, _MICROSOFT if operator in _MICROSOFTS_OWN else ""),
        ]
        self._fields.append(_field(1, b"".join(node)))
        return results

    def load(self, *outputs: str) -> Session:
        graph = [*self._fields, _field(2, "dragoman"), *(_field(12, _field(1, o)) for o in outputs)]
        sets = [_field(8, _field(1, name) + _field(2, v)) for name, v in _OPERATOR_SETS.items()]
        model = b"".join([_field(1, _FORMAT_VERSION), _field(7, b"".join(graph)), *sets])
        constants, self._large = self._large, {}  # The session makes its own copies.
        return Session(model, constants)

    def _named(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        array = np.asarray(operand, order="C")
        if array.nbytes > _MOST_INLINE_BYTES:
            self._large[name := next(self._names)] = array
            elsewhere = _field(13, _field(1, "location") + _field(2, name)) + _field(14, 1)
            self._add_constant(name, array, elsewhere)
            return name
        key = array.dtype, array.shape, array.tobytes()
        if key not in self._small:
            self._small[key] = next(self._names)
            self._add_constant(self._small[key], array, _field(9, array.tobytes()))
        return self._small[key]

    def _add_constant(self, name: str, array: Array, content: bytes) -> None:
        shape = b"".join(_field(1, size) for size in array.shape)
        kind = _field(2, _TYPES[array.dtype.name])
        self._fields.append(_field(5, shape + kind + _field(8, name) + content))


def integers(*values: int) -> Array:
    return np.array(values, np.int64)


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, float):
        kind, content = 1, _field(2, value)
    elif isinstance(value, int):
        kind, content = 2, _field(3, value)
    elif isinstance(value, str):
        kind, content = 3, _field(4, value)
    else:
        kind, content = 7, b"".join(_field(8, each) for each in value)
    return _field(1, name) + content + _field(20, kind)


def _field(number: int, value: int | float | str | bytes) -> bytes:
    """One field in the wire format of Protocol Buffers."""
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value % 2**64)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    content = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
