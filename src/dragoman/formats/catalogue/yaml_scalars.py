"""Writing a YAML scalar in the style of the one that it replaces, where that style can hold it."""

import json
import re
from dataclasses import dataclass

from yaml import ScalarNode
from yaml.resolver import Resolver

_LINE = re.compile(r"[^\r\n]*")
_LINE_END = re.compile(r"\r\n|\r|\n")
# Control characters, and what YAML 1.1 takes for a line end though 1.2 does not.
_NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NOT_PLAIN = re.compile(r"""\A[\s\-?:,\[\]{}#&*!|>'"%@`]|\A\.\.\.|[\s:]\Z|: | #|[\t\n]""")
_FLOW_MARKS = re.compile(r"[,\[\]{}:?]")
# What YAML 1.2 or Ruby would read as something else, though PyYAML takes it for a string.
_TYPED_ELSEWHERE = re.compile(
    r"(?i:y|n|yes|no|on|off|true|false|null)|[-+.]?\d[\d.,_:eE+-]*|0o[0-7]+|:\S+"
)


def is_plain_string(value: str) -> bool:
    """Whether this, unquoted, is a string. Ruby reads `:year` as a symbol."""
    tag: str = Resolver().resolve(ScalarNode, value, (True, False))
    return tag == "tag:yaml.org,2002:str" and not value.startswith(":")


@dataclass(frozen=True, slots=True)
class Style:
    #: Its first character, or nothing for a plain scalar.
    mark: str
    in_flow: bool = False
    # For a block: its first line, its indentation, and the line feeds that end its value.
    header: str = ""
    indent: int = 0
    ending: str = ""

    def spell(self, text: str, newline: str) -> str:
        if not _NEEDS_ESCAPE.search(text):
            if self.header and (block := self._block(text, newline)):
                return block
            if not self.mark and self._can_be_plain(text):
                return text
            if self.mark == "'" and "\n" not in text:
                return "'" + text.replace("'", "''") + "'"
        spelled = json.dumps(text, ensure_ascii=False)
        comment = re.search(r"(?<!\s)\s+#.*", self.header)
        escaped = _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", spelled)
        return escaped + (comment[0] if comment else "")

    def _can_be_plain(self, text: str) -> bool:
        if not text or _NOT_PLAIN.search(text) or (self.in_flow and _FLOW_MARKS.search(text)):
            return False
        return is_plain_string(text) and not _TYPED_ELSEWHERE.fullmatch(text)

    def _block(self, text: str, newline: str) -> str | None:
        body = text.rstrip("\n")
        if text[len(body) :] != self.ending or body != body.strip() or not body or not self.indent:
            return None
        if self.mark == ">":
            if re.search(r"\n[ \t]", body):
                return None
            body = re.sub(r"\n+", "\\g<0>\n", body)
        lines = (line and " " * self.indent + line for line in body.split("\n"))
        return newline.join([self.header, *lines])


def block_style(raw: str, value: str) -> tuple[Style, int]:
    """A block scalar's style, and its length less the empty lines after it."""
    header, *lines = _LINE_END.split(raw)
    first = next((line for line in lines if line.strip(" ")), "")
    content = next((line for line in value.split("\n") if line.strip(" ")), "")
    indent = _indentation(first) - _indentation(content)
    filled = (m for m in _LINE.finditer(raw) if m[0].strip(" ") or len(m[0]) > indent)
    ending = value[len(value.rstrip("\n")) :]
    return Style(raw[0], False, header, indent, ending), max(match.end() for match in filled)


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
