"""Android's string resources: strings, arrays and plurals."""

import re
from collections.abc import Iterator
from functools import partial

from dragoman.charsets import with_surrogates_joined
from dragoman.formats import xml
from dragoman.formats.catalogue import markup
from dragoman.formats.catalogue.grafting import XML_COMMENT, Outline, Part
from dragoman.formats.catalogue.keyed import Marker, Member, Plural, Slot, XmlCatalogue
from dragoman.formats.catalogue.message import Ids, Message
from dragoman.formats.catalogue.pieces import Piece, Pieces, joined
from dragoman.formats.catalogue.plurals import CATEGORIES
from dragoman.formats.decoding import malformed
from dragoman.formats.xml import Element
from dragoman.languages import find_language

_TOKEN = re.compile(r'\\u[0-9a-fA-F]{4}|\\.?|"|[ \t\r\n]+|[^\\" \t\r\n]+', re.DOTALL)
_ESCAPES = {"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n", "\t": "\\t"}
# The compiler folds runs of white space, and trims it at either end.
_NEEDS_ESCAPE = re.compile(r"""[\\'"\0-\x1f\ufffe\uffff]|[^\S \xa0\u202f]|(?<= ) """)


class AndroidStrings(XmlCatalogue):
    suffixes = (".xml",)

    @classmethod
    def recognises(cls, start: bytes) -> bool:
        # With no element in sight the file is broken or its licence is long: parsing will tell.
        return xml.root_name(start) in ("resources", None)

    def _find(self) -> list[Slot | Plural]:
        self._root = root = xml.parse(self.text)
        if root.local != "resources":
            raise malformed(self.text, root.start, "the root element is not <resources>")
        if span := root.attribute("tools:locale"):
            self.markers.append(Marker(span, find_language(span.of(self.text)), str))
        self._ids = Ids()
        return [
            item
            for element, comment in (_commented(root) if _is_translatable(root) else ())
            if _is_translatable(element)
            for item in self._resource(element, comment)
        ]

    def _outline(self) -> Outline:
        parts = [
            Part(f"{each.local} {each.get('name')} {each.get('product')}", each.span)
            for each in self._root.children
        ]
        return Outline(self.text, Part("", self._root.span, parts), XML_COMMENT)

    def _resource(self, element: Element, comment: str) -> Iterator[Slot | Plural]:
        kind = element.get("type") if element.local == "item" else element.local
        name = element.get("name")
        id_ = f"{name}@{product}" if (product := element.get("product")) else name
        comment = element.get("description") or comment
        items = [
            (item, note or comment) for item, note in _commented(element) if item.local == "item"
        ]
        if kind == "string":
            yield self._slot(element, id_, name, comment)
        elif kind == "string-array":
            for index, (item, note) in enumerate(items):
                yield self._slot(item, f"{id_}[{index}]", name, note)
        elif kind == "plurals":
            yield from self._plural(items, id_, name)

    def _plural(
        self, items: list[tuple[Element, str]], id_: str, key: str
    ) -> Iterator[Slot | Plural]:
        members: dict[str, Member] = {}
        for item, note in items:
            quantity, label = item.get("quantity"), item.attribute("quantity")
            if label is None or quantity not in CATEGORIES or quantity in members:
                cause = f"each item of {key} needs its own quantity: {', '.join(CATEGORIES)}"
                raise malformed(self.text, item.start, cause)
            slot = self._slot(item, f"{id_}:{quantity}", key, note)
            members[quantity] = Member(slot, item.span, label)
        if "other" in members and all(member.slot.is_text for member in members.values()):
            yield Plural(f"{id_}:", members, keeps_zero=False)
        else:
            yield from (member.slot for member in members.values())

    def _slot(self, element: Element, id_: str, key: str, comment: str) -> Slot:
        content = markup.read_content(element, lambda inner: inner.local == "g")
        message = Message(self._ids.claim(id_), _unescaped(content), comment, key=key)
        is_reference = re.fullmatch(r"\s*[@?][\w*+.:/-]+\s*", element.text) is not None
        is_text = _is_translatable(element) and not is_reference and not element.is_self_closing
        return Slot(message, element.content, partial(self._spell, element), is_text, is_reference)

    def _spell(self, element: Element, pieces: Pieces) -> str:
        raw = element.content.of(self.text)
        if not markup.is_well_nested(pieces):
            self.notices.append(
                f"left {element.get('name') or 'an item'} as it was: its tags cross"
            )
            return raw
        is_quoted = len(text := element.text.strip()) > 1 and text[0] == text[-1] == '"'
        escaped = _escaped(pieces, is_quoted)
        content = markup.write_content(escaped, self.newline, cdata=markup.is_cdata(element))
        # The layout around a value means nothing, so it stays.
        before, _, after = raw.partition(raw.strip(" \t\r\n") or "\0")
        return content if element.children else before + content + after


def _is_translatable(element: Element) -> bool:
    return element.get("translatable").lower() != "false"


def _commented(parent: Element) -> Iterator[tuple[Element, str]]:
    position = parent.content_start
    for child in parent.children:
        yield child, markup.comment_before(parent.source, position, child.start)
        position = child.end


def _unescaped(content: Pieces) -> Pieces:
    """What the app shows: white space is folded outside double quotes, and escapes are undone."""
    pieces: list[Piece] = []
    in_quotes = after_space = False
    for piece in content:
        for token in _TOKEN.findall(piece) if isinstance(piece, str) else [piece]:
            if token == '"':
                in_quotes = not in_quotes
            elif isinstance(token, str) and token[0] in " \t\r\n" and not in_quotes:
                after_space = bool(pieces)
            else:
                pieces += " " * after_space, _meaning(token) if isinstance(token, str) else token
                after_space = False
    return tuple(with_surrogates_joined(p) if isinstance(p, str) else p for p in joined(pieces))


def _meaning(token: str) -> str:
    if token[0] != "\\":
        return token
    return (
        chr(int(token[2:], 16))
        if len(token) == 6
        else {"n": "\n", "t": "\t"}.get(token[1:], token[1:])
    )


def _escaped(pieces: Pieces, in_quotes: bool) -> Pieces:
    def escape(match: re.Match[str]) -> str:
        return (
            " "
            if in_quotes and match[0] == " "
            else _ESCAPES.get(match[0], f"\\u{ord(match[0]):04x}")
        )

    result = [_NEEDS_ESCAPE.sub(escape, p) if isinstance(p, str) else p for p in pieces]
    if in_quotes and all(isinstance(piece, str) for piece in result):
        return joined(['"', *result, '"'])
    if in_quotes:
        # A style tag ends a quotation.
        return _escaped(pieces, in_quotes=False)
    if result and isinstance(first := result[0], str):
        result[0] = re.sub(r"\A ", r"\\u0020", re.sub(r"\A[@?]", r"\\\g<0>", first))
    if result and isinstance(last := result[-1], str):
        result[-1] = re.sub(r" \Z", r"\\u0020", last)
    return tuple(result)
