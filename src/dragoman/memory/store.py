"""The memory itself, as the scheduler and its users see it."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Self

from dragoman.decision import Decision
from dragoman.errors import DragomanError
from dragoman.languages import Language, parse_language
from dragoman.memory import upkeep
from dragoman.memory.answers import Answers
from dragoman.memory.backlog import Backlog
from dragoman.memory.database import Database, MemoryFullError, MemoryUnavailableError
from dragoman.memory.entries import Entry, Outcome, find_entry, write_entries
from dragoman.memory.keys import PaidAnswer, Query, Recalled, entry_key
from dragoman.memory.location import memory_path
from dragoman.memory.records import decode_decision
from dragoman.memory.schema import is_sound
from dragoman.memory.upkeep import Forgotten, Selection
from dragoman.segment import Match, Segment
from dragoman.settings import Settings

if TYPE_CHECKING:
    from dragoman.memory.fuzzy import FuzzyIndex

log = logging.getLogger("dragoman")

# Entries in one transaction: few enough that another process never waits long for its turn.
_BATCH = 5000
_EVERYTHING = Selection()


class Memory:
    """One SQLite file, which threads and processes can share."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._database = Database(self.path)
        self._backlog = Backlog(self._database, self._report)
        self._answers = Answers(self._database)
        self._is_quiet = False

    @classmethod
    def of_project(cls, settings: Settings) -> Self | None:
        """None where no file was named and none can be made, as in a read-only container."""
        try:
            return cls(memory_path(settings))
        except MemoryUnavailableError as error:
            if settings.memory:
                raise
            log.warning("%s; this run goes without it", error)
            return None

    def approve(
        self,
        segment: str | Segment,
        source: str | Language,
        target: str | Language,
        translation: str,
    ) -> None:
        """Record a person's translation. It outranks any machine's in this locale and context."""
        if isinstance(segment, str):
            segment = Segment(segment)
        if not translation.strip():
            return
        pair = parse_language(source), parse_language(target)
        entry = Entry(*pair, segment.text, translation, segment.context, segment.codes, True)
        self._backlog.add_approved(entry)
        if len(self._backlog.approved) % _BATCH == 0:
            self._backlog.flush_or_report()

    def withdraw(self, segment: Segment, source: Language, target: Language, text: str) -> None:
        """Take back the approval of `text`. Another translation of the segment stays approved."""
        self.flush()
        entry = self.entry(segment, source, target)
        if entry and entry.approved and entry.translation == text:
            with self._database.writing() as connection:
                upkeep.delete(connection, Selection(ids=(entry.id,)))

    def add(self, entries: Iterable[Entry]) -> Counter[Outcome]:
        """Store any number of entries. None replaces a newer one, nor a machine's a person's."""
        self.flush()
        outcomes: Counter[Outcome] = Counter()
        remaining = iter(entries)
        while batch := list(islice(remaining, _BATCH)):
            with self._database.writing() as connection:
                outcomes += write_entries(connection, batch)
        return outcomes

    def entry(self, segment: Segment, source: Language, target: Language) -> Entry | None:
        """The one entry for this source, locale and context, whoever made it."""
        if self._backlog.decisions:
            self._backlog.flush_or_report()
        key = entry_key(segment.text, segment.context, source, target)
        with self._database.reading() as connection:
            return self._backlog.approved.get(key) or find_entry(connection, key)

    def entries(self, selection: Selection = _EVERYTHING) -> Iterator[Entry]:
        self.flush()
        return upkeep.select(self._database, selection)

    def forget(self, selection: Selection) -> Forgotten:
        """Remove entries and all that was stored for them, from the file's free pages too."""
        self.flush()
        with self._database.writing() as connection:
            forgotten = upkeep.delete(connection, selection)
        if not self._database.scrub():
            log.warning(
                "another process is reading the memory: the text stays on disk until it ends"
            )
        return forgotten

    def recall(self, queries: Sequence[Query]) -> list[Recalled]:
        # New work waits here, so that decisions are never made faster than they are written.
        if len(self._backlog.decisions) >= _BATCH:
            self._backlog.flush_or_report()
        with self._database.reading() as connection:
            return [
                Recalled(self._approved(connection, query), self._decision(connection, query))
                for query in queries
            ]

    def keep(self, query: Query, decision: Decision) -> None:
        self._backlog.add_decision(query, decision)

    def similar(self, query: Query, as_examples: bool = False) -> tuple[Match, ...]:
        """The closest entries. Examples are approved, in the same locale, and of other text."""
        if self._backlog.approved:
            self._backlog.flush_or_report()
        return self._index.search(query, as_examples, without=query.entry_key)

    def search(self, query: Query) -> tuple[Match, ...]:
        """Like `similar`, and with a machine's entry for the query itself."""
        self.flush()
        return self._index.search(query, as_examples=False, without=b"")

    def pairs(self) -> list[tuple[Language, Language]]:
        """The pairs that can be searched: languages and scripts, without regions."""
        self.flush()
        with self._database.reading() as connection:
            rows = connection.execute("SELECT DISTINCT pair FROM signatures").fetchall()
        codes = (pair.split() for (pair,) in rows)
        return [(parse_language(source), parse_language(target)) for source, target in codes]

    def recall_answers(self, keys: Sequence[bytes]) -> list[PaidAnswer | None]:
        return self._answers.recall(keys)

    def keep_answers(self, answers: Sequence[tuple[Query, PaidAnswer]]) -> None:
        try:
            self._answers.keep(answers)
        except DragomanError as error:
            self._report(error)
            if isinstance(error, MemoryFullError):
                raise

    def drop_answers(self, keys: Sequence[bytes]) -> None:
        try:
            if keys:
                self._answers.drop(keys)
        except DragomanError as error:
            self._report(error)

    def flush(self) -> None:
        """Write what is waiting. That also happens twice a second, and on closing."""
        self._backlog.flush()

    def flush_or_report(self) -> None:
        """Like `flush`, but a failure is only a notice."""
        self._backlog.flush_or_report()

    def close(self) -> None:
        with suppress(MemoryFullError):
            self.keep_answers([])
        self._backlog.flush_or_report()
        self._is_quiet = True  # A call that was in flight may still come back.
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _index(self) -> "FuzzyIndex":
        from dragoman.memory.fuzzy import FuzzyIndex

        return FuzzyIndex(self._database)

    # These two look in the backlog first, since an item leaves it only once it is in the file.

    def _approved(self, connection: sqlite3.Connection, query: Query) -> str | None:
        key, text = query.entry_key, query.segment.text
        entry = self._backlog.approved.get(key) or find_entry(connection, key)
        if entry is None or not entry.approved:
            if (core := text.strip()) in ("", text):
                return None
            # An indented line has the same source.
            bare = replace(query, segment=Segment(core, context=query.segment.context))
            found = self._approved(connection, bare)
            return found and text.replace(core, found, 1)
        # 03/04 in American English is not 03/04 in British English.
        regions = {entry.source_language.region, query.source.region} - {None}
        return entry.translation if len(regions) < 2 else None

    def _decision(self, connection: sqlite3.Connection, query: Query) -> Decision | None:
        if decision := self._backlog.decisions.get(query):
            return decision
        row = connection.execute(
            "SELECT body, checksum FROM decisions WHERE key = ?", (key := query.key,)
        ).fetchone()
        return decode_decision(row[0], query) if row and is_sound(row[1], key, row[0]) else None

    def _report(self, error: DragomanError) -> None:
        """A run goes on when a write fails, or the translations in hand would be lost as well."""
        if not self._is_quiet:
            self._is_quiet = True
            log.warning("%s; some of this run will not be remembered", error)
