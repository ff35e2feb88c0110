"""A file that is read whole: a new output is the source with the translations spliced in."""

import logging
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dragoman.errors import UsageError
from dragoman.formats.output import written_whole
from dragoman.languages import Language, parse_language
from dragoman.runs.account import Account
from dragoman.runs.document_history import Histories
from dragoman.runs.flags import with_flags
from dragoman.runs.lock.contents import Section
from dragoman.runs.lock.records import unix
from dragoman.runs.merging import Merge, plan_merge
from dragoman.runs.paths import Destination, Unit
from dragoman.runs.rendering import Renderer, entries_of, is_written
from dragoman.runs.revisions import check_revisions
from dragoman.runs.session import Session
from dragoman.runs.sheet import Outcome, Sheet, exclusions
from dragoman.runs.sources import Parsed, UnreadableError, naming_errors, read_whole
from dragoman.runs.steps import State, Step
from dragoman.runs.versions import Version
from dragoman.runs.work import Work, excerpt

log = logging.getLogger("dragoman")


class DocumentWork(Work):
    def __init__(
        self, session: Session, unit: Unit, destination: Destination, source: Parsed
    ) -> None:
        super().__init__(session, unit, destination)
        document = source.document
        self._source, self._keyed = source, document.keyed
        self._renderer = Renderer(source, destination)
        self._output = self._renderer.output = self._read_output()
        self._merge = Merge(rewrites=True)
        # First, since an output's own plural rule decides which forms there are.
        for target in destination.targets if not destination.in_place else ():
            if self._output:
                document.follow(target, self._output.parsed.document)
        self._segments = {target: source.segments(target) for target in destination.targets}
        self._steps: dict[Language, list[Step]] = {}
        self._histories = Histories(self, source, self._output, self._segments)
        #: None where it has no words.
        self.language = unit.language or document.language
        if self.language is None:
            excluded, first = exclusions(unit.files.exclude), destination.targets[0]
            kept = [s for s in self._segments[first] if not excluded.match(s.id)]
            standing = self._histories.standing(first)
            self.language = self.language_of(lambda: kept, standing, len(kept))

    def survey(self) -> None:
        """Work out what there is to do, once the source has been read in its own language."""
        document, in_place = self._source.document, self.destination.in_place
        for target, segments in self._segments.items():
            sheet = Sheet(
                self.session,
                target,
                segments.__iter__,
                self._histories.of(target, self.language),
                self.recorded.get(target.tag),
                self.unit.files.exclude,
                self._keyed,
                document.bilingual,
                self._source.entries(target) if document.bilingual and not in_place else {},
                self.language,
                self.amendment(target),
            )
            self.sheets.append(sheet)
            self._steps[target] = list(sheet.steps())
        if self.session.only_reads:
            return
        lacking = [self._lacks(step) for steps in self._steps.values() for step in steps]
        outdated = any(lacking) or any(sheet.history.rearranged for sheet in self.sheets)
        if self._output is None:
            # An empty output counts as none, but it is all that an empty source gives.
            self.rewrites = bool(self._source.data) or not self.is_empty
            return
        if in_place:
            self._merge = Merge(outdated)
        else:
            ids = self._histories.ids
            self._merge = plan_merge(self, self._renderer, self._steps, ids, outdated)
        self.rewrites = self._merge.rewrites
        self.conflict = self._merge.lost and excerpt(self._merge.lost)
        same = all(step.is_as_recorded for steps in self._steps.values() for step in steps)
        self.settled = (
            same
            and not self.rewrites
            and all(
                sheet.section
                and len(sheet.section.rows) == len(self._steps[sheet.target])
                and self.is_recorded_as(sheet)
                for sheet in self.sheets
            )
        )

    @property
    def _base(self) -> Parsed:
        return self._merge.base or self._source

    def steps(self, sheet: Sheet) -> list[Step]:
        return self._steps[sheet.target]

    def finish(self, results: Iterator[Any], account: Account) -> None:
        outcomes = {
            sheet.target: list(
                with_flags(list(sheet.outcomes(self.steps(sheet), results)), self._keyed)
            )
            for sheet in self.sheets
        }
        for sheet in self.sheets:
            for outcome in outcomes[sheet.target]:
                account.add(self.name, self.unit.files, sheet, outcome)
        if self.settled:
            return
        with naming_errors(self.name):
            self._write(outcomes)
        for notice in dict.fromkeys(self._base.document.notices) if self.rewrites else ():
            log.warning("%s: %s", self.name, notice)

    def _write(self, outcomes: Mapping[Language, Sequence[Outcome]]) -> None:
        if self.destination.in_place and not self.rewrites:
            data = self._source.data
        else:
            data = self._renderer.render(
                self._base, {t: entries_of(each) for t, each in outcomes.items()}
            )
        path = self.destination.path
        if path is None:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        elif self.lock is None:
            with written_whole(path) as stream:
                stream.write(data)
        else:
            try:
                written = self._renderer.read(data)
            except UsageError as error:  # The next run could not read it either.
                raise UsageError(f"its translation is not written: {error}") from error
            sections = [
                self._section(sheet, outcomes[sheet.target], written) for sheet in self.sheets
            ]
            is_new = self.rewrites and not (self._output and self._output.same_as(data))
            self.commit([data] if is_new else None, sections)

    def _section(self, sheet: Sheet, outcomes: Sequence[Outcome], written: Version) -> Section:
        """The records say what the file reads as, which a format may have tidied."""
        section = self.new_section(sheet)
        standing = written if self.rewrites or self._output is None else self._output
        ids = [outcome.step.segment.id for outcome in outcomes]
        held = written.entries_for(sheet.target, ids, [each.record.output for each in outcomes])
        check_revisions((outcome.step for outcome in outcomes), (entry for _, entry in held))
        frames: dict[str, str] = {}
        if not self.destination.in_place:
            ours = self._merge.ours or written
            frames, section.frame = ours.frame_digests(sheet.target, self._histories.ids)
        records = []
        for (step, record, _), (place, entry) in zip(outcomes, held, strict=True):
            if standing is not written:
                entry = step.past.held
            if entry and entry.text.strip():
                record = record._replace(output=unix(entry.text), marked=entry.needs_review)
            records.append(record._replace(frame=frames.get(place, "")))
        for record in sorted(records) if self._keyed else records:
            section.add(record)
        return section

    def _lacks(self, step: Step) -> bool:
        """Count a step. True if the output has to change for it."""
        lacks, held = self.tally(step), step.past.held
        if step.state is State.EXCLUDED and not is_written(step.record):
            return lacks and not self._source.document.bilingual
        moved = (
            self._keyed and step.past.record is not None and step.past.record.id != step.segment.id
        )
        unmarked = held is not None and held.needs_review and not step.record.marked
        return lacks or unmarked or (moved and not self.destination.in_place)

    def _read_output(self) -> Version | None:
        path = self.destination.path
        if self.destination.in_place:
            return Version(self._source, self._keyed)
        if not (self.exists and path):
            return None
        try:
            with naming_errors(path):
                output = self._renderer.read(read_whole(path))
        except UnreadableError as error:
            self.conflict = f"text that cannot be read ({error})"
            self.is_unreadable = True
            return None
        unknown = not any(t.tag in self.recorded for t in self.destination.targets)
        if unknown and not self._source.document.bilingual and self.recorded:
            if self.holds_only_ours(
                lambda section: (e.text for e in output.listed(parse_language(section.target)))
            ):
                return None
            self.conflict = "a person's translations into another language"
            return None
        return output
