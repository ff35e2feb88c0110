"""A study's file: one SQLite database with the study, each rater's tasks, and every answer."""

import json
import sqlite3
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from dragoman.errors import DragomanError, UsageError
from dragoman.formats.output import written_whole
from dragoman.studies.answers import Answer, checked_answer
from dragoman.studies.study import Study
from dragoman.studies.tasks import Task, plan_tasks

APPLICATION_ID = int.from_bytes(b"DrSt")
VERSION = 1
MOST_RATERS, LONGEST_NAME = 500, 60
_PATIENCE = 30.0
# Answers are only ever added: an amended one has the same rater and position, and the last counts.
_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE study (definition TEXT NOT NULL);
CREATE TABLE raters (id INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, name TEXT NOT NULL);
CREATE TABLE tasks (
    rater INTEGER, position INTEGER, task TEXT NOT NULL, PRIMARY KEY (rater, position)
) WITHOUT ROWID;
CREATE TABLE answers (
    id INTEGER PRIMARY KEY, rater INTEGER NOT NULL, position INTEGER NOT NULL,
    answer TEXT NOT NULL, given_at TEXT DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX answers_by_task ON answers (rater, position);
"""


class AlreadyAnsweredError(UsageError):
    """Another window gave this task another answer first."""


@dataclass(frozen=True, slots=True)
class Progress:
    rater: str
    # Tasks are answered in order, so this is also the position of the next.
    done: int
    total: int


@dataclass(frozen=True, slots=True)
class Response:
    rater: str
    task: Task
    answer: Answer


def create_store(path: Path, study: Study) -> None:
    if path.exists():
        raise UsageError(f"{path} exists, and may hold ratings: choose another name")
    with closing(sqlite3.connect(":memory:")) as database, written_whole(path) as stream:
        database.executescript(_SCHEMA)
        with database:
            database.execute("INSERT INTO study VALUES (?)", (study.to_json(),))
        stream.write(database.serialize())


def is_store(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(16) == b"SQLite format 3\0"


class Store:
    """Threads and processes may share a file. An answer is on disk when `answer` returns.

    Unlike the memory, it has no write-ahead log, so a copy of the one file holds every answer.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        if not is_store(path):
            raise UsageError(f"{path} {'is not a study' if path.exists() else 'does not exist'}")
        with self._transaction() as database:
            owner, version = database.execute(
                "SELECT * FROM pragma_application_id, pragma_user_version"
            ).fetchone()
            if owner != APPLICATION_ID:
                raise UsageError(f"{path} is not a study")
            if version > VERSION:
                raise UsageError(f"{path} was made by a newer Dragoman (format {version})")
            self.study = Study.from_json(database.execute("SELECT * FROM study").fetchone()[0])

    def join(self, name: str) -> Progress:
        """A name that is known, in any letter case, goes on where it stopped."""
        name = " ".join(name.split())
        if not 0 < len(name) <= LONGEST_NAME or any(
            unicodedata.category(c) in ("Cc", "Cs") for c in name
        ):
            raise UsageError(f"give a name of 1 to {LONGEST_NAME} characters")
        with self._transaction(writing=True) as database:
            if not database.execute("SELECT 1 FROM raters WHERE key = ?", (_key(name),)).fetchone():
                (rater,) = database.execute("SELECT count(*) FROM raters").fetchone()
                if rater >= MOST_RATERS:
                    raise UsageError(f"a study may have {MOST_RATERS} raters")
                database.execute("INSERT INTO raters VALUES (?, ?, ?)", (rater, _key(name), name))
                tasks = enumerate(plan_tasks(self.study, rater))
                rows = ((rater, position, json.dumps(asdict(task))) for position, task in tasks)
                database.executemany("INSERT INTO tasks VALUES (?, ?, ?)", rows)
            return _progress(database, _rater(database, name))

    def task(self, name: str, position: int) -> tuple[Task, Answer | None]:
        """The next task or an earlier one, and the answer that it has."""
        with self._transaction() as database:
            return _task(database, _rater(database, name), position)

    def answer(
        self, name: str, position: int, given: Mapping[str, Any], amending: bool = False
    ) -> Progress:
        """Sending the same answer again changes nothing, so a lost reply does no harm."""
        with self._transaction(writing=True) as database:
            rater = _rater(database, name)
            task, earlier = _task(database, rater, position)
            answer = checked_answer(self.study.kind, task, given)
            if earlier is None or amending:
                database.execute(
                    "INSERT INTO answers (rater, position, answer) VALUES (?, ?, ?)",
                    (rater, position, json.dumps(answer)),
                )
            elif earlier | {"seconds": 0} != answer | {"seconds": 0}:
                raise AlreadyAnsweredError("this task was answered in another window")
            return _progress(database, rater)

    def raters(self) -> list[Progress]:
        with self._transaction() as database:
            raters = database.execute("SELECT id FROM raters ORDER BY id").fetchall()
            return [_progress(database, rater) for (rater,) in raters]

    def responses(self) -> list[Response]:
        """Each rater's in order, with the last answer to each task."""
        with self._transaction() as database:
            rows = database.execute(
                "SELECT name, task, answer, max(answers.id) FROM answers"
                " JOIN tasks USING (rater, position) JOIN raters ON raters.id = answers.rater"
                " GROUP BY rater, position ORDER BY rater, position"
            )
            return [Response(n, Task(**json.loads(t)), json.loads(a)) for n, t, a, _ in rows]

    @contextmanager
    def _transaction(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        address = f"{self.path.resolve().as_uri()}?mode=rw"
        try:
            with (
                closing(sqlite3.connect(address, timeout=_PATIENCE, uri=True)) as database,
                database,
            ):
                database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield database
        except sqlite3.OperationalError as error:
            raise DragomanError(f"the study {self.path.name} cannot be used: {error}") from error
        # SQLite has no checksums, so damage may show only in what a row holds.
        except (sqlite3.DatabaseError, ValueError, TypeError, KeyError) as error:
            raise UsageError(f"the study {self.path.name} is damaged: {error}") from error


def _key(name: str) -> str:
    plain = " ".join(name.encode(errors="replace").decode().split())
    return unicodedata.normalize("NFKC", plain).casefold()


def _rater(database: sqlite3.Connection, name: str) -> int:
    found = database.execute("SELECT id FROM raters WHERE key = ?", (_key(name),)).fetchone()
    if found is None:
        raise UsageError("no rater has that name")
    return int(found[0])


def _progress(database: sqlite3.Connection, rater: int) -> Progress:
    found = database.execute(
        "SELECT name, (SELECT coalesce(max(position) + 1, 0) FROM answers WHERE rater = :rater),"
        " (SELECT max(position) + 1 FROM tasks WHERE rater = :rater) FROM raters WHERE id = :rater",
        {"rater": rater},
    )
    return Progress(*found.fetchone())


def _task(database: sqlite3.Connection, rater: int, position: int) -> tuple[Task, Answer | None]:
    progress = _progress(database, rater)
    if not 0 <= position <= min(progress.done, progress.total - 1):
        raise UsageError("that task is neither the next one nor an earlier one")
    task, answer = database.execute(
        "SELECT task, answer FROM tasks LEFT JOIN answers USING (rater, position)"
        " WHERE rater = ? AND position = ? ORDER BY answers.id DESC",
        (rater, position),
    ).fetchone()
    return Task(**json.loads(task)), answer and json.loads(answer)
