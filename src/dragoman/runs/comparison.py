"""Comparing a document's output with a fresh one, to see what writing that would undo."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dragoman.languages import Language
from dragoman.runs.lock.records import HUMAN, Origin, unix
from dragoman.runs.sheet import Sheet
from dragoman.runs.steps import State, Step
from dragoman.runs.versions import Ids, Version


@dataclass(frozen=True)
class Comparison:
    output: Version
    # Made from the source, with the translations that are kept.
    draft: Version
    sheets: Sequence[Sheet]
    steps: Mapping[Language, Sequence[Step]]
    ids: Ids

    def loss(self, recorded: Sequence[str]) -> str | None:
        """A piece of a person's work that the draft lacks. `recorded` are the lock's frames."""
        gone: list[str] = []
        is_table = bool(self.draft.parsed.document.columns)
        for sheet in self.sheets:
            if sheet.history.strays:
                return sheet.history.strays[0]
            steps = self.steps[sheet.target]
            ids, texts = [s.segment.id for s in steps], [s.record.output for s in steps]
            gone += self.ids[sheet.target] - set(ids)
            if is_table and sheet.section:  # A column that is no longer picked holds our text.
                made = (r.output for r in sheet.section.records if r.origin is Origin.MACHINE)
                gone += (Counter(made) - Counter(texts)).elements()
            elif sheet.keyed and not is_table:
                # No marker takes the place of a gap, an Android reference or YAML's bare `No`.
                masked = set(self.output.order(sheet.target))
                bare = (step.past.held for step in steps if step.segment.id not in masked)
                gone += (entry.text if entry else "null" for entry in bare)
            held = self.draft.entries_for(sheet.target, ids, texts)
            for step, (_, entry) in zip(steps, held, strict=True):
                is_held = step.past.held is not None and step.state is not State.REVISED
                is_human = step.record.origin in HUMAN and is_held
                if is_human and (entry is None or unix(entry.text) != step.record.output):
                    return step.record.output
        old, new = self.output.frame(self.ids), self.draft.frame(self.ids)
        # Between a catalogue's values, signs are only syntax, which each tool writes its own way.
        return old.lost_in(new, recorded, gone, signs=is_table or not self.sheets[0].keyed)

    def is_reformatted(self) -> bool:
        """Whether an Office file has been saved by another program, and so may look different."""
        layout = self.output.frame(self.ids).layout
        sections = (sheet.section for sheet in self.sheets)
        return bool(layout) and not any(s and s.frame.endswith(layout) for s in sections)

    def is_reframed(self, has_loss: bool) -> bool:
        """Whether anything but the segments has changed in the source, such as a price."""
        for sheet in self.sheets:
            if sheet.section is None:
                # With no record, the output is behind only if it has less, and nothing else.
                old, new = self.output.frame(self.ids), self.draft.frame(self.ids)
                return not has_loss and new.lost_in(old, (), (), signs=False) is not None
            frames, last = self.draft.frame_digests(sheet.target, self.ids)
            recorded = sorted(record.frame for record in sheet.section.records if record.frame)
            if (last, sorted(frames.values())) != (sheet.section.frame, recorded):
                return True
        return False

    def output_has_every_message(self) -> bool:
        """If so, a bilingual output can be filled in place, and lose nothing."""
        return all(
            {(step.segment.id, unix(step.segment.text)) for step in steps}
            <= {(s.id, unix(s.text)) for s in self.output.parsed.document.segments(target)}
            for target, steps in self.steps.items()
        )
