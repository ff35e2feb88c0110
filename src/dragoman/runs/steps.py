"""What is to be done with a segment, given its past. This is where people's edits are kept."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from dragoman.formats.base import Entry
from dragoman.runs.history import Past
from dragoman.runs.lock.records import HUMAN, Origin, Record, Review, unix
from dragoman.segment import Segment

MARKED = "marked for review in the file"
SOURCE_CHANGED = "the source changed after a person translated it"
_WAS_FUZZY = "it replaces a translation that was marked for review"
_WAS_SOURCE = "the output had this label as in the source, perhaps on purpose"
_MOST_WORDS_IN_LABEL = 3
_MOST_CHARACTERS_IN_LABEL = 30


class State(Enum):
    CURRENT = auto()
    #: A person has written or approved it since the last run.
    EDITED = auto()
    #: A reviewer's text, already checked, which the output is to get.
    REVISED = auto()
    EXCLUDED = auto()
    NEW = auto()
    STALE = auto()
    #: A fault or the cost cap got in the way last time.
    UNFINISHED = auto()


_WANTED = (State.NEW, State.STALE, State.UNFINISHED)


class Step(NamedTuple):
    segment: Segment
    state: State
    # What to record. For a wanted step, all but the translation and what goes with that.
    record: Record
    past: Past
    # Why it is stale.
    cause: str = ""

    @property
    def wanted(self) -> bool:
        """Whether it goes to the translator."""
        return self.state in _WANTED

    @property
    def is_as_recorded(self) -> bool:
        """Whether the lock has its record already. The frame, its last field, is found later."""
        return self.past.record is not None and self.record[:-1] == self.past.record[:-1]


#: Given a step and its segment's blank record, the step to take instead.
Amend = Callable[[Step, Record], Step]


@dataclass(frozen=True)
class Rules:
    # Whether a label that equals its source is a person's choice: after we wrote something else
    # there, and in a file that the lock does not know.
    labels_can_be_restored: bool = False
    labels_can_be_found: bool = False
    # With no glossary, nothing is known against the terms that were used before.
    compare_terms: bool = False
    # Whether all of the machine's text is to be made again.
    retranslate: bool = False


def next_step(segment: Segment, blank: Record, past: Past, rules: Rules) -> Step:
    """`blank` is the segment's record as it would be with no translation."""
    record, held = past.record, past.held
    edit = _edit(blank, past, rules)
    if record and record.source != blank.source:
        text = edit or (record.output if record.origin in HUMAN else record.replaces)
        if text:
            blank = blank._replace(replaces=text, reasons=(SOURCE_CHANGED,))
        elif twin := _reusable(past.twin, blank, rules):
            return Step(segment, State.CURRENT, twin, past)
        return Step(segment, State.STALE, blank, past, "the source changed")
    marked = bool(held and held.needs_review)
    if record is None:
        if edit and not marked:
            return Step(segment, State.EDITED, approved(blank, edit), past)
        if edit:
            blank = blank._replace(replaces=edit, reasons=(_WAS_FUZZY,))
        elif (
            held
            and held.text == blank.source
            and rules.labels_can_be_restored
            and _is_label(held.text)
        ):
            blank = blank._replace(reasons=(_WAS_SOURCE,))
        elif twin := _reusable(past.twin, blank, rules):
            return Step(segment, State.CURRENT, twin, past)
        return Step(segment, State.NEW, blank, past)

    if record.id != blank.id:
        record = record._replace(id=blank.id)
    is_translated = record.origin is not Origin.NONE or record.output != record.source
    as_written = held is not None and unix(held.text) == record.output
    if marked and (edit or (as_written and not record.marked and is_translated)):
        origin = Origin.DRAFT if edit or record.origin in HUMAN else record.origin
        record = record._replace(output=edit or record.output, origin=origin, marked=True)
        return Step(segment, State.CURRENT, flagged(record, MARKED), past)
    cleared = record.marked and as_written and not marked
    signed = record.review is Review.APPROVED and record.origin in (Origin.MACHINE, Origin.DRAFT)
    if edit or (cleared and is_translated) or signed:
        return Step(segment, State.EDITED, approved(blank, edit or record.output), past)
    if record.origin in HUMAN:
        return Step(segment, State.CURRENT, record, past)
    if record.replaces:
        blank = blank._replace(replaces=record.replaces, reasons=record.reasons[:1])
    if record.origin is Origin.EXCLUDED:
        return Step(segment, State.NEW, blank, past)
    if cause := _staleness(record, blank, rules):
        return Step(segment, State.STALE, blank, past, cause)
    if record.origin is Origin.NONE or record.unfinished:
        return Step(segment, State.UNFINISHED, blank, past)
    return Step(segment, State.CURRENT, record, past)


def excluded_step(segment: Segment, blank: Record, past: Past, rules: Rules) -> Step:
    """No engine may see it, so a person's text stays even when its source changes."""
    step = next_step(segment, blank, past, rules)
    record = step.record
    if step.wanted and record.replaces:
        record = flagged(approved(blank, record.replaces), *record.reasons)
    elif record.origin not in HUMAN or (past.record is None and past.held is None):
        record = Record(blank.id, blank.source, blank.source, Origin.EXCLUDED)
    return Step(segment, State.EXCLUDED, record, past)


def flagged(record: Record, *reasons: str) -> Record:
    return record._replace(
        review=Review.NEEDED, reasons=tuple(dict.fromkeys((*record.reasons, *reasons)))
    )


def entry_for(step: Step, record: Record) -> Entry:
    """The record's text as the output is to have it, line ends included."""
    held, text = step.past.held, record.output
    if held and unix(held.text) == text:
        text = held.text
    elif "\r\n" in step.segment.text:
        text = text.replace("\n", "\r\n")
    doubtful = record.review is Review.NEEDED and record.origin not in HUMAN
    return Entry(text, record.marked or doubtful)


def _edit(blank: Record, past: Past, rules: Rules) -> str:
    """The text in the output, if it is not what we wrote, and not merely the source."""
    record = past.record
    text = unix(past.held.text) if past.held else ""
    if (record and text == record.output) or not text.strip():
        return ""
    if text != blank.source and not (record and text == record.source):
        return text
    allowed = rules.labels_can_be_restored if record else rules.labels_can_be_found
    unchanged = record is None or record.source == blank.source
    return text if allowed and _is_label(text) and unchanged else ""


def _is_label(text: str) -> bool:
    return len(text.split()) <= _MOST_WORDS_IN_LABEL and len(text) <= _MOST_CHARACTERS_IN_LABEL


def approved(blank: Record, text: str) -> Record:
    return Record(
        blank.id, blank.source, text, Origin.PERSON, Review.APPROVED, context=blank.context
    )


def _reusable(twin: Record | None, blank: Record, rules: Rules) -> Record | None:
    """The machine's record of the same text elsewhere in the file, if it would do here."""
    if twin is None or twin.origin is not Origin.MACHINE or twin.unfinished or twin.replaces:
        return None
    return None if _staleness(twin, blank, rules) else twin._replace(id=blank.id)


def _staleness(record: Record, blank: Record, rules: Rules) -> str:
    if rules.compare_terms and record.terms != blank.terms:
        return "its glossary terms changed"
    if record.origin is not Origin.MACHINE:
        return ""
    if record.context != blank.context:
        return "its context changed"
    if blank.formality and record.formality != blank.formality:
        return "the formality changed"
    return "a new translation was asked for" if rules.retranslate else ""
