"""A database's file: opening it, bringing it up to date, and sharing it safely."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from dragoman.errors import DragomanError, UsageError
from dragoman.memory import schema

# Seconds to wait for another process's write.
_PATIENCE = 60.0
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class MemoryUnavailableError(DragomanError):
    """The file is sound as far as we know, but is locked, read-only or on a full disk."""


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


def _memory_layout() -> Layout:
    return Layout("memory", schema.APPLICATION_ID, schema.MIGRATIONS, ", or use --no-memory")


class Database:
    """Thread-safe. In WAL mode a read never waits for a write, so each has its own connection."""

    def __init__(self, path: Path, layout: Layout | None = None) -> None:
        layout = layout or _memory_layout()
        self.path, self._layout, self._name = path, layout, f"the {layout.noun} {path}"
        self._read_lock = threading.Lock()
        self._write_lock = threading.RLock()
        self._closed = False
        if path.is_dir():
            raise UsageError(f"{self._name} is a folder: name a file")
        with self._explained(), ExitStack() as opened:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._writer = opened.enter_context(closing(self._connect()))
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
            self._writer.execute("BEGIN IMMEDIATE")
            yield self._writer

    def scrub(self) -> bool:
        """Rewrite the file and empty its log. False if a reader elsewhere keeps the log alive."""
        with self._write_lock, self._explained():
            self._writer.execute("VACUUM")
            return not self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def close(self) -> None:
        with self._write_lock, self._read_lock:
            self._closed = True
            self._connections.close()

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, _PATIENCE, isolation_level=None, check_same_thread=False)

    def _set_up(self) -> None:
        version = self._version()  # First, so that a file that is refused is left as it was.
        self._use_wal()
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
        owner, version, tables = self._writer.execute(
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

    def _use_wal(self) -> None:
        # SQLite does not wait for this lock by itself, and two processes may start together.
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                self._writer.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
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
                raise UsageError(
                    f"{self._name} is damaged, or is not a {self._layout.noun} ({error}): "
                    f"restore it, move it away to start a new one{self._layout.way_round}"
                ) from None
            cause = getattr(error, "strerror", None) or error
            raise MemoryUnavailableError(f"{self._name} cannot be used: {cause}") from None


def _code(error: sqlite3.DatabaseError) -> int:
    # Text that cannot be decoded is reported by Python, with no code.
    return int(getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)) & 0xFF
