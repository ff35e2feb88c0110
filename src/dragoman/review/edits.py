"""All that reviewers have typed in a checkout. It is stored here before anything else is done."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from dragoman.memory.database import Database, Layout

_TABLES = (
    # `turn` grows with every change, so that another process can read just what is new.
    """CREATE TABLE edits (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        turn INTEGER NOT NULL,
        body TEXT NOT NULL
    )""",
    "CREATE INDEX edits_by_turn ON edits (turn)",
)
# The id is "DRGR".
_LAYOUT = Layout("review log", 0x44524752, [_TABLES])


class Stage(StrEnum):
    #: Not saved yet.
    TYPING = "typing"
    #: Saved, and on its way to the output.
    WAITING = "waiting"
    #: In the memory, and with no output here to go to.
    REMEMBERED = "remembered"
    WRITTEN = "written"
    #: A person must decide about it. Its `note` says why.
    HELD = "held"
    #: Replaced by a later edit, or discarded.
    CLOSED = "closed"


@dataclass
class Edit:
    file: str
    target: str
    id: str
    source_language: str
    source: str
    context: str
    text: str
    # Fingerprints of the translations that its reviewer meant it to replace.
    over: list[str]
    reviewer: str = ""
    # Which browser it was typed in.
    hand: str = ""
    # If not, it flags the segment.
    approves: bool = True
    comment: str = ""
    # The run's candidates by name, which its reviewer chose among.
    candidates: dict[str, str] = field(default_factory=dict)
    stage: Stage = Stage.WAITING
    note: str = ""
    # In seconds since 1970.
    made: float = field(default_factory=time.time)
    # Zero until it is stored.
    number: int = 0

    @property
    def is_due(self) -> bool:
        return self.stage in (Stage.WAITING, Stage.REMEMBERED)


class EditLog:
    """Processes can share it. Threads must take turns."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path, _LAYOUT)
        self._turn = 0
        self._writer: sqlite3.Connection | None = None

    def news(self) -> list[Edit]:
        """What was added or changed since the last call, by any process."""
        query = "SELECT number, turn, body FROM edits WHERE turn > ? ORDER BY turn"
        with self._database.reading() as connection:
            rows = connection.execute(query, (self._turn,)).fetchall()
            edits = [_decoded(number, body) for number, _, body in rows]
        self._turn = rows[-1][1] if rows else self._turn
        return edits

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One transaction, during which no other process changes anything."""
        with self._database.writing() as self._writer:
            try:
                yield
            finally:
                self._writer = None

    def put(self, edit: Edit) -> int:
        """Add or change an edit, within `changing`. Returns its number."""
        assert self._writer
        body = json.dumps({name: v for name, v in vars(edit).items() if name != "number"})
        cursor = self._writer.execute(
            "REPLACE INTO edits VALUES (?, (SELECT coalesce(max(turn), 0) + 1 FROM edits), ?)",
            (edit.number or None, body),
        )
        assert cursor.lastrowid
        return cursor.lastrowid

    def scrub(self) -> bool:
        """Leave no old text in the file. False if a reader elsewhere prevents that."""
        return self._database.scrub()

    def close(self) -> None:
        self._database.close()


def _decoded(number: int, body: str) -> Edit:
    try:
        fields = json.loads(body)
        return Edit(**fields | {"stage": Stage(fields["stage"]), "number": number})
    except (ValueError, TypeError, LookupError):
        raise sqlite3.DatabaseError("an edit is not as it was written") from None
