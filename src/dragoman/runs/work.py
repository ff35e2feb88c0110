"""Bringing one output up to date: what every kind of file has in common."""

import logging
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from dragoman.decision import Severity
from dragoman.errors import UsageError
from dragoman.formats.base import Entry
from dragoman.languages import Language, parse_language
from dragoman.runs.account import Account
from dragoman.runs.hints import wanted_segments
from dragoman.runs.history import History, PositionalHistory, UnchangedHistory
from dragoman.runs.lock.contents import Contents, Section
from dragoman.runs.lock.file import Lock, file_digest
from dragoman.runs.lock.records import HUMAN, Origin, Record, Review, unix
from dragoman.runs.paths import Destination, Unit, is_device
from dragoman.runs.session import Session
from dragoman.runs.sheet import Sheet
from dragoman.runs.sources import detect, is_stream
from dragoman.runs.spool import Indexed
from dragoman.runs.steps import Amend, State, Step
from dragoman.segment import Segment

log = logging.getLogger("dragoman")
_SAMPLE = 40


class Work(ABC):
    """Making one is reading and comparing only. Nothing is written before `finish`."""

    def __init__(self, session: Session, unit: Unit, destination: Destination) -> None:
        self.session, self.unit, self.destination = session, unit, destination
        self.name = unit.input.name
        self.sheets: list[Sheet] = []
        #: How many segments go to the translator. None for a stream.
        self.wanted: int | None = 0
        self.edited = 0
        self.kinds: Counter[tuple[Origin, Review]] = Counter()
        #: Whether the output has to change, and whether it and the lock are both up to date.
        self.rewrites, self.settled = True, False
        #: What of a person's work would be lost in writing it.
        self.conflict: str | None = None
        self.is_unreadable = False

        path = destination.path
        self.lock: Lock | None = None
        self.recorded: dict[str, Section] = {}
        self._digest, self._is_moving = "", False
        if path and not is_device(path):
            self.lock, holder = session.locks.for_output(path, destination.beside)
            self.recorded, self._is_moving = holder.sections(path), holder is not self.lock
            self._digest = file_digest(path)
        #: Whether there is an output to be careful of.
        self.exists = bool(path and self._digest and path.stat().st_size)
        self.is_empty = bool(self._digest) and not self.exists

    def steps(self, sheet: Sheet) -> Iterable[Step]:
        return sheet.steps()

    def amendment(self, target: Language) -> Amend | None:
        return self.session.amendments.get((self.destination.path, target))

    def items(self) -> Iterator[Any]:
        """What goes through the translator: a job for each segment that is wanted."""
        for sheet in self.sheets if self.wanted else ():
            for segment in wanted_segments(self.steps(sheet)):
                yield self.session.course(sheet.language, sheet.target).job(segment)

    @abstractmethod
    def finish(self, results: Iterator[Any], account: Account) -> None:
        """Write the output and record it. `results` is what became of `items`."""

    @property
    def recorded_language(self) -> Language | None:
        tag = next((section.language for section in self.recorded.values()), "")
        return parse_language(tag) if tag else None

    def language_of(
        self, segments: Callable[[], Iterable[Segment]], standing: int, count: int
    ) -> Language | None:
        """The lock's word is taken while most of the text stands, which saves detecting it."""
        if self.recorded_language and 2 * standing >= count:
            return self.recorded_language
        try:
            return detect(segments())
        except UsageError:
            inputs = {section.input for section in self.recorded.values()}
            if self.recorded_language and self._input_key() in inputs:
                return self.recorded_language
            if self.unit.others is not None:
                from dragoman.runs.source_language import implied_language

                if implied := implied_language(self.unit, segments()):
                    log.warning(
                        "%s is taken to be in %s, from %s", self.name, implied[0].name, implied[1]
                    )
                    return implied[0]
            raise

    def positional_history(
        self, texts: Callable[[], Iterable[str]], records: Indexed[Record], held: Indexed[Entry]
    ) -> History:
        if unchanged := UnchangedHistory.of(texts(), records, held):
            return unchanged
        history = PositionalHistory(texts(), records, held)
        if history.rearranged:
            history.find_rewordings(texts())
        return history

    def is_translation(
        self, pairs: Iterable[tuple[Segment, str]], source: Language | None, target: Language
    ) -> bool:
        """Whether a file that the lock does not know reads like a translation of the source."""
        from dragoman.detection import can_identify, family, language_shares

        sample = list(islice(((s, t) for s, t in pairs if unix(s.text) != unix(t)), _SAMPLE))
        if not sample or source is None:
            return False
        prose = "\n".join(segment.prose_of(text) for segment, text in sample)
        if can_identify(target) and language_shares(prose).get(family(target), 0) < 0.3:
            return False
        found = (self.session.faults(segment, text, source, target) for segment, text in sample)
        odd = sum(any(fault.severity > Severity.DOUBT for fault in faults) for faults in found)
        return 2 * odd <= len(sample)

    def holds_only_ours(self, texts: Callable[[Section], Iterable[str]]) -> bool:
        """Whether the output is just what we wrote there for another language."""
        for section in self.recorded.values():
            ours = {hash(record.output) for record in section.records}
            edited = any(record.origin in HUMAN for record in section.records)
            if not edited and all(hash(unix(text)) in ours for text in texts(section)):
                return True
        return False

    def tally(self, step: Step) -> bool:
        """Count a step. True if the output lacks what it should have for it."""
        self.wanted = (self.wanted or 0) + step.wanted
        self.edited += step.state is State.EDITED
        if step.state is not State.EXCLUDED:
            self.kinds[step.record.origin, step.record.review] += 1
        held = step.past.held
        return step.wanted or held is None or unix(held.text) != step.record.output

    def new_section(self, sheet: Sheet) -> Section:
        path = self.destination.path
        file = self.lock.key(path) if self.lock and path else ""
        language = sheet.language.tag if sheet.language else ""
        return Section(file, sheet.target.tag, self._input_key(), language, sheet.bilingual)

    def is_recorded_as(self, sheet: Sheet) -> bool:
        """Whether the lock has this sheet, with the same input and source language."""
        old, new = sheet.section, self.new_section(sheet)
        same = old is not None and (old.input, old.language) == (new.input, new.language)
        return same and not self._is_moving

    def commit(self, blocks: Iterable[bytes] | None, sections: Sequence[Section]) -> None:
        """`blocks` is the new output, or None to leave the file as it is."""
        assert self.lock and self.destination.path
        same = all(section.same_as(self.recorded.get(section.target)) for section in sections)
        if blocks is None and same and not self._is_moving:
            return
        changes = Contents()
        changes.put(sections)
        for sheet in self.sheets:
            if sheet.language and (
                course := self.session.course_used(sheet.language, sheet.target)
            ):
                models = {engine: dict(each) for engine, each in course.models.items()}
                pair = sheet.language.tag, sheet.target.tag
                changes.models[pair] = models
                before = self.lock.contents.models.get(pair, {})
                for engine in (e for e in models if before.get(e, models[e]) != models[e]):
                    log.warning(
                        "%s now has another model or revision for %s to %s than the lock had",
                        engine,
                        *pair,
                    )
            for text in sheet.history.orphans:
                log.warning(
                    "%s: a person's translation is dropped with its source: %s",
                    self.destination.path,
                    text,
                )
        # No later run would ask for these segments, so a kill must not keep them from the memory.
        if self.wanted and (memory := self.session.translator.memory):
            memory.flush_or_report()
        self.lock.commit(self.destination.path, self._digest, blocks, changes)

    def _input_key(self) -> str:
        found = self.unit.input
        return "-" if self.lock is None or is_stream(found) else self.lock.key(found.path)


def excerpt(text: str) -> str:
    line = " ".join(text.split())
    return repr(line if len(line) <= 60 else line[:59] + "…")
