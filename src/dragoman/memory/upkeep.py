"""Listing and forgetting entries."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from dragoman.languages import Language, locale_of, parse_language
from dragoman.memory.database import Database
from dragoman.memory.entries import COLUMNS, Entry, read_entry
from dragoman.memory.similarity import RECORD


@dataclass(frozen=True)
class Selection:
    """The entries that meet every condition given. With none, that is all of them."""

    # The whole source or the whole translation.
    text: str | None = None
    # A part of the source, the translation or the context, in any letter case.
    containing: str | None = None
    ids: tuple[int, ...] = ()
    target: Language | None = None
    approved: bool | None = None


@dataclass(frozen=True)
class Forgotten:
    entries: int
    decisions: int
    answers: int


def select(database: Database, selection: Selection) -> Iterator[Entry]:
    with database.scanning() as connection:
        where, values = _entries_of(connection, selection)
        query = f"SELECT {COLUMNS} FROM entries WHERE {where} ORDER BY id"
        yield from map(read_entry, connection.execute(query, values))


def delete(connection: sqlite3.Connection, selection: Selection) -> Forgotten:
    """Delete the entries, their decisions and paid answers, and the text wherever else it is."""
    where, values = _entries_of(connection, selection)
    chosen = f"entry IN (SELECT key FROM entries WHERE {where})"
    decisions = calls = chosen
    if not selection.ids and not selection.approved:
        # What machines made can hold the text with no entry to show for it: a candidate that
        # lost, an analysis that quotes a neighbour, or the calls of a run that was killed.
        of_target = _conditions(Selection(target=selection.target))
        in_body = "holds(body, :escaped)" if selection.containing else "1"
        if selection.text is None:
            decisions += f" OR {in_body} AND entry IN (SELECT key FROM entries WHERE {of_target})"
        calls += f" OR {_conditions(selection, ('source', 'answer'))}"
    counts = [
        connection.execute(f"DELETE FROM {table} WHERE {condition}", values).rowcount
        for table, condition in (("calls", calls), ("decisions", decisions), ("entries", where))
    ]
    if counts[-1]:
        _prune_signatures(connection)
    return Forgotten(*reversed(counts))


def _entries_of(
    connection: sqlite3.Connection, selection: Selection
) -> tuple[str, dict[str, object]]:
    connection.create_function("holds", 2, lambda text, part: part in text.casefold())
    connection.create_function("locale_of", 1, lambda tag: locale_of(parse_language(tag)))
    where = _conditions(selection, ("source", "translation", "context"))
    if selection.ids:
        where += " AND id IN (SELECT value FROM json_each(:ids))"
    if selection.approved is not None:
        where += " AND approved" if selection.approved else " AND NOT approved"
    part = (selection.containing or "").casefold()
    return where, {
        "text": selection.text,
        "part": part,
        "escaped": json.dumps(part, ensure_ascii=False)[1:-1],
        "ids": json.dumps(selection.ids),
        "locale": selection.target and locale_of(selection.target),
    }


def _conditions(selection: Selection, columns: tuple[str, ...] = ()) -> str:
    """The conditions on text and target. The first two columns are the source and its answer."""
    conditions = ["locale_of(target) = :locale" if selection.target else "1"]
    if selection.text is not None:
        conditions.append(f":text IN ({', '.join(columns[:2])})")
    if selection.containing:
        conditions.append(f"({' OR '.join(f'holds({column}, :part)' for column in columns)})")
    return " AND ".join(conditions)


def _prune_signatures(connection: sqlite3.Connection) -> None:
    living = {number for (number,) in connection.execute("SELECT id FROM entries")}
    for number, block in connection.execute("SELECT id, block FROM signatures").fetchall():
        kept = b"".join(
            RECORD.pack(*each) for each in RECORD.iter_unpack(block) if each[0] in living
        )
        if kept != block:
            connection.execute("UPDATE signatures SET block = ? WHERE id = ?", (kept, number))
    connection.execute("DELETE FROM signatures WHERE length(block) = 0")
