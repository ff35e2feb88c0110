"""Text with inline markup: from the pieces that a parser finds to segments, and back."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple

from dragoman.counting import count
from dragoman.formats.base import Entry
from dragoman.segment import Code, Segment, splitter


class Piece(NamedTuple):
    """Some prose, with its escapes undone, or one code."""

    start: int
    end: int
    # What the segment shows.
    text: str
    role: Literal["text", "alone", "open", "close"] = "text"
    # Shared by an opening code and the closing code that belongs to it.
    name: str = ""
    # "loose": no part of a sentence where it stands at an end, as a comment is.
    # "apart": a pair that is a text of its own where no words join it to others, as a link is.
    # "fixed": a pair that has to be written again whenever its words change.
    habit: Literal["", "loose", "apart", "fixed"] = ""


# Gives a span of the source, with the translations that lie inside it.
Copy = Callable[[int, int], str]
Writer = Callable[["Passage", list[Piece], Copy], str]


class Edit(NamedTuple):
    start: int
    end: int
    new: str | Callable[[Copy], str]


class Passage:
    """A stretch of the source that is one segment. Its codes may hold further passages."""

    __slots__ = ("_literals", "codes", "end", "hint", "pieces", "start", "text", "write")

    def __init__(
        self, pieces: Sequence[Piece], write: Writer | None = None, hint: str = ""
    ) -> None:
        """One with no `write` is only cut up and arranged, and its format does the writing."""
        count("segments")
        self.pieces, self.write, self.hint = pieces, write, hint
        self.start, self.end = pieces[0].start, pieces[-1].end
        self._literals: dict[str, str] = {}
        parts, codes, position = [], [], 0
        for piece in self._without_look_alikes():
            if piece.role != "text":
                codes.append(Code(position, position + len(piece.text), piece.role))
            parts.append(piece.text)
            position += len(piece.text)
        self.text, self.codes = "".join(parts), tuple(codes)

    def segment(self, id: str) -> Segment:
        return Segment(self.text, id, self.codes, hints=(self.hint,) if self.hint else ())

    def lacks_codes_of(self, other: "Passage") -> bool:
        """Whether `other`, its translation in an output, has markup that a person added."""
        own = {code.of(self.text) for code in self.codes}
        return any(code.of(other.text) not in own for code in other.codes)

    def edit(self, entry: Entry | None, earlier: "Earlier") -> Edit | None:
        """How to write a translation, or None where the source stays."""
        if entry is None or entry.text == self.text or not entry.text.strip():
            return None
        passage, written = earlier.get(entry.text, (self, ""))
        if written and passage.hint == self.hint and self.lacks_codes_of(passage):
            return Edit(self.start, self.end, written)
        assert self.write is not None
        pieces = self.arrange(entry.text.strip())
        return Edit(self.start, self.end, partial(self.write, self, pieces))

    def arrange(self, translation: str) -> list[Piece]:
        """A translation as new prose and this passage's own codes, always properly nested."""
        if not self.codes:
            return [Piece(0, 0, translation)]
        waiting: dict[str, deque[Piece]] = defaultdict(deque)
        closer_of = {}
        opened: list[Piece] = []
        for piece in self.pieces:
            if piece.role == "close":
                closer_of[opened.pop()] = piece
            elif piece.role != "text":
                waiting[piece.text].append(piece)
                opened += [piece] if piece.role == "open" else []
        arranged: list[Piece] = []
        due: list[Piece] = []
        for index, part in enumerate(self.segment("").split_at_codes(translation)):
            if index % 2 == 0 or part in self._literals:
                prose = self._literals[part] if index % 2 else part
                if prose and arranged and arranged[-1].role == "text":
                    prose = arranged.pop().text + prose
                arranged += [Piece(0, 0, prose)] if prose else []
            elif due and due[-1].text == part:
                arranged.append(due.pop())
            elif queue := waiting.get(part):
                arranged.append(queue.popleft() if len(queue) > 1 else queue[0])
                due += [closer_of[arranged[-1]]] if arranged[-1].role == "open" else []
        return arranged + due[::-1]

    def _without_look_alikes(self) -> Iterable[Piece]:
        """Prose that reads like one of the codes, such as `&lt;b&gt;`, gets a code of its own."""
        codes = {piece.text for piece in self.pieces if piece.role != "text"}
        firsts = {code[0] for code in codes}
        split = None
        for piece in self.pieces:
            if piece.role != "text" or firsts.isdisjoint(piece.text):
                yield piece
                continue
            split = split or splitter(codes)
            for index, part in enumerate(split(piece.text)):
                if index % 2:
                    count("marks")
                    spelled = f"&#{ord(part[0])};{part[1:]}"
                    self._literals[spelled] = part
                    yield Piece(0, 0, spelled, "alone")
                else:
                    yield Piece(0, 0, part)


