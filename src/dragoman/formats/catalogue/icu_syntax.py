"""Reading and quoting ICU MessageFormat."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from dragoman.counting import count
from dragoman.formats.base import MAX_NESTING
from dragoman.formats.catalogue.pieces import Inline, Piece, Pieces, joined, text_of

#: Each level multiplies the sentences by the number of the target's forms.
MAX_NESTED_PLURALS = 4
COUNT = Inline("#", "syntax")

_CHOICE = re.compile(
    r"\{\s*([\w.-]+)\s*,\s*(plural|selectordinal|select)\s*,(?:\s*offset\s*:\s*(\d{1,9}))?"
)
_TYPED = re.compile(r"\{\s*\w+\s*,\s*(?:number|date|time|spellout|ordinal|duration)\s*[,}]")
# Doubled braces are not ICU, but Angular and others put them inside its branches.
_ARGUMENT = re.compile(r"\{\{[^{}]*\}\}|\{\s*[\w.-]+\s*(?:,[^{}]*)?\}")
_SELECTOR = re.compile(r"(\s*)([^\s{}]+)(\s*)\{")
_END = re.compile(r"(\s*)\}")
_QUOTED = re.compile(r"'((?:[^']|'')*+)'?")
_ELISION = re.compile(r"(?<=[^\W\d])'\Z")
_PLAIN = re.compile(r"[^{}#'\0]+")
# A run of special characters and apostrophes is quoted as one, or its quotes would pair up.
_NEEDS_QUOTES = {
    False: re.compile(r"[{}](?:\w*[{}]|')*|'+"),
    True: re.compile(r"[{}#](?:\w*[{}#]|')*|'+"),
}
# Readers that know no quoting have no way to show a brace, and take a number sign as it is.
_LOOK_ALIKES = str.maketrans("{}", "｛｝")


class IcuError(ValueError):
    """The message is not ICU."""


@dataclass(frozen=True, slots=True)
class Dialect:
    """How a file's messages treat apostrophes."""

    # Flutter by default, and Angular, take an apostrophe as it is.
    quotes: bool = True
    # Whether the file doubles even those that ICU would let stand alone.
    doubles: bool = False


@dataclass(frozen=True, slots=True)
class Branch:
    selector: str
    nodes: "Nodes"
    # The white space before the selector, and after it.
    lead: str
    gap: str


@dataclass(frozen=True, slots=True)
class Choice:
    """A plural, select or selectordinal argument."""

    name: str
    kind: str
    offset: int
    # As written, from the opening brace up to the first branch.
    head: str
    branches: dict[str, Branch]
    tail: str


Nodes = tuple[Piece | Choice, ...]


def has_choice(text: str) -> bool:
    return "{" in text and bool(_CHOICE.search(text))


def dialect_of(texts: Iterable[str], *, quotes_by_default: bool = True) -> Dialect | None:
    """How a file with these messages is read, or None if nothing shows that they are ICU."""
    texts = list(texts)
    doubles = any("''" in text for text in texts)
    if not quotes_by_default:
        return Dialect(doubles or any("'{'" in text or "'}'" in text for text in texts), doubles)
    is_icu = any(has_choice(text) or _TYPED.search(text) for text in texts)
    return Dialect(doubles=doubles) if is_icu else None


def parse(pieces: Pieces, dialect: Dialect) -> Nodes:
    parser = _Parser(pieces, dialect)
    nodes = parser.message([])
    if parser.position < len(parser.text):
        raise IcuError("a } closes nothing")
    return nodes


