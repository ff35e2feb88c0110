"""A message's text as prose and inline codes in turn, which is easier to rearrange than spans."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from dragoman.counting import count
from dragoman.segment import Code, balanced


@dataclass(frozen=True, slots=True)
class Inline:
    """A part of a message that is not translated."""

    text: str
    # How it is written: "markup" as it is; "syntax" with the file's escapes but not ICU's;
    # "text" with both, like the prose around it.
    kind: Literal["markup", "syntax", "text"] = "markup"
    role: Literal["alone", "open", "close"] = "alone"
    example: str = ""


Piece = str | Inline
Pieces = tuple[Piece, ...]


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join([piece if isinstance(piece, str) else piece.text for piece in pieces])


def joined(pieces: Iterable[Piece]) -> Pieces:
    """The same text with each run of prose in one piece."""
    if len(kept := tuple(filter(None, pieces))) < 2:
        return kept
    result: list[Piece] = []
    for is_prose, run in groupby(kept, key=lambda piece: isinstance(piece, str)):
        same = list(run)
        result += [text_of(same)] if is_prose else same
    return tuple(result)


def marked(pieces: Pieces, pattern: re.Pattern[str]) -> Pieces:
    """Make a code of each match in the prose."""
    result: list[Piece] = []
    for piece in pieces:
        if not isinstance(piece, str):
            result.append(piece)
            continue
        position = 0
        for match in pattern.finditer(piece):
            count("marks")
            result += piece[position : match.start()], Inline(match[0], "text")
            position = match.end()
        result.append(piece[position:])
    return tuple(filter(None, result))


def codes_of(pieces: Pieces) -> tuple[Code, ...]:
    """Where the codes are in the text. A tag whose partner is elsewhere stands alone."""
    codes, position = [], 0
    for piece in pieces:
        end = position + len(text_of([piece]))
        if isinstance(piece, Inline):
            codes.append(Code(position, end, piece.role, piece.example))
        position = end
    return balanced(codes) if codes else ()
