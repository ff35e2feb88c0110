"""Writing a text and its codes in a service's markup, and reading them back from its answer.

The service never sees a user's own tags, only numbered ones, so what it does to attributes or to
markup that is not well formed cannot matter.
"""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

from dragoman.segment import Code, Span, balanced, replace_spans

# XML cannot hold these, and either parser would read a line break or a tab as a space.
_FRAGILE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]+")
_TAG = re.compile(r"<(/?)(span|[gx])\b([^<>]*)>", re.IGNORECASE)
_NUMBER = re.compile(r"""\bid\s*=\s*["']?(\d{1,6})""", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")
_LONGEST_SHOWN = 30


@dataclass(frozen=True, slots=True)
class Markup:
    """A service's tags, as templates of a number."""

    opening: str
    closing: str
    # Around text that the service must leave alone. `{text}` is shown so that words can agree.
    kept: str


class Marked:
    """One text as it is sent."""

    def __init__(self, text: str, codes: Sequence[Code], markup: Markup) -> None:
        # By number: what stands for the opening tag and for the closing one. None: it is alone.
        self._originals: dict[int, tuple[str, str | None]] = {}
        opened: list[int] = []
        parts, position = [], 0
        for code in balanced(_with_fragile(text, codes)):
            parts.append(html.escape(text[position : code.start], quote=False))
            position, number = code.end, len(self._originals) + 1
            if code.role == "close":
                number = opened.pop()
                self._originals[number] = self._originals[number][0], code.of(text)
                parts.append(markup.closing)
                continue
            self._originals[number] = code.of(text), None
            if code.role == "open":
                opened.append(number)
                parts.append(markup.opening.format(number))
            else:
                parts.append(markup.kept.format(number, text=_shown(code, text, number)))
        self.text = "".join(parts) + html.escape(text[position:], quote=False)

    def restore(self, answer: str) -> str | None:
        """The answer as plain text with the codes in it, or None if one is lost or repeated."""
        parts: list[str] = []
        # Each open element's number, or None for one that stands for no code.
        opened: list[int | None] = []
        seen: set[int] = set()
        position = 0
        for tag in _TAG.finditer(answer):
            if not self._is_kept(opened):
                parts.append(_unescaped(answer[position : tag.start()]))
            position = tag.end()
            if not tag[1]:
                found = _NUMBER.search(tag[3])
                if not found or (number := int(found[1])) not in self._originals:
                    return None
                if number in seen and self._originals[number][1] is None:
                    return None
                # A service repeats a pair whose words it has parted. The first part keeps it.
                opened.append(None if number in seen else number)
                parts.append("" if number in seen else self._originals[number][0])
                seen.add(number)
            if tag[1] or tag[3].endswith("/"):
                if not opened:
                    return None
                if closed := opened.pop():
                    parts.append(self._originals[closed][1] or "")
        if opened or len(seen) != len(self._originals):
            return None
        return "".join(parts) + _unescaped(answer[position:])

    def _is_kept(self, opened: list[int | None]) -> bool:
        return bool(opened and opened[-1] and self._originals[opened[-1]][1] is None)


def _shown(code: Code, text: str, number: int) -> str:
    """A short name or placeholder helps the grammar. The rest would only be billed."""
    own = code.example or code.of(text)
    is_plain = len(own) <= _LONGEST_SHOWN and own.isprintable() and not set(own) & set("<>&")
    return own if is_plain else f"X{number}"


def _unescaped(prose: str) -> str:
    # `html.unescape` alone would also read "&copy=1", which has no semicolon, as ©.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), prose)


def _with_fragile(text: str, codes: Sequence[Code]) -> list[Code]:
    prose = replace_spans(text, [(Span(c.start, c.end), " " * (c.end - c.start)) for c in codes])
    fragile = (Code(*match.span()) for match in _FRAGILE.finditer(prose))
    return sorted([*codes, *fragile], key=lambda code: code.start)
