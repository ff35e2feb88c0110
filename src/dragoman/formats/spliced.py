"""What the formats share that are one text with passages in it."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from dragoman.charsets import Encoding, code_page
from dragoman.formats.base import Document, Entry, Reading
from dragoman.formats.decoding import can_hold, decode, encode, fallback_notice
from dragoman.formats.passages import Earlier, Edit, Passage, as_written, edits_for, splice
from dragoman.languages import Language
from dragoman.segment import Segment


class SourceText:
    """A file's text, and the way back to bytes that the target's readers will make out."""

    def __init__(self, data: bytes, reading: Reading, declared: str | None = None) -> None:
        self.text, self.encoding = decode(data, reading, declared)
        self._data = data
        self._is_named = bool(reading.encoding or declared)

    def keeps_encoding(self, text: str, target: Language) -> bool:
        if self.encoding.is_unicode or text.isascii():
            return True
        # A code page that nothing names is taken to be the one of the text's language.
        is_evident = self._is_named or self.encoding.name == code_page(target)
        return is_evident and can_hold(self.encoding, text)

    def encode(self, text: str, target: Language, notices: list[str], mark: bool = True) -> bytes:
        """`mark` says whether a change to UTF-8 needs a byte order mark to be recognised."""
        if text == self.text:
            return self._data
        if self.keeps_encoding(text, target):
            return encode(text, self.encoding)
        notices.append(fallback_notice(self.encoding))
        return encode(text, Encoding(byte_order_mark=mark))


class SplicedDocument(Document):
    """A subclass fills `_passages`, and may have markers to change."""

    def __init__(
        self, data: bytes, path: PurePath, reading: Reading, declared: str | None = None
    ) -> None:
        super().__init__(data, path, reading)
        self._source = SourceText(data, reading, declared)
        self._passages: dict[str, Passage] = {}
        self._earlier: Earlier = {}

    def segments(self, target: Language) -> Sequence[Segment]:
        return [passage.segment(id) for id, passage in self._passages.items()]

    def follow(self, target: Language, output: Document) -> None:
        if isinstance(output, SplicedDocument):
            self._earlier = as_written(output._passages, output._source.text)

    def render(self, target: Language, entries: Mapping[str, Entry]) -> bytes:
        edits = edits_for(self._passages, entries, self._earlier)
        edits += self._markers(target, entries, translated=bool(edits))
        return self._encode(edits, target)

    def _markers(
        self, target: Language, entries: Mapping[str, Entry], translated: bool
    ) -> list[Edit]:
        return []

    def _encode(self, edits: list[Edit], target: Language) -> bytes:
        return self._source.encode(splice(self._source.text, edits), target, self.notices)
