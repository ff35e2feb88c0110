"""Checksums in a model's manifest. Damaged weights would load, and give wrong text."""

import hashlib
import json
import time
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

# A larger model is read again only when a file has changed, or after this long, as disks decay.
_ALWAYS_READ_BYTES = 8_000_000
_TRUSTED_SECONDS = 7 * 24 * 3600
# For a process that cannot write down what it has checked.
_checked: set[str] = set()


def with_checksums(
    record: Mapping[str, Any], folder: Path, files: Iterable[Path]
) -> dict[str, Any]:
    """A manifest's content, with a checksum of each file and one of itself."""
    sums = {file.relative_to(folder).as_posix(): _of_file(file) for file in sorted(files)}
    whole: dict[str, Any] = json.loads(json.dumps({**record, "checksums": sums}))
    return whole | {"checksum": _of_record(whole)}


def is_manifest_sound(record: Mapping[str, Any]) -> bool:
    """One that was written without checksums is taken on trust."""
    if not {"checksum", "checksums"} & record.keys():
        return True
    rest = {key: value for key, value in record.items() if key != "checksum"}
    return record.get("checksum") == _of_record(rest)


def changed_file(record: Mapping[str, Any], folder: Path, notes: Path) -> str | None:
    """A file that is there, but not as a sound manifest says. `notes` is a folder for a cache."""
    sums: dict[str, int] = record.get("checksums", {})
    found = {name: (folder / name).stat() for name in sums if (folder / name).is_file()}
    is_large = sum(each.st_size for each in found.values()) > _ALWAYS_READ_BYTES
    states = [(n, sums[n], s.st_size, s.st_mtime_ns, s.st_ctime_ns) for n, s in found.items()]
    note, state = notes / _digest(folder.resolve()), _digest(states)
    if is_large and (state in _checked or _is_noted(note, state)):
        return None
    for name in found:
        try:
            if _of_file(folder / name) != sums[name]:
                return name
        except PermissionError:  # That is no damage, and its reader will say so.
            return None
    if is_large:
        _checked.add(state)
        with suppress(OSError):
            notes.mkdir(parents=True, exist_ok=True)
            note.write_bytes(state.encode())
    return None


def _is_noted(note: Path, state: str) -> bool:
    try:
        age = time.time() - note.stat().st_mtime
        return abs(age) < _TRUSTED_SECONDS and note.read_bytes() == state.encode()
    except OSError:
        return False


def _of_file(file: Path) -> int:
    value = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            value = zlib.crc32(block, value)
    return value


def _of_record(record: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(record, sort_keys=True).encode())


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]
