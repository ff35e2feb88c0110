"""A file of any length: it is read in several passes, and never held whole."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

from dragoman.errors import UsageError
from dragoman.formats.base import Entry
from dragoman.formats.output import packed, written_whole
from dragoman.formats.records.base import RecordFile
from dragoman.formats.text import TextFile
from dragoman.languages import Language
from dragoman.runs.account import Account
from dragoman.runs.history import FirstHistory, History
from dragoman.runs.lock.contents import Section
from dragoman.runs.lock.file import ChangedMeanwhileError
from dragoman.runs.lock.records import unix
from dragoman.runs.paths import Destination, Unit
from dragoman.runs.session import Session
from dragoman.runs.sheet import Outcome, Sheet
from dragoman.runs.sources import needs_rereading
from dragoman.runs.spool import Computed, Indexed, Spool
from dragoman.runs.work import Work, excerpt
from dragoman.segment import Segment

File = TypeVar("File", TextFile, RecordFile)


class LongWork(Work, Generic[File]):
    #: What an output that cannot be read fails to be.
    noun: str

    def __init__(self, session: Session, unit: Unit, destination: Destination, path: Path) -> None:
        super().__init__(session, unit, destination)
        (target,) = destination.targets
        self._stamp = _stamp(path)
        guess = unit.language or self.recorded_language
        self._file: File = self._open(path, guess)
        section = self.recorded.get(target.tag)
        held = self._read_output(target, is_ours=bool(self.recorded))
        history = self.positional_history(self._texts, section.records, held) if section else None
        standing = history.standing if history else 0
        language = unit.language or self.language_of(self._segments, standing, self._file.count)
        if needs_rereading(self._file.encoding, unit.files.encoding, guess, language):
            self._file = self._open(path, language)
            if section:
                history = self.positional_history(self._texts, section.records, held)
        history = history or self._first_history(held, language, target)
        sheet = Sheet(session, target, self._segments, history, section, unit.files.exclude)
        sheet.language, sheet.amend = language, self.amendment(target)
        self.sheets = [sheet]
        self._survey(sheet)

    @abstractmethod
    def _open(self, path: Path, language: Language | None) -> File: ...

    @abstractmethod
    def _open_output(self, path: Path, target: Language, encoding: str | None) -> File: ...

    @abstractmethod
    def _frame(self, before: Segment | None, after: Segment | None) -> str:
        """What the lock records of all that lies between two segments. None is an end."""

    @abstractmethod
    def _text(self, outcome: Outcome) -> str:
        """A translation as the output is to have it."""

    @abstractmethod
    def _rendered(
        self, texts: Iterator[str], path: Path
    ) -> AbstractContextManager[Iterator[bytes]]:
        """The output in blocks, once all of it is made."""

    @abstractmethod
    def _show(self, texts: Iterator[str]) -> None:
        """Write to standard output."""

    def finish(self, results: Iterator[Any], account: Account) -> None:
        (sheet,) = self.sheets
        section = self.new_section(sheet)
        outcomes = sheet.outcomes(sheet.steps(), results)
        try:
            self._write(self._translations(sheet, outcomes, section, account), section)
        except (StopIteration, RuntimeError, IndexError, UsageError):
            self._check_unchanged()
            raise

    def _write(self, texts: Iterator[str], section: Section) -> None:
        path = self.destination.path
        if path is None:
            self._show(texts)
        elif not self.rewrites:
            for _ in texts:
                pass
            if not self.settled:
                self.commit(None, [section])
        else:
            with self._rendered(texts, path) as blocks:
                next(texts, None)  # Its end completes the section.
                self._check_unchanged()
                if self.lock:
                    self.commit(packed(blocks, path), [section])
                else:
                    with written_whole(path) as stream:
                        stream.writelines(blocks)

    def _translations(
        self, sheet: Sheet, outcomes: Iterator[Outcome], section: Section, account: Account
    ) -> Iterator[str]:
        """One for each segment. Reading them fills `section` and `account`."""
        recording, last = self.lock is not None and not self.settled, None
        for outcome in outcomes:
            account.add(self.name, self.unit.files, sheet, outcome)
            text, segment = self._text(outcome), outcome.step.segment
            if recording:
                frame = self._frame(last, segment)
                section.add(outcome.record._replace(output=unix(text), frame=frame))
            last = segment
            yield text
        section.frame = self._frame(last, None)

    def _check_unchanged(self) -> None:
        if self._stamp != _stamp(self._file.path):
            raise ChangedMeanwhileError(self.unit.input.path) from None

    def _survey(self, sheet: Sheet) -> None:
        section, history = sheet.section, sheet.history
        if section is None and not self.exists and not sheet.exclude:
            self.wanted = self._file.count
            return
        is_missing = not self.exists and not (self.is_empty and not self._stamp[0])
        rewrites, same, last = history.rearranged or is_missing, True, None
        for step in sheet.steps():
            rewrites |= self.tally(step)
            old = step.past.record
            rewrites |= old is not None and old.frame != self._frame(last, step.segment)
            same = same and step.is_as_recorded
            last = step.segment
        if section:
            rewrites |= section.frame != self._frame(last, None)
        self.rewrites = rewrites or bool(history.strays and self.session.options.force)
        self.settled = same and not self.rewrites and self.is_recorded_as(sheet)
        if history.strays and self.rewrites:
            self.conflict = self.conflict or excerpt(history.strays[0])

    def _read_output(self, target: Language, is_ours: bool) -> Indexed[Entry]:
        path = self.destination.path
        if not (self.exists and path):
            return []
        encodings = ["utf-8", self._file.encoding.name if is_ours else None]
        for encoding in encodings:
            with suppress(UsageError):
                lines = Spool(map(str.encode, self._open_output(path, target, encoding).texts()))
                return Computed(len(lines), lambda index: Entry(lines[index].decode()))  # noqa: B023
        self.conflict, self.is_unreadable = f"something other than {self.noun}", True
        return []

    def _first_history(
        self, held: Indexed[Entry], language: Language | None, target: Language
    ) -> History:
        if self.holds_only_ours(lambda _: (entry.text for entry in held)):
            return FirstHistory((), [], None)
        pairs = zip(self._segments(), (entry.text for entry in held), strict=False)
        fits = len(held) == self._file.count and self.is_translation(pairs, language, target)
        return FirstHistory(self._texts(), held, range(len(held)) if fits else None)

    def _segments(self) -> Iterator[Segment]:
        return self._file.segments()

    def _texts(self) -> Iterator[str]:
        return self._file.texts()


def _stamp(path: Path) -> tuple[int, int]:
    """Its size and its time, which change when it does."""
    found = path.stat()
    return found.st_size, found.st_mtime_ns
