"""Giving an engine plain words: composed letters, no soft hyphens, no keyboard marks."""

import re
import unicodedata
from dataclasses import dataclass

from dragoman.languages import Language
from dragoman.protection.codes import gaps_between, rewritten
from dragoman.protection.tags.stripping import strip_tags
from dragoman.segment import Segment, Span
from dragoman.verbatim import blanked, find_accelerator

_KEY_IN_BRACKETS = re.compile(r"\s?[(（][&_][A-Za-z0-9][)）]")
_LABEL_END = re.compile(r"(?:\.\.\.|[…:：\s]){0,5}$")


@dataclass(frozen=True, slots=True)
class Accelerator:
    mark: str
    key: str

    def put_in(self, segment: Segment, translation: str, target: Language) -> str:
        """Mark the same key if the translation has it, or else its first letter."""
        prose = blanked(segment, translation)
        # A label with its own ampersand shows it doubled, and has one mark only.
        if re.search(rf"(?<!{self.mark}){self.mark}[^\W_]", prose):
            return translation
        if target.writing in ("Hans", "Hant", "Jpan", "Kore") and self.key.isascii():
            end = next(_LABEL_END.finditer(translation)).start()
            return f"{translation[:end]}({self.mark}{self.key.upper()}){translation[end:]}"
        key = re.escape(self.key)
        choices = (
            re.search(each, prose, re.IGNORECASE) for each in (rf"\b{key}", key, r"[^\W\d_]")
        )
        at = next((found.start() for found in choices if found), None)
        return translation if at is None else translation[:at] + self.mark + translation[at:]


def without_accelerator(segment: Segment) -> tuple[Segment, Accelerator | None]:
    at = find_accelerator(segment)
    if at is None:
        return segment, None
    text = segment.text
    brackets = (Span(*match.span()) for match in _KEY_IN_BRACKETS.finditer(text))
    span = next((span for span in brackets if span.start < at < span.end), Span(at, at + 1))
    return rewritten(segment, [(span, "")]), Accelerator(text[at], text[at + 1])


def composed(segment: Segment) -> Segment:
    """Models know é as one character, and a word that has a soft hyphen in it not at all."""
    text = segment.text
    if "\u00ad" not in text and unicodedata.is_normalized("NFC", text):
        return segment
    gaps = gaps_between(segment.codes, len(text))
    return rewritten(
        segment,
        [(gap, unicodedata.normalize("NFC", gap.of(text).replace("\u00ad", ""))) for gap in gaps],
    )


def untagged(segment: Segment, translation: str) -> str:
    """A translation of `segment`, made one of `strip_tags(segment)`."""
    tags = {code.of(segment.text) for code in segment.codes if code.role != "alone"}
    parts = strip_tags(segment).split_at_codes(translation)
    parts[::2] = (
        "".join(part for part in segment.split_at_codes(prose) if part not in tags)
        for prose in parts[::2]
    )
    return " ".join(filter(None, "".join(parts).split(" ")))
