"""Marking in a segment everything that later stages must respect."""

from dataclasses import replace

from dragoman.languages import Language
from dragoman.protection.codes import with_codes
from dragoman.protection.wording import composed, without_accelerator
from dragoman.segment import Segment
from dragoman.settings import Settings


class Protector:
    """Thread-safe, and calls no engine. It reads the glossary that the settings name."""

    def __init__(self, settings: Settings) -> None:
        self.glossary = None
        if settings.glossary:
            from dragoman.protection.glossary import Glossary

            self.glossary = Glossary.load(settings.glossary)

    def protect(self, segment: Segment, source: Language, target: Language) -> Segment:
        segment = with_codes(segment, source)
        if self.glossary is None or source == target:
            return segment
        plain, _ = without_accelerator(composed(segment))
        terms = (*segment.terms, *self.glossary.terms_in(plain, source, target))
        return replace(segment, terms=tuple(dict.fromkeys(terms)))
