"""Apple's `.strings` files: `"key" = "value";` with comments, in UTF-8 or UTF-16."""

import re

from dragoman.charsets import with_surrogates_joined
from dragoman.counting import count
from dragoman.formats.catalogue.grafting import C_COMMENT, Outline, Part
from dragoman.formats.catalogue.keyed import KeyedCatalogue, Plural, Slot
from dragoman.formats.catalogue.message import Ids, Message
from dragoman.formats.catalogue.pieces import Pieces, text_of
from dragoman.formats.decoding import malformed
from dragoman.segment import Span

#: What Xcode writes where there is no comment.
NO_COMMENT = "No comment provided by engineer."
#: A reference to a plural that is defined elsewhere.
SUBSTITUTION = re.compile(r"%(?:\d+\$)?#@\w+@|%arg\b")

_BLANK = re.compile(rf"(?:\s++|{C_COMMENT})*+")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\w$:.-][\w$/:.-]*+', re.DOTALL)
_ESCAPE = re.compile(r"\\(?:[Uu]([0-9a-fA-F]{4})|([0-7]{1,3})|(.))", re.DOTALL)
_LETTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_ESCAPES = {code: f"\\U{code:04X}" for code in range(32)} | str.maketrans(
    {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
)


class AppleStrings(KeyedCatalogue):
    suffixes = (".strings",)

    def _find(self) -> list[Slot | Plural]:
        ids = Ids()
        slots: list[Slot | Plural] = []
        self._parts: list[Part] = []
        end = 0
        while (start := self._skip(end)) < len(self.text):
            comment = _comment(self.text[end:start], is_first=not end)
            key = value = self._string(start, "a key")
            position = self._skip(key.end)
            if self.text.startswith("=", position):
                value = self._string(self._skip(position + 1), "a value")
                position = self._skip(value.end)
            if not self.text.startswith(";", position):
                expected = "an =" if value is key else "a semicolon"
                raise malformed(self.text, value.end, f"expected {expected}")
            end = position + 1
            name = _unescape(key.of(self.text))
            self._parts.append(Part(name, Span(start, end)))
            message = Message(
                ids.claim(name),
                (_unescape(value.of(self.text)),),
                comment,
                key=name,
                syntax=SUBSTITUTION,
            )
            # A key by itself is its own value.
            span, write = (Span(key.end, key.end), _assign) if value is key else (value, _spell)
            slots.append(Slot(message, span, write))
        return slots

    def _outline(self) -> Outline:
        end = self._parts[-1].span.end if self._parts else 0
        return Outline(self.text, Part("", Span(0, end), self._parts), C_COMMENT)

    def _skip(self, position: int) -> int:
        match = _BLANK.match(self.text, position)
        return match.end() if match else position

    def _string(self, start: int, what: str) -> Span:
        if match := _STRING.match(self.text, start):
            return Span(*match.span())
        is_open = self.text.startswith(('"', "/*"), start)
        cause = "a string or a comment is never closed" if is_open else f"expected {what} in quotes"
        raise malformed(self.text, start, cause)


def _comment(gap: str, is_first: bool) -> str:
    """The last comment before a key, unless it trails the entry before or stands apart."""
    count("marks", gap.count("/*") + gap.count("//"))
    comments = list(re.finditer(C_COMMENT, gap))
    if not comments:
        return ""
    last = comments[-1]
    trails = not is_first and not re.search(r"[\r\n]", gap[: last.start()])
    if trails or len(re.findall(r"\r\n|\r|\n", gap[last.end() :])) > 1:
        return ""
    comment = " ".join(last[0].strip("/*").split())
    return "" if comment == NO_COMMENT else comment


def _unescape(raw: str) -> str:
    def meaning(match: re.Match[str]) -> str:
        if match[3]:
            return _LETTERS.get(match[3], match[3])
        return chr(int(match[1], 16) if match[1] else int(match[2], 8))

    text = _ESCAPE.sub(meaning, re.sub(r"\r\n?", "\n", raw[1:-1])) if raw[0] == '"' else raw
    return with_surrogates_joined(text)


def _spell(pieces: Pieces) -> str:
    return f'"{text_of(pieces).translate(_ESCAPES)}"'


def _assign(pieces: Pieces) -> str:
    return f" = {_spell(pieces)}"
