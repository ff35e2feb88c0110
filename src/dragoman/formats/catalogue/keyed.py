"""A catalogue in one language: values under keys, some of them the forms of a plural."""

import re
from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import PurePath

from dragoman.charsets import Encoding
from dragoman.formats import xml
from dragoman.formats.base import Document, Entry, Reading
from dragoman.formats.catalogue.edits import Edit, blank_from, spliced
from dragoman.formats.catalogue.grafting import Outline, grafted
from dragoman.formats.catalogue.icu_syntax import dialect_of
from dragoman.formats.catalogue.locales import serves
from dragoman.formats.catalogue.message import Message, PluralMessages
from dragoman.formats.catalogue.pieces import Pieces
from dragoman.formats.catalogue.plurals import Form, target_forms
from dragoman.formats.decoding import can_hold, decode, encode, fallback_notice, line_end
from dragoman.languages import Language
from dragoman.segment import Segment, Span, replace_spans


@dataclass(slots=True)
class Slot:
    """A value in the file."""

    message: Message
    span: Span
    #: Spells a text to take the span's place, in the same style where that can hold it.
    write: Callable[[Pieces], str]
    #: False for what is only read as a translation, such as YAML's unquoted `No`.
    is_text: bool = True
    #: Whether it names another value, and so can stand in any language's file as it is spelt.
    is_reference: bool = False


@dataclass(frozen=True, slots=True)
class Member:
    """One form of a plural in the file."""

    slot: Slot
    #: Its key and its value.
    span: Span
    #: Where the key names the form.
    label: Span
    #: Whether other parts of the file refer to it, so that it cannot be removed.
    pinned: bool = False


@dataclass(frozen=True, slots=True)
class Plural:
    #: A form's id is this and its label.
    stem: str
    #: By Unicode's names for the forms. One is "other".
    members: dict[str, Member]
    #: Whether commas part the members.
    commas: bool = False
    ordinal: bool = False
    keeps_zero: bool = True

    def forms(
        self, shows_count: Mapping[str, bool], source: Language | None, target: Language
    ) -> dict[str, Form]:
        """The target's forms by their labels. The last takes the place of "other"."""
        forms = target_forms(
            shows_count, source, target, ordinal=self.ordinal, keeps_zero=self.keeps_zero
        )
        return {form.name: form for form in forms}


@dataclass(frozen=True, slots=True)
class Marker:
    """Where a file names its own language."""

    span: Span
    language: Language | None
    write: Callable[[Language], str]


