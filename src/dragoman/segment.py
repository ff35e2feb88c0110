"""What is translated, and what it costs: the types that every stage shares."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """The characters `start` up to, but not including, `end`."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


@dataclass(frozen=True, slots=True, order=True)
class Code(Span):
    """A part of a text that must come through exactly: a placeholder, a tag, an address."""

    # Opening and closing codes nest properly, and wrap words that are translated.
    role: Literal["alone", "open", "close"] = "alone"
    # What could stand here, such as "5" for a plural form's count. Words can agree with that.
    example: str = ""


@dataclass(frozen=True, slots=True)
class Term:
    """A glossary entry that applies to a segment. One not to be translated has equal sides."""

    source: str
    target: str
    # Whether its capitals matter, as in a name or an abbreviation.
    match_case: bool = False


@dataclass(frozen=True, slots=True)
class Match:
    """A similar text from the memory."""

    source: str
    translation: str
    # From 0 to 1.
    similarity: float
    # Whether a person wrote or approved it.
    approved: bool


@dataclass(frozen=True, slots=True)
class Segment:
    """What a person would edit: a line, a message, a cell, a paragraph.

    Equal segments get the same decision, so what is only a hint takes no part in comparing them.
    """

    text: str
    # Stable within its file, so that a report can point back to it.
    id: str = field(default="", compare=False)
    # Inline codes, in order: parts of the text that must come through exactly.
    codes: tuple[Code, ...] = ()
    # What the author says about the text, such as "a button". It can change the translation.
    context: str = ""
    # Shared by the segments that are one message's plural forms.
    plural_group: str | None = field(default=None, compare=False)
    # In characters. A longer translation needs review; it is never cut.
    max_length: int | None = None
    terms: tuple[Term, ...] = ()
    # Its key and its neighbours, a line each, for engines that take context.
    hints: tuple[str, ...] = field(default=(), compare=False)
    matches: tuple[Match, ...] = field(default=(), compare=False)

    @property
    def prose(self) -> str:
        """The text with a space in the place of each code."""
        return replace_spans(self.text, [(code, " ") for code in self.codes])

    def codes_lost_in(self, translation: str) -> list[str]:
        """The codes that `translation` has more or less often than this text."""
        if not self.codes:
            return []
        codes = dict.fromkeys(code.of(self.text) for code in self.codes)
        wanted, found = (Counter(self.split_at_codes(t)[1::2]) for t in (self.text, translation))
        return [code for code in codes if wanted[code] != found[code]]

    def prose_of(self, translation: str) -> str:
        """A translation with a space in the place of each of this text's codes."""
        return " ".join(self.split_at_codes(translation)[::2])

    def split_at_codes(self, translation: str) -> list[str]:
        """A translation's prose and this text's codes in turn: the odd items are the codes."""
        if not self.codes:
            return [translation]
        return splitter({code.of(self.text) for code in self.codes})(translation)


@dataclass(frozen=True, slots=True)
class Usage:
    """What a piece of work used. A call is one text given to an engine, or one chat answer."""

    calls: int = 0
    characters: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # In the currency of the prices in the settings.
    cost: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.characters + other.characters,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cost + other.cost,
        )


def replace_spans(text: str, replacements: Iterable[tuple[Span, str]]) -> str:
    """Put new text in spans that are in order and do not overlap. All else stays."""
    parts: list[str] = []
    position = 0
    for span, new in replacements:
        parts += (text[position : span.start], new)
        position = span.end
    return "".join(parts) + text[position:]


def partners(codes: Sequence[Code]) -> dict[int, int]:
    """For each tag whose partner is among `codes`, that partner's index."""
    pairs, opened = {}, []
    for index, code in enumerate(codes):
        if code.role == "open":
            opened.append(index)
        elif code.role == "close" and opened:
            pairs[index] = opened.pop()
            pairs[pairs[index]] = index
    return pairs


def balanced(codes: Sequence[Code]) -> tuple[Code, ...]:
    """The same codes, except that a tag whose partner is not among them stands alone."""
    paired = partners(codes)
    return tuple(
        code if code.role == "alone" or index in paired else replace(code, role="alone")
        for index, code in enumerate(codes)
    )


def splitter(codes: set[str]) -> Callable[[str], list[str]]:
    """Like `re.split` on the codes, longest first, but no slower when there are thousands."""
    lengths: dict[str, list[int]] = {}
    for first, length in sorted({(code[0], len(code)) for code in codes if code}, reverse=True):
        lengths.setdefault(first, []).append(length)

    def split(text: str) -> list[str]:
        parts, done = [], 0
        for start, character in enumerate(text):
            if character in lengths and start >= done:
                tries = (text[start : start + length] for length in lengths[character])
                if code := next((code for code in tries if code in codes), None):
                    parts += [text[done:start], code]
                    done = start + len(code)
        return [*parts, text[done:]]

    return split
