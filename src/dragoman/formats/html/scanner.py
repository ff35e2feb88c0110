"""Finding the passages of HTML, however sloppy. Markdown drives this too, piece by piece."""

import re
from dataclasses import dataclass
from typing import NoReturn

from dragoman.counting import count
from dragoman.formats.base import MAX_NESTING
from dragoman.formats.decoding import malformed
from dragoman.formats.html import vocabulary as words
from dragoman.formats.html.markers import Markers
from dragoman.formats.html.sentences import HOLD, depth_of, join_wordless, sentences
from dragoman.formats.html.tags import TOKEN, StartTag, Value, read_start_tag
from dragoman.formats.html.text import (
    SPACES,
    HtmlWriter,
    is_known_reference,
    prose_pieces,
    unescape,
)
from dragoman.formats.passages import Passage, Piece, Writer, pair_up
from dragoman.languages import Language

_TEMPLATE = re.compile(words.TEMPLATE)


@dataclass(slots=True)
class _Element:
    name: str
    start: int
    # Whether the author allows translation here, and whether this is prose and not code.
    allowed: bool = True
    is_prose: bool = True
    # For an inline element that is left alone: the sentence in which it is one code.
    sentence: list[Piece] | None = None

    @property
    def translated(self) -> bool:
        return self.allowed and self.is_prose


