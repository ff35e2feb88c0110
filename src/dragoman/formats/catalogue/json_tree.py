"""JSON as a tree of spans. Comments and trailing commas, which many tools allow, are accepted."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from dragoman.charsets import is_encodable
from dragoman.counting import count
from dragoman.errors import UsageError
from dragoman.formats.base import MAX_NESTING
from dragoman.formats.decoding import malformed
from dragoman.segment import Span

_BLANK = re.compile(r"(?:[ \t\r\n]++|//[^\r\n]*+|/\*.*?\*/)*+", re.DOTALL)
_BLANK_STARTS = tuple(" \n\t\r/")
_STRING = re.compile(r'"(?:[^"\\\r\n]++|\\.)*+"')
_LITERAL = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")


@dataclass(slots=True)
class Node:
    """A value. YAML is read into these too."""

    kind: Literal["object", "array", "string", "other"]
    span: Span
    #: A string's text, or any other scalar as written.
    value: str = ""
    key: "Node | None" = None
    children: list["Node"] = field(default_factory=list)
    #: The comment just above it.
    comment: str = ""

    @property
    def name(self) -> str:
        return self.key.value if self.key else ""

    def get(self, name: str) -> "Node | None":
        for child in self.children:
            if child.key and child.key.value == name:
                return child
        return None

    def text(self, name: str) -> str:
        child = self.get(name)
        return child.value if child else ""

    def members(self, name: str) -> list["Node"]:
        child = self.get(name)
        return child.children if child and child.kind == "object" else []

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)


def parse(text: str) -> Node:
    parser = _Parser(text)
    parser.skip()
    root = parser.value(0)
    parser.skip()
    if parser.position < len(text):
        raise parser.error("there is more after the end of the JSON")
    return root


def spell(value: str, *, ascii_only: bool = False) -> str:
    return json.dumps(value, ensure_ascii=ascii_only)


def is_ascii_only(text: str) -> bool:
    """Whether the file shows that its writer escapes all that is not ASCII."""
    return text.isascii() and bool(re.search(r"\\u(?!00[0-7]|202[89])", text))


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self.position = text, 0

    def error(self, cause: str) -> UsageError:
        if self.position >= len(self._text):
            cause = "the file ends too early"
        return malformed(self._text, self.position, f"malformed JSON: {cause}")

    def skip(self) -> str:
        """Pass white space, and give the comments in it that are on lines of their own."""
        if not self._text.startswith(_BLANK_STARTS, self.position):
            return ""
        blank = self._take(_BLANK) or ""
        if "/" not in blank:
            return ""
        lines = (line.strip(" \t/*") for line in blank.splitlines()[1:])
        return " ".join(filter(None, lines))

    def value(self, depth: int) -> Node:
        count("values")
        start = self.position
        if self._text.startswith('"', start):
            return self._string()
        if self._text.startswith(("{", "["), start):
            return self._container(depth + 1)
        if literal := self._take(_LITERAL):
            return Node("other", Span(start, self.position), literal)
        raise self.error("expected a value")

    def _string(self) -> Node:
        start = self.position
        if not (raw := self._take(_STRING)):
            raise self.error("a string is not closed on its line")
        try:
            value = raw[1:-1] if "\\" not in raw and raw.isprintable() else json.loads(raw)
        except json.JSONDecodeError as error:
            raise self.error(f"{error.msg.removesuffix(' at').lower()} in a string") from None
        if not is_encodable(value):
            raise self.error("a string holds half of a surrogate pair")
        return Node("string", Span(start, self.position), value)

    def _container(self, depth: int) -> Node:
        start = self.position
        if depth > MAX_NESTING:
            raise malformed(self._text, start, f"values nest over {MAX_NESTING} deep")
        is_object = self._text[start] == "{"
        closing = "}" if is_object else "]"
        self.position += 1
        children = []
        comment = self.skip()
        while not self._accept(closing):
            key = self._key() if is_object else None
            child = self.value(depth)
            child.key, child.comment = key, comment
            children.append(child)
            self.skip()
            if not self._accept(",") and not self._text.startswith(closing, self.position):
                raise self.error(f"expected a comma or {closing}")
            comment = self.skip()
        return Node(
            "object" if is_object else "array", Span(start, self.position), children=children
        )

    def _key(self) -> Node:
        if not self._text.startswith('"', self.position):
            raise self.error("expected a key in double quotes")
        key = self._string()
        self.skip()
        if not self._accept(":"):
            raise self.error("expected a colon")
        self.skip()
        return key

    def _accept(self, character: str) -> bool:
        found = self._text.startswith(character, self.position)
        self.position += found
        return found

    def _take(self, pattern: re.Pattern[str]) -> str | None:
        if not (match := pattern.match(self._text, self.position)):
            return None
        self.position = match.end()
        return match[0]
