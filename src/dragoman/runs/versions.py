"""An output, as it is on disk or as it would be written."""

from collections.abc import Mapping, Sequence, Set
from functools import cached_property

from dragoman.formats.base import Entry
from dragoman.languages import Language
from dragoman.runs.frames import Frame, flattened, markers
from dragoman.runs.lock.records import unix
from dragoman.runs.pairing import NONE, Pairing, fingerprints
from dragoman.runs.sources import Parsed

# By target: the ids that are segments of ours.
Ids = Mapping[Language, Set[str]]


class Version:
    def __init__(self, parsed: Parsed, keyed: bool) -> None:
        self.parsed, self._keyed = parsed, keyed
        self._entries: dict[Language, Mapping[str, Entry]] = {}
        self._frame: Frame | None = None
        self._masked: list[tuple[Language, str]] = []

    def entries(self, target: Language) -> Mapping[str, Entry]:
        if target not in self._entries:
            self._entries[target] = self.parsed.entries(target)
        return self._entries[target]

    def order(self, target: Language) -> list[str]:
        entries = self.entries(target)
        return [s.id for s in self.parsed.document.segments(target) if s.id in entries]

    def listed(self, target: Language) -> list[Entry]:
        return list(map(self.entries(target).__getitem__, self.order(target)))

    def entries_for(
        self, target: Language, ids: Sequence[str], texts: Sequence[str]
    ) -> list[tuple[str, Entry | None]]:
        """For the segments that were written here as `texts`: each one's id now, and its entry."""
        entries = self.entries(target)
        if self._keyed or (order := self.order(target)) == list(ids):
            return [(key, entries.get(key)) for key in ids]
        # A translation can read back as no segment or as two, which shifts the positions.
        pairing = Pairing(
            fingerprints(unix(entries[key].text) for key in order), fingerprints(texts)
        )
        pairing.pair_replacements()
        return [("", None) if p == NONE else (order[p], entries[order[p]]) for p in pairing.old_of]

    def same_as(self, data: bytes) -> bool:
        """But for line ends, and for how a zipped file is packed."""
        return data == self.parsed.data or flattened(data) == self._flattened

    def frame(self, ids: Ids) -> Frame:
        if self._frame is None:
            parsed, data = self.parsed, self.parsed.data
            for target, ours in ids.items():
                if data is not self.parsed.data:
                    parsed = parsed.as_output(data, parsed.path, target)
                every = parsed.document.segments(target)
                segments = [s for s in every if s.id in ours or not self._keyed]
                notices = list(parsed.document.notices)
                data = parsed.document.render(target, markers(segments, len(self._masked)))
                parsed.document.notices = notices
                self._masked += [(target, segment.id) for segment in segments]
            self._frame = Frame(data, len(self._masked), parsed.document.separator)
        return self._frame

    def frame_digests(self, target: Language, ids: Ids) -> tuple[dict[str, str], str]:
        """The digests of what precedes each segment, by id, and of what follows the last."""
        frame = self.frame(ids)
        *digests, last = frame.digests
        last += f" {frame.layout}" if frame.layout else ""
        pairs = zip(self._masked, digests, strict=True)
        return {key: name for (language, key), name in pairs if language == target}, last

    @cached_property
    def _flattened(self) -> str:
        return flattened(self.parsed.data)
