"""From an input and its destinations to the work that they need."""

import logging
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from dragoman.errors import UsageError
from dragoman.formats.base import Document, Reading
from dragoman.formats.records import RECORD_FORMATS, record_format, unpacked_suffix
from dragoman.formats.records.base import RecordFile
from dragoman.formats.registry import known_suffixes
from dragoman.formats.text import TextStream
from dragoman.languages import Language, parse_language
from dragoman.runs.document_work import DocumentWork
from dragoman.runs.inputs import kind_of, refuse_json_lines
from dragoman.runs.lock.contents import Section
from dragoman.runs.paths import Destination, Unit, needs_template, no_target, written_twice
from dragoman.runs.record_work import RecordWork, recorded_columns
from dragoman.runs.session import Session
from dragoman.runs.sources import (
    Parsed,
    UnreadableError,
    is_stream,
    naming_errors,
    on_disk,
    open_stream,
    read_whole,
)
from dragoman.runs.text_work import StreamWork, TextWork
from dragoman.runs.work import Work
from dragoman.segment import Segment
from dragoman.settings import FileSet

log = logging.getLogger("dragoman")


class Opener:
    """Opens a run's inputs, and again if another run gets in first."""

    def __init__(self, session: Session, units: Sequence[Unit], streaming: bool) -> None:
        self._session, self._units, self._streaming = session, units, streaming
        self._copies: dict[Path, Path] = {}
        #: One line for each file that could not be read.
        self.unreadable: list[str] = []

    def open(self) -> list[Work]:
        opened = list(map(self._attempt, self._units))
        sheets = (s for each in opened if isinstance(each, list) for w in each for s in w.sheets)
        others = frozenset(sheet.language for sheet in sheets if sheet.language)
        self.unreadable, works = [], []
        for unit, result in zip(self._units, opened, strict=True):
            if isinstance(result, UnreadableError) and self._is_doubtful(unit, result):
                result = self._attempt(replace(unit, others=others))
            if isinstance(result, list):
                works += result
            elif len(self._units) == 1:
                raise result
            else:
                self.unreadable.append(str(result))
        return works

    def _attempt(self, unit: Unit) -> list[Work] | UnreadableError:
        try:
            return list(self._open(unit))
        except UnreadableError as error:
            return error

    def _is_doubtful(self, unit: Unit, error: UnreadableError) -> bool:
        from dragoman.detection import DoubtfulLanguageError

        return isinstance(error.__cause__, DoubtfulLanguageError) and not is_stream(unit.input)

    def _open(self, unit: Unit) -> Iterator[Work]:
        session, found, files = self._session, unit.input, unit.files
        first = unit.destinations[0]
        as_text = files.format in (None, "text") and first.path is None
        if self._streaming and as_text and is_stream(found):
            _check_monolingual(first)
            with naming_errors(found.name):
                stream = TextStream(
                    open_stream(found, session.cleanup), unit.language, files.encoding
                )
                if files.format is None:
                    refuse_json_lines(stream.sample()[0].text)
                yield StreamWork(session, unit, first, stream)
            return
        with naming_errors(found.name):
            if found.path not in self._copies:
                self._copies[found.path] = on_disk(found, session.cleanup)
            path = self._copies[found.path]
            try:
                records = record_format(found.path, files.format)
                kind = None if records else kind_of(found.path, path, files.format)
            except UsageError as error:
                if found.root is None:
                    raise
                log.warning("%s is left out: %s", found.name, error)
                return
        if kind and files.format is None:
            _check_suffixes(unit, kind)
        if kind is None or not kind.bilingual:
            if {place.in_place for place in unit.destinations} == {True, False}:
                unit = _without_source(unit)
                first = unit.destinations[0]
            if first.in_place and found.root and not files.output:
                log.warning("%s is left out: it cannot be filled in place", found.name)
                return
            for destination in unit.destinations:
                _check_monolingual(destination)
        if records:
            yield from self._open_records(unit, records, path)
        elif kind is None:
            with naming_errors(found.name):
                yield from (TextWork(session, unit, each, path) for each in unit.destinations)
        else:
            yield from self._open_document(unit, kind, path)

    def _open_records(self, unit: Unit, kind: type[RecordFile], path: Path) -> Iterator[Work]:
        name, columns = unit.input.name, unit.files.columns
        if self._follows_lock(unit.files):
            columns = recorded_columns(self._section(unit))
        for destination in unit.destinations:
            if destination.path:
                _check_record_suffix(unit, kind, destination.path)
            elif kind.is_binary and sys.stdout.isatty():
                raise UsageError(f"{name} is not text: name an output with -o")
            with naming_errors(name):
                work = RecordWork(self._session, unit, destination, path, kind, columns)
            yield work

    def _open_document(self, unit: Unit, kind: type[Document], path: Path) -> Iterator[Work]:
        found, files = unit.input, unit.files
        reading = Reading(
            unit.language or self._recorded_language(unit), files.encoding, files.columns
        )
        with naming_errors(found.name):
            source = Parsed.of(kind, read_whole(path), found.path, reading)
            if self._follows_lock(files):
                source = self._as_recorded(unit, source)
                reading = source.reading
            if self._session.amendments:
                source.document.notices.clear()  # The run has told them.
        for destination in unit.destinations:
            if destination.path is None and source.data.startswith(b"PK") and sys.stdout.isatty():
                raise UsageError(f"{found.name} is not text: name an output with -o")
            if kind.bilingual:
                destination = replace(destination, targets=_fitting(source, destination, unit))
                if not destination.targets:
                    continue
            with naming_errors(found.name):
                work = DocumentWork(self._session, unit, destination, source)
                # The language settles the code page, and which plural forms the source has.
                if work.language not in (source.reading.language, source.document.language):
                    reading = replace(reading, language=work.language)
                    source = Parsed.of(kind, source.data, found.path, reading)
                    known = replace(unit, language=work.language)
                    work = DocumentWork(self._session, known, destination, source)
                work.survey()
            unit = replace(unit, language=work.language)
            yield work

    def _follows_lock(self, files: FileSet) -> bool:
        """Whether only the lock can tell a review or a check which columns the run had."""
        session = self._session
        if files.columns or session.amendments:
            return not (files.columns or files.input)
        return session.is_check and all(
            each.input != files.input for each in session.settings.files
        )

    def _as_recorded(self, unit: Unit, source: Parsed) -> Parsed:
        section = self._section(unit)
        if section is None:
            return source
        earlier = (Segment(record.source, record.id) for record in section.records)
        columns = source.document.columns_of(earlier)
        if columns in ((), source.document.columns):
            return source
        reading = replace(source.reading, columns=columns)
        return Parsed.of(type(source.document), source.data, source.path, reading)

    def _recorded_language(self, unit: Unit) -> Language | None:
        section = self._section(unit)
        return parse_language(section.language) if section and section.language else None

    def _section(self, unit: Unit) -> Section | None:
        for place in unit.destinations:
            if place.path:
                _, lock = self._session.locks.for_output(place.path, place.beside)
                for section in lock.sections(place.path).values():
                    return section
        return None


