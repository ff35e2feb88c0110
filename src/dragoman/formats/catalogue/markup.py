"""The content of an XML element as a message, for Android and XLIFF."""

import re
from collections.abc import Callable, Iterator

from dragoman.counting import count
from dragoman.errors import UsageError
from dragoman.formats import xml
from dragoman.formats.catalogue.pieces import Inline, Piece, Pieces, joined
from dragoman.formats.xml import Element
from dragoman.segment import splitter

# A file's own entity, or what must be passed over so as not to find one in it.
_ENTITY = re.compile(
    r"<!\[CDATA\[.*?]]>|<!--.*?-->|<\?.*?\?>|(&(?!(?:lt|gt|amp|quot|apos);)[^#;][^;]*;)", re.DOTALL
)
_ONE_CDATA = re.compile(r"\s*(?:<!\[CDATA\[(?:(?!]]>).)*+]]>)+\s*", re.DOTALL)


def read_content(element: Element, is_opaque: Callable[[Element], bool]) -> Pieces:
    """Its text with a code for each tag. An element that `is_opaque` is one code, text and all."""
    pieces = joined(_pieces(element, is_opaque))
    tags = {piece.text for piece in pieces if isinstance(piece, Inline)}
    prose = [piece for piece in pieces if isinstance(piece, str) and ("<" in piece or "&" in piece)]
    if not tags or not prose:
        return pieces
    # Text that reads like one of the tags must not be written back as that tag.
    split = splitter(tags)
    result: list[Piece] = []
    for piece in pieces:
        if isinstance(piece, Inline):
            result.append(piece)
            continue
        for index, part in enumerate(split(piece)):
            result.append(Inline(xml.escape(part)) if index % 2 else part)
    return joined(result)


def _pieces(element: Element, is_opaque: Callable[[Element], bool]) -> Iterator[Piece]:
    count("marks", 2 * len(element.children))
    for part in element.parts():
        if not isinstance(part, Element):
            yield from _text(part.of(element.source))
        elif part.content_start == part.content_end or is_opaque(part):
            yield Inline(xml.with_line_feeds(part.span.of(element.source)))
        else:
            yield Inline(xml.with_line_feeds(part.start_tag), role="open")
            yield from _pieces(part, is_opaque)
            yield Inline(xml.with_line_feeds(part.end_tag), role="close")


def _text(raw: str) -> Iterator[Piece]:
    position = 0
    for match in _ENTITY.finditer(raw):
        if match[1]:
            count("marks")
            yield xml.character_data(raw[position : match.start()])
            yield Inline(match[1])
            position = match.end()
    yield xml.character_data(raw[position:])


def is_cdata(element: Element) -> bool:
    return bool(_ONE_CDATA.fullmatch(element.source, element.content_start, element.content_end))


def write_content(pieces: Pieces, newline: str, *, cdata: bool = False) -> str:
    spell = _in_cdata if cdata else xml.escape
    parts = (spell(piece) if isinstance(piece, str) else piece.text for piece in pieces)
    return "".join(parts).replace("\n", newline)


def _in_cdata(text: str) -> str:
    if "\r" in text:
        return xml.escape(text)
    return "<![CDATA[" + xml.FORBIDDEN.sub("", text).replace("]]>", "]]]]><![CDATA[>") + "]]>"


def is_well_nested(pieces: Pieces) -> bool:
    """Whether these tags, in this order, can be written without breaking the file."""
    tags = "".join(p.text for p in pieces if isinstance(p, Inline) and p.role != "alone")
    try:
        return not tags or bool(xml.parse("<a>" + re.sub("&[^;]*;", "", tags) + "</a>"))
    except UsageError:
        return False


def comment_before(text: str, start: int, end: int) -> str:
    """The comment that comes last in a gap between elements, unless it trails the one before."""
    gap = text[start:end].rstrip()
    opening = gap.rfind("<!--")
    if not gap.endswith("-->") or opening < 0:
        return ""
    trails = not re.search(r"[\r\n]", gap[:opening]) and re.search(r"[\r\n]", text[start:end])
    return "" if trails else " ".join(gap[opening + 4 : -3].split())
