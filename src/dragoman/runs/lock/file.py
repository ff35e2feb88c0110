"""The lock on disk, kept in step with the outputs even if the process is killed.

An output and the lock cannot be replaced in one step. So an output's new section first goes to a
journal beside the lock, which counts from the moment that the output is replaced. A run ends by
folding the journals into the lock; after a kill, the next run does.
"""

import hashlib
import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from dragoman.drafts import move
from dragoman.errors import DragomanError
from dragoman.formats.output import written_whole
from dragoman.runs.lock.contents import Contents, DamagedLockError, Section, read_contents
from dragoman.runs.lock.guards import guarded
from dragoman.runs.lock.records import digest

FILE_NAME = "dragoman.lock"


class ChangedMeanwhileError(DragomanError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} was changed during the run, so nothing was written: run again")


class Lock:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self._folder = folder.resolve()
        self._read()

    def key(self, path: Path) -> str:
        """The name under which `path` is recorded, the same on every system."""
        real = path.parent.resolve() / path.name
        with suppress(ValueError):  # Windows has no relative path to another drive.
            real = Path(os.path.relpath(real, self._folder))
        return unicodedata.normalize("NFC", real.as_posix())

    def sections(self, output: Path) -> dict[str, Section]:
        """By target."""
        return self.contents.files.get(self.key(output), {})

    def outputs(self) -> Iterator[Path]:
        """The files that were made from another."""
        for file, sections in self.contents.files.items():
            if all(section.input != file for section in sections.values()):
                yield self._folder / file

    @property
    def is_untidy(self) -> bool:
        return self.contents.conflicted or self.has_journals

    @property
    def has_journals(self) -> bool:
        return bool(self._journals())

    @property
    def is_outdated(self) -> bool:
        return self._stamp != self._take_stamp()

    def refresh(self) -> bool:
        """Finish what a killed run left. True if the lock is no longer as it was first read."""
        if self.is_untidy:
            self.save()
        if not self.is_outdated:
            return False
        with guarded(self.path):
            self._read()
        return True

    def commit(
        self, output: Path, before: str, blocks: Iterable[bytes] | None, changes: Contents
    ) -> None:
        """Record `changes`, and with them write `blocks` to `output`, whose digest was `before`."""
        names = [(file, *targets) for file, targets in changes.files.items()]
        label = hashlib.blake2s(repr(names).encode(), digest_size=8).hexdigest()
        journal = self.path.with_name(f".{FILE_NAME}.{label}.journal")

        def write_journal() -> None:
            with written_whole(journal) as stream:
                stream.writelines(changes.lines())

        def swap(staged: Path, place: Path) -> None:
            with guarded(self.path):
                if file_digest(output) != before:
                    raise ChangedMeanwhileError(output)
                changes.preamble = {
                    "staged": self.key(staged),
                    "output": self.key(place),
                    "before": before,
                }
                try:
                    write_journal()
                    move(staged, place)
                finally:
                    if staged.exists():
                        journal.unlink(missing_ok=True)

        if blocks is None:
            with guarded(self.path):
                write_journal()
            return
        with written_whole(output, swap) as stream:
            stream.writelines(blocks)

    def save(self) -> None:
        """Fold the journals into the lock as it now is on disk, with other runs' changes."""
        with guarded(self.path):
            journals = self._journals()
            contents, staged = self._load(journals)
            for file, sections in list(contents.files.items()):
                paths = {file, *(section.input for section in sections.values())}
                if not any((self._folder / path).exists() for path in paths):
                    del contents.files[file]
            if contents.files or self.path.exists():
                with written_whole(self.path) as stream:
                    stream.writelines(contents.lines())
            for path in (*journals, *staged):
                path.unlink(missing_ok=True)

    def _read(self) -> None:
        self._stamp = self._take_stamp()
        self.contents, _ = self._load(self._journals())

    def _load(self, journals: Iterable[Path]) -> tuple[Contents, list[Path]]:
        """The contents, and the staged outputs that never took their place."""
        contents, abandoned = _read_file(self.path), []
        for changes in map(_read_file, journals):
            if staged := changes.preamble.get("staged"):
                if (self._folder / staged).exists():
                    abandoned += [self._folder / staged] if staged.endswith(".part") else []
                    continue
                output = self._folder / changes.preamble["output"]
                if file_digest(output) == changes.preamble["before"] != "":
                    continue
            contents.update(changes)
        return contents, abandoned

    def _journals(self) -> list[Path]:
        return sorted(self._folder.glob(f".{FILE_NAME}.*.journal"))

    def _take_stamp(self) -> str:
        states = []
        for path in (self.path, *self._journals()):
            with suppress(OSError):
                found = path.stat()
                states.append((path.name, found.st_ino, found.st_size, found.st_mtime_ns))
        return digest(repr(states))


class Locks:
    """The locks that a run has read."""

    def __init__(self, project: Path | None) -> None:
        self._project = project
        self._read: dict[Path, Lock] = {}

    def __iter__(self) -> Iterator[Lock]:
        return iter(self._read.values())

    def at(self, folder: Path) -> Lock:
        real = folder.resolve()
        if real not in self._read:
            self._read[real] = Lock(folder)
        return self._read[real]

    def around(self, folder: Path) -> Iterator[Lock]:
        """The project's lock, and those in this folder and above it, within one repository."""
        if self._project:
            yield self.at(self._project)
        real = folder.resolve()
        for place in (real, *real.parents):
            if (place / FILE_NAME).is_file():
                yield self.at(place)
            if (place / ".git").exists():
                break

    def for_output(self, output: Path, beside: Path) -> tuple[Lock, Lock]:
        """The lock to record `output` in, and the one that records it now.

        They differ once: when a project gets its dragoman.toml after its first run.
        """
        home = self.at(self._project or beside)
        if home.sections(output) or not output.exists():
            return home, home
        holder = next((lock for lock in self.around(output.parent) if lock.sections(output)), home)
        return home if self._project else holder, holder


def file_digest(path: Path) -> str:
    """Empty if there is no such file."""
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except (FileNotFoundError, NotADirectoryError):
        return ""


def _read_file(path: Path) -> Contents:
    try:
        with path.open("rb") as stream:
            return read_contents(stream, str(path))
    except (FileNotFoundError, NotADirectoryError):
        return Contents()
    except OSError as error:
        raise DamagedLockError(f"{path}: {error.strerror}") from error
