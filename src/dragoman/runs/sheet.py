"""One file's segments in one target language: what each needs, and what came of it."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from dragoman.decision import Decision, Status
from dragoman.formats.base import Entry
from dragoman.languages import Language
from dragoman.runs.history import History, context_digest
from dragoman.runs.lock.contents import Section
from dragoman.runs.lock.records import HUMAN, Origin, Record, Review, unix
from dragoman.runs.session import Session
from dragoman.runs.steps import (
    Amend,
    Rules,
    State,
    Step,
    approved,
    excluded_step,
    flagged,
    next_step,
)
from dragoman.segment import Segment


class Outcome(NamedTuple):
    step: Step
    record: Record
    # None where the text was kept.
    decision: Decision | None = None

    def flagged(self, reason: str) -> "Outcome":
        return self._replace(record=flagged(self.record, reason))


@dataclass
class Sheet:
    session: Session
    target: Language
    segments: Callable[[], Iterable[Segment]]
    history: History
    # What the lock has for it.
    section: Section | None
    exclude: tuple[str, ...] = ()
    keyed: bool = False
    bilingual: bool = False
    # The translations that a bilingual input holds, where the output is another file.
    supplied: Mapping[str, Entry] = field(default_factory=dict)
    # None where the file has no words.
    language: Language | None = None
    amend: Amend | None = None
    # By id: what is wrong with people's new translations.
    broken: dict[str, list[str]] = field(default_factory=dict)
    # By id: text found with no record that the memory knows as a machine's, and if it was flagged.
    machine_made: dict[str, bool] = field(default_factory=dict)

    def steps(self) -> Iterator[Step]:
        rules, excluded = self._rules(), exclusions(self.exclude)
        for index, segment in enumerate(self.segments()):
            is_excluded = excluded.match(segment.id) is not None
            blank, past = self._blank(segment), self.history.past(index, segment)
            step = (excluded_step if is_excluded else next_step)(segment, blank, past, rules)
            step = self._with_supplied(step, blank) if self.supplied else step
            yield self.amend(step, blank) if self.amend else step

    def outcomes(self, steps: Iterable[Step], decisions: Iterator[Decision]) -> Iterator[Outcome]:
        """`decisions` has one for each step that is wanted."""
        for step in steps:
            if step.wanted:
                decision = next(decisions)
                yield Outcome(step, self._decided(step, decision), decision)
            elif step.state is State.EDITED and step.segment.id in self.broken:
                yield Outcome(step, flagged(step.record, *self.broken[step.segment.id]))
            elif step.state is State.EDITED and step.segment.id in self.machine_made:
                record = self._blank(step.segment)._replace(
                    output=step.record.output, origin=Origin.MACHINE
                )
                outcome = Outcome(step, record)
                yield (
                    outcome.flagged("it was flagged when it was made")
                    if self.machine_made[step.segment.id]
                    else outcome
                )
            else:
                yield Outcome(step, step.record)

    def as_decision(self, outcome: Outcome) -> Decision:
        """The outcome as the report and the summary take it."""
        record = outcome.record
        reasons = record.reasons if record.review is Review.NEEDED else ()
        if record.review is Review.NEEDED and not reasons:
            reasons = ("marked for review in the lock",)
        if outcome.decision:
            reasons = tuple(dict.fromkeys((*outcome.decision.reasons, *reasons)))
            if reasons == outcome.decision.reasons:
                return outcome.decision
            return replace(outcome.decision, reasons=reasons)
        return Decision(
            outcome.step.segment,
            self.language or self.target,
            self.target,
            record.output,
            kept_status(record.origin),
            reasons,
            approved=record.review is Review.APPROVED,
        )

    def _rules(self) -> Rules:
        recorded = self.section.language.partition("-")[0] if self.section else ""
        misread = bool(recorded and self.language and recorded != self.language.code)
        deliberate = not self.history.mostly_source
        return Rules(
            labels_can_be_restored=deliberate,
            # A bilingual file has another way to say "untranslated": it leaves the text out.
            labels_can_be_found=deliberate and self.bilingual,
            compare_terms=self.session.glossary is not None,
            retranslate=self.session.options.retranslate or misread,
        )

    def _blank(self, segment: Segment) -> Record:
        glossary, formality = self.session.glossary, self.session.settings.formality
        terms: tuple[tuple[str, str], ...] = ()
        if glossary and self.language and self.language != self.target:
            found = glossary.terms_in(segment, self.language, self.target)
            terms = tuple(sorted((term.source, term.target) for term in found))
        source = unix(segment.text)
        return Record(
            segment.id if self.keyed else "",
            source,
            source,
            context=context_digest(segment),
            terms=terms,
            formality="" if formality == "default" else formality,
        )

    def _with_supplied(self, step: Step, blank: Record) -> Step:
        """The input's own translation stands, unless a person has written another in the output."""
        entry = self.supplied.get(step.segment.id)
        if not entry or entry.needs_review or not entry.text.strip():
            return step
        text, record = unix(entry.text), step.record
        is_copy = text == blank.source and self._supplied_are_copies
        if is_copy or (record.origin in HUMAN and record.origin is not Origin.INPUT):
            return step
        if record.origin is Origin.INPUT and record.output == text:
            return step
        state = State.EXCLUDED if step.state is State.EXCLUDED else State.EDITED
        record = Record(blank.id, blank.source, text, Origin.INPUT, Review.APPROVED)
        return Step(step.segment, state, record._replace(context=blank.context), step.past)

    @cached_property
    def _supplied_are_copies(self) -> bool:
        given = [
            (s.text, self.supplied[s.id].text) for s in self.segments() if s.id in self.supplied
        ]
        return 2 * sum(source == text for source, text in given) >= len(given)

    def _decided(self, step: Step, decision: Decision) -> Record:
        blank, old, held = step.record, step.past.record, step.past.held
        text = unix(decision.translation)
        if decision.approved:
            return approved(blank, text)
        if decision.status is Status.UNTRANSLATED:
            if old and old.origin is Origin.MACHINE and old.source == blank.source:
                return old._replace(id=blank.id)  # Out of date, but better than the source text.
            if self.bilingual and held and held.text.strip():
                blank = blank._replace(output=unix(held.text), marked=True)
            return flagged(blank, *decision.reasons)
        if text == blank.source and not blank.replaces:
            blank = blank._replace(reasons=())
        if decision.status is Status.UNCHANGED:
            record = blank._replace(origin=Origin.SOURCE, formality="")
        else:
            record = blank._replace(
                output=text, origin=Origin.MACHINE, unfinished=self._is_unfinished(decision)
            )
        return flagged(record, *decision.reasons) if record.reasons or decision.reasons else record

    def _is_unfinished(self, decision: Decision) -> bool:
        # Paid text stays, or runs with no lasting memory would each buy it until the judge is back.
        if decision.is_provisional and all(
            e.free for e in self.session.translator.engines.values()
        ):
            return True
        return decision.is_cut_short


def kept_status(origin: Origin) -> Status:
    return Status.UNCHANGED if origin is Origin.SOURCE else Status.REUSED


def exclusions(globs: Sequence[str]) -> re.Pattern[str]:
    """Matches the ids to leave alone. A key covers what lies under it, plural forms included."""
    under = [glob + rest for glob in globs for rest in ("", "[./#:[]*")]
    literal = [re.escape(name) + r"\Z" for name in globs]
    return re.compile("|".join((*map(fnmatch.translate, under), *literal)) or "(?!)")
