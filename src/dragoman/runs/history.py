"""Matching a source's segments to the lock's records, and to what the output now holds."""

from abc import ABC, abstractmethod
from array import array
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Self

from dragoman.formats.base import Entry
from dragoman.runs.lock.records import HUMAN, Record, digest, unix
from dragoman.runs.pairing import NONE, Pairing, Places, fingerprints
from dragoman.runs.spool import Indexed
from dragoman.segment import Segment

# Finding the earlier wording of a moved paragraph compares every two that are left over.
_MOST_COMPARISONS = 1_000_000
_LEAST_SIMILARITY = 55


class Past(NamedTuple):
    # Its source may since have changed.
    record: Record | None
    held: Entry | None
    # For a new segment, the record of another with the same text.
    twin: Record | None = None


class History(ABC):
    #: Texts in the output that are not ours and belong to no segment.
    strays: list[str]
    #: People's translations whose source has gone.
    orphans: list[str]
    #: Whether segments were taken out or reordered.
    rearranged: bool = False
    #: How many segments have a record of the same source text.
    standing: int = 0
    #: Whether most of the output is the source text, as when it was copied there.
    mostly_source: bool = False

    @abstractmethod
    def past(self, index: int, segment: Segment) -> Past: ...


def context_digest(segment: Segment) -> str:
    if not segment.context and segment.max_length is None:
        return ""
    return digest(f"{unix(segment.context)}\0{segment.max_length}")


class KeyedHistory(History):
    """For formats whose ids last. A translation follows its source text to a renamed key."""

    def __init__(
        self, segments: Sequence[Segment], records: Iterable[Record], held: Mapping[str, Entry]
    ) -> None:
        self._held = held
        self._records = self._by_id(segments, records)
        self._twins = {(r.source, r.context): r for r in self._records.values()}
        self._match = self._match_records(segments)
        self._claimed: dict[str, str] = {}
        for segment in segments:
            if (place := self._place_of(segment)) is not None:
                self._claimed[segment.id] = place
        taken = set(self._claimed.values())
        for segment in segments:
            unrecorded = segment.id not in self._match and segment.id not in taken
            if unrecorded and segment.id in held:
                self._claimed[segment.id] = segment.id
        ids = {segment.id for segment in segments}
        self.strays = []  # A key that a person added shows in the frame.
        matched = {record.id for record in self._match.values()}
        gone = [record for key, record in self._records.items() if key not in matched]
        self.orphans = list(filter(None, (_orphan(r, held.get(r.id)) for r in gone)))
        self.rearranged = any(key in held for key in self._records if key not in ids)
        copies = [held[s.id].text == s.text for s in segments if s.id in held]
        self.mostly_source = 2 * sum(copies) >= len(copies)

    def past(self, index: int, segment: Segment) -> Past:
        held = self._held[self._claimed[segment.id]] if segment.id in self._claimed else None
        twin = self._twins.get((unix(segment.text), context_digest(segment)))
        return Past(self._match.get(segment.id), held, twin)

    def _by_id(self, segments: Sequence[Segment], records: Iterable[Record]) -> dict[str, Record]:
        """A merge can leave two records for an id: take the one that the files bear out."""
        sources = {segment.id: unix(segment.text) for segment in segments}

        def fit(record: Record) -> tuple[bool, bool]:
            return self._holds(record.id, record), sources.get(record.id) == record.source

        found: dict[str, Record] = {}
        for record in records:
            if record.id not in found or fit(record) > fit(found[record.id]):
                found[record.id] = record
        return found

    def _match_records(self, segments: Sequence[Segment]) -> dict[str, Record]:
        left = dict(self._records)
        match = {
            s.id: left.pop(s.id)
            for s in segments
            if s.id in left and left[s.id].source == unix(s.text)
        }
        by_text: defaultdict[tuple[str, str], deque[str]] = defaultdict(deque)
        for record in left.values():
            by_text[record.source, record.context].append(record.id)
        for segment in (segment for segment in segments if segment.id not in match):
            if keys := by_text.get((unix(segment.text), context_digest(segment))):
                match[segment.id] = left.pop(keys.popleft())
        self.standing = len(match)
        match |= {s.id: left.pop(s.id) for s in segments if s.id in left and s.id not in match}
        # Where the text is the key, as in a PO file, a new wording has a new key too.
        new = {i: s.text for i, s in enumerate(segments) if s.id not in match}
        gone = [r for r in left.values() if _orphan(r, self._held.get(r.id)) and r.source in r.id]
        for old, index in _similar(dict(enumerate(record.source for record in gone)), new):
            segment = segments[index]
            if segment.id not in self._held or self._held[segment.id].needs_review:
                match[segment.id] = gone[old]
        return match

    def _place_of(self, segment: Segment) -> str | None:
        """The id under which the output holds this recorded segment: its old one, or its new."""
        record = self._match.get(segment.id)
        if record is None:
            return None
        if record.id == segment.id or self._holds(segment.id, record):
            return segment.id if segment.id in self._held else None
        if record.id in self._held:
            return record.id
        return segment.id if segment.id in self._held and segment.id not in self._records else None

    def _holds(self, key: str, record: Record) -> bool:
        return key in self._held and unix(self._held[key].text) == record.output


