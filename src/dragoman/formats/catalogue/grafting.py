"""Copying the keys and comments that only a translation has into its source's layout."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from dragoman.formats.catalogue.edits import Edit, blank_from, spliced
from dragoman.formats.decoding import line_end
from dragoman.segment import Span

C_COMMENT = r"/\*(?:[^*]++|\*(?!/))*+\*/|//[^\r\n]*+"
XML_COMMENT = r"<!--(?:[^-]++|-(?!->))*+-->"


@dataclass(frozen=True, slots=True)
class Part:
    """A key with its value."""

    name: str
    span: Span
    children: Sequence["Part"] = ()
    #: Whether commas part the children.
    commas: bool = False


@dataclass(frozen=True)
class Outline:
    text: str
    root: Part
    #: A pattern for one comment.
    comment: str
    #: Whether the lines of a value may be shifted sideways.
    shifts: bool = False

    def comments(self, start: int, end: int) -> list[re.Match[str]]:
        """Those that have lines of their own, each with the blank lines after it."""
        lines = rf"(?<![^\r\n])[ \t]*({self.comment})[ \t]*(?:[\r\n]+|\Z)"
        return list(re.compile(lines).finditer(self.text, start, end))

    def indent(self, part: Part) -> str | None:
        """None where something else is before it on its line."""
        start = blank_from(self.text, part.span.start)
        *breaks, indent = re.split(r"[\r\n]", self.text[start : part.span.start])
        return indent if breaks or not start else None


def grafted(source: Outline, output: Outline, is_foreign: Callable[[Span], bool]) -> str:
    """The source's text with the output's own comments, and the parts that `is_foreign` picks."""
    return _Graft(source, output, is_foreign).text()


class _Graft:
    def __init__(
        self, source: Outline, output: Outline, is_foreign: Callable[[Span], bool]
    ) -> None:
        self._source, self._output, self._is_foreign = source, output, is_foreign
        self._newline = line_end(source.text)
        self._known = {match[1] for match in source.comments(0, len(source.text))}

    def text(self) -> str:
        source, output = self._source, self._output
        text = spliced(source.text, self._edits(source.root, 0, output.root, 0))
        last = self._comments(output.root.span.end, len(output.text), "")
        return text.rstrip("\r\n") + self._newline + last if last else text

    def _edits(self, ours: Part, after: int, theirs: Part, theirs_after: int) -> Iterator[Edit]:
        """`after` is where the stretch begins that holds the comments above a part."""
        indent = self._source.indent(ours)
        if indent is not None and (
            added := self._comments(theirs_after, theirs.span.start, indent)
        ):
            own = self._source.comments(after, ours.span.start)
            start = own[0].start() if own else ours.span.start - len(indent)
            yield Span(start, start), added
        places = {part.name: (part, start) for part, start in _with_starts(ours)}
        extra = []
        for part, start in _with_starts(theirs):
            if part.name in places:
                yield from self._edits(*places[part.name], part, start)
            elif ours.children and self._is_foreign(part.span):
                extra.append((part, start))
        if extra:
            yield from self._appended(ours, extra)

    def _appended(self, parent: Part, parts: Sequence[tuple[Part, int]]) -> Iterator[Edit]:
        last, text = parent.children[-1], self._source.text
        end = blank_from(text, last.span.end)
        indent = self._source.indent(last)
        written = []
        for part, after in parts:
            body = self._with_line_ends(part.span.of(self._output.text).rstrip())
            if indent is None:
                written.append(f" {body}")
                continue
            if self._source.shifts:
                body = body.replace(f"\n{self._output.indent(part) or ''}", f"\n{indent}")
            above = self._comments(after, part.span.start, indent)
            written.append(self._newline + above + indent + body)
        comma = "," * parent.commas
        yield Span(end, end), comma
        trailing = re.compile(rf"[ \t]*(?:{self._source.comment})").match(text, end)
        end = trailing.end() if trailing and indent is not None else end
        yield Span(end, end), comma.join(written)

    def _comments(self, start: int, end: int, indent: str) -> str:
        found = (each for each in self._output.comments(start, end) if each[1] not in self._known)
        lines = (indent + each[0].lstrip(" \t") for each in found)
        return "".join(map(self._with_line_ends, lines))

    def _with_line_ends(self, text: str) -> str:
        return re.sub(r"\r\n|\r|\n", self._newline, text)


def _with_starts(parent: Part) -> Iterator[tuple[Part, int]]:
    start = parent.span.start
    for part in parent.children:
        yield part, start
        start = part.span.end
