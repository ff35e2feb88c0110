"""Where in a Markdown text the paragraphs, headings, cells and HTML blocks are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from dragoman.counting import count, count_lines
from dragoman.errors import UsageError
from dragoman.formats.base import MAX_NESTING

Kind = Literal["paragraph", "heading", "underlined", "cell", "html"]

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
# Other dialects' syntax, respelled as the CommonMark that has the same shape, line for line.
_RESPELLINGS = (
    (re.compile(r"^( {0,3})\[\^[^\]\s]+\]:[ \t]*", re.MULTILINE), r"\1-   "),
    (
        re.compile(r'^( *)(?:!!!|\?\?\?\+?)(?: ++[\w-]++)++(?: ++"(.*)")? *+$', re.MULTILINE),
        r"\1-   # \2",
    ),
    (re.compile(r"^( *):{3,}.*$|^( *)\*\[[^\]\n]+\]:.*$", re.MULTILINE), r"\1\2***"),
)
_VERBATIM = re.compile(
    r"^[ \t]*\$\$[^$\n]*\n(?:(?![ \t]*(?:```|~~~))[^$\n]+\n){0,200}?[^$\n]*\$\$[ \t]*$"
    r"|^[ \t]*\{(?:%-?|\{<) *(highlight|comment)\b.*\n"
    r"(?:(?![ \t]*(?:```|~~~)|[ \t]*\{(?:%-?|\{<) *\1).*\n)*?.*(?:end|/)\1\b.*$",
    re.MULTILINE,
)
_BEFORE_ROW = re.compile(r"(?:[ \t>]|[-+*][ \t]|\d+[.)][ \t])*")
_BEFORE_TEXT = re.compile(r"\[[ xX]\][ \t]+|\[![A-Za-z]+\][+-]?\s*|\[(?:TOC|\[_?TOC_?\])\]\Z")
_ANCHORS = re.compile(r'(?:<a (?:id|name)="[^"]*"></a>)*')
_ATTRIBUTES = re.compile(r"\{:?[ \t]*[#.][^{}\n]*\}\Z|\{:[^{}\n]*\}\Z")


@dataclass(frozen=True, slots=True)
class Block:
    kind: Kind
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Layout:
    blocks: list[Block]
    # The text with quote marks, indents and carriage returns blanked inside each block.
    shadow: str
    # What markdown-it needs to resolve reference links.
    environment: dict[str, Any]


class _CountedTokens(list[Token]):
    """The only way to stop markdown-it part way through a text."""

    def append(self, token: Token) -> None:
        count("paragraphs" if token.type == "inline" and token.content else "marks")
        super().append(token)


@cache
def _parser() -> MarkdownIt:
    # A list and its item are a level each.
    return MarkdownIt("commonmark", {"maxNesting": 2 * MAX_NESTING + 3}).enable("table")


def read_layout(text: str, start: int) -> Layout:
    count_lines(text)
    found = list(_LINE.finditer(text))
    lines = [line[1] for line in found]
    starts = [0, *accumulate(len(line[0]) for line in found)]
    body = "\n".join(line if at >= start else "" for line, at in zip(lines, starts, strict=False))
    body = _VERBATIM.sub(lambda block: re.sub(r"\S.*", "***", block[0]), body)
    for pattern, respelling in _RESPELLINGS:
        body = pattern.sub(respelling, body)
    tokens = _CountedTokens()
    environment: dict[str, Any] = {}
    _parser().block.parse(body, _parser(), environment, tokens)

    shadow = text.replace("\r\n", "\n ").replace("\r", "\n")
    blocks, position = [], 0
    parts: list[str] = []
    for kind, spans in _line_spans(tokens, lines, starts):
        for (_, end), (following, _) in pairwise(spans):
            parts += (shadow[position:end], re.sub(r"[^\n]", " ", shadow[end:following]))
            position = following
        blocks.append(_trimmed(kind, text, spans[0][0], spans[-1][1]))
    return Layout(blocks, "".join(parts) + shadow[position:], environment)


def _line_spans(
    tokens: list[Token], lines: list[str], starts: list[int]
) -> Iterator[tuple[Kind, list[tuple[int, int]]]]:
    """markdown-it gives each block's lines and content. This finds that content in those lines."""
    depth = column = 0
    for index, token in enumerate(tokens):
        if token.tag in ("blockquote", "li"):
            depth += token.nesting
        if token.map is None:
            continue
        first = token.map[0]
        if depth > MAX_NESTING:
            raise UsageError(f"line {first + 1}: lists or quotes nest over {MAX_NESTING} deep")
        if token.type == "tr_open":
            column = _BEFORE_ROW.match(lines[first]).end()  # type: ignore[union-attr]
            column = 0 if "|" in lines[first][column : column + 1] else column
        if token.type not in ("inline", "html_block") or not token.content.strip():
            continue
        parent = tokens[index - 1] if token.type == "inline" else token
        if parent.tag in ("th", "td"):
            written = token.content.replace("|", "\\|")
            at = lines[first].find(written, column)
            at = at if at >= 0 else lines[first].find(written)
            if at >= 0:
                column = at + len(written)
                yield "cell", [(starts[first] + at, starts[first] + column)]
            continue
        spans = []
        for number, content in enumerate(token.content.split("\n"), start=first):
            if (written := content.strip()) and (at := lines[number].rfind(written)) >= 0:
                spans.append((starts[number] + at, starts[number] + at + len(written)))
        kinds: dict[str, Kind] = {"html_block": "html", "paragraph_open": "paragraph"}
        if spans:
            is_underlined = parent.type == "heading_open" and not parent.markup.startswith("#")
            yield "underlined" if is_underlined else kinds.get(parent.type, "heading"), spans


def _trimmed(kind: Kind, text: str, start: int, end: int) -> Block:
    """Less a task's box, an alert's kind, a heading's anchors, and a list of attributes."""
    if kind in ("html", "cell"):
        return Block(kind, start, end)
    before = (_BEFORE_TEXT if kind == "paragraph" else _ANCHORS).match(text, start, end)
    start = before.end() if before else start
    if kind == "paragraph" and before:
        start += len(text[start:end]) - len(text[start:end].lstrip("> \t"))
    after = _ATTRIBUTES.search(text, start, end)
    if after and text[after.start() - 1] != "{":
        end = start + len(text[start : after.start()].rstrip("> \t\r\n"))
    return Block(kind, start, end)