class PositionalHistory(History):
    """For formats whose ids are positions. Both the source and the output may have moved on."""

    def __init__(
        self, sources: Iterable[str], records: Indexed[Record], held: Indexed[Entry]
    ) -> None:
        self._records, self._held = records, held
        self._old_sources, written = array("q"), array("q")
        for record in records:
            self._old_sources.append(hash(record.source))
            written.append(hash(record.output))
        self._new_sources = fingerprints(map(unix, sources))
        self._in_source = Pairing(self._old_sources, self._new_sources)
        self.standing = len(self._new_sources) - self._in_source.old_of.count(NONE)
        self._in_source.pair_replacements()

        present = fingerprints(unix(entry.text) for entry in held)
        self._in_output = Pairing(written, present)
        self._in_output.pair_replacements()
        added = self._added()
        if added:  # Source text is nobody's work: a table has it in a newly chosen column.
            known = Places(self._new_sources)
            added = [place for place in added if known.first(present[place]) == NONE]
        # Rows that were sorted in the output alone are a person's work too.
        follows = self._in_source.old_of
        moved = [
            place
            for place in self._in_output.moved()
            if place >= len(follows) or follows[place] != self._in_output.old_of[place]
        ]
        self.strays = [held[place].text for place in sorted(added + moved)[:1]]
        self.orphans = []
        self.rearranged = self._old_sources != self._new_sources
        copies = sum(map(int.__eq__, present, self._old_sources))
        self.mostly_source = 2 * copies >= len(present)

    def find_rewordings(self, sources: Iterable[str]) -> None:
        """Match people's translations whose source has gone to new text that resembles it."""
        gone = (old for old, new in enumerate(self._in_source.new_of) if new == NONE)
        orphans = {old: text for old in gone if (text := _orphan(*self._recorded(old)))}
        partners = self._in_source.old_of
        if orphans and len(orphans) * partners.count(NONE) <= _MOST_COMPARISONS:
            new = {index: text for index, text in enumerate(sources) if partners[index] == NONE}
            for old, index in _similar({old: self._records[old].source for old in orphans}, new):
                self._in_source.link(old, index)
                del orphans[old]
        self.orphans = list(orphans.values())

    def past(self, index: int, segment: Segment) -> Past:
        old = self._in_source.old_of[index]
        if old != NONE and self._old_sources[old] == self._new_sources[index]:
            return Past(*self._recorded(old))
        first = self._places.first(self._new_sources[index])
        twin = None if first == NONE else self._records[first]
        return Past(None, None, twin) if old == NONE else Past(*self._recorded(old), twin)

    def _added(self) -> list[int]:
        """The output's texts with no record. An edit beside an addition is told by its words."""
        pairing = self._in_output
        added = [place for place, old in enumerate(pairing.old_of) if old == NONE]
        gone = [old for old, place in enumerate(pairing.new_of) if place == NONE] if added else []
        # With fewer texts than before, two may have been joined, and neither is an edit of its own.
        if len(added) > len(gone) and len(added) * len(gone) <= _MOST_COMPARISONS:
            written = {old: self._records[old].output for old in gone}
            for old, place in _similar(written, {place: self._held[place].text for place in added}):
                pairing.link(old, place)
        return [place for place in added if pairing.old_of[place] == NONE]

    @cached_property
    def _places(self) -> Places:
        return Places(self._old_sources)

    def _recorded(self, old: int) -> tuple[Record, Entry | None]:
        place = self._in_output.new_of[old]
        return self._records[old], None if place == NONE else self._held[place]


class UnchangedHistory(History):
    """For a positional source and output that are just as the lock has them.

    Pairing texts takes memory for each, and this commonest case needs none.
    """

    def __init__(self, records: Indexed[Record], held: Indexed[Entry], copies: int) -> None:
        self._records, self._held = records, held
        self.orphans, self.strays = [], []
        self.standing, self.mostly_source = len(records), 2 * copies >= len(records)

    @classmethod
    def of(
        cls, sources: Iterable[str], records: Indexed[Record], held: Indexed[Entry]
    ) -> Self | None:
        """None if anything has changed."""
        if len(records) != len(held):
            return None
        remaining, copies = map(unix, sources), 0
        for record, entry in zip(records, held, strict=True):
            if next(remaining, None) != record.source or unix(entry.text) != record.output:
                return None
            copies += record.output == record.source
        return cls(records, held, copies) if next(remaining, None) is None else None

    def past(self, index: int, segment: Segment) -> Past:
        return Past(self._records[index], self._held[index])


class FirstHistory(History):
    """For a positional output that the lock does not know.

    `places` says where in `held` each segment's translation is. Without it, none is.
    """

    def __init__(
        self, sources: Iterable[str], held: Indexed[Entry], places: Sequence[int] | None
    ) -> None:
        self._held, self._places = held, places
        self.orphans, self.strays = [], []
        if places is None and len(held):
            known = Places(fingerprints(map(unix, sources)))
            texts = (entry.text for entry in held)
            self.strays = list(islice((t for t in texts if known.first(hash(unix(t))) == NONE), 1))

    def past(self, index: int, segment: Segment) -> Past:
        place = NONE if self._places is None else self._places[index]
        return Past(None, None if place == NONE else self._held[place])


def _orphan(record: Record, held: Entry | None) -> str | None:
    """A person's text for this record, if there is one."""
    if held and unix(held.text) not in (record.output, record.source, ""):
        return held.text
    return record.output if record.origin in HUMAN else None


def _similar(old: Mapping[int, str], new: Mapping[int, str]) -> list[tuple[int, int]]:
    if not old or not new or len(old) * len(new) > _MOST_COMPARISONS:
        return []
    from rapidfuzz import fuzz, process

    left, pairs = dict(new), []
    for key, text in old.items():
        if best := process.extractOne(
            text, left, scorer=fuzz.ratio, score_cutoff=_LEAST_SIMILARITY
        ):
            pairs.append((key, best[2]))
            del left[best[2]]
    return pairs
