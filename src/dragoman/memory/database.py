"""A database's file: opening it, bringing it up to date, and sharing it safely."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from dragoman.errors import DragomanError, UsageError
from dragoman.memory import schema

log = logging.getLogger("dragoman")

# Seconds to wait for another process's write, and of those, before saying so.
_PATIENCE, _SILENT_SECONDS = 60.0, 3.0
# SQLite's own waits are kept short, since Ctrl-C cannot end them.
_ONE_WAIT = 0.2
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
# SQLite reports a quota as an error of input and output.
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


class MemoryUnavailableError(DragomanError):
    """The file is sound as far as we know, but is locked, read-only or on a full disk."""


class DamagedDatabaseError(UsageError):
    """The file is not as SQLite left it."""


class MemoryFullError(MemoryUnavailableError):
    """Its disk takes no more."""


@dataclass(frozen=True)
class Layout:
    """A kind of database."""

    # What messages call it.
    noun: str
    application_id: int
    # A file's format version is the number of these that it has had.
    migrations: Sequence[Sequence[str]]
    # The end of a message about a file that cannot be opened.
    way_round: str = ""
    # What to try first with a damaged file.
    remedy: str = "restore it"


def _memory_layout() -> Layout:
    remedy = "save what is sound with `dragoman memory repair`"
    return Layout(
        "memory", schema.APPLICATION_ID, schema.MIGRATIONS, ", or use --no-memory", remedy
    )


class Database:
    """Thread-safe. In WAL mode a read never waits for a write, so each has its own connection."""

    def __init__(self, path: Path, layout: Layout | None = None) -> None:
        layout = layout or _memory_layout()
        self.path, self._layout, self._name = path, layout, f"the {layout.noun} {path}"
        self._read_lock = threading.Lock()
        self._write_lock = threading.RLock()
        self._closed = self._has_waited_in_vain = False
        if path.is_dir():
            raise UsageError(f"{self._name} is a folder: name a file")
        with self._explained(), ExitStack() as opened:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._writer = opened.enter_context(closing(self._connect(_ONE_WAIT)))
            self._set_up()
            self._reader = opened.enter_context(closing(self._connect()))
            self._connections = opened.pop_all()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._read_lock, self._explained():
            yield self._reader

    @contextmanager
    def scanning(self) -> Iterator[sqlite3.Connection]:
        """A connection of its own, for a long read that must not hold up look-ups."""
        with self._explained(), closing(self._connect()) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction. Once it ends, it survives a kill."""
        with self._write_lock, self._explained(), self._writer:
            self._patiently("BEGIN IMMEDIATE")
            yield self._writer

    def scrub(self) -> bool:
        """Rewrite the file and empty its log. False if a reader elsewhere keeps the log alive."""
        with self._write_lock, self._explained():
            self._patiently("VACUUM")
            with closing(self._connect()) as connection:
                return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def close(self) -> None:
        with self._write_lock, self._read_lock:
            self._closed = True
            self._connections.close()

    def _connect(self, patience: float = _PATIENCE) -> sqlite3.Connection:
        return sqlite3.connect(
            self.path, timeout=patience, isolation_level=None, check_same_thread=False
        )

    def _set_up(self) -> None:
        version = self._version()  # First, so that a file that is refused is left as it was.
        self._patiently("PRAGMA journal_mode = WAL")
        self._writer.execute("PRAGMA synchronous = NORMAL")
        if version < len(self._layout.migrations):
            with self.writing() as connection:
                # Another process may have got there while we waited.
                for migration in self._layout.migrations[self._version() :]:
                    for statement in migration:
                        connection.execute(statement)
                connection.execute(f"PRAGMA application_id = {self._layout.application_id}")
                connection.execute(f"PRAGMA user_version = {len(self._layout.migrations)}")

    def _version(self) -> int:
        owner, version, tables = self._patiently(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if owner != self._layout.application_id and (owner or version or tables):
            raise UsageError(
                f"{self.path} is another program's database, not a Dragoman {self._layout.noun}"
            )
        if version > len(self._layout.migrations):
            raise UsageError(
                f"{self._name} was written by a newer Dragoman (format {version}): "
                f"upgrade Dragoman{self._layout.way_round}"
            )
        return int(version)

    def _patiently(self, statement: str) -> sqlite3.Cursor:
        """After one wait in vain there is no other, until the file has been free again."""
        began, is_told = time.monotonic(), False
        while True:
            try:
                cursor = self._writer.execute(statement)
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY:
                    raise
                if self._has_waited_in_vain or time.monotonic() > began + _PATIENCE:
                    self._has_waited_in_vain = True
                    self._writer.execute("PRAGMA busy_timeout = 0")
                    raise
            else:
                self._has_waited_in_vain = False
                return cursor
            if not is_told and (is_told := time.monotonic() > began + _SILENT_SECONDS):
                log.warning("waiting for another process that is writing to %s", self._name)
            time.sleep(0.01)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        if self._closed:
            raise MemoryUnavailableError(f"{self._name} is closed")
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            if isinstance(error, sqlite3.DatabaseError) and _code(error) in _DAMAGE:
                raise DamagedDatabaseError(
                    f"{self._name} is damaged, or is not a {self._layout.noun} ({error}): "
                    f"{self._layout.remedy}, move it away to start anew{self._layout.way_round}"
                ) from None
            cause = getattr(error, "strerror", None) or error
            is_full = isinstance(error, sqlite3.DatabaseError) and _code(error) in _NO_ROOM
            kind = MemoryFullError if is_full else MemoryUnavailableError
            raise kind(f"{self._name} cannot be used: {cause}") from None


def _code(error: sqlite3.DatabaseError) -> int:
    # Text that cannot be decoded is reported by Python, with no code.
    return int(getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)) & 0xFF
