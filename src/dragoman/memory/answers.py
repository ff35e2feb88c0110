"""Paid answers: written as they arrive, or else held until the file takes them."""

import threading
from collections.abc import Sequence
from typing import Any

from dragoman.charsets import is_encodable
from dragoman.memory.database import Database
from dragoman.memory.keys import PaidAnswer, Query
from dragoman.memory.schema import checksum, is_sound

# So that a file which never takes them cannot fill the process's memory.
_MOST_HELD = 50_000


class Answers:
    """Thread-safe. A damaged row counts as absent, since buying its answer again replaces it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: dict[bytes, tuple[Any, ...]] = {}
        self._writing = threading.Lock()

    def recall(self, keys: Sequence[bytes]) -> list[PaidAnswer | None]:
        query = "SELECT answer, log_probability, checksum FROM calls WHERE key = ?"
        with self._database.reading() as connection:
            rows = [
                self._held.get(key, ())[-3:] or connection.execute(query, (key,)).fetchone()
                for key in keys
            ]
        return [
            PaidAnswer(key, *row[:2]) if row and is_sound_answer(key, *row) else None
            for key, row in zip(keys, rows, strict=True)
        ]

    def keep(self, answers: Sequence[tuple[Query, PaidAnswer]]) -> None:
        """Write these, and any that an earlier call could not."""
        with self._writing:
            for query, each in answers:
                if is_encodable(query.segment.text + each.text) and len(self._held) < _MOST_HELD:
                    about = each.key, query.entry_key, query.target.tag, query.segment.text
                    answer = each.text, each.log_probability, checksum(each.key, each.text)
                    self._held[each.key] = *about, *answer
            if self._held:
                with self._database.writing() as connection:
                    statement = "REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?)"
                    connection.executemany(statement, self._held.values())
                self._held.clear()

    def drop(self, keys: Sequence[bytes]) -> None:
        with self._writing:
            for key in keys:
                self._held.pop(key, None)
            with self._database.writing() as connection:
                connection.executemany("DELETE FROM calls WHERE key = ?", [(key,) for key in keys])


def is_sound_answer(key: bytes, text: object, log_probability: object, stored: object) -> bool:
    return is_sound(stored, key, text) and isinstance(log_probability, float | None)
