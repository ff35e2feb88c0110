"""XLIFF 1.2 and 2."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import PurePath

from dragoman.formats import xml
from dragoman.formats.base import Document, Entry, Reading
from dragoman.formats.catalogue import markup
from dragoman.formats.catalogue.bilingual import Held, HeldLanguage, Pairing
from dragoman.formats.catalogue.edits import Edit, blank_from, spliced
from dragoman.formats.catalogue.icu_syntax import dialect_of
from dragoman.formats.catalogue.message import Ids, Message
from dragoman.formats.decoding import can_hold, fallback_notice, line_end, malformed
from dragoman.formats.strings import NO_COMMENT, SUBSTITUTION
from dragoman.formats.xliff.plurals import families
from dragoman.formats.xliff.units import Unit, units_in
from dragoman.formats.xml import Element
from dragoman.languages import Language, find_language
from dragoman.segment import Segment, Span


class XliffFile(Document):
    suffixes = (".xlf", ".xliff", ".xml")
    keyed = True
    bilingual = True

    @classmethod
    def recognises(cls, start: bytes) -> bool:
        return xml.root_name(start) in ("xliff", None)

    def __init__(self, data: bytes, path: PurePath, reading: Reading) -> None:
        super().__init__(data, path, reading)
        self._path, self._given = path, reading.language
        text, self._encoding = xml.decode_xml(data, reading)
        self._newline = line_end(text)
        self._earlier: dict[Language, dict[str, tuple[Unit, Pairing]]] = {}
        self._read(text)

    def _read(self, text: str) -> None:
        self._text = text
        root = xml.parse(text)
        if root.local != "xliff":
            raise malformed(self._text, root.start, "the root element is not <xliff>")
        is_second = root.get("version").startswith("2")
        # Version 2 names its languages once, and version 1 on each <file>.
        scopes = [root] if is_second else root.find_all("file")
        source_name, self._target_name = (
            ("srcLang", "trgLang") if is_second else ("source-language", "target-language")
        )
        self._scopes = {scope: self._held_in(scope) for scope in scopes}
        self.language = find_language(scopes[0].get(source_name)) if scopes else None
        self.target_language = next((h.language for h in self._scopes.values() if h.language), None)
        self._source = self._given or self.language
        self._units = list(units_in(root))
        self._messages = self._read_messages(several_files=len(root.find_all("file")) > 1)
        # A file is often begun with each target a copy of its source, and no state to say so.
        filled = [(unit, unit.target) for unit in self._messages if unit.target]
        self._holds_copies = len(filled) > 1 and all(
            not unit.state and target.text == unit.source.text for unit, target in filled
        )
        self._families = list(families(self._messages))

    def segments(self, target: Language) -> Sequence[Segment]:
        messages = self._with_forms(target)._messages.values()
        return [s for message in messages for s in message.segments(self._source, target)]

    def entries(self, target: Language) -> Mapping[str, Entry]:
        file = self._with_forms(target)
        pairings = (file._pairing(unit, target) for unit in file._messages)
        return {id_: entry for pairing in pairings for id_, entry in pairing.entries().items()}

    def follow(self, target: Language, output: Document) -> None:
        """A unit whose texts stand keeps the state that a reviewer gave it, such as "final"."""
        if isinstance(output, XliffFile):
            file = output._with_forms(target)
            self._earlier[target] = {
                message.id: (unit, file._pairing(unit, target))
                for unit, message in file._messages.items()
            }

    def _earlier_unit(self, unit: Unit, held: Held, target: Language) -> Unit | None:
        message = self._messages.get(unit)
        if message is None or message.id not in self._earlier.get(target, {}):
            return None
        earlier, pairing = self._earlier[target][message.id]
        is_same = (pairing.message.pieces, pairing.held) == (message.pieces, held)
        return earlier if is_same and held.pieces and type(earlier) is type(unit) else None

    def render(self, target: Language, entries: Mapping[str, Entry]) -> bytes:
        return self._with_forms(target)._render(target, entries)

    def _with_forms(self, target: Language) -> "XliffFile":
        """This file with a unit for each of the target's plural forms, and its message in each."""
        file = copy(self)
        additions = [
            family.addition(label)
            for family in self._families
            for label in family.forms(self._messages, self._source, target)[1]
            if label not in family.units
        ]
        if additions:
            file._read(spliced(self._text, additions))
        sources = {unit: file._source_message(unit, target) for unit in file._messages}
        file._messages = dict(sources)
        for family in file._families:
            plural, forms = family.forms(sources, self._source, target)
            for label, form in forms.items():
                unit = family.units[label]
                file._messages[unit] = plural.message(form, sources[unit].id)
        return file

    def _source_message(self, unit: Unit, target: Language) -> Message:
        message, held = self._messages[unit], self._held_around(unit)
        if held.serves(target) or not held.is_source(self._source) or unit.needs_review:
            return message
        return replace(message, pieces=unit.target_text(message.pieces) or message.pieces)

    def _render(self, target: Language, entries: Mapping[str, Entry]) -> bytes:
        edits = list(self._language_edits(target))
        for unit in self._units:
            before = after = Held()
            if unit in self._messages:
                pairing = self._pairing(unit, target)
                before, after = pairing.held, pairing.updated(entries)
                if not markup.is_well_nested(after.pieces):
                    self.notices.append(f"left {pairing.message.id} as it was: its tags cross")
                    after = before
            if after != before or (unit.target and not self._is_held(unit, target)):
                edits += self._unit_edits(unit, after, after.pieces == before.pieces, target)
        text = spliced(self._text, edits)
        if not can_hold(self._encoding, text):
            self.notices.append(fallback_notice(self._encoding))
        return xml.encode_xml(text, self._encoding)

    def _held_in(self, scope: Element) -> HeldLanguage:
        targets = [unit.target for unit in units_in(scope) if unit.target]
        stated = scope.get(self._target_name) or (targets[0].get("xml:lang") if targets else "")
        return HeldLanguage.find(stated, (target.text for target in targets), self._path)

    def _read_messages(self, several_files: bool) -> dict[Unit, Message]:
        ids, messages = Ids(), {}
        for unit in self._units:
            if unit.inherited("translate") == "no":
                continue
            file = unit.around[1] if several_files else None
            prefix = f"{file.get('original') or file.get('id')}:".replace("\\", "/") if file else ""
            notes = (" ".join(note.split()) for note in unit.notes if note != NO_COMMENT)
            messages[unit] = Message(
                ids.claim(prefix + unit.key),
                unit.source_text(),
                "\n".join(filter(None, notes)),
                unit.limit,
                key=unit.key,
                syntax=SUBSTITUTION,
            )
        texts = [message.text for message in messages.values()]
        is_angular = 'original="ng' in self._text or any("{VAR_" in text for text in texts)
        dialect = dialect_of(texts, quotes_by_default=not is_angular)
        for unit, message in messages.items():
            messages[unit] = replace(message, dialect=dialect)
            messages[unit].check(self._text, unit.source.start)
        return messages

    def _held_around(self, unit: Unit) -> HeldLanguage:
        scopes = (self._scopes[element] for element in unit.around if element in self._scopes)
        return next(scopes, HeldLanguage(None))

    def _is_held(self, unit: Unit, target: Language) -> bool:
        return self._held_around(unit).serves(target) and not self._holds_copies

    def _pairing(self, unit: Unit, target: Language) -> Pairing:
        message = self._messages[unit]
        pieces = unit.target_text(message.pieces) if self._is_held(unit, target) else ()
        return Pairing(
            message, Held(pieces, bool(pieces) and unit.needs_review), self._source, target
        )

    def _language_edits(self, target: Language) -> Iterator[Edit]:
        for scope, held in self._scopes.items():
            is_held = held.serves(target)
            if not is_held or not find_language(scope.get(self._target_name)):
                tag = xml.with_attribute(scope.start_tag, self._target_name, target.tag)
                yield Span(scope.start, scope.content_start), tag
            # Suggestions, and the text between segments, are in the old language too.
            for element in () if is_held else scope.walk():
                if element.local == "ignorable":
                    yield from map(self._removal, element.find_all("target"))
                elif element.local in ("alt-trans", "matches"):
                    yield self._removal(element)

    def _unit_edits(
        self, unit: Unit, held: Held, keeps_text: bool, target: Language
    ) -> Iterator[Edit]:
        old, element = unit.target, unit.element
        name = old.name if old else f"{element.prefix}target"
        tag = old.start_tag if old else f"<{name}>"
        if old and old.is_self_closing:
            tag = tag.removesuffix("/>").rstrip() + ">"
        if not old and unit.source.get("xml:space"):
            tag = xml.with_attribute(tag, "xml:space", unit.source.get("xml:space"))
        if old and old.get("xml:lang") and not self._is_held(unit, target):
            tag = xml.with_attribute(tag, "xml:lang", target.tag)
        needs_review = held.needs_review if held.pieces else None
        unit_tag, tag = unit.marked(element.start_tag, tag, needs_review)
        if (earlier := self._earlier_unit(unit, held, target)) and earlier.target:
            unit_tag = _with_state(unit_tag, earlier.element)
            tag = _with_state(tag, earlier.target)
        yield Span(element.start, element.content_start), unit_tag
        if not held.pieces:
            yield from [self._removal(old)] if old else []
            return
        if old and keeps_text:
            content = old.content.of(self._text)
        else:
            cdata = markup.is_cdata(unit.source)
            content = markup.write_content(held.pieces, self._newline, cdata=cdata)
        if old:
            yield old.span, f"{tag}{content}</{name}>"
        else:
            source = unit.source
            indent = self._text[blank_from(self._text, source.start) : source.start]
            yield Span(source.end, source.end), f"{indent}{tag}{content}</{name}>"

    def _removal(self, element: Element) -> Edit:
        return Span(blank_from(self._text, element.start), element.end), ""


def _with_state(tag: str, earlier: Element) -> str:
    for name in ("approved", "state", "subState", "state-qualifier"):
        if value := earlier.get(name):
            tag = xml.with_attribute(tag, name, value)
    return tag
