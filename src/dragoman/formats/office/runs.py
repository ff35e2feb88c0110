"""Formatted text that is stored as a row of runs: joined into passages, and cut into runs again.

The plainest formatting in a passage is its base. Any other is a pair of short tags, named after
the formatting itself, so that a tag is the same wherever a translation moves it.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from dragoman.formats.passages import Passage, Piece, has_prose, pair_up, trimmed
from dragoman.formats.xml import Element
from dragoman.segment import Span

# Proofing and kerning split words into runs without changing how they look.
_UNSEEN = {
    "lang", "noProof", "rPrChange", "kern", "spacing", "w", "rtl", "cs", "bCs", "iCs", "szCs",
}  # fmt: skip
_FONT_HINT = re.compile(r'\s[\w:]*hint="\w*"|\s(?=/>)|\sxmlns:\w+="[^"]*"')
_PLAIN_TAGS = {"b": "b", "i": "i", "u": "u", "strike": "s"}


@dataclass(frozen=True, slots=True)
class Style:
    # What shows, as (name, element) pairs. Runs that agree in this are one run.
    looks: frozenset[tuple[str, str]] = frozenset()
    # The properties as the file has them.
    properties: Element | None = None

    @classmethod
    def of(cls, properties: Element | None) -> "Style":
        children = properties.children if properties else []
        looks = ((c.local, _FONT_HINT.sub("", c.span.of(c.source))) for c in children)
        seen = (look for look in looks if look[0] not in _UNSEEN and not _is_bare_font(look))
        return cls(frozenset(seen), properties)


def _is_bare_font(look: tuple[str, str]) -> bool:
    return look[0] == "rFonts" and "=" not in look[1]


@dataclass(frozen=True, slots=True)
class Atom:
    """The least part of a paragraph.

    A "break" ends a passage. "before" and "after" cannot be seen, and go to that end of a passage
    that is written again.
    """

    role: Literal["text", "alone", "open", "close", "break", "before", "after"]
    # The prose, or the name in a code's tag.
    text: str = ""
    style: Style = Style()
    # How to write it unchanged. New text has none.
    markup: tuple[str | Span, ...] = ()


def tag_name(letter: str, identity: str) -> str:
    return f"{letter}{zlib.crc32(identity.encode()) & 0xFFFFF:05x}"


class Runs:
    """A paragraph's atoms. Its pieces count atoms, not characters."""

    def __init__(self, atoms: Sequence[Atom]) -> None:
        self._atoms = list(_margins_apart(atoms))
        self.passages: list[Passage] = []
        self._bases: dict[Passage, Style] = {}
        # The formatting inside each opening code, by its position and its text.
        self._inside: dict[tuple[int, str], Style] = {}
        numbered = enumerate(self._atoms)
        for is_break, stretch in groupby(numbered, key=lambda item: item[1].role == "break"):
            pieces = trimmed(pair_up(piece for item in stretch if (piece := _piece(*item))))
            if not is_break and has_prose(pieces):
                self._add(pieces)

    def by_text(self) -> "EarlierRuns":
        return {passage.text: (self, passage) for passage in self.passages if passage.codes}

    def rewritten(
        self, translations: Sequence[str | None], earlier: "EarlierRuns"
    ) -> list[Atom] | None:
        """The atoms with a translation for each passage, or None where nothing changes."""
        atoms: list[Atom] = []
        position = 0
        for passage, translation in zip(self.passages, translations, strict=True):
            if translation and translation.strip() and translation != passage.text:
                old = self._atoms[passage.start : passage.end]
                atoms += self._atoms[position : passage.start]
                atoms += (atom for atom in old if atom.role == "before")
                runs, edited = earlier.get(translation, (self, passage))
                if passage.lacks_codes_of(edited):
                    atoms += _with_own_objects(runs._written(edited, edited.pieces), old)
                else:
                    atoms += self._written(passage, passage.arrange(translation.strip()))
                atoms += (atom for atom in old if atom.role == "after")
                position = passage.end
        return _joined(atoms + self._atoms[position:]) if position else None

    def _add(self, pieces: Sequence[Piece]) -> None:
        bases = self._plainest(pieces)
        styled: list[Piece] = []
        containers, current = [-1], ""
        for piece in pieces:
            style, name = self._atoms[piece.start].style, ""
            if piece.role == "text":
                name = _style_name(style, bases[containers[-1]])
                # The formatting of a space shows only where it is underlined.
                if not piece.text.strip() and name != current and "u" not in dict(style.looks):
                    name = ""
            if name != current and current:
                styled.append(Piece(piece.start, piece.start, f"</{current}>", "close", "style"))
            if name != current and name:
                styled.append(Piece(piece.start, piece.start, f"<{name}>", "open", "style"))
                self._inside[piece.start, f"<{name}>"] = style
            current = name
            if piece.role == "open":
                containers.append(piece.start)
                self._inside[piece.start, piece.text] = bases[piece.start]
            elif piece.role == "close":
                containers.pop()
            styled.append(piece)
        if current:
            styled.append(Piece(styled[-1].end, styled[-1].end, f"</{current}>", "close", "style"))
        self.passages.append(Passage(styled))
        self._bases[self.passages[-1]] = bases[-1]

    def _plainest(self, pieces: Sequence[Piece]) -> dict[int, Style]:
        """The base formatting inside each container, such as a link, and outside them all (-1)."""
        found: dict[int, list[Style]] = {-1: []}
        containers = [-1]
        for piece in pieces:
            if piece.role == "open":
                containers.append(piece.start)
                found[piece.start] = []
            elif piece.role == "close":
                containers.pop()
            elif piece.role == "text" and not piece.text.isspace():
                found[containers[-1]].append(self._atoms[piece.start].style)
        return {
            container: min(styles, key=lambda s: (len(s.looks), sorted(s.looks)), default=Style())
            for container, styles in found.items()
        }

    def _written(self, passage: Passage, pieces: Sequence[Piece]) -> Iterator[Atom]:
        styles, used = [self._bases[passage]], [False]
        for piece in [*pieces, Piece(0, 0, "", "close", "style")]:
            if piece.role == "text":
                used[-1] = used[-1] or not piece.text.isspace()
                yield Atom("text", piece.text, styles[-1])
                continue
            if piece.role == "open":
                styles.append(self._inside[piece.start, piece.text])
                used.append(piece.name == "style")
            elif piece.role == "close":
                style = styles.pop()
                # An empty run keeps the base known when all the words are in other formatting.
                if not used.pop():
                    yield Atom("text", "", style)
            if piece.name != "style":
                yield self._atoms[piece.start]


