"""Writes that cost nothing to make again, gathered so that they share one transaction."""

import threading
from collections.abc import Callable

from dragoman.charsets import is_encodable
from dragoman.decision import Decision
from dragoman.errors import DragomanError
from dragoman.memory.database import Database
from dragoman.memory.entries import Entry, write_entries
from dragoman.memory.keys import Query
from dragoman.memory.records import encode_decision
from dragoman.memory.schema import checksum

# Seconds of free work that a kill can lose.
_DELAY = 0.5


class Backlog:
    """Thread-safe. An item stays visible here until it can be read from the file."""

    def __init__(self, database: Database, on_failure: Callable[[DragomanError], None]) -> None:
        self._database = database
        self._on_failure = on_failure
        self.approved: dict[bytes, Entry] = {}
        self.decisions: dict[Query, Decision] = {}
        self._lock = threading.Lock()
        self._flushing = threading.Lock()
        self._is_due = False

    def add_approved(self, entry: Entry) -> None:
        with self._lock:
            self.approved[entry.key] = entry
            self._schedule()

    def add_decision(self, query: Query, decision: Decision) -> None:
        with self._lock:
            self.decisions[query] = decision
            self._schedule()

    def flush(self) -> None:
        with self._flushing:
            with self._lock:
                approved, decisions = dict(self.approved), dict(self.decisions)
            if not approved and not decisions:
                return
            try:
                self._write(list(approved.values()), decisions)
            finally:
                # Even after a failure, or a full disk would fill the process's memory too.
                with self._lock:
                    for query in decisions:
                        del self.decisions[query]
            with self._lock:
                for key, entry in approved.items():
                    if self.approved[key] is entry:
                        del self.approved[key]

    def flush_or_report(self) -> None:
        with self._lock:
            self._is_due = False
        try:
            self.flush()
        except DragomanError as error:
            self._on_failure(error)

    def _schedule(self) -> None:
        if not self._is_due:
            self._is_due = True
            timer = threading.Timer(_DELAY, self.flush_or_report)
            timer.daemon = True
            timer.start()

    def _write(self, approved: list[Entry], decisions: dict[Query, Decision]) -> None:
        rows = [(q.key, q.entry_key, encode_decision(each)) for q, each in decisions.items()]
        summed = [(*row, checksum(row[0], row[2])) for row in rows if is_encodable(row[2])]
        entries = [
            entry
            for entry in (*map(_entry_of, decisions.values()), *approved)
            if is_encodable(entry.source + entry.translation + entry.context)
        ]
        with self._database.writing() as connection:
            write_entries(connection, entries)
            connection.executemany("REPLACE INTO decisions VALUES (?, ?, ?, ?)", summed)


def _entry_of(decision: Decision) -> Entry:
    return Entry(
        decision.source_language,
        decision.target_language,
        decision.source,
        decision.translation,
        decision.segment.context,
        decision.segment.codes,
        flagged=decision.needs_review,
    )
