"""Saving what can still be read of a damaged memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from dragoman.errors import UsageError
from dragoman.memory.answers import is_sound_answer
from dragoman.memory.database import DamagedDatabaseError, Database
from dragoman.memory.entries import COLUMNS, Entry, read_entry, write_entries
from dragoman.memory.schema import APPLICATION_ID, is_sound

# What SQLite may keep beside a database, and would apply to any other of that name.
_PARTS = ("", "-wal", "-shm")
_ROWS_AT_ONCE = 500
_LAST_ROWID = 1 << 40
_CALLS = "key, entry, target, source, answer, log_probability, checksum"
_DECISIONS = "key, entry, body, checksum"


@dataclass(frozen=True)
class Repaired:
    entries: int
    decisions: int
    answers: int
    #: Where the file as it was now lies.
    original: Path


def repair(path: Path) -> Repaired:
    """Replace `path` with a memory of its sound rows. Nothing else may be using it."""
    with suppress(DamagedDatabaseError):  # Any other refusal, as of a newer file, stands.
        Database(path).close()
    new = path.with_name(f".{path.name}.repaired")
    _delete(new)
    try:
        with closing(sqlite3.connect(path)) as old, closing(Database(new)) as database:
            _check_readable(old, path)
            with database.writing() as connection:
                counts = _copy(old, connection)
        names = (f"{path.name}.damaged{f'-{n}' if n > 1 else ''}" for n in count(1))
        original = next(each for each in map(path.with_name, names) if not each.exists())
        _move(path, original)
        _move(new, path)
    finally:
        _delete(new)
    return Repaired(*counts, original)


def _check_readable(old: sqlite3.Connection, path: Path) -> None:
    with suppress(sqlite3.DatabaseError, UnicodeError):
        # With this, SQLite reads a file that is shorter than its header says.
        old.execute("PRAGMA writable_schema = ON")
        if old.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID:
            old.execute("SELECT * FROM entries LIMIT 0")
            return
    raise UsageError(f"nothing in {path} can be read: restore it, or move it away to start afresh")


def _copy(old: sqlite3.Connection, new: sqlite3.Connection) -> tuple[int, int, int]:
    decisions = (r for r in _rows(old, "decisions", _DECISIONS) if _is_sound_decision(*r))
    calls = (r for r in _rows(old, "calls", _CALLS) if _is_sound_call(*r))
    return (
        write_entries(new, _entries(old))["added"],
        new.executemany("INSERT OR IGNORE INTO decisions VALUES (?, ?, ?, ?)", decisions).rowcount,
        new.executemany("INSERT OR IGNORE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?)", calls).rowcount,
    )


def _entries(old: sqlite3.Connection) -> Iterator[Entry]:
    for row in _rows(old, "entries", COLUMNS):
        with suppress(sqlite3.DatabaseError):
            yield read_entry(row)


def _is_sound_decision(key: Any, _entry: Any, body: Any, stored: Any) -> bool:
    return isinstance(key, bytes) and is_sound(stored, key, body)


def _is_sound_call(key: Any, _entry: Any, _target: Any, _source: Any, *answer: Any) -> bool:
    return isinstance(key, bytes) and is_sound_answer(key, *answer)


def _rows(old: sqlite3.Connection, table: str, columns: str) -> Iterator[tuple[Any, ...]]:
    """Every row that can be reached. At damage it feels its way on, in growing steps."""
    if old.execute("PRAGMA user_version").fetchone()[0] < 2:
        columns = columns.replace("checksum", "NULL")
    query = f"SELECT rowid, {columns} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT ?"
    last, wanted, skipped = 0, _ROWS_AT_ONCE, 0
    while last < _LAST_ROWID:
        try:
            rows = old.execute(query, (last, wanted)).fetchall()
        except (sqlite3.DatabaseError, UnicodeError, MemoryError):
            step = 1 + skipped // 100 if wanted == 1 else 0
            last, wanted, skipped = last + step, 1, skipped + step
            continue
        if not rows:
            return
        yield from (row[1:] for row in rows)
        last = max(last + 1, rows[-1][0])
        wanted, skipped = min(2 * wanted, _ROWS_AT_ONCE), 0


def _move(source: Path, place: Path) -> None:
    for part in _PARTS:
        with suppress(FileNotFoundError):
            Path(f"{source}{part}").replace(f"{place}{part}")


def _delete(path: Path) -> None:
    for part in _PARTS:
        Path(f"{path}{part}").unlink(missing_ok=True)
