"""What SRT and WebVTT share: a cue's lines as speakers' turns, and a turn back as lines."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from dragoman.counting import count, count_lines
from dragoman.formats.html.text import one_line, prose_pieces
from dragoman.formats.passages import Copy, Passage, Piece, has_prose, pair_up, trimmed
from dragoman.segment import Span

# The usual limit in subtitling guidelines.
LINE_LENGTH = 42
MOST_LINES = 4
# Text under this width gets one line, however many its source had.
_SHORT = 25
_LINE = re.compile(r"[^\r\n]+|(?<![^\r\n])(?=\r\n?|\n)(?!(?<=\r)\n)")
_TAGS = r"(?:<[^<>\n]*>|\{\\[^{}\n]*\})*+"
_DASH = re.compile(rf"[ \t]*{_TAGS}(?:[-–—‐](?![-\d])|>>|&gt;&gt;)[ \t]*")
_SPEAKER = re.compile(rf"[ \t]*(?:<v[ .][^<>]*>|{_TAGS}[A-Z][A-Z\d .'-]{{1,24}}:(?:[ \t]+|$))")
_UNSPACED = "\u2e80-\u9fff\uff00-\uffef"
_BETWEEN_UNSPACED = re.compile(rf"(?<=[{_UNSPACED}])[ \t]*[\r\n]+[ \t]*(?=[{_UNSPACED}])")
_BREAK = re.compile(rf" (?=[^\W_]|[\0\"“„«¿¡(])|(?<=[{_UNSPACED}])(?=[\u4e00-\u9fff\u30a1-\u30fa])")
_PAUSES = ",.;:!?…，。、；：！？"


def lines_of(text: str) -> list[Span]:
    """Every line, the empty ones too, without its line end."""
    count_lines(text)
    return [Span(*line.span()) for line in _LINE.finditer(text)]


@dataclass(frozen=True, slots=True)
class Dialect:
    # Finds the tags. Its group `name` pairs them, and `closing` is set in an end tag.
    tags: re.Pattern[str]
    unescape: Callable[[str], str]
    escape: Callable[[str], str]


class Cues:
    def __init__(self, source: str, line_end: str, dialect: Dialect) -> None:
        self.passages: dict[str, Passage] = {}
        self._source, self._line_end, self._dialect = source, line_end, dialect
        self._count = 0
        self._alone: set[Passage] = set()

    def add(self, lines: Sequence[Span]) -> None:
        """Take the next cue's text. Its turns get the ids 7, 7.2, 7.3 and so on."""
        self._count += 1
        turns = [pieces for turn in self._turns(lines) if has_prose(pieces := self._pieces(turn))]
        for number, pieces in enumerate(turns, start=1):
            passage = Passage(pieces, self._write)
            self.passages[f"{self._count}.{number}" if number > 1 else str(self._count)] = passage
            if len(lines) == 1:
                self._alone.add(passage)

    def _turns(self, lines: Sequence[Span]) -> Iterator[Span]:
        """Lines run on until a dash, a name or a voice tag starts another speaker's turn."""
        turn = None
        for line in lines:
            start = line.start
            for mark in (_DASH, _SPEAKER):
                start = (
                    found.end() if (found := mark.match(self._source, start, line.end)) else start
                )
            if turn and start == line.start:
                turn = Span(turn.start, line.end)
                continue
            yield from [turn] if turn else []
            turn = Span(start, line.end)
        yield from [turn] if turn else []

    def _pieces(self, turn: Span) -> Sequence[Piece]:
        pieces, position = [], turn.start
        for tag in self._dialect.tags.finditer(self._source, turn.start, turn.end):
            pieces += prose_pieces(self._source, position, tag.start(), self._read)
            count("marks")
            if tag["name"]:
                role: Literal["open", "close"] = "close" if tag["closing"] else "open"
                pieces.append(Piece(*tag.span(), tag[0], role, tag["name"].lower()))
            else:
                pieces.append(Piece(*tag.span(), tag[0], "alone", habit="loose"))
            position = tag.end()
        pieces += prose_pieces(self._source, position, turn.end, self._read)
        return trimmed(pair_up(pieces))

    def _read(self, raw: str) -> str:
        return self._dialect.unescape(_BETWEEN_UNSPACED.sub("", raw))

    def _write(self, passage: Passage, pieces: list[Piece], copy: Copy) -> str:
        # A NUL stands for each code while the lines are measured.
        text = "".join(one_line(piece.text) if piece.role == "text" else "\0" for piece in pieces)
        had = sum(bool(line.strip()) for line in copy(passage.start, passage.end).splitlines())
        most = 2 if passage in self._alone else min(had, MOST_LINES)
        width = sum(2 if character >= "\u2e80" else character != "\0" for character in text)
        lines = _wrapped(
            text, most if width > LINE_LENGTH else 1 if width < _SHORT else min(had, 2)
        )
        prose = self._line_end.join(map(self._dialect.escape, lines)).split("\0")
        codes = [copy(piece.start, piece.end) for piece in pieces if piece.role != "text"]
        return "".join(part + code for part, code in zip(prose, [*codes, ""], strict=True))


def _wrapped(text: str, lines: int) -> list[str]:
    """Lines of about one length, broken at a pause where one is near, and never like a new turn."""
    breaks = [
        found.span()
        for found in _BREAK.finditer(text)
        if text[max(found.start() - 40, 0) : found.start()].strip("\0 ")
        and _continues(text[found.end() : found.end() + 40].replace("\0", ""))
    ]
    chosen = [(0, 0)]
    for line in range(1, lines):
        aim = len(text) * line / lines
        later = [span for span in breaks if span[0] > chosen[-1][1]]
        if later:
            chosen.append(
                min(later, key=lambda s: abs(s[0] - aim) - 6 * (text[s[0] - 1] in _PAUSES))
            )
    return [text[first[1] : second[0]] for first, second in pairwise([*chosen, (len(text), 0)])]


def _continues(line: str) -> bool:
    return any(map(str.isalpha, line)) and not _DASH.match(line) and not _SPEAKER.match(line)