class KeyedCatalogue(Document):
    keyed = True

    def __init__(self, data: bytes, path: PurePath, reading: Reading) -> None:
        super().__init__(data, path, reading)
        self._path, self._reading = path, reading
        self.text, self.encoding = self._decode(data)
        self.newline = line_end(self.text)
        self.markers: list[Marker] = []
        self.items = self._find()
        self.language = next((m.language for m in self.markers if m.language), None)
        self._source = reading.language or self.language
        self._earlier: dict[Language, dict[str, Slot]] = {}
        slots = list(self._slots())
        texts = (slot.message.text for slot in slots)
        dialect = dialect_of(texts, quotes_by_default=self._quotes_by_default())
        for slot in slots:
            if dialect:
                slot.message = replace(slot.message, dialect=dialect)
            slot.message.check(self.text, slot.span.start)

    @abstractmethod
    def _find(self) -> list[Slot | Plural]:
        """The values in `self.text`, in order. Locale markers are added to `self.markers`."""

    @abstractmethod
    def _outline(self) -> Outline: ...

    def _quotes_by_default(self) -> bool:
        return True

    def _decode(self, data: bytes) -> tuple[str, Encoding]:
        return decode(data, self._reading)

    def _encode(self, text: str) -> bytes:
        # These formats are UTF-8 by default, and some of their readers refuse a byte order mark.
        return encode(text, self.encoding if can_hold(self.encoding, text) else Encoding())

    def _copy(self, key: str) -> str:
        """What stands before a value, fit to stand before a second one."""
        return key

    def segments(self, target: Language) -> Sequence[Segment]:
        return [
            segment
            for item in self.items
            for message in self._messages(item, target)
            for segment in message.segments(self._source, target)
        ]

    def entries(self, target: Language) -> Mapping[str, Entry]:
        return {
            id_: Entry(text)
            for slot in self._slots()
            for id_, text in slot.message.read(target).items()
        }

    def follow(self, target: Language, output: Document) -> None:
        if isinstance(output, KeyedCatalogue):
            self._earlier[target] = {slot.message.id: slot for slot in output._slots()}

    def with_additions(self, target: Language, output: Document, ours: Set[str]) -> Document | None:
        if not isinstance(output, KeyedCatalogue):
            return None
        starts = sorted(
            slot.span.start
            for slot in output._slots()
            if slot.is_text
            and slot.message.id not in ours
            and ours.isdisjoint(slot.message.read(target))
        )

        def is_foreign(span: Span) -> bool:
            return bisect_left(starts, span.start) < bisect_left(starts, span.end)

        text = grafted(self._outline(), output._outline(), is_foreign)
        fits = can_hold(self.encoding, text)
        reading = self._reading if fits else replace(self._reading, encoding=None)
        return type(self)(self._encode(text), self._path, reading)

    def render(self, target: Language, entries: Mapping[str, Entry]) -> bytes:
        edits = [
            (marker.span, marker.write(target))
            for marker in self.markers
            if not (marker.language and serves(marker.language, target))
        ]
        for item in self.items:
            if isinstance(item, Plural):
                edits += self._plural_edits(item, target, entries)
            elif item.is_text:
                edits.append((item.span, self._value(item, item.message, target, entries)))
        text = spliced(self.text, edits)
        if not can_hold(self.encoding, text):
            self.notices.append(fallback_notice(self.encoding))
        return self._encode(text)

    def _slots(self) -> Iterator[Slot]:
        for item in self.items:
            yield from [item] if isinstance(item, Slot) else (m.slot for m in item.members.values())

    def _messages(self, item: Slot | Plural, target: Language) -> list[Message]:
        if isinstance(item, Slot):
            return [item.message] if item.is_text else []
        return [message for _, message in self._forms(item, target).values()]

    def _forms(self, plural: Plural, target: Language) -> dict[str, tuple[Form, Message]]:
        held = {name: member.slot.message for name, member in plural.members.items()}
        messages = PluralMessages(plural.stem, held)
        forms = plural.forms(messages.shows_count, self._source, target)
        return {
            label: (form, messages.message(form, plural.stem + label))
            for label, form in forms.items()
        }

    def _value(
        self, slot: Slot, message: Message, target: Language, entries: Mapping[str, Entry]
    ) -> str:
        earlier = self._earlier.get(target, {}).get(message.id)
        if earlier and self._is_unchanged(earlier.message, message, target, entries):
            if earlier.is_reference:
                return earlier.message.text
            pieces = earlier.message.pieces
        else:
            pieces = message.compose(self._source, target, entries)
        return slot.span.of(self.text) if pieces == slot.message.pieces else slot.write(pieces)

    def _is_unchanged(
        self, earlier: Message, message: Message, target: Language, entries: Mapping[str, Entry]
    ) -> bool:
        """If so it is kept whole, with any tags and branches that a person added to it."""
        texts = earlier.read(target)
        ids = [segment.id for segment in message.segments(self._source, target)]
        return bool(ids) and all(i in entries and entries[i].text == texts.get(i) for i in ids)

    def _plural_edits(
        self, plural: Plural, target: Language, entries: Mapping[str, Entry]
    ) -> Iterator[Edit]:
        forms = self._forms(plural, target)
        segments = (s for _, m in forms.values() for s in m.segments(self._source, target))
        if not any(segment.id in entries for segment in segments):
            return
        other = plural.members["other"]
        spare = {name: m for name, m in plural.members.items() if m is not other}
        added = ""
        for number, (label, (form, message)) in enumerate(forms.items(), start=1):
            place = other if number == len(forms) else spare.pop(form.name, None)
            member = place or other
            value = self._value(member.slot, message, target, entries)
            key = replace_spans(
                self.text[member.span.start : member.slot.span.start],
                [(_within(member.label, member.span), label)],
            )
            rest = self.text[member.slot.span.end : member.span.end]
            if place is None:
                added += self._copy(key) + value + rest + self._separator(plural)
            else:
                yield place.span, added + key + value + rest
                added = ""
        for member in spare.values():
            if not member.pinned and (span := self._removal(member, plural)):
                yield span, ""

    def _separator(self, plural: Plural) -> str:
        start = plural.members["other"].span.start
        space = self.text[blank_from(self.text, start) : start]
        if "\n" in space or "\r" in space:
            space = self.newline + re.split(r"[\r\n]", space)[-1]
        elif not plural.commas and not space:
            return ""
        return "," * plural.commas + space

    def _removal(self, member: Member, plural: Plural) -> Span | None:
        """A member and the separator on the side towards "other", which always stays."""
        start, end = member.span.start, member.span.end
        if start < plural.members["other"].span.start:
            match = re.compile(r"\s*,\s*" if plural.commas else r"\s*").match(self.text, end)
            return Span(start, match.end()) if match else None
        start = blank_from(self.text, start)
        if plural.commas and self.text[start - 1] != ",":
            return None
        return Span(start - plural.commas, end)


class XmlCatalogue(KeyedCatalogue):
    """One that declares its own encoding."""

    def _decode(self, data: bytes) -> tuple[str, Encoding]:
        return xml.decode_xml(data, self._reading)

    def _encode(self, text: str) -> bytes:
        return xml.encode_xml(text, self.encoding)


def _within(inner: Span, outer: Span) -> Span:
    return Span(inner.start - outer.start, inner.end - outer.start)
