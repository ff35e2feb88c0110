"""Which kind of history a document's output has: by key, by position, or none that is recorded."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from dragoman.languages import Language
from dragoman.runs.history import FirstHistory, History, KeyedHistory
from dragoman.runs.pairing import NONE
from dragoman.runs.sources import Parsed
from dragoman.runs.versions import Ids, Version
from dragoman.runs.work import Work
from dragoman.segment import Segment


class Histories:
    """One for each target. Those that the lock knows are found at once."""

    def __init__(
        self,
        work: Work,
        source: Parsed,
        output: Version | None,
        segments: Mapping[Language, Sequence[Segment]],
    ) -> None:
        self._work, self._source, self._output, self._segments = work, source, output, segments
        self._records = {
            target: list(work.recorded[target.tag].records) if target.tag in work.recorded else []
            for target in segments
        }
        self._known = {target: self._find(target) for target in segments}

    @cached_property
    def ids(self) -> Ids:
        """The ids that are ours, in the source or the lock. Any other is part of the frame."""
        return {
            target: {s.id for s in segments} | {r.id for r in self._records[target] if r.id}
            for target, segments in self._segments.items()
        }

    def standing(self, target: Language) -> int:
        history = self._known[target]
        return history.standing if history else 0

    def of(self, target: Language, source: Language | None) -> History:
        return self._known[target] or self._first(target, source)

    def _find(self, target: Language) -> History | None:
        """None for a positional output that the lock does not know."""
        segments, records, output = self._segments[target], self._records[target], self._output
        keyed = self._source.document.keyed
        # A table is keyed only while it has a key column, so its records may be of either kind.
        were_keyed = bool(records[0].id) if records else keyed
        if keyed and were_keyed:
            return KeyedHistory(segments, records, output.entries(target) if output else {})
        if target.tag not in self._work.recorded:
            return None
        if were_keyed and output:
            order = {key: place for place, key in enumerate(output.order(target))}
            records = sorted(records, key=lambda record: order.get(record.id, len(order)))
        held = output.listed(target) if output else []
        return self._work.positional_history(lambda: (s.text for s in segments), records, held)

    def _first(self, target: Language, source: Language | None) -> History:
        segments, output = self._segments[target], self._output
        texts = [segment.text for segment in segments]
        if output is None:
            return FirstHistory(texts, [], None)
        held, ids = output.listed(target), output.order(target)
        place_of = {key: place for place, key in enumerate(ids)}
        places = [place_of.get(segment.id, NONE) for segment in segments]
        pairs = ((s, held[p].text) for s, p in zip(segments, places, strict=True) if p != NONE)
        # With fewer paragraphs than the source, nothing says which are missing. A table has rows.
        whole = len(ids) == len(segments) or bool(self._source.document.columns)
        fits = (
            whole
            and place_of.keys() <= self.ids[target]
            and output.frame(self.ids).in_step_with(Version(self._source, False).frame(self.ids))
            and self._work.is_translation(pairs, source, target)
        )
        return FirstHistory(texts, held, places if fits else None)
