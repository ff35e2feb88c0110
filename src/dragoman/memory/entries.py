"""Entries: one translation for each source, locale and context, a person's before a machine's."""

import json
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from dragoman.errors import UsageError
from dragoman.languages import Language, parse_language
from dragoman.memory import similarity
from dragoman.memory.keys import entry_key, pair_of
from dragoman.memory.schema import checksum, is_sound
from dragoman.segment import Code

Outcome = Literal["added", "changed", "kept"]
_FIELDS = "source_language, target, source, translation, context, codes, approved, flagged, changed"
COLUMNS = f"{_FIELDS}, id, checksum, key"


@dataclass(frozen=True, slots=True)
class Entry:
    source_language: Language
    target: Language
    source: str
    translation: str
    context: str = ""
    # The source's inline codes.
    codes: tuple[Code, ...] = ()
    approved: bool = False
    # Whether it is a machine's, and needs review.
    flagged: bool = False
    # In seconds since 1970.
    changed: int = field(default_factory=lambda: int(time.time()))
    # Zero until it is stored.
    id: int = 0

    @property
    def key(self) -> bytes:
        return entry_key(self.source, self.context, self.source_language, self.target)


def read_entry(row: Sequence[Any]) -> Entry:
    """From a row of `COLUMNS`. Raises `sqlite3.DatabaseError` if that is damaged."""
    source_language, target, source, translation, context, codes, approved, flagged, *rest = row
    changed, number, stored, key = rest
    with suppress(ValueError, TypeError, UsageError):
        if is_sound(stored, key, *row[:6], f"{approved:d}"):
            return Entry(
                parse_language(source_language),
                parse_language(target),
                source,
                translation,
                context,
                tuple(Code(*code) for code in json.loads(codes)) if codes else (),
                bool(approved),
                bool(flagged),
                int(changed),
                number,
            )
    raise sqlite3.DatabaseError("an entry is not as it was written")


def find_entry(connection: sqlite3.Connection, key: bytes) -> Entry | None:
    row = connection.execute(f"SELECT {COLUMNS} FROM entries WHERE key = ?", (key,)).fetchone()
    return read_entry((*row[:-1], key)) if row else None


def write_entries(connection: sqlite3.Connection, entries: Iterable[Entry]) -> Counter[Outcome]:
    """Add or update these, within the caller's transaction."""
    outcomes: Counter[Outcome] = Counter()
    blocks: defaultdict[tuple[str, bool], bytearray] = defaultdict(bytearray)
    for entry in entries:
        key = entry.key
        old = find_entry(connection, key)
        if old and not _outranks(entry, old):
            outcomes["kept"] += 1
            continue
        outcomes["changed" if old else "added"] += 1
        row = _row(entry)
        number = connection.execute(
            f"REPLACE INTO entries ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*row, old.id if old else None, checksum(key, *row[:6], f"{entry.approved:d}"), key),
        ).lastrowid
        is_indexed = old is not None and old.approved == entry.approved
        if not is_indexed and len(entry.source) <= similarity.MAX_CHARACTERS:
            signature = similarity.signature(similarity.words_of(entry.source))
            pool = pair_of(entry.source_language, entry.target), entry.approved
            blocks[pool] += similarity.RECORD.pack(number, signature)
    connection.executemany(
        "INSERT INTO signatures (pair, approved, block) VALUES (?, ?, ?)",
        [(*pool, block) for pool, block in blocks.items()],
    )
    return outcomes


def _outranks(new: Entry, old: Entry) -> bool:
    if new.approved != old.approved:
        return new.approved
    differs = (new.translation, new.flagged) != (old.translation, old.flagged)
    # An entry dated in the future came from a wrong clock, and must not stand for ever.
    return differs and (new.changed >= old.changed or old.changed > time.time())


def _row(entry: Entry) -> tuple[Any, ...]:
    codes = [(code.start, code.end, code.role) for code in entry.codes]
    return (
        entry.source_language.tag,
        entry.target.tag,
        entry.source,
        entry.translation,
        entry.context,
        json.dumps(codes) if codes else "",
        entry.approved,
        entry.flagged,
        entry.changed,
    )