def _check_suffixes(unit: Unit, kind: type[Document]) -> None:
    for path in (destination.path for destination in unit.destinations):
        suffix = path.suffix.lower() if path else ""
        if suffix not in kind.suffixes and suffix in {*known_suffixes(), *RECORD_FORMATS}:
            raise _other_format(unit, suffix)


def _check_record_suffix(unit: Unit, kind: type[RecordFile], path: Path) -> None:
    if kind.is_binary and path.suffix.lower() == ".gz":
        raise _other_format(unit, ".gz")
    suffix = unpacked_suffix(path)
    is_other = suffix in known_suffixes() or record_format(path, None) not in (None, kind)
    if is_other and unit.files.format is None:
        raise _other_format(unit, suffix)


def _other_format(unit: Unit, suffix: str) -> UsageError:
    return UsageError(
        f"{unit.input.name} cannot be written as {suffix}: an output has its input's format"
    )


def _without_source(unit: Unit) -> Unit:
    """A project may list its source language among its targets. That file is there already."""
    from dragoman.formats.catalogue.locales import folder_or_file_language

    source = unit.language or folder_or_file_language(unit.input.path)
    kept = [each for each in unit.destinations if not (each.in_place and each.targets == [source])]
    return replace(unit, destinations=kept)


def _check_monolingual(destination: Destination) -> None:
    path = destination.path
    if destination.in_place:
        raise UsageError(
            f"{path} needs an output of its own, or it would be overwritten: "
            "only PO, XLIFF and .xcstrings files can hold their own translations"
        )
    if not destination.targets:
        raise no_target()
    if len(destination.targets) > 1:
        raise written_twice(path) if path else needs_template()


def _fitting(source: Parsed, destination: Destination, unit: Unit) -> list[Language]:
    """The targets that a bilingual file is to get. In place, a file keeps its own language."""
    own, targets, path = source.document.target_language, destination.targets, destination.path
    if destination.in_place and source.path.suffix.lower() == ".pot":
        if unit.input.root:
            return []
        raise UsageError(f"{path} is a template, and would be overwritten: give it an output")
    if not targets:
        if own is None:
            raise no_target()
        return [own]
    if destination.in_place and own:
        from dragoman.formats.catalogue.locales import serves

        fitting = [t for t in targets if t == own] or [t for t in targets if serves(own, t)]
        if not fitting and not unit.input.root:
            raise UnreadableError(f"{path} holds {own.name}, so no other language can go in it")
        return fitting[:1]
    if len(targets) > 1:
        with naming_errors(unit.input.name):
            data = source.document.render(targets[0], {})
            names_one = source.as_output(data, source.path, targets[0]).document.target_language
        if names_one:
            raise written_twice(path) if path else needs_template()
    return targets
