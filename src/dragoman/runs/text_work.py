"""Plain text, from a file or a stream."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

from dragoman.decision import Decision
from dragoman.formats.output import encoded_text
from dragoman.formats.text import TextFile, TextStream
from dragoman.languages import Language
from dragoman.runs.account import Account
from dragoman.runs.hints import with_neighbours
from dragoman.runs.history import FirstHistory
from dragoman.runs.lock.records import unix
from dragoman.runs.long_work import LongWork
from dragoman.runs.paths import Destination, Unit
from dragoman.runs.session import Session
from dragoman.runs.sheet import Outcome, Sheet
from dragoman.runs.sources import detect, naming_errors, stream_language
from dragoman.runs.work import Work
from dragoman.segment import Segment


class TextWork(LongWork[TextFile]):
    noun = "text"

    def _open(self, path: Path, language: Language | None) -> TextFile:
        return TextFile(path, language, self.unit.files.encoding)

    def _open_output(self, path: Path, target: Language, encoding: str | None) -> TextFile:
        return TextFile(path, target, encoding)

    def _frame(self, before: Segment | None, after: Segment | None) -> str:
        """Plain text's whole frame: how many lines lie between two segments."""
        first = int(before.id) if before else 0
        blank = (int(after.id) if after else self._file.lines + 1) - first - 1
        return str(blank) if blank > 0 else ""

    def _text(self, outcome: Outcome) -> str:
        return _one_line(outcome.record.output)

    def _rendered(
        self, texts: Iterator[str], path: Path
    ) -> AbstractContextManager[Iterator[bytes]]:
        return encoded_text(self._in_place(texts), self._file.encoding, path)

    def _show(self, texts: Iterator[str]) -> None:
        _print(self._in_place(texts))

    def _in_place(self, texts: Iterator[str]) -> Iterator[str]:
        return (next(texts) if isinstance(part, Segment) else part for part in self._file.parts())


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
