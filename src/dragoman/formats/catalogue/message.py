"""One string of a catalogue: the segments that it gives, and itself again from their entries."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from dragoman.counting import count
from dragoman.formats.base import Entry
from dragoman.formats.catalogue import icu_syntax
from dragoman.formats.catalogue.icu import Rewriter, Sentence
from dragoman.formats.catalogue.icu_syntax import Dialect, IcuError, Nodes
from dragoman.formats.catalogue.pieces import (
    Inline,
    Piece,
    Pieces,
    codes_of,
    joined,
    marked,
    text_of,
)
from dragoman.formats.catalogue.plurals import Form, count_placeholder
from dragoman.formats.catalogue.prose import is_data, length_limit
from dragoman.formats.decoding import malformed
from dragoman.languages import Language
from dragoman.segment import Segment

_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), 0x85)} | {9: "\\t", 10: "\\n"}
_CONTROLS |= {13: "\\r", 0x2028: "\\u2028", 0x2029: "\\u2029"}


class Ids:
    """Hands out ids that are on one line and unique, though a file may repeat a key."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def claim(self, key: str) -> str:
        count("messages")
        count("characters", len(key))
        name = key = key.translate(_CONTROLS)
        while self._seen[name]:
            self._seen[key] += 1
            name = f"{key}#{self._seen[key]}"
        self._seen[name] = 1
        return name


@dataclass(frozen=True, slots=True)
class Message:
    id: str
    pieces: Pieces
    #: What the author says about it.
    context: str = ""
    max_length: int | None = None
    #: The last part of its key, if it has one apart from its text.
    key: str = ""
    #: How its file treats ICU, if it uses it.
    dialect: Dialect | None = None
    #: Placeholders that only its format knows.
    syntax: re.Pattern[str] | None = None
    plural_group: str | None = None
    #: The placeholder for its count, and a number that could stand there.
    count: tuple[str, str] | None = None
    # Reading a file, writing it and comparing it each ask for the segments of the same pair.
    _last: dict[tuple[Language | None, Language], list[Segment]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    @property
    def text(self) -> str:
        return text_of(self.pieces)

    def check(self, file_text: str, position: int) -> None:
        """Refuse a broken plural or select: as plain text, its keywords would be translated."""
        if icu_syntax.has_choice(self.text):
            try:
                icu_syntax.parse(self.pieces, self.dialect or Dialect())
            except IcuError as error:
                raise malformed(file_text, position, f"broken ICU message: {error}") from None

    def segments(self, source: Language | None, target: Language) -> list[Segment]:
        if (found := self._last.get((source, target))) is None:
            sentences = self._sentences(source, target)
            found = [self._segment(s) for s in sentences if text_of(s.pieces).strip()]
            self._last.clear()
            self._last[source, target] = found
        return list(found)

    def read(self, target: Language) -> dict[str, str]:
        """Taken as a translation: the text that it has for each id."""
        sentences = self._sentences(target, target)
        texts = {self._id(sentence.path): text_of(sentence.pieces) for sentence in sentences}
        return {id_: text for id_, text in texts.items() if text}

    def compose(
        self, source: Language | None, target: Language, entries: Mapping[str, Entry]
    ) -> Pieces:
        """The translated message: markup in codes, and all else as prose for the file to escape."""
        changed, paths = False, set()

        def translate(sentence: Sentence) -> Pieces:
            nonlocal changed
            paths.add(sentence.path)
            entry = entries.get(self._id(sentence.path))
            if entry is None or entry.text == text_of(sentence.pieces):
                return sentence.pieces
            changed = True
            return self._cut(sentence, entry.text)

        pieces = self._rewrite(source, target, translate)
        if not changed and (
            not any(self._id(path) in entries for path in paths)
            or paths == {sentence.path for sentence in self._sentences(target, target)}
        ):
            return self.pieces
        return joined(p if isinstance(p, str) or p.kind == "markup" else p.text for p in pieces)

    def _sentences(self, source: Language | None, target: Language) -> list[Sentence]:
        sentences = []

        def collect(sentence: Sentence) -> Pieces:
            count("segments")
            if sentence.path:  # Each way through a message repeats the text around its branches.
                count("characters", len(self.id) + len(text_of(sentence.pieces)))
                count("marks", len(sentence.pieces))
            sentences.append(sentence)
            return ()

        self._rewrite(source, target, collect)
        return sentences

    def _rewrite(
        self, source: Language | None, target: Language, translate: Callable[[Sentence], Pieces]
    ) -> Pieces:
        if (nodes := self._parsed()) is None:
            return translate(Sentence((), self.pieces))
        return Rewriter(self.dialect or Dialect(), source, target, translate).rewrite(nodes)

    def _parsed(self) -> Nodes | None:
        if self.dialect is None and not icu_syntax.has_choice(self.text):
            return None
        try:
            return icu_syntax.parse(self.pieces, self.dialect or Dialect())
        except IcuError:
            return None

    def _id(self, path: Iterable[str]) -> str:
        return self.id + "".join(f"[{step}]" for step in path)

    def _with_codes(self, sentence: Sentence) -> Pieces:
        pieces = sentence.pieces
        is_plain = not sentence.path and all(isinstance(piece, str) for piece in pieces)
        if is_plain and self.plural_group is None and is_data(text := text_of(pieces), self.key):
            # It stays a segment, so that an address which a person localised is kept.
            return (Inline(text, "text"),)
        if self.syntax:
            pieces = marked(pieces, self.syntax)
        if self.count is None:
            return pieces
        placeholder, example = self.count
        pieces = marked(pieces, re.compile(f"(?<!%){re.escape(placeholder)}"))
        # Android wraps it in an element.
        return tuple(
            replace(piece, example=example)
            if isinstance(piece, Inline) and re.sub("<[^<>]*>", "", piece.text) == placeholder
            else piece
            for piece in pieces
        )

    def _segment(self, sentence: Sentence) -> Segment:
        pieces = self._with_codes(sentence)
        group = sentence.plural_group
        return Segment(
            text_of(pieces),
            self._id(sentence.path),
            codes_of(pieces),
            "\n".join(filter(None, (self.context, *sentence.notes))),
            self._id(group) if group else self.plural_group,
            self.max_length or length_limit(self.context),
            hints=(f"key: {self.id}",) if self.key else (),
        )

    def _cut(self, sentence: Sentence, translation: str) -> Pieces:
        """A translation as prose and the sentence's own markup and arguments."""
        codes = {piece.text: piece for piece in sentence.pieces if isinstance(piece, Inline)}
        segment = Segment(text_of(sentence.pieces), codes=codes_of(sentence.pieces))
        parts: list[Piece] = [
            codes[part] if index % 2 else part
            for index, part in enumerate(segment.split_at_codes(translation))
        ]
        return tuple(filter(None, parts))


class PluralMessages:
    """The forms of one plural in a source, by Unicode's names for them. One is "other"."""

    def __init__(self, group: str, messages: Mapping[str, Message]) -> None:
        self._group, self._messages = group, messages
        singular = messages["one"].text if "one" in messages else ""
        self._count = count_placeholder(messages["other"].text, singular)
        self.shows_count = {
            name: self._count is not None and self._count in message.text
            for name, message in messages.items()
        }

    def message(self, form: Form, id_: str) -> Message:
        """What to translate for one of the target's forms."""
        source = self._messages[form.source]
        return replace(
            source,
            id=id_,
            context="\n".join(filter(None, (source.context, form.description))),
            plural_group=self._group,
            count=(self._count, form.example) if self._count else None,
        )
