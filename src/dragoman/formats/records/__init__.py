"""Files of records, of any length: JSON Lines and Parquet."""

from pathlib import PurePath
from typing import TYPE_CHECKING

from dragoman.errors import need_extra

if TYPE_CHECKING:
    from dragoman.formats.records.base import RecordFile

#: Each format's name, by suffix.
RECORD_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}


def unpacked_suffix(path: PurePath) -> str:
    """In lower case, and from before any `.gz`."""
    return PurePath(path.name.lower().removesuffix(".gz")).suffix


def record_format(path: PurePath, name: str | None) -> "type[RecordFile] | None":
    """The format called `name`, or else the one for this path. None if that is of another kind."""
    name = name or RECORD_FORMATS.get(unpacked_suffix(path))
    if name == "jsonl":
        from dragoman.formats.records.json_lines import JsonLines

        return JsonLines
    if name == "parquet":
        need_extra("parquet")
        from dragoman.formats.records.parquet import Parquet

        return Parquet
    return None
