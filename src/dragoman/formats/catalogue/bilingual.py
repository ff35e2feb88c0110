"""What catalogues that hold translations beside their sources share."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePath

from dragoman.detection import DoubtfulLanguageError, detect_language, family
from dragoman.formats.base import Entry
from dragoman.formats.catalogue.locales import language_in_path, serves
from dragoman.formats.catalogue.message import Message
from dragoman.formats.catalogue.pieces import Pieces
from dragoman.languages import ENGLISH, Language, find_language

# Short labels are often taken for the wrong language.
_ENOUGH_TO_DETECT = 60


@dataclass(frozen=True, slots=True)
class Held:
    """A message's translation in the file."""

    pieces: Pieces = ()
    needs_review: bool = False


@dataclass(frozen=True, slots=True)
class Pairing:
    """Reads and updates one message's translation into one language."""

    message: Message
    held: Held
    source: Language | None
    target: Language

    def entries(self) -> dict[str, Entry]:
        if not self.held.pieces:
            return {}
        translation = Message(self.message.id, self.held.pieces, dialect=self.message.dialect)
        texts = translation.read(self.target)
        segments = self.message.segments(self.source, self.target)
        # A person's message is whole as it stands: the app shows "other" for a branch it lacks.
        fallback = texts.get(self.message.id) or translation.text
        answers = {segment.id: texts.get(segment.id, fallback) for segment in segments}
        # Where the source is a mere key, only the translation shows what branches there are.
        answers = texts | answers if len(segments) == 1 else answers
        return {id_: Entry(text, self.held.needs_review) for id_, text in answers.items()}

    def updated(self, given: Mapping[str, Entry]) -> Held:
        ids = [segment.id for segment in self.message.segments(self.source, self.target)]
        held = self.entries()
        before = {id_: held[id_] for id_ in ids if id_ in held}
        after = before | {id_: given[id_] for id_ in ids if id_ in given}
        after = {id_: entry for id_, entry in after.items() if entry.text}
        if after == before:
            return self.held
        if not after:
            return Held()
        needs_review = len(after) < len(ids) or any(e.needs_review for e in after.values())
        if _texts(after) == _texts(before):
            return Held(self.held.pieces, needs_review)
        return Held(self.message.compose(self.source, self.target, after), needs_review)


def _texts(entries: Mapping[str, Entry]) -> dict[str, str]:
    return {id_: entry.text for id_, entry in entries.items()}


@dataclass(frozen=True, slots=True)
class HeldLanguage:
    """The language of a file's translations, as far as it is known."""

    language: Language | None
    #: If so, it tells neither regions nor close neighbours apart.
    is_detected: bool = False

    @classmethod
    def find(cls, stated: str, translations: Iterable[str], path: PurePath) -> "HeldLanguage":
        if language := find_language(stated):
            return cls(language)
        # A language that is not known here is still not the target.
        if code := re.match(r"[a-z]{2,3}(?![a-z])", stated):
            return cls(Language(code[0]))
        sample = "\n".join(filter(None, translations))
        if sample and (language := language_in_path(path)):
            return cls(language)
        try:
            return cls(detect_language(sample) if len(sample) >= _ENOUGH_TO_DETECT else None, True)
        except DoubtfulLanguageError:
            return cls(None)

    def is_source(self, source: Language | None) -> bool:
        """If so, what the file calls the source may be a mere key, and the translation its text."""
        return self.language is not None and self.language.code == (source or ENGLISH).code

    def serves(self, target: Language) -> bool:
        if self.language is None:
            return True
        if self.is_detected:
            return family(self.language) == family(target)
        return serves(self.language, target)
