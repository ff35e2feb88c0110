"""XML as a tree of spans in its own text. No entity is expanded, and nothing outside is read.

expat proves the text well formed, so that finding the tags afterwards needs only a pattern.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pyexpat import ErrorString, ExpatError, ParserCreate

from dragoman.charsets import Encoding
from dragoman.counting import count
from dragoman.errors import UsageError
from dragoman.formats.base import MAX_NESTING, Reading
from dragoman.formats.decoding import can_hold, decode, encode, malformed
from dragoman.segment import Span

MAX_ENTITY_CHARACTERS = 1000

_QUOTED = r"""(?:"[^"]*+"|'[^']*+')"""
_MARKUP = re.compile(
    rf"""<(?P<name>[^\s/>!?]++)(?:[^>"']++|{_QUOTED})*+>|(?P<close></[^>]*+>)"""
    r"|<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>"
    # A DOCTYPE ends at its bracket, and each declaration inside is then matched by itself.
    rf"""|<!(?:[^>"'\[]++|{_QUOTED})*+[>\[]""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"\s([^\s=]++)\s*+=\s*+({_QUOTED})")
_REFERENCE = re.compile(r"&(?:#x([0-9a-fA-F]+)|#0*([0-9]{1,7})|(lt|gt|amp|quot|apos));")
_NAMED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_ATTRIBUTE_ESCAPES = str.maketrans({'"': "&quot;", "'": "&apos;", "\n": "&#10;", "\t": "&#9;"})
_DECLARATION = re.compile(r"""\A(<\?xml[^>]*?encoding\s*=\s*["'])([\w.-]+)""")
_ASIDE = re.compile(r"<!\[CDATA\[(.*?)]]>|<!--.*?-->|<\?.*?\?>", re.DOTALL)
#: What XML 1.0 cannot hold in any spelling.
FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(slots=True, eq=False)
class Element:
    """An element in `source`. Its start tag ends at `content_start`."""

    source: str = field(repr=False)
    #: As written, with its prefix.
    name: str
    start: int
    content_start: int
    content_end: int
    end: int
    children: list["Element"] = field(default_factory=list, repr=False)

    @property
    def local(self) -> str:
        """The name without its prefix."""
        return self.name.rpartition(":")[2]

    @property
    def prefix(self) -> str:
        """The prefix with its colon, or nothing."""
        return self.name[: self.name.rfind(":") + 1]

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def content(self) -> Span:
        return Span(self.content_start, self.content_end)

    @property
    def is_self_closing(self) -> bool:
        return self.content_start == self.end

    @property
    def start_tag(self) -> str:
        return self.source[self.start : self.content_start]

    @property
    def end_tag(self) -> str:
        return self.source[self.content_end : self.end]

    @property
    def text(self) -> str:
        """All the character data inside, with its escapes undone."""
        return "".join(
            part.text if isinstance(part, Element) else character_data(part.of(self.source))
            for part in self.parts()
        )

    def parts(self) -> Iterator["Element | Span"]:
        """The children, and the stretches of text, CDATA and comments between them, in order."""
        position = self.content_start
        for child in self.children:
            if position < child.start:
                yield Span(position, child.start)
            yield child
            position = child.end
        if position < self.content_end:
            yield Span(position, self.content_end)

    def attribute(self, name: str) -> Span | None:
        """Where an attribute's value is, inside its quotes. `name` is as written, with a prefix."""
        for match in _ATTRIBUTE.finditer(self.source, self.start, self.content_start):
            if match[1] == name:
                return Span(match.start(2) + 1, match.end(2) - 1)
        return None

    def get(self, name: str, default: str = "") -> str:
        span = self.attribute(name)
        return default if span is None else unescape(span.of(self.source))

    def find(self, local: str) -> "Element | None":
        """The first child with this local name."""
        for child in self.children:
            if child.local == local:
                return child
        return None

    def find_all(self, local: str) -> list["Element"]:
        return [child for child in self.children if child.local == local]

    def walk(self, local: str | None = None) -> Iterator["Element"]:
        """This element and all below it in document order, or those with this local name."""
        waiting = [self]
        while waiting:
            element = waiting.pop()
            if local is None or element.local == local:
                yield element
            waiting += reversed(element.children)


def parse(text: str) -> Element:
    """The root element. Raises `UsageError`, with the line, if `text` is malformed or unsafe."""
    count("elements", text.count("<") - text.count("</"))
    _check(text)
    path = [Element(text, "", 0, 0, 0, 0)]
    for match in _MARKUP.finditer(text):
        start, end = match.span()
        if match.lastgroup == "close":
            element = path.pop()
            element.content_end, element.end = start, end
        elif match.lastgroup == "name":
            element = Element(text, match["name"], start, end, end, end)
            path[-1].children.append(element)
            if len(path) > MAX_NESTING:
                raise malformed(text, start, f"elements nest over {MAX_NESTING} deep")
            if text[end - 2] != "/":
                path.append(element)
    return path[0].children[0]


def _check(text: str) -> None:
    # The text is already decoded, so this overrides whatever encoding it declares.
    parser = ParserCreate("utf-8")

    def check_entity(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            cause = "points outside the file, which is not allowed"
        elif is_parameter or "&" in value or len(value) > MAX_ENTITY_CHARACTERS:
            cause = f"must be plain text of at most {MAX_ENTITY_CHARACTERS:,} characters"
        else:
            return
        raise UsageError(f"line {parser.CurrentLineNumber}: the entity {name} {cause}")

    parser.EntityDeclHandler = check_entity
    if "<!ENTITY" in text:
        # Having a default handler is what stops expat from expanding entities.
        parser.DefaultHandler = lambda _: None
    try:
        parser.Parse(text.encode(errors="surrogatepass"), True)
    except ExpatError as error:
        raise UsageError(f"line {error.lineno}: malformed XML: {ErrorString(error.code)}") from None


def root_name(start: bytes) -> str | None:
    """The local name of the first element in a file that starts so, whatever its encoding."""
    text = start.replace(b"\0", b"").decode("latin-1")
    text = re.sub(r"<!--.*?(?:-->|\Z)", "", text, flags=re.DOTALL)
    match = re.search(r"<(?:[\w.-]+:)?([\w.-]+)[\s/>]", text)
    return match[1] if match else None


def decode_xml(data: bytes, reading: Reading) -> tuple[str, Encoding]:
    declaration = _DECLARATION.match(data[:200].decode("latin-1"))
    return decode(data, reading, declaration[2] if declaration else None)


def encode_xml(text: str, encoding: Encoding) -> bytes:
    """Like `encode`. A change to UTF-8 is stated in the declaration, and needs no mark."""
    if can_hold(encoding, text):
        return encode(text, encoding)
    return encode(_DECLARATION.sub(r"\1UTF-8", text), Encoding())


def character_data(raw: str) -> str:
    """What a stretch with no elements says: CDATA opened, comments dropped, escapes undone."""
    if "<" not in raw:
        return unescape(raw)
    parts = _ASIDE.split(raw)
    return "".join(
        with_line_feeds(part or "") if index % 2 else unescape(part)
        for index, part in enumerate(parts)
    )


def with_line_feeds(raw: str) -> str:
    return raw.replace("\r\n", "\n").replace("\r", "\n")


def unescape(raw: str) -> str:
    """Undo character references and XML's five entities. A file's own entities stay as written."""
    return _REFERENCE.sub(_referred_to, with_line_feeds(raw))


def _referred_to(match: re.Match[str]) -> str:
    return _NAMED[match[3]] if match[3] else chr(int(match[1], 16) if match[1] else int(match[2]))


def escape(text: str) -> str:
    """Text as an element's content. Characters that XML cannot hold are dropped."""
    return FORBIDDEN.sub("", text).translate(_ESCAPES)


def escape_attribute(text: str) -> str:
    return escape(text).translate(_ATTRIBUTE_ESCAPES)


def with_attribute(start_tag: str, name: str, value: str | None) -> str:
    """A start tag with an attribute set, or removed if `value` is None. All else stays."""
    end = len(start_tag.removesuffix(">").removesuffix("/").rstrip())
    for match in _ATTRIBUTE.finditer(start_tag):
        if match[1] != name:
            continue
        if value is None:
            return start_tag[: match.start()] + start_tag[match.end() :]
        before, after = start_tag[: match.start(2) + 1], start_tag[match.end(2) - 1 :]
        return before + escape_attribute(value) + after
    if value is None:
        return start_tag
    return f'{start_tag[:end]} {name}="{escape_attribute(value)}"{start_tag[end:]}'
