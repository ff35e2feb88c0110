"""Apple's `.stringsdict` files: a property list of format strings, and the plurals in them."""

from collections.abc import Iterator
from functools import partial

from dragoman.formats import xml
from dragoman.formats.catalogue.grafting import XML_COMMENT, Outline, Part
from dragoman.formats.catalogue.keyed import Member, Plural, Slot, XmlCatalogue
from dragoman.formats.catalogue.message import Ids, Message
from dragoman.formats.catalogue.pieces import Pieces, text_of
from dragoman.formats.catalogue.plurals import CATEGORIES
from dragoman.formats.decoding import malformed
from dragoman.formats.strings import SUBSTITUTION
from dragoman.formats.xml import Element
from dragoman.segment import Span

_FORMAT_KEY = "NSStringLocalizedFormatKey"
_NOT_TEXT = ("NSStringFormatSpecTypeKey", "NSStringFormatValueTypeKey")


class StringsDictionary(XmlCatalogue):
    """A format string's id is its key, and a form's is `key.variable:one`."""

    suffixes = (".stringsdict",)

    def _find(self) -> list[Slot | Plural]:
        root = xml.parse(self.text)
        top = root.find("dict") if root.local == "plist" else None
        if top is None:
            raise malformed(self.text, root.start, "expected a <plist> that holds a <dict>")
        self._top, self._ids = top, Ids()
        return list(self._walk(top, ""))

    def _outline(self) -> Outline:
        parts = [Part(key.text, Span(key.start, value.end)) for key, value in _pairs(self._top)]
        return Outline(self.text, Part("", self._top.span, parts), XML_COMMENT)

    def _walk(self, table: Element, path: str) -> Iterator[Slot | Plural]:
        forms: dict[str, Member] = {}
        for key, value in _pairs(table):
            name = key.text
            below = f"{path}.{name}" if path else name
            if value.local == "dict":
                yield from self._walk(value, below)
            elif value.local != "string" or name in _NOT_TEXT:
                continue
            elif path and name in CATEGORIES and name not in forms:
                slot = self._slot(value, f"{path}:{name}")
                forms[name] = Member(slot, Span(key.start, value.end), key.content)
            else:
                yield self._slot(value, path if name == _FORMAT_KEY else below)
        if "other" in forms and all(member.slot.is_text for member in forms.values()):
            yield Plural(f"{path}:", forms)
        else:
            yield from (member.slot for member in forms.values())

    def _slot(self, string: Element, id_: str) -> Slot:
        message = Message(self._ids.claim(id_), (string.text,), syntax=SUBSTITUTION)
        spell = partial(_spell, self.newline)
        return Slot(message, string.content, spell, is_text=not string.is_self_closing)


def _pairs(table: Element) -> Iterator[tuple[Element, Element]]:
    for key, value in zip(table.children[::2], [*table.children[1::2], None], strict=False):
        if key.local != "key" or value is None or value.local == "key":
            raise malformed(table.source, key.start, "expected a <key> and then its value")
        yield key, value


def _spell(newline: str, pieces: Pieces) -> str:
    return xml.escape(text_of(pieces)).replace("\n", newline)