class HtmlScanner:
    def __init__(self, source: str, language: Language | None = None, strict: bool = False) -> None:
        """`strict` refuses a comment, tag or script with no end, which hides all that follows."""
        self.source, self._strict = source, strict
        self.passages: list[Passage] = []
        #: The options that a form submits by their text.
        self.bare_options: list[StartTag] = []
        self.markers = Markers(language)
        self.html_writer = HtmlWriter(source)
        self.writer: Writer = self.html_writer
        self._open = [_Element("", 0)]
        self._run: list[Piece] = []
        # What translation changes. A code's text leaves these out, so that it stays the same.
        self._changing: list[tuple[int, int, str]] = []

    @property
    def depth(self) -> int:
        return len(self._open)

    @property
    def translating(self) -> bool:
        return self._open[-1].translated

    def scan(self, start: int, end: int) -> None:
        position = start
        while token := TOKEN.search(self.source, position, end):
            if token.lastgroup == "reference" and is_known_reference(token[0]):
                position = token.end()
                continue
            self.add(*prose_pieces(self.source, start, token.start(), unescape))
            start = position = self._take(token, end)
        self.add(*prose_pieces(self.source, start, end, unescape))

    def add(self, *pieces: Piece) -> None:
        if self.translating:
            self._run += pieces

    def end_sentence(self) -> None:
        run, self._run = self._run, []
        if any(piece.role == "text" and piece.text != " " for piece in run):
            paired = pair_up(run)
            if depth_of(paired) > MAX_NESTING:
                self.refuse(run[0].start, f"markup is nested over {MAX_NESTING} deep")
            for sentence in sentences(join_wordless(paired)):
                self.passages.append(Passage(sentence, self.writer))
                self._changing.append((sentence[0].start, sentence[-1].end, "…"))

    def close(self, depth: int, position: int) -> None:
        """End the sentence, and the elements that were opened since there were `depth`."""
        while len(self._open) > depth:
            self._pop(position)
        self.end_sentence()

    def refuse(self, position: int, cause: str) -> NoReturn:
        raise malformed(self.source, position, cause)

    def _take(self, token: re.Match[str], limit: int) -> int:
        """Take in one token, and return where the next may start."""
        count("marks")
        kind, raw = token.lastgroup, token[0]
        if kind == "template":
            return self._template(token, limit)
        if raw == HOLD:
            self.add(Piece(*token.span(), ""))
        elif kind == "reference":
            self.add(Piece(*token.span(), raw, "alone"))
        elif not raw.endswith(("-->", "--!>") if kind == "comment" else ">"):
            self._unclosed(token.start(), f"a {kind}")
        elif kind == "comment":
            self.add(Piece(*token.span(), SPACES.sub(" ", raw), "alone", habit="loose"))
        elif kind == "declaration":
            self.end_sentence()
        elif raw[1] == "/":
            self._end_tag(token["name"].lower(), *token.span())
        else:
            tag = read_start_tag(token)
            self._start_tag(tag)
            if tag.name in words.RAW and not tag.closes_itself:
                ending = re.compile(rf"</{tag.name}[\s/>]", re.IGNORECASE)
                if found := ending.search(self.source, tag.end, limit):
                    return found.start()
                self._unclosed(tag.start, f"<{tag.name}>")
                return limit
        return token.end()

    def _unclosed(self, position: int, what: str) -> None:
        if self._strict:
            self.refuse(position, f"{what} is never closed")

    def _template(self, token: re.Match[str], limit: int) -> int:
        if not words.STATEMENT.match(token[0]):
            self.add(Piece(*token.span(), SPACES.sub(" ", token[0]), "alone"))
            return token.end()
        self.end_sentence()
        if block := words.CODE_STATEMENT.match(token[0]):
            ending = re.compile(rf"\{{%-?\s*(?:end)?{block[1]}\b")
            found = ending.search(self.source, token.end(), limit)
            return found.start() if found else token.end()
        return token.end()

    def _start_tag(self, tag: StartTag) -> None:
        self._end_implied(tag)
        name, parent = tag.name, self._open[-1]
        is_block = name in words.BLOCKS
        if is_block:
            self.end_sentence()
        if name == "option" and "value" not in tag.attributes:
            self.bare_options.append(tag)
        element = self._element(tag, parent)
        if element.allowed and (parent.is_prose or element.is_prose):
            self._attributes(tag)
        if name in words.VOID or tag.closes_itself:
            if not is_block:
                self._add_void(tag)
            return
        if not is_block and element.translated == parent.translated:
            stands_apart = name == "a" or "-" in name or (name == "span" and bool(tag.attributes))
            text = self._code_text(tag.start, tag.end)
            self.add(Piece(tag.start, tag.end, text, "open", name, "apart" if stands_apart else ""))
            # Plain inline tags are often left unclosed, so they are not counted as nesting.
            if element.allowed == parent.allowed and all(e.name != name for e in self._open):
                return
        elif not is_block and parent.translated:
            element.sentence, self._run = self._run, []
        self._open.append(element)
        if len(self._open) > MAX_NESTING + 1:
            self.refuse(tag.start, f"elements are nested over {MAX_NESTING} deep")

    def _element(self, tag: StartTag, parent: _Element) -> _Element:
        wish = words.wants_translation(tag.attributes)
        allowed = parent.allowed if wish is None else wish
        is_foreign, changing = self.markers.note(tag, allowed, is_first=not self.passages)
        self._changing += changing
        is_prose = parent.is_prose and tag.name not in words.CODE
        if tag.name in words.SVG_TEXT and any(element.name == "svg" for element in self._open):
            is_prose = True
        allowed = allowed and not is_foreign
        return _Element(tag.name, tag.start, allowed, is_prose or wish is True)

    def _add_void(self, tag: StartTag) -> None:
        text = self._code_text(tag.start, tag.end)
        if tag.name != "br":
            self.add(Piece(tag.start, tag.end, text, "alone"))
        elif [piece.name for piece in self._run[-2:] if piece.text != " "][-1:] == ["br"]:
            self.end_sentence()  # Two breaks are a new paragraph.
        else:
            self.add(Piece(tag.start, tag.end, text, "alone", "br", "loose"))

    def _end_implied(self, tag: StartTag) -> None:
        if tag.name not in words.BLOCKS and tag.name not in words.ENDED_BY:
            return
        keep = len(self._open)
        for index in range(len(self._open) - 1, 0, -1):
            name = self._open[index].name
            if tag.name in words.ENDED_BY.get(name, ()):
                keep = index
            elif name in words.BLOCKS and name != "p":
                break
        while len(self._open) > keep:
            self._pop(tag.start)

    def _end_tag(self, name: str, start: int, end: int) -> None:
        index = next((i for i in range(self.depth - 1, 0, -1) if self._open[i].name == name), 0)
        is_plain = name not in words.BLOCKS
        if index:
            while len(self._open) > index + 1:
                self._pop(start)
            is_plain = is_plain and self._open[-1].translated == self._open[-2].translated
            self._pop(end)
        elif not is_plain:
            self.end_sentence()
        if is_plain:
            self.add(Piece(start, end, SPACES.sub(" ", self.source[start:end]), "close", name))

    def _pop(self, end: int) -> None:
        element = self._open.pop()
        if element.name in words.BLOCKS or element.translated != self.translating:
            self.end_sentence()
        if element.sentence is not None:
            self._run = element.sentence
            # One that is never closed ends with its block, less the white space there.
            end = element.start + len(self.source[element.start : end].rstrip())
            self.add(Piece(element.start, end, self._code_text(element.start, end), "alone"))

    def _attributes(self, tag: StartTag) -> None:
        for name, value in tag.values.items():
            if words.holds_prose(tag.name, name, tag.attributes):
                self._attribute(value, f"{words.metadata_name(tag.attributes) or tag.name} {name}")

    def _attribute(self, value: Value, hint: str) -> None:
        runs: list[list[Piece]] = [[]]
        position = value.start
        for found in _TEMPLATE.finditer(self.source, value.start, value.end):
            count("marks")
            runs[-1] += prose_pieces(self.source, position, found.start(), unescape)
            if words.STATEMENT.match(found[0]):
                runs.append([])
            else:
                runs[-1].append(Piece(*found.span(), found[0], "alone"))
            position = found.end()
        runs[-1] += prose_pieces(self.source, position, value.end, unescape)
        if value.quote or len(runs) == 1:
            writer = HtmlWriter(self.source, value.quote)
            self.passages += [
                Passage(part, writer, hint) for run in runs for part in sentences(run)
            ]
            margin = len(value.quote)
            self._changing.append((value.start - margin, value.end + margin, '"…"'))

    def _code_text(self, start: int, end: int) -> str:
        first = len(self._changing)
        while first and self._changing[first - 1][0] >= start:
            first -= 1
        parts: list[str] = []
        for changing_start, changing_end, stand_in in sorted(self._changing[first:]):
            if changing_start >= start:
                parts += (self.source[start:changing_start], stand_in)
                start = changing_end
        return SPACES.sub(" ", "".join(parts) + self.source[start:end])
