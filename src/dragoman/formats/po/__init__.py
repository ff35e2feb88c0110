"""gettext's PO files and templates."""

import copy
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import PurePath

from dragoman.charsets import Encoding
from dragoman.formats.base import Document, Entry, Reading
from dragoman.formats.catalogue.bilingual import HeldLanguage
from dragoman.formats.catalogue.edits import Edit, spliced
from dragoman.formats.catalogue.icu_syntax import Dialect, dialect_of
from dragoman.formats.catalogue.locales import gettext_name
from dragoman.formats.catalogue.message import Ids, Message
from dragoman.formats.catalogue.plurals import gettext_rule, parse_plural_forms
from dragoman.formats.catalogue.prose import length_limit
from dragoman.formats.decoding import can_hold, decode, encode, fallback_notice, line_end, malformed
from dragoman.formats.po import directives, header, syntax
from dragoman.formats.po.merging import carried_over
from dragoman.formats.po.unit import Aim, Comments, Unit
from dragoman.languages import Language, find_language
from dragoman.segment import Segment, Span


class PoCatalogue(Document):
    suffixes = (".po", ".pot")
    keyed = True
    bilingual = True

    def __init__(self, data: bytes, path: PurePath, reading: Reading) -> None:
        super().__init__(data, path, reading)
        self._charset = header.declared_charset(data)
        self._text, self._encoding = decode(data, reading, self._charset)
        self._newline = line_end(self._text)
        self._records = list(syntax.parse(self._text, self._encoding.name))
        self._header = next((record for record in self._records if record.is_header), None)
        self._entries = [r for r in self._records if r.fields and not r.is_header]
        self._held = HeldLanguage.find(
            self._field("Language"),
            (part.value for record in self._entries for part in record.translations),
            path,
        )
        self.target_language = self._held.language
        self.language = find_language(self._field("X-Source-Language"))
        self._source = reading.language or self.language
        self._units = list(self._read_units())
        self._earlier: dict[Language, PoCatalogue] = {}
        # The keys of an earlier output's entries that stay, though this file lacks them.
        self._added: set[tuple[str | None, str]] = set()

    def segments(self, target: Language) -> Sequence[Segment]:
        aim = self._aim(target)
        return [
            segment
            for unit in self._units_for(aim)
            for pairing in unit.pairings(aim)
            for segment in pairing.message.segments(aim.source, target)
        ]

    def entries(self, target: Language) -> Mapping[str, Entry]:
        aim = self._aim(target)
        pairings = (pairing for unit in self._units for pairing in unit.pairings(aim))
        return {id_: entry for pairing in pairings for id_, entry in pairing.entries().items()}

    def follow(self, target: Language, output: Document) -> None:
        """Its `Plural-Forms` then holds too, so this is best called before `segments`."""
        if (
            isinstance(output, PoCatalogue)
            and output.target_language
            and output._held.serves(target)
        ):
            self._earlier[target] = output

    def with_additions(self, target: Language, output: Document, ours: Set[str]) -> Document | None:
        if not isinstance(output, PoCatalogue):
            return None
        aim, result = output._aim(target), copy.copy(self)
        result._added = {
            unit.comments.record.key
            for unit in output._units
            if ours.isdisjoint(pairing.message.id for pairing in unit.pairings(aim))
        } - {record.key for record in self._entries}
        return result

    def render(self, target: Language, entries: Mapping[str, Entry]) -> bytes:
        aim, earlier = self._aim(target), self._earlier.get(target)
        if earlier:
            # The caller may not have known of the forms that its rule has beyond the usual ones.
            usual = len(gettext_rule(target).numbers)
            more = tuple(f"[{index}]" for index in range(usual, len(aim.rule.numbers)))
            held = earlier.entries(target) if more else {}
            entries = {id_: e for id_, e in held.items() if id_.endswith(more)} | dict(entries)
        edits = [
            e for unit in self._units_for(aim) for e in unit.edits(aim, entries, self._newline)
        ]
        if not aim.is_held:
            # msgmerge would bring these back as translations into the new language.
            edits += (e for r in self._records for e in Comments(self._text, r).drop_obsolete())
        if earlier:
            text = self._edited(aim, edits, self._encoding)
            encoding = self._encoding_for(text, earlier._encoding, is_changed=True)
            has_plurals = any(unit.plural for unit in self._units)
            changes = earlier._header_edits(earlier._aim(target), encoding, True, has_plurals)
            kept = spliced(earlier._text, changes)
            return encode(carried_over(text, kept, encoding.name, self._added), encoding)
        written = "".join(new for _, new in edits)
        encoding = self._encoding_for(written, self._encoding, is_changed=bool(edits))
        return encode(self._edited(aim, edits, encoding), encoding)

    def _edited(self, aim: Aim, edits: list[Edit], encoding: Encoding) -> str:
        has_plurals = any(unit.plural for unit in self._units)
        first = self._header_edits(aim, encoding, bool(edits), has_plurals)
        return spliced(self._text, [*first, *edits])

    def _encoding_for(self, text: str, encoding: Encoding, is_changed: bool) -> Encoding:
        if not can_hold(encoding, text):
            self.notices.append(fallback_notice(encoding))
        elif is_changed and (encoding.byte_order_mark or encoding.name.startswith("utf-16")):
            self.notices.append("written as UTF-8 with no byte order mark, which gettext refuses")
        else:
            return encoding
        return Encoding()

    def _field(self, name: str) -> str:
        return header.field_of(self._header, name)

    def _aim(self, target: Language) -> Aim:
        is_held = self._held.serves(target)
        # A template's own rule, where it has one, is for the source language.
        is_template = self._held.language is None
        is_own = is_held and not is_template
        own = parse_plural_forms(self._field("Plural-Forms")) if is_own else None
        if earlier := self._earlier.get(target):
            own = earlier._aim(target).rule
        return Aim(self._source, target, own or gettext_rule(target), is_held, is_template)

    def _read_units(self) -> Iterator[Unit]:
        ids, seen = Ids(), set()
        dialect = dialect_of(
            part.value for record in self._entries for part in record.fields.values()
        )
        for record in self._entries:
            context, text = record.value("msgctxt"), record.value("msgid")
            if record.key in seen:
                raise malformed(self._text, record.start, "this msgid is in the file twice")
            seen.add(record.key)
            comments = Comments(self._text, record)
            flags = comments.flags
            message = Message(
                ids.claim(f"{context}|{text}" if context else text),
                (text,),
                "\n".join(filter(None, (context, comments.notes))),
                length_limit(" ".join(flags)),
                dialect=_dialect(flags, dialect),
                syntax=directives.pattern_for(flags),
            )
            message.check(self._text, record.start)
            plural = replace(message, pieces=(record.value("msgid_plural"),))
            yield Unit(comments, message, plural if "msgid_plural" in record.fields else None)

    def _units_for(self, aim: Aim) -> Iterator[Unit]:
        is_source = not aim.is_held and self._held.is_source(self._source)
        for unit in self._units:
            texts = [part.value for part in unit.comments.record.translations]
            if is_source and all(texts) and "fuzzy" not in unit.comments.flags:
                message = replace(unit.message, pieces=(texts[0],))
                unit = Unit(
                    unit.comments, message, unit.plural and replace(message, pieces=(texts[-1],))
                )
            yield unit

    def _header_edits(
        self, aim: Aim, encoding: Encoding, is_changed: bool, has_plurals: bool
    ) -> Iterator[Edit]:
        changes = {}
        is_new = not aim.is_held or not find_language(self._field("Language"))
        if is_new:
            changes["Language"] = gettext_name(aim.target)
        if not aim.is_held and self._field("Language-Team"):
            changes["Language-Team"] = aim.target.name
        if (is_new or is_changed) and not header.names(self._charset, encoding.name):
            charset = encoding.name.upper().replace("ISO8859", "ISO-8859")
            changes["Content-Type"] = f"text/plain; charset={charset}"
        needs_rule = is_new or (is_changed and has_plurals)
        if needs_rule and aim.rule.header != self._field("Plural-Forms"):
            changes["Plural-Forms"] = aim.rule.header
        if not changes:
            return
        if self._header is None:
            fields = header.with_fields("", "", changes, self._newline)
            yield Span(0, 0), self._newline.join(['msgid ""', fields, "", ""])
            return
        old = self._header.translations[0]
        yield (
            old.span,
            header.with_fields(old.span.of(self._text), old.value, changes, self._newline),
        )
        if is_new:
            yield from Comments(self._text, self._header).set_fuzzy(False, self._newline)


def _dialect(flags: list[str], of_file: Dialect | None) -> Dialect | None:
    if "icu-message-format" in flags:
        return of_file or Dialect()
    return None if any(re.fullmatch(r"(?!no-).+-format", flag) for flag in flags) else of_file
