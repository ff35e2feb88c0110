"""Parquet. Other columns pass through Arrow as they are, and never become Python's values."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from operator import itemgetter
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from dragoman.errors import UsageError
from dragoman.formats.records.base import SAMPLE, Cell, RecordFile
from dragoman.formats.records.columns import Part, content, is_text, parts_of, with_parts

# What is in hand at once, which is also a row group of the output.
_BATCH_ROWS, _BATCH_BYTES = 16_384, 32_000_000
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "UNKNOWN": "SNAPPY"}


class Parquet(RecordFile):
    is_binary = True

    def write(self, texts: Iterator[str], stream: BinaryIO) -> None:
        with self._opened() as file, _writer(file, stream) as writer:
            for batch, parts in _batches(file):
                values = {i: p.array.to_pylist() for i, p in enumerate(parts) if self._is_picked(p)}
                for _, place, index, _ in self._places(parts):
                    values[place][index] = next(texts)
                new = {i: pa.array(each, parts[i].array.type) for i, each in values.items()}
                writer.write_batch(with_parts(batch, new))

    def _samples(self) -> dict[str, list[str]]:
        with self._opened() as file:
            empty = pa.RecordBatch.from_pylist([], file.schema_arrow)
            leaves = [part for part in parts_of(empty, 1) if not part.holds_others]
            samples: dict[str, list[str]] = {part.name: [] for part in leaves}
            wanting = {part.name: part.column for part in leaves if is_text(part.array)}
            for _, parts in _batches(file, list(wanting.values())):
                for part in (
                    part for part in parts if part.name in wanting and is_text(part.array)
                ):
                    found = (
                        text[:1000] for text in part.array.to_pylist() if text and text.strip()
                    )
                    samples[part.name] = [*samples[part.name], *found][:SAMPLE]
                    if len(samples[part.name]) == SAMPLE:
                        del wanting[part.name]
                if not wanting:
                    break
        return samples

    def _survey(self) -> tuple[int, str]:
        """Each part has digests of its own, so that where batches end makes no difference."""
        count = 0
        digests: defaultdict[tuple[int, str, str], Any] = defaultdict(hashlib.blake2s)
        with self._opened() as file:
            for _, parts in _batches(file):
                count += len(self._places(parts))
                for place, part in enumerate(parts):
                    for aspect, data in content(part, self._is_picked(part)).items():
                        digests[place, part.name, aspect].update(data)
            found = [file.schema_arrow.names, *((k, d.digest()) for k, d in digests.items())]
        return count, hashlib.blake2s(ascii(found).encode(), digest_size=8).hexdigest()

    def _cells(self) -> Iterator[Cell]:
        with self._opened() as file:
            empty = pa.RecordBatch.from_pylist([], file.schema_arrow)
            columns = [part.column for part in parts_of(empty, 1) if self._is_picked(part)]
            for _, parts in _batches(file, columns):
                for row, place, _, text in self._places(parts):
                    yield row, parts[place].name, text

    def _places(self, parts: list[Part]) -> list[tuple[int, int, int, str]]:
        """Each segment's row, part, index in that part, and text, row by row."""
        found = [
            (row, place, index, text)
            for place, part in enumerate(parts)
            if self._is_picked(part)
            for index, (row, text) in enumerate(
                zip(part.rows.tolist(), part.array.to_pylist(), strict=True)
            )
            if text and text.strip()
        ]
        return sorted(found, key=itemgetter(0))

    def _is_picked(self, part: Part) -> bool:
        return part.name in self.picked and is_text(part.array)

    @contextmanager
    def _opened(self) -> Iterator[pq.ParquetFile]:
        # Not by name, which Arrow could take for an address.
        with self.path.open("rb") as stream:
            with _explained():
                # Without these it reads whole row groups ahead, and keeps them.
                read = partial(pq.ParquetFile, stream, pre_buffer=False, buffer_size=1 << 20)
                file = read()
                if _has_foreign_int96(file):
                    # Nanoseconds end in 2262, and such files often say "never" with 9999.
                    file = read(coerce_int96_timestamp_unit="us")
            try:
                yield file
            except UnicodeDecodeError:
                raise UsageError("a string in it is not UTF-8") from None


def _batches(
    file: pq.ParquetFile, columns: list[str] | None = None
) -> Iterator[tuple[pa.RecordBatch, list[Part]]]:
    facts = file.metadata
    size = sum(facts.row_group(index).total_byte_size for index in range(facts.num_row_groups))
    rows = max(1, min(_BATCH_ROWS, _BATCH_BYTES * facts.num_rows // max(size, 1)))
    names = None if columns is None else list(dict.fromkeys(columns))
    first = 1
    with _explained():
        for batch in file.iter_batches(rows, columns=names, use_threads=False):
            yield batch, parts_of(batch, first)
            first += batch.num_rows


def _writer(file: pq.ParquetFile, stream: BinaryIO) -> pq.ParquetWriter:
    facts, is_foreign = file.metadata, _has_foreign_int96(file)
    has_data = facts.num_row_groups and facts.num_columns
    codec = facts.row_group(0).column(0).compression if has_data else "SNAPPY"
    writer = pq.ParquetWriter(
        stream,
        file.schema_arrow,
        compression=_CODECS.get(codec, codec),
        use_deprecated_int96_timestamps=_has_int96(file),
        store_schema=not is_foreign,
    )
    if is_foreign and facts.metadata:
        writer.add_key_value_metadata(facts.metadata)
    return writer


def _has_int96(file: pq.ParquetFile) -> bool:
    """Spark's and Hive's timestamps."""
    return any(column.physical_type == "INT96" for column in file.schema)


def _has_foreign_int96(file: pq.ParquetFile) -> bool:
    return _has_int96(file) and b"ARROW:schema" not in (file.metadata.metadata or {})


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise UsageError(f"not Parquet, or damaged ({cause})") from None