# An output's passages that have markup, by their text.
EarlierRuns = Mapping[str, tuple[Runs, Passage]]


def _with_own_objects(edited: Iterable[Atom], own: Sequence[Atom]) -> Iterator[Atom]:
    """A person's formatting can be kept. A link or picture that they added is in their file."""
    objects = {(atom.role, atom.text): atom for atom in own}
    for atom in edited:
        if atom.role == "text":
            yield atom
        elif (atom.role, atom.text) in objects:
            yield objects[atom.role, atom.text]
        elif atom.text == "br":
            yield Atom("text", "\n")


def _joined(atoms: Iterable[Atom]) -> list[Atom]:
    """New text in one style is one run."""
    joined: list[Atom] = []
    for atom in atoms:
        is_new = joined and not atom.markup and not joined[-1].markup
        if is_new and atom.style.looks == joined[-1].style.looks:
            atom = replace(atom, text=joined.pop().text + atom.text)
        joined.append(atom)
    return joined


def _margins_apart(atoms: Sequence[Atom]) -> Iterator[Atom]:
    for atom in atoms:
        words = atom.text.strip()
        if atom.role != "text" or words in ("", atom.text):
            yield atom
            continue
        parts = atom.text.partition(words)
        yield from (replace(atom, text=part, markup=()) for part in parts if part)


def _piece(index: int, atom: Atom) -> Piece | None:
    if atom.role == "text":
        return Piece(index, index + 1, atom.text)
    if atom.role == "alone":
        habit: Literal["", "loose"] = "loose" if atom.text == "br" else ""
        return Piece(index, index + 1, f"<{atom.text}/>", "alone", habit=habit)
    if atom.role == "open":
        return Piece(index, index + 1, f"<{atom.text}>", "open", atom.text)
    if atom.role == "close":
        return Piece(index, index + 1, f"</{atom.text}>", "close", atom.text)
    return None


def _style_name(style: Style, base: Style) -> str:
    if style.looks == base.looks:
        return ""
    (name, element), *others = sorted(style.looks ^ base.looks)
    is_usual = "=" not in element or '"single"' in element
    if not others and name in _PLAIN_TAGS and is_usual:
        return _PLAIN_TAGS[name]
    return tag_name("f", repr(sorted(style.looks)))