class _Parser:
    def __init__(self, pieces: Pieces, dialect: Dialect) -> None:
        # Markup may hold braces, so each code stands in the text as one NUL.
        self.text = "".join(piece if isinstance(piece, str) else "\0" for piece in pieces)
        self.position = 0
        self._quotes = dialect.quotes
        self._codes: dict[int, Inline] = {}
        position = 0
        for piece in pieces:
            if isinstance(piece, Inline):
                self._codes[position] = piece
            position += len(piece) if isinstance(piece, str) else 1

    def message(self, within: list[str]) -> Nodes:
        if len(within) > MAX_NESTING:
            raise IcuError(f"branches nest over {MAX_NESTING} deep")
        if len(within) - within.count("select") > MAX_NESTED_PLURALS:
            raise IcuError(f"plurals nest over {MAX_NESTED_PLURALS} deep")
        nodes: list[Piece | Choice] = []
        while self.position < len(self.text) and self.text[self.position] != "}":
            nodes += self._next(within)
        return tuple(nodes)

    def _next(self, within: list[str]) -> Nodes:
        if match := self._take(_PLAIN):
            return (match[0],)
        if match := self._take(_CHOICE):
            return (self._choice(match, within),)
        count("marks")
        start = self.position
        character, following = self.text[start], self.text[start + 1 : start + 2]
        if character == "{":
            if not (match := self._take(_ARGUMENT)) or "\0" in match[0]:
                raise IcuError("a { starts no argument")
            return (Inline(match[0], "syntax"),)
        if character == "'" and self._quotes:
            if following == "'":
                self.position += 2
                return ("'",)
            special = "{}#" if within and within[-1] != "select" else "{}"
            if following and following in special and (match := self._take(_QUOTED)):
                quoted = (self._codes.get(at, self.text[at]) for at in range(*match.span(1)))
                return tuple(
                    p.replace("''", "'") if isinstance(p, str) else p for p in joined(quoted)
                )
        self.position += 1
        if character == "#" and any(kind != "select" for kind in within):
            return (COUNT,)
        return (self._codes.get(start, character),)

    def _choice(self, head: re.Match[str], within: list[str]) -> Choice:
        name, kind = head[1], head[2]
        branches = {}
        while match := self._take(_SELECTOR):
            count("marks")
            if match[2] in branches:
                raise IcuError(f"{name} has two branches called {match[2]}")
            nodes = self.message([*within, kind])
            if not self._take(_END):
                raise IcuError(f"the branch {match[2]} is never closed")
            branches[match[2]] = Branch(match[2], nodes, match[1], match[3])
        end = self._take(_END)
        if not end or not branches:
            raise IcuError(f"the {kind} on {name} needs branches in braces, and then a }}")
        return Choice(name, kind, int(head[3] or 0), head[0], branches, end[1])

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match


def quoted(pieces: Iterable[Piece], dialect: Dialect, *, in_plural: bool, is_last: bool) -> Pieces:
    """ICU's spelling of a text. `is_last`: nothing follows it in the message."""
    runs = [
        (is_text, tuple(run))
        for is_text, run in groupby(pieces, key=lambda p: isinstance(p, str) or p.kind == "text")
    ]
    result: list[Piece] = []
    for number, (is_text, run) in enumerate(runs, start=1):
        if is_text:
            result.append(_quote(text_of(run), dialect, in_plural, is_last and number == len(runs)))
            continue
        # Some readers of such a file do quote, and in l'{name} they would lose the argument.
        if not dialect.quotes and result and text_of(run).startswith("{"):
            result[-1] = _ELISION.sub("’", text_of(result[-1:]))
        result += run
    return tuple(result)


def _quote(text: str, dialect: Dialect, in_plural: bool, is_last: bool) -> str:
    def spell(match: re.Match[str]) -> str:
        run, following = match[0], text[match.end() : match.end() + 1]
        doubled = run.replace("'", "''")
        if not dialect.quotes:
            return run.translate(_LOOK_ALIKES)
        if run[0] != "'":
            return f"'{doubled}'"
        is_plain = len(run) == 1 and (following not in "{}#|<>" if following else is_last)
        return run if is_plain and not dialect.doubles else doubled

    return _NEEDS_QUOTES[in_plural].sub(spell, text)
