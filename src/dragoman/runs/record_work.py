"""JSON Lines and Parquet. The lock has each segment, and one digest of all the other fields."""

import json
import logging
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from dragoman.errors import DragomanError
from dragoman.formats.base import Reading
from dragoman.formats.records.base import RecordFile
from dragoman.languages import Language
from dragoman.runs.lock.contents import Section
from dragoman.runs.long_work import LongWork
from dragoman.runs.paths import Destination, Unit
from dragoman.runs.session import Session
from dragoman.runs.sheet import Outcome, Sheet
from dragoman.runs.steps import entry_for
from dragoman.segment import Segment

log = logging.getLogger("dragoman")


class RecordWork(LongWork[RecordFile]):
    noun = "rows of its input's format"

    def __init__(
        self,
        session: Session,
        unit: Unit,
        destination: Destination,
        path: Path,
        kind: type[RecordFile],
        columns: tuple[str, ...],
    ) -> None:
        self._kind, self._columns = kind, columns
        self._output_frame: str | None = None
        super().__init__(session, unit, destination, path)
        if self.rewrites and not (session.amendments or session.is_check):
            for notice in self._file.notices:
                log.warning("%s: %s", self.name, notice)

    def _open(self, path: Path, language: Language | None) -> RecordFile:
        return self._kind(path, Reading(language, self.unit.files.encoding, self._columns))

    def _open_output(self, path: Path, target: Language, encoding: str | None) -> RecordFile:
        output = self._kind(path, Reading(target, encoding), self._file.picked)
        self._output_frame = output.frame
        return output

    def _frame(self, before: Segment | None, after: Segment | None) -> str:
        return "" if after else f"{self._file.frame} {json.dumps(sorted(self._file.picked))}"

    def _text(self, outcome: Outcome) -> str:
        step, record, _ = outcome
        # As it was, even with mixed line ends.
        return step.segment.text if record.output == record.source else entry_for(step, record).text

    def _survey(self, sheet: Sheet) -> None:
        super()._survey(sheet)
        ours = [
            self._file.frame,
            *(each.frame.partition(" ")[0] for each in self.recorded.values()),
        ]
        is_foreign = self._output_frame not in (None, *ours)
        if is_foreign and (self.session.options.force or not self.recorded):
            self.rewrites, self.settled = True, False
        if is_foreign and self.rewrites:
            self.conflict = self.conflict or "other values outside the columns to translate"

    @contextmanager
    def _rendered(self, texts: Iterator[str], path: Path) -> Iterator[Iterator[bytes]]:
        with self._spooled(texts, path) as spool:
            yield iter(partial(spool.read, 1 << 16), b"")

    def _show(self, texts: Iterator[str]) -> None:
        if self._kind.is_binary:  # Parquet's writer has to know where it is.
            with self._spooled(texts, "standard output") as spool:
                shutil.copyfileobj(spool, sys.stdout.buffer)
        else:
            self._file.write(texts, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    @contextmanager
    def _spooled(self, texts: Iterator[str], name: Path | str) -> Iterator[BinaryIO]:
        with TemporaryFile() as spool:
            try:
                self._file.write(texts, spool)
                spool.seek(0)
            except OSError as error:
                raise DragomanError(f"cannot write {name}: {error.strerror or error}") from error
            yield spool


def recorded_columns(section: Section | None) -> tuple[str, ...]:
    """The columns that the run which wrote this section had."""
    with suppress(ValueError, TypeError):
        return tuple(map(str, json.loads(section.frame.partition(" ")[2] if section else "")))
    return ()
