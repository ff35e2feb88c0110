"""Plain text. It is read in several passes and never held whole, however long it is."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from dragoman.decision import Decision
from dragoman.errors import UsageError
from dragoman.formats.base import Entry
from dragoman.formats.output import encoded_text, written_whole
from dragoman.formats.text import TextFile, TextStream
from dragoman.languages import Language
from dragoman.runs.account import Account
from dragoman.runs.hints import with_neighbours
from dragoman.runs.history import FirstHistory, History
from dragoman.runs.lock.contents import Section
from dragoman.runs.lock.file import ChangedMeanwhileError
from dragoman.runs.lock.records import unix
from dragoman.runs.paths import Destination, Unit
from dragoman.runs.session import Session
from dragoman.runs.sheet import Outcome, Sheet
from dragoman.runs.sources import detect, naming_errors, reread, stream_language
from dragoman.runs.spool import Computed, Indexed, Spool
from dragoman.runs.work import Work, excerpt
from dragoman.segment import Segment


class TextWork(Work):
    def __init__(self, session: Session, unit: Unit, destination: Destination, path: Path) -> None:
        super().__init__(session, unit, destination)
        (target,) = destination.targets
        self._stamp = _stamp(path)
        guess = unit.language or self.recorded_language
        self._text = TextFile(path, guess, unit.files.encoding)
        section = self.recorded.get(target.tag)
        held = self._read_output(target, is_ours=bool(self.recorded))
        history = self.positional_history(self._texts, section.records, held) if section else None
        standing = history.standing if history else 0
        language = unit.language or self.language_of(self._segments, standing, self._text.count)
        if (again := reread(self._text, guess, language)) is not self._text:
            self._text = again
            if section:
                history = self.positional_history(self._texts, section.records, held)
        history = history or self._first_history(held, language, target)
        sheet = Sheet(session, target, self._segments, history, section, unit.files.exclude)
        sheet.language, sheet.amend = language, self.amendment(target)
        self.sheets = [sheet]
        self._survey(sheet)

    def finish(self, results: Iterator[Any], account: Account) -> None:
        (sheet,) = self.sheets
        section = self.new_section(sheet)
        texts = self._output(sheet, sheet.outcomes(sheet.steps(), results), section, account)
        path = self.destination.path
        if path is None:
            _print(texts)
        elif not self.rewrites:
            for _ in texts:
                pass
            if not self.settled:
                self.commit(None, [section])
        else:
            with encoded_text(texts, self._text.encoding, path) as blocks:
                if self._stamp != _stamp(self._text.path):
                    raise ChangedMeanwhileError(self.unit.input.path)
                if self.lock:
                    self.commit(blocks, [section])
                else:
                    with written_whole(path) as stream:
                        stream.writelines(blocks)

    def _output(
        self, sheet: Sheet, outcomes: Iterator[Outcome], section: Section, account: Account
    ) -> Iterator[str]:
        """The output's text. Reading it fills `section` and `account`."""
        recording, last = self.lock is not None and not self.settled, 0
        for part in self._text.parts():
            if not isinstance(part, Segment):
                yield part
                continue
            try:
                outcome = next(outcomes)
            except (StopIteration, RuntimeError, IndexError):
                if self._stamp == _stamp(self._text.path):
                    raise
                raise ChangedMeanwhileError(self.unit.input.path) from None
            account.add(self.name, self.unit.files, sheet, outcome)
            text = _one_line(outcome.record.output)
            if recording:
                frame = _blank_lines(last, int(part.id))
                section.add(outcome.record._replace(output=text, frame=frame))
            last = int(part.id)
            yield text
        section.frame = _blank_lines(last, self._text.lines + 1)

    def _survey(self, sheet: Sheet) -> None:
        section, history = sheet.section, sheet.history
        if section is None and not self.exists and not sheet.exclude:
            self.wanted = self._text.count
            return
        is_missing = not self.exists and not (self.is_empty and not self._stamp[0])
        rewrites, same, last = history.rearranged or is_missing, True, 0
        for step in sheet.steps():
            rewrites |= self.tally(step)
            number, old = int(step.segment.id), step.past.record
            rewrites |= old is not None and old.frame != _blank_lines(last, number)
            same = same and step.is_as_recorded
            last = number
        if section:
            rewrites |= section.frame != _blank_lines(last, self._text.lines + 1)
        self.rewrites = rewrites or bool(history.strays and self.session.options.force)
        self.settled = same and not self.rewrites and self.is_recorded_as(sheet)
        if history.strays and self.rewrites:
            self.conflict = self.conflict or excerpt(history.strays[0])

    def _read_output(self, target: Language, is_ours: bool) -> Indexed[Entry]:
        path = self.destination.path
        if not (self.exists and path):
            return []
        encodings = ["utf-8", self._text.encoding.name if is_ours else None]
        for encoding in encodings:
            with suppress(UsageError):
                output = TextFile(path, target, encoding)
                lines = Spool(map(str.encode, output.texts()))
                return Computed(len(lines), lambda index: Entry(lines[index].decode()))  # noqa: B023
        self.conflict, self.is_unreadable = "something other than text", True
        return []

    def _first_history(
        self, held: Indexed[Entry], language: Language | None, target: Language
    ) -> History:
        if self.holds_only_ours(lambda _: (entry.text for entry in held)):
            return FirstHistory((), [], None)
        pairs = zip(self._segments(), (entry.text for entry in held), strict=False)
        fits = len(held) == self._text.count and self.is_translation(pairs, language, target)
        return FirstHistory(self._texts(), held, range(len(held)) if fits else None)

    def _segments(self) -> Iterator[Segment]:
        return self._text.segments()

    def _texts(self) -> Iterator[str]:
        return self._text.texts()


