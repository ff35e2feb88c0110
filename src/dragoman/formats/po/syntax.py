"""A PO file's entries as spans, and the spelling of its strings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from dragoman.counting import count
from dragoman.formats.decoding import malformed
from dragoman.segment import Span

_QUOTED = r'"(?:[^"\\\r\n]++|\\[^\r\n])*+"'
_STRING = re.compile(_QUOTED)
_PART = re.compile(
    r"\s*+(?:(?P<comment>#[^\r\n]*+)"
    r"|(?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*\d{1,3}\s*])?|domain)"
    rf"(?P<strings>(?:\s*+{_QUOTED})++))"
)
_ESCAPE = re.compile(r"((?:\\(?:[0-7]{1,3}|x[0-9a-fA-F]{1,2}))+)|\\(.)")
_LETTERS = dict(zip('abfnrtv\\"', '\a\b\f\n\r\t\v\\"', strict=True))
# A compiled catalogue parts its strings with these two.
_ESCAPES = {0: "", 4: ""} | {ord(value): f"\\{letter}" for letter, value in _LETTERS.items()}
_WIDTH = 77
_FOLLOWS = {"msgid": ("", "msgctxt"), "msgid_plural": ("msgid",), "msgstr": ("msgid",)}


@dataclass(frozen=True, slots=True)
class Field:
    """A keyword and its string."""

    keyword: str
    span: Span
    value: str


@dataclass(slots=True)
class Record:
    """An entry. One with only comments is what follows the last entry."""

    comments: list[Span] = field(default_factory=list)
    fields: dict[str, Field] = field(default_factory=dict)

    def value(self, keyword: str) -> str:
        return self.fields[keyword].value if keyword in self.fields else ""

    @property
    def translations(self) -> list[Field]:
        return [part for keyword, part in self.fields.items() if keyword.startswith("msgstr")]

    @property
    def start(self) -> int:
        """Of its first keyword."""
        return next(iter(self.fields.values())).span.start

    @property
    def key(self) -> tuple[str | None, str]:
        """What gettext looks it up by."""
        return self.value("msgctxt") if "msgctxt" in self.fields else None, self.value("msgid")

    @property
    def is_header(self) -> bool:
        return bool(self.fields) and not self.value("msgid") and "msgctxt" not in self.fields


def parse(text: str, encoding: str) -> Iterator[Record]:
    record, position = Record(), 0
    while match := _PART.match(text, position):
        count("lines", max(1, text.count('"', *match.span("strings")) // 2))
        keyword = "".join((match["keyword"] or "").split())
        if record.translations and not keyword.startswith("msgstr"):
            yield record
            record = Record()
        start, position = match.start("keyword" if keyword else "comment"), match.end()
        if keyword == "domain":
            continue
        if not _can_follow(keyword, record):
            raise malformed(text, start, f"{_expected(record)}, not {keyword or 'a comment'}")
        if keyword:
            value = _unescape(text, Span(*match.span("strings")), encoding)
            record.fields[keyword] = Field(keyword, Span(start, position), value)
        else:
            record.comments.append(Span(start, position))
    if rest := text[position:].lstrip():
        is_string = re.match(r'(?:msg[\w\[\]]+\s*)?"', rest)
        cause = "a string is not closed on its line" if is_string else _expected(record)
        raise malformed(text, len(text) - len(rest), cause)
    if record.fields and not record.translations:
        raise malformed(text, position, _expected(record))
    yield record


def _can_follow(keyword: str, record: Record) -> bool:
    last = next(reversed(record.fields), "")
    if keyword.startswith("msgstr["):
        return "msgid_plural" in record.fields and keyword == f"msgstr[{len(record.translations)}]"
    return last in _FOLLOWS.get(keyword, ("",))


def _expected(record: Record) -> str:
    if "msgid_plural" in record.fields:
        return f"expected msgstr[{len(record.translations)}]"
    needs_translation = "msgid" in record.fields and not record.translations
    return "expected msgstr" if needs_translation else "expected msgid"


def _unescape(text: str, span: Span, encoding: str) -> str:
    def meaning(match: re.Match[str]) -> str:
        if match[1]:
            numbers = (
                int(n[1:], 16) if n[0] == "x" else int(n, 8) for n in match[1].split("\\")[1:]
            )
            # gettext reads no UTF-16, so these bytes date from before the file was saved so.
            meant = "utf-8" if encoding.startswith("utf") else encoding
            return bytes(number % 256 for number in numbers).decode(meant, "replace")
        if match[2] not in _LETTERS:
            raise malformed(text, span.start, f"unknown escape \\{match[2]}")
        return _LETTERS[match[2]]

    strings = _STRING.findall(text, span.start, span.end)
    return "".join(_ESCAPE.sub(meaning, string[1:-1]) for string in strings)


def escape(value: str) -> str:
    return value.translate(_ESCAPES)


def spell(keyword: str, value: str, newline: str) -> str:
    """Wrapped much as gettext's own tools do."""
    lines: list[str] = []
    for paragraph in re.findall(r"[^\n]*\n|[^\n]+", value):
        lines.append("")
        for word in re.findall(r"[^ ]* +|[^ ]+", escape(paragraph)):
            if lines[-1] and len(lines[-1]) + len(word) > _WIDTH:
                lines.append("")
            lines[-1] += word
    if len(lines) != 1 or len(keyword) + len(lines[0]) >= _WIDTH:
        lines.insert(0, "")
    return f"{keyword} " + newline.join(f'"{line}"' for line in lines)