# An output's passages that have markup, by their text, each with the way it is written there.
Earlier = Mapping[str, tuple[Passage, str]]


def as_written(passages: Mapping[str, Passage], source: str) -> Earlier:
    return {p.text: (p, source[p.start : p.end]) for p in passages.values() if p.codes}


def pair_up(pieces: Iterable[Piece]) -> list[Piece]:
    """Match opening and closing codes. One with no partner becomes a loose code."""
    paired: list[Piece] = []
    opened: list[int] = []
    names: Counter[str] = Counter()

    def abandon() -> None:
        index = opened.pop()
        names[paired[index].name] -= 1
        paired[index] = paired[index]._replace(role="alone", habit="loose")

    for piece in pieces:
        if piece.role == "open":
            opened.append(len(paired))
            names[piece.name] += 1
        elif piece.role == "close" and not names[piece.name]:
            piece = piece._replace(role="alone", habit="loose")
        elif piece.role == "close":
            while paired[opened[-1]].name != piece.name:
                abandon()
            opened.pop()
            names[piece.name] -= 1
        paired.append(piece)
    while opened:
        abandon()
    return paired


def trimmed(pieces: Sequence[Piece]) -> Sequence[Piece]:
    """Less the white space and the loose codes at both ends."""
    first, last = 0, len(pieces)
    while first < last and _is_margin(pieces[first]):
        first += 1
    while first < last and _is_margin(pieces[last - 1]):
        last -= 1
    return pieces[first:last]


def _is_margin(piece: Piece) -> bool:
    return piece.habit == "loose" or (piece.role == "text" and piece.text.isspace())


def has_prose(pieces: Iterable[Piece]) -> bool:
    return any(piece.role == "text" and piece.text.strip() for piece in pieces)


def number(passages: Iterable[Passage]) -> dict[str, Passage]:
    """Ids by position: 3, and 3.1 for a passage in one of its codes, wherever that code moves."""
    outer: list[tuple[Passage, list[Passage]]] = []
    for passage in sorted(passages, key=lambda passage: (passage.start, -passage.end)):
        if outer and passage.start < outer[-1][0].end:
            outer[-1][1].append(passage)
        else:
            outer.append((passage, []))
    numbered = {}
    for position, (passage, inner) in enumerate(outer, start=1):
        numbered[str(position)] = passage
        inner.sort(key=partial(_code_around, passage))
        numbered.update((f"{position}.{n}", nested) for n, nested in enumerate(inner, start=1))
    return numbered


def _code_around(passage: Passage, nested: Passage) -> tuple[str, str]:
    index = bisect_right(passage.pieces, nested.start, key=lambda piece: piece.start) - 1
    return passage.pieces[index].name, passage.pieces[index].text


def edits_for(
    passages: Mapping[str, Passage], entries: Mapping[str, Entry], earlier: Earlier
) -> list[Edit]:
    edits = (passage.edit(entries.get(id), earlier) for id, passage in passages.items())
    return [edit for edit in edits if edit]


def splice(source: str, edits: Iterable[Edit]) -> str:
    """Apply edits. One that lies inside another takes effect where the outer one copies it."""
    ordered = sorted(edits, key=lambda edit: (edit.start, edit.start < edit.end, -edit.end))
    starts = [edit.start for edit in ordered]

    def copy(start: int, end: int, first: int) -> str:
        parts: list[str] = []
        index = bisect_left(starts, start, first)
        while index < len(ordered) and starts[index] < end:
            edit = ordered[index]
            index += 1
            if start <= edit.start and edit.end <= end:
                new = edit.new
                if not isinstance(new, str):
                    new = new(partial(copy, first=index))
                parts += (source[start : edit.start], new)
                start = edit.end
        return "".join(parts) + source[start:end]

    return copy(0, len(source), 0)
