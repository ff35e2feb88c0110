"""Making a document's output from its source and its records."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from dragoman.formats.base import Entry
from dragoman.languages import Language
from dragoman.runs.lock.records import Origin, Record
from dragoman.runs.paths import Destination
from dragoman.runs.sheet import Outcome
from dragoman.runs.sources import Parsed
from dragoman.runs.steps import entry_for
from dragoman.runs.versions import Version

# By target, then by id.
Entries = Mapping[Language, Mapping[str, Entry]]


@dataclass
class Renderer:
    source: Parsed
    destination: Destination
    #: What is at the destination now, if it is to be followed.
    output: Version | None = None

    def render(self, base: Parsed, entries: Entries) -> bytes:
        """`base` is the source, or what stands in for it so as to keep a person's work."""
        data, parsed = base.data, base
        for target, texts in entries.items():
            if data is not base.data:
                parsed = base.as_output(data, base.path, target)
            if self.output and base is not self.output.parsed:
                parsed.document.follow(target, self.output.parsed.document)
            data = parsed.document.render(target, texts)
        return data

    def read(self, data: bytes) -> Version:
        """These bytes, as an output of the source."""
        path = (self.destination.path or self.source.path).with_suffix(self.source.path.suffix)
        parsed = self.source.as_output(data, path, self.destination.targets[0])
        return Version(parsed, self.source.document.keyed)


def entries_of(outcomes: Iterable[Outcome]) -> dict[str, Entry]:
    return {
        step.segment.id: entry_for(step, record)
        for step, record, _ in outcomes
        if is_written(record)
    }


def is_written(record: Record) -> bool:
    """If not, the format leaves the segment as its source has it."""
    untranslated = record.origin is Origin.NONE and record.output == record.source
    return not untranslated and record.origin is not Origin.EXCLUDED
