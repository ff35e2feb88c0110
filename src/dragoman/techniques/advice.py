"""Advice for a reviewer: which units of a translation are too literal, and how to mend them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

from dragoman.alignment.contextual import MAX_CHARACTERS, ContextualAligner
from dragoman.languages import Language
from dragoman.segment import Segment, Span
from dragoman.techniques.classifier import Classifier, Prediction
from dragoman.techniques.units.finding import (
    Found,
    as_segment,
    best_apart,
    pair_name,
    paired_units,
)
from dragoman.techniques.units.tokens import word_set
from dragoman.techniques.wording import REMEDIES

# The first finds more at the same precision. A user's folder may have only one.
_ARCHITECTURES = (3, 4)
_LEAST_PRECISION = 0.8
# Nearly every unit of a real translation is good, so a confidence must also seldom be reached by
# good units. Far more seldom for phrases: the models learnt from phrases that were labelled as one
# unit, which few good literal ones are, and here they are shown every run of words.
_FALSE_ALARMS_OF_UNITS, _FALSE_ALARMS_OF_PHRASES = 0.006, 0.0002
_PAIRS_AT_ONCE = 64
# A run of words is no phrase if it ends in one of these, or spans one of those.
_LEADS_ON = word_set("a an the my your his its our their any some")
_JOINS = word_set("and or but who which")


@dataclass(frozen=True, slots=True)
class Advice:
    #: Characters of the source and of the translation. No two pieces of advice overlap.
    source: Span
    translation: Span
    #: The technique that is likeliest to mend it.
    technique: str
    #: That it is too literal. The technique is much less sure.
    confidence: float
    #: One line for a person. It quotes the user's text, so escape it.
    line: str

    def as_row(self) -> dict[str, Any]:
        return {
            "source_span": [self.source.start, self.source.end],
            "translation_span": [self.translation.start, self.translation.end],
            "technique": self.technique,
            "confidence": round(self.confidence, 3),
            "advice": self.line,
        }


@dataclass(frozen=True, slots=True)
class _Thresholds:
    architecture: int
    #: The least confidence for the aligner's own units, and for phrases made of several.
    units: float
    phrases: float

    def admits(self, found: Found, answer: Prediction) -> bool:
        return answer.confidence >= (self.phrases if found.is_joined else self.units)


class Adviser:
    """Threads may share one. `least_confidence` overrides the measured threshold."""

    def __init__(self, classifier: Classifier, least_confidence: float | None = None) -> None:
        self.classifier = classifier
        self._least_confidence = least_confidence
        self._aligner = ContextualAligner()

    def threshold(self, source: Language, target: Language) -> float | None:
        """None where no confidence was measured to be mostly right. No encoder is loaded."""
        thresholds = self._thresholds(pair_name(source, target))
        return thresholds.units if thresholds else None

    def _thresholds(self, pair: str) -> _Thresholds | None:
        if pair not in self.classifier.pairs:
            return None
        trained = (each for each in _ARCHITECTURES if self.classifier.reliability(pair, each))
        architecture = next(trained, _ARCHITECTURES[0])
        if self._least_confidence is not None:
            return _Thresholds(architecture, self._least_confidence, self._least_confidence)
        units, phrases = (
            self.classifier.threshold(pair, architecture, _LEAST_PRECISION, false_alarms)
            for false_alarms in (_FALSE_ALARMS_OF_UNITS, _FALSE_ALARMS_OF_PHRASES)
        )
        return _Thresholds(architecture, units, phrases or math.inf) if units else None

    def advise(
        self, pairs: Iterable[tuple[str | Segment, str]], source: Language, target: Language
    ) -> list[list[Advice]]:
        """Each pair's advice, in the source's order. A text too long to align gets none."""
        remaining = ((as_segment(text), translation) for text, translation in pairs)
        if not (thresholds := self._thresholds(pair_name(source, target))):
            return [[] for _ in remaining]
        advice = []
        while batch := list(islice(remaining, _PAIRS_AT_ONCE)):
            readable = (pair if _is_readable(*pair) else ("", "") for pair in batch)
            found = paired_units(readable, source, target, phrases=True, aligner=self._aligner)
            found = [
                [each for each in units if _is_open_to_change(each, *pair)]
                for units, pair in zip(found, batch, strict=True)
            ]
            asked = [each.unit for units in found for each in units]
            answers = iter(self.classifier.predict(asked, thresholds.architecture))
            for units, pair in zip(found, batch, strict=True):
                judged = zip(units, islice(answers, len(units)), strict=True)
                advice.append(_chosen([j for j in judged if thresholds.admits(*j)], *pair))
        return advice


@cache
def packaged_adviser() -> Adviser:
    return Adviser(Classifier())


def can_advise(source: Language, target: Language) -> bool:
    """Whether advice was measured to be mostly right for this pair. No encoder is loaded."""
    return packaged_adviser().threshold(source, target) is not None


def advise(
    pairs: Iterable[tuple[str | Segment, str]], source: Language, target: Language
) -> list[list[Advice]]:
    """By the packaged models. There is none unless `can_advise`."""
    return packaged_adviser().advise(pairs, source, target)


def _is_readable(segment: Segment, translation: str) -> bool:
    # Cutting a text into tokens can double its length.
    is_short = max(len(segment.text), len(translation)) <= MAX_CHARACTERS // 2
    return is_short and segment.text.strip() != translation.strip()


def _is_open_to_change(found: Found, segment: Segment, translation: str) -> bool:
    """Names, numbers, glossary terms and codes are meant to be literal."""
    if not (found.is_compact and found.source and found.target):
        return False
    english = found.unit.source_unit.lower().split()
    if found.is_joined and (english[-1] in _LEADS_ON or not _JOINS.isdisjoint(english)):
        return False
    words, rendering = found.source.of(segment.text), found.target.of(translation)
    if words.casefold() == rendering.casefold() and not words.islower():
        return False
    if any(map(str.isdigit, words)) or len(segment.split_at_codes(words + " " + rendering)) > 1:
        return False
    terms = (term.source.casefold() for term in segment.terms)
    return not any(set(term.split()) & set(words.casefold().split()) for term in terms)


def _chosen(
    judged: list[tuple[Found, Prediction]], segment: Segment, translation: str
) -> list[Advice]:
    advice = []
    for found, answer in best_apart(sorted(judged, key=lambda each: -each[1].confidence)):
        if found.source and found.target:
            words, rendering = found.source.of(segment.text), found.target.of(translation)
            technique = answer.likeliest_change
            line = f"“{rendering}” may be too literal for “{words}”. Perhaps {REMEDIES[technique]}."
            line = " ".join(line.split())
            advice.append(Advice(found.source, found.target, technique, answer.confidence, line))
    return advice
