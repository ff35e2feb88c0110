"""The lock's text: JSON Lines, sorted, with a section for each output and language.

No line sums up others, so branches that change different segments merge without a conflict.
"""

import codecs
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from dragoman.errors import UsageError
from dragoman.formats.rows import encode_row
from dragoman.runs.lock.records import Record, decode_record
from dragoman.runs.spool import Computed, Spool

VERSION = 1
# By engine, then by model: the revision.
Models = dict[str, dict[str, str]]
_CONFLICT_MARKS = (b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>")


@dataclass
class Section:
    """One output in one language. Paths are from the lock's folder, with forward slashes."""

    file: str
    target: str
    input: str
    language: str
    # Whether the file may hold other languages too.
    shared: bool = False
    # A digest of what follows the last segment.
    frame: str = ""
    rows: Spool = field(default_factory=Spool)
    # Where it was read, for errors.
    origin: tuple[str, int] = ("", 0)

    def add(self, record: Record) -> None:
        self.rows.append(record.encode())

    @property
    def records(self) -> Computed[Record]:
        return Computed(len(self.rows), self._record)

    @property
    def heading(self) -> dict[str, Any]:
        names = ("file", "target", "input", "language", "shared", "frame")
        return {name: value for name in names if (value := getattr(self, name))}

    def same_as(self, other: "Section | None") -> bool:
        if other is None or (self.heading, len(self.rows)) != (other.heading, len(other.rows)):
            return False
        return all(map(bytes.__eq__, self.rows, other.rows))

    def _record(self, index: int) -> Record:
        try:
            return decode_record(self.rows[index])
        except ValueError:
            raise _damaged(self.origin[0], self.origin[1] + index + 1) from None


@dataclass
class Contents:
    # By file, then by target.
    files: dict[str, dict[str, Section]] = field(default_factory=dict)
    # By source and target.
    models: dict[tuple[str, str], Models] = field(default_factory=dict)
    # Further fields of the first line.
    preamble: dict[str, Any] = field(default_factory=dict)
    # Whether git left conflict marks in it.
    conflicted: bool = False

    def put(self, sections: Iterable[Section]) -> None:
        for section in sections:
            if not section.shared:
                self.files.pop(section.file, None)
            self.files.setdefault(section.file, {})[section.target] = section

    def update(self, other: "Contents") -> None:
        for sections in other.files.values():
            self.put(sections.values())
        for pair, models in other.models.items():
            self.models.setdefault(pair, {}).update(models)

    def lines(self) -> Iterator[bytes]:
        yield encode_row({"dragoman_lock": VERSION, **self.preamble})
        for pair, engines in sorted(self.models.items()):
            for engine, models in sorted(engines.items()):
                row = {"pair": pair, "engine": engine, "models": dict(sorted(models.items()))}
                yield b"\n" + encode_row(row)
        for _, sections in sorted(self.files.items()):
            for _, section in sorted(sections.items()):
                yield b"\n" + encode_row(section.heading)
                yield from section.rows


def read_contents(stream: BinaryIO, name: str) -> Contents:
    """Both sides of a merge conflict are read: the files then show which rows still hold."""
    contents = Contents()
    section, in_base, started = None, False, False
    for number, raw in enumerate(stream, start=1):
        line = raw.removeprefix(codecs.BOM_UTF8).strip()
        if line.startswith(_CONFLICT_MARKS):
            contents.conflicted, in_base = True, line.startswith(b"|")
        elif not line or in_base:
            continue
        elif section and not line.startswith((b'{"file"', b'{"pair"')):
            section.rows.append(line + b"\n")
        else:
            try:
                fields = json.loads(line)
                if not started:
                    contents.preamble, started = _without_version(fields, name), True
                elif "pair" in fields:
                    source, target = fields["pair"]
                    engine, models = fields["engine"], fields["models"]
                    _check_names(source, target, engine, *models.values())
                    contents.models.setdefault((source, target), {})[engine] = models
                else:
                    given = {"language": "", **fields}
                    section = Section(**given, rows=Spool(), origin=(name, number))
                    _check_names(section.file, section.target, section.input, section.language)
                    targets = contents.files.setdefault(section.file, {})
                    section = targets.setdefault(section.target, section)
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                raise _damaged(name, number) from None
    return contents


def _check_names(*names: str) -> None:
    """Raises TypeError for what is no text, and ValueError for what no file can be called."""
    if b"\0" in "".join(names).encode(errors="surrogateescape"):
        raise ValueError("a name holds a NUL")


def _without_version(fields: dict[str, Any], name: str) -> dict[str, Any]:
    if (version := fields.pop("dragoman_lock")) != VERSION:
        raise DamagedLockError(
            f"{name} has format version {version}, and this Dragoman reads {VERSION}: upgrade it"
        )
    return fields


class DamagedLockError(UsageError):
    """Without the lock, a person's text cannot be told from a machine's, so the run stops."""


def _damaged(name: str, line: int) -> DamagedLockError:
    return DamagedLockError(
        f"{name}: line {line} is damaged: mend it, restore it from git, "
        "or delete the lock and the outputs are taken as they stand"
    )
