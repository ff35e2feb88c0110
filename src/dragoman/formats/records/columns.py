"""Arrow's nested columns, taken apart into flat arrays and put together again."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc


class Part(NamedTuple):
    """A column, a struct's field or a list's items."""

    name: str
    # The name of the column that it lies in.
    column: str
    array: pa.Array
    # The row of each of its values.
    rows: npt.NDArray[np.int64]

    @property
    def holds_others(self) -> bool:
        return pa.types.is_struct(self.array.type) or _is_list(self.array)


def parts_of(batch: pa.RecordBatch, first_row: int) -> list[Part]:
    """Each part comes before those that it holds."""

    def walk(part: Part) -> Iterator[Part]:
        yield part
        array = part.array
        if pa.types.is_struct(array.type):
            for index, field in enumerate(array.type):
                name = f"{part.name}.{field.name}"
                yield from walk(part._replace(name=name, array=array.field(index)))
        elif _is_list(array):
            rows = part.rows[array.value_parent_indices().to_numpy()]
            yield from walk(part._replace(array=array.flatten(), rows=rows))

    rows = np.arange(first_row, first_row + batch.num_rows, dtype=np.int64)
    columns = zip(batch.schema.names, batch.columns, strict=True)
    return [part for name, array in columns for part in walk(Part(name, name, array, rows))]


def with_parts(batch: pa.RecordBatch, new: Mapping[int, pa.Array]) -> pa.RecordBatch:
    """The batch with other arrays at these places in its `parts_of`."""
    places = count()

    def rebuilt(array: pa.Array) -> pa.Array | None:
        """None where nothing in it changes."""
        place, kind = next(places), array.type
        if pa.types.is_struct(kind):
            old = [array.field(index) for index in range(kind.num_fields)]
            if (fields := replaced(old)) is not None:
                return pa.StructArray.from_arrays(fields, fields=list(kind), mask=array.is_null())
        elif _is_list(array) and (items := rebuilt(array.flatten())) is not None:
            offsets = pc.subtract(array.offsets, array.offsets[0])
            return type(array).from_arrays(offsets, items, type=kind, mask=array.is_null())
        return new.get(place)

    def replaced(arrays: list[pa.Array]) -> list[pa.Array] | None:
        found = [rebuilt(array) for array in arrays]
        if all(each is None for each in found):
            return None
        return [old if each is None else each for old, each in zip(arrays, found, strict=True)]

    columns = replaced(batch.columns)
    return batch if columns is None else pa.RecordBatch.from_arrays(columns, schema=batch.schema)


def is_text(array: pa.Array) -> bool:
    kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def content(part: Part, without_text: bool) -> dict[str, bytes]:
    """What a part holds, by aspect, as bytes that can be joined from one batch to the next."""
    array, kind = part.array, part.array.type
    present = array.is_valid().to_numpy(zero_copy_only=False)
    found = {"rows": part.rows.astype("<i8").tobytes(), "present": present.tobytes()}
    if part.holds_others:
        return found
    if pa.types.is_primitive(kind) and kind.num_buffers == 2 and 8 <= kind.bit_width <= 64:
        numbers = array.view(pa.type_for_alias(f"uint{kind.bit_width}")).drop_null()
        return found | {str(kind): numbers.to_numpy().tobytes()}
    values = array.to_pylist()
    if without_text:
        values = [text for text in values if text and not text.strip()]
    return found | {"values": "".join(map(ascii, values)).encode()}


def _is_list(array: pa.Array) -> bool:
    return bool(pa.types.is_list(array.type) or pa.types.is_large_list(array.type))
