"""The memory's tables. A file's format version is the number of migrations that it has had."""

import zlib
from typing import Any

# "DRGM", which tells our files from other programs' databases.
APPLICATION_ID = 0x4452474D

# Append only: a migration that has been released is never edited.
MIGRATIONS: list[tuple[str, ...]] = [
    (
        # One translation for each source, locale and context. Ids are never used twice, so an
        # id that another process still holds cannot come to mean other text.
        """CREATE TABLE entries (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            key BLOB NOT NULL UNIQUE,
            source_language TEXT NOT NULL,
            target TEXT NOT NULL,
            source TEXT NOT NULL,
            translation TEXT NOT NULL,
            context TEXT NOT NULL,
            codes TEXT NOT NULL,
            approved INTEGER NOT NULL,
            flagged INTEGER NOT NULL,
            changed INTEGER NOT NULL
        )""",
        # `entry` is the key of the entry, so that forgetting one takes these along.
        "CREATE TABLE decisions (key BLOB PRIMARY KEY, entry BLOB NOT NULL, body TEXT NOT NULL)",
        # A killed run leaves calls that have no entry, so they carry their segment's text too.
        """CREATE TABLE calls (
            key BLOB PRIMARY KEY,
            entry BLOB NOT NULL,
            target TEXT NOT NULL,
            source TEXT NOT NULL,
            answer TEXT NOT NULL,
            log_probability REAL
        )""",
        """CREATE TABLE signatures (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            pair TEXT NOT NULL,
            approved INTEGER NOT NULL,
            block BLOB NOT NULL
        )""",
        "CREATE INDEX signatures_by_pair ON signatures (pair, approved)",
    ),
    # SQLite does not notice a changed byte in a text. Rows from before this have no checksum.
    (
        "ALTER TABLE entries ADD COLUMN checksum INTEGER",
        "ALTER TABLE decisions ADD COLUMN checksum INTEGER",
        "ALTER TABLE calls ADD COLUMN checksum INTEGER",
    ),
]


def checksum(key: bytes, *texts: str) -> int:
    """Of what a row answers with. The key is in it, since a damaged index leads to other rows."""
    return zlib.crc32("\0".join(texts).encode(), zlib.crc32(key))


def is_sound(stored: object, key: bytes, *texts: Any) -> bool:
    is_text = all(isinstance(text, str) for text in texts)
    return is_text and (stored is None or stored == checksum(key, *texts))
