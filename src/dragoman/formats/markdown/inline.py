"""Markdown's inline markup as pieces, by markdown-it's own rules with their positions noted.

Emphasis and links show in a segment as the HTML that they stand for: `*` cannot say whether it
opens or closes, and engines know how to carry tags.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from dragoman.counting import count
from dragoman.formats.html.text import SPACES, prose_pieces
from dragoman.formats.html.vocabulary import TEMPLATE
from dragoman.formats.passages import Piece

Rule = Callable[[StateInline, bool], bool]

_MATH = r"\$\$[^$]+\$\$|\$(?![\s\d{.,;:)\]'\"])[^$\n]+(?<![\s\\])\$(?!\d)"
_TEMPLATE = re.compile(TEMPLATE)
# Footnote references, wiki links, formulas, emoji by name, and lists of attributes.
_VERBATIM = re.compile(
    rf"\[\^[^\]\[\s]+\](?!\()|\[\[[^\]\[\n]+\]\](?![(\[])|{_MATH}|(?<![\w:]):[a-z+][a-z0-9_+-]*:(?!\w)"
    r"|(?<=[)\]])\{:?\s*+[#.\w][^{}\n=.#]*+[=.#][^{}\n]*+\}"
)
_ADDRESS = re.compile(r"(?:https?://|\bwww\.)[!#-'+-;=?-Z^_a-z~]*[#$%&+/-9=@-Za-z-]")
_TITLE = re.compile(r"""\s(?:"((?:\\.|[^"\\])*+)"|'((?:\\.|[^'\\])*+)')\s*\)\Z""", re.DOTALL)
# markdown-it tries its rules at each of these.
_MARKS = "\n!#$%&*+-:<=>@[\\]^_`{}~"
_EMPHASIS = {"em": "em", "strong": "strong", "s": "del"}


@dataclass(frozen=True, slots=True)
class Embedded:
    """Something that the HTML scanner reads: a tag, a comment or a template's tag."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Link:
    """A link or an image."""

    is_image: bool
    destination: str
    start: int
    # Where the `]` after its text is.
    text_end: int
    end: int
    title: tuple[int, int] | None
    is_reference: bool

    @property
    def text_start(self) -> int:
        return self.start + 1 + self.is_image

    @property
    def is_named_by_text(self) -> bool:
        """Whether it is `[text]` or `[text][]`, which finds its definition by that text."""
        return self.is_reference and self.end - self.text_end in (1, 3)


def read_inline(
    source: str, start: int, end: int, environment: dict[str, Any]
) -> Iterator[Piece | Embedded | Link]:
    """A link comes just before its first piece."""
    count("marks", sum(source.count(mark, start, end) for mark in _MARKS))
    tokens: list[Token] = []
    _parser().inline.parse(source[start:end], _parser(), environment, tokens)
    position = start
    links: list[Link] = []
    for token in tokens:
        if token.type == "link_close" and token.markup != "autolink":
            first, last = links[-1].text_end, links[-1].end
        elif "span" in token.meta and token.type != "text":
            first, last = (start + offset for offset in token.meta["span"])
            # Two characters make strong emphasis, and its token is the inner one.
            first -= token.type == "strong_open"
            last += token.type == "strong_close"
        else:
            continue
        if token.type == "hardbreak":
            first = position + len(source[position:first].rstrip(" "))
        yield from _prose(source, position, first)
        position = max(position, last)
        if token.type == "image" or (token.type == "link_open" and token.markup != "autolink"):
            link = _link(token, source, first, start + token.meta["text_end"], last)
            yield link
            yield _link_piece(link)
            if not link.is_image:
                links.append(link)
                position = link.text_start
        elif token.type == "link_close":
            yield Piece(first, last, "</a>", "close", _link_piece(links.pop()).name)
        elif token.type in ("html_inline", "template"):
            yield Embedded(first, last)
        elif token.type == "hardbreak":
            yield Piece(first, last, "<br>", "alone", "hardbreak", "loose")
        elif name := _EMPHASIS.get(token.tag):
            opens = token.nesting > 0
            tag = f"<{name}>" if opens else f"</{name}>"
            yield Piece(first, last, tag, "open" if opens else "close", f"*{name}")
        else:
            yield Piece(first, last, SPACES.sub(" ", source[first:last]), "alone")
    yield from _prose(source, position, end)


def _prose(source: str, start: int, end: int) -> Iterator[Piece]:
    for address in _ADDRESS.finditer(source, start, end):
        count("marks")
        yield from prose_pieces(source, start, address.start(), unescapeAll)
        yield Piece(*address.span(), address[0], "alone")
        start = address.end()
    yield from prose_pieces(source, start, end, unescapeAll)


def _link(token: Token, source: str, start: int, text_end: int, end: int) -> Link:
    title = _TITLE.search(source, text_end, end) if token.attrs.get("title") else None
    destination = str(token.attrs.get("href") or token.attrs.get("src") or "")
    span = title.span(title.lastindex or 0) if title else None
    return Link(
        token.type == "image", destination, start, text_end, end, span, source[end - 1] == "]"
    )


def _link_piece(link: Link) -> Piece:
    destination = link.destination[:200]
    if link.is_image:
        return Piece(link.start, link.end, f'<img src="{destination}">', "alone")
    tag = f'<a href="{destination}">'
    return Piece(
        link.start, link.text_start, tag, "open", tag, "fixed" if link.is_reference else "apart"
    )


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("strikethrough")
    # Nothing is rendered here, so a link is a link whatever its scheme.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    rules = parser.inline.ruler
    for name, rule in {
        "newline": rules_inline.newline,
        "escape": rules_inline.escape,
        "backticks": rules_inline.backtick,
        "strikethrough": rules_inline.strikethrough.tokenize,
        "emphasis": rules_inline.emphasis.tokenize,
        "link": rules_inline.link,
        "image": rules_inline.image,
        "autolink": rules_inline.autolink,
        "html_inline": rules_inline.html_inline,
    }.items():
        rules.at(name, _noting_positions(rule))
    rules.after("text", "template", _noting_positions(_matching(_TEMPLATE, "template")))
    rules.after("text", "verbatim", _noting_positions(_matching(_VERBATIM, "verbatim")))
    parser.inline.ruler2.disable("fragments_join")
    return parser


def _matching(pattern: re.Pattern[str], kind: str) -> Rule:
    def rule(state: StateInline, silent: bool) -> bool:
        found = pattern.match(state.src, state.pos, state.posMax)
        if found and not silent:
            state.push(kind, "", 0)
        state.pos = found.end() if found else state.pos
        return bool(found)

    return rule


def _noting_positions(rule: Rule) -> Rule:
    def noting(state: StateInline, silent: bool) -> bool:
        start, had = state.pos, len(state.tokens) + bool(state.pending)
        if not rule(state, silent):
            return False
        made = [] if silent else state.tokens[had:]
        if made and made[0].type == "text":
            # Marks of emphasis, which become tags once they are paired.
            for token in made:
                token.meta["span"] = (start, start := start + len(token.content))
        elif made and made[0].type not in ("softbreak", "text_special"):
            made[0].meta["span"] = (start, state.pos)
            if made[0].type in ("link_open", "image") and made[0].markup != "autolink":
                bracket = start + (made[0].type == "image")
                made[0].meta["text_end"] = state.md.helpers.parseLinkLabel(state, bracket)
        elif not silent and state.tokens and state.tokens[-1].type == "hardbreak":
            # The spaces before it were all the pending text, and have been dropped.
            state.tokens[-1].meta.setdefault("span", (start, state.pos))
        return True

    return noting
