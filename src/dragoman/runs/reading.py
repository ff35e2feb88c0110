"""A file of any format, opened only for its text: for aligning it, or checking a translation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dragoman.detection import DoubtfulLanguageError
from dragoman.errors import UsageError
from dragoman.formats.base import Reading
from dragoman.formats.catalogue.nested import NestedCatalogue
from dragoman.formats.text import TextFile
from dragoman.languages import Language
from dragoman.runs.inputs import kind_of
from dragoman.runs.sources import Parsed, detect, naming_errors, read_whole, reread
from dragoman.segment import Segment

_LIST_INDEX = re.compile(r"(?:^|(?<=\.))\d{1,9}(?=\.|$)")


@dataclass(frozen=True)
class Opened:
    path: Path
    content: TextFile | Parsed
    #: Of its text, or for a bilingual file that is read as a translation, of its translations.
    language: Language

    def segments(self, target: Language) -> Sequence[Segment]:
        with naming_errors(self.path):
            if isinstance(self.content, TextFile):
                return list(self.content.segments())
            return self.content.segments(target)

    def translations(self, with_flagged: bool = True) -> dict[str, Segment]:
        """By id. In a file of one language these are its own segments."""
        if isinstance(self.content, TextFile) or not self.is_bilingual:
            return {segment.id: segment for segment in self.segments(self.language)}
        with naming_errors(self.path):
            entries = self.content.entries(self.language)
        return {
            key: Segment(entry.text, key)
            for key, entry in entries.items()
            if entry.text and (with_flagged or not entry.needs_review)
        }

    @property
    def is_bilingual(self) -> bool:
        return isinstance(self.content, Parsed) and self.content.document.bilingual

    @property
    def is_keyed(self) -> bool:
        return isinstance(self.content, Parsed) and (
            self.content.document.keyed or self.is_bilingual
        )


def open_file(
    path: Path, reading: Reading, format_name: str | None, is_translation: bool = False
) -> Opened:
    """The language is the one given, or else the one that the file states, or else detected."""
    option, language = "--to" if is_translation else "--from", reading.language
    with naming_errors(path):
        if path.exists() and not path.is_file():
            raise UsageError("not a file")
        if (kind := kind_of(path, path, format_name)) is None:
            text = TextFile(path, language, reading.encoding)
            found = language or _detected(list(text.segments()), option)
            return Opened(path, reread(text, language, found), found)
        holds_both = kind.bilingual and is_translation
        settled = Reading(None if holds_both else language, reading.encoding, reading.columns)
        parsed = Parsed.of(kind, read_whole(path), path, settled)
        document = parsed.document
        if language := language or (document.target_language if holds_both else document.language):
            return Opened(path, parsed, language)
        if holds_both:
            raise UsageError("it does not state the language of its translations: give --to")
        language = _detected(parsed.segments(Language("en")), option)
    # The language settles the code page.
    known = Reading(language, reading.encoding, reading.columns)
    return open_file(path, known, format_name, is_translation)


def shifted_items(source: Opened, target: Opened) -> set[str]:
    """The ids in lists that are not as long in both catalogues: there a place is no key."""
    sides = _lists(source, target.language), _lists(target, target.language)
    return {
        key
        for name in sides[0].keys() & sides[1].keys()
        if max(sides[0][name]) != max(sides[1][name])
        for side in sides
        for keys in side[name].values()
        for key in keys
    }


def _lists(opened: Opened, target: Language) -> dict[str, dict[int, list[str]]]:
    """For each list in JSON or YAML, the ids under each of its places."""
    lists: dict[str, dict[int, list[str]]] = {}
    if isinstance(opened.content, Parsed) and isinstance(opened.content.document, NestedCatalogue):
        for segment in opened.segments(target):
            for index in _LIST_INDEX.finditer(segment.id):
                places = lists.setdefault(segment.id[: index.start()], {})
                places.setdefault(int(index[0]), []).append(segment.id)
    # Numbers that do not start from 0, such as error codes, are keys.
    return {name: places for name, places in lists.items() if 0 in places}


def _detected(segments: Sequence[Segment], option: str) -> Language:
    try:
        language = detect(segments)
    except DoubtfulLanguageError:
        raise UsageError(f"its language cannot be told: give {option}") from None
    if language is None:
        raise UsageError("it has no text")
    return language