class StreamWork(Work):
    """From a pipe or a terminal to standard output, each line as soon as it is translated."""

    def __init__(
        self, session: Session, unit: Unit, destination: Destination, stream: TextStream
    ) -> None:
        super().__init__(session, unit, destination)
        self.wanted, self._stream = None, stream
        self._language = unit.language or stream_language(stream)
        sheet = Sheet(session, destination.targets[0], tuple, FirstHistory((), [], None), None)
        sheet.language = self._language
        self.sheets = [sheet]

    def items(self) -> Iterator[Any]:
        from dragoman.detection import DoubtfulLanguageError

        course = self.session.course(self._language, self.destination.targets[0])
        # The next line may not have been typed yet, so only the last is a neighbour.
        hinted = partial(with_neighbours, after=None)
        before = None
        with naming_errors(self.name):
            for part in self._stream.parts():
                if not isinstance(part, Segment):
                    yield part
                    continue
                # A stream can begin with more lines of figures than detection waits for.
                if self._language is None and detect([part]):
                    raise DoubtfulLanguageError
                yield course.job(hinted(part, before))
                before = part

    def finish(self, results: Iterator[Any], account: Account) -> None:
        def texts() -> Iterator[str]:
            for part in results:
                if isinstance(part, Decision):
                    account.add_decision(self.name, part)
                yield _one_line(part.translation) if isinstance(part, Decision) else part

        _print(texts())


def _print(texts: Iterable[str]) -> None:
    for text in texts:
        sys.stdout.buffer.write(text.encode())
        if text.endswith(("\n", "\r")):
            sys.stdout.buffer.flush()
    sys.stdout.buffer.flush()


def _one_line(translation: str) -> str:
    """One line in, one line out, or nobody could tell which is which."""
    return unix(translation).replace("\n", " ").replace("\r", " ")


def _blank_lines(last: int, number: int) -> str:
    """Plain text's whole frame: how many lines lie between two segments."""
    return str(number - last - 1) if number > last + 1 else ""


def _stamp(path: Path) -> tuple[int, int]:
    """Its size and its time, which change when it does."""
    found = path.stat()
    return found.st_size, found.st_mtime_ns
