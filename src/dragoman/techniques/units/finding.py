"""The units of a source alone, or of a source and its translation."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from dragoman.alignment.base import WordAligner
from dragoman.alignment.contextual import ContextualAligner, check_length
from dragoman.languages import Language
from dragoman.segment import Segment, Span
from dragoman.techniques.rows import Unit
from dragoman.techniques.units.grouping import (
    PARTICLES,
    Group,
    linked_groups,
    phrase_groups,
    unlinked_runs,
)
from dragoman.techniques.units.tokens import Tokens, tokenise

# In tokens. In a longer text a unit is shown its own sentence only, cut at twice this length.
_ONE_SENTENCE = 60
_COMPACT = 200  # In characters.
_STOPS = frozenset(".!?。！？")

_NOTHING = Tokens((), (), frozenset())
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Found:
    """A unit, and where each token of `unit.source` and `unit.target` lies in the plain text."""

    unit: Unit
    source_offsets: tuple[Span, ...]
    target_offsets: tuple[Span, ...] = ()
    #: Whether it is a phrase made of smaller units.
    is_joined: bool = False

    @property
    def source(self) -> Span | None:
        """From its first character to its last. None for words that the translation added."""
        return _extent(self.source_offsets, self.unit.source_span)

    @property
    def target(self) -> Span | None:
        return _extent(self.target_offsets, self.unit.target_span)

    @property
    def is_compact(self) -> bool:
        """Whether each side is one short run of words, which can be quoted or highlighted."""
        is_unbroken = all(
            span[-1] - span[0] < len(span)
            for span in (self.unit.source_span, self.unit.target_span)
            if span
        )
        extents = filter(None, (self.source, self.target))
        return is_unbroken and all(span.end - span.start <= _COMPACT for span in extents)


def source_units(
    texts: Iterable[str | Segment], source: Language, target: Language
) -> list[list[Found]]:
    """Each text's words in order, a verb and its particle as one. No model is loaded."""
    found = []
    for segment in map(as_segment, texts):
        tokens = tokenise(segment.text, source, segment)
        check_length(tokens.words)
        groups = [Group(span, ()) for span in _words(tokens)]
        found.append(_located(groups, tokens, _NOTHING, pair_name(source, target)))
    return found


def paired_units(
    pairs: Iterable[tuple[str | Segment, str]],
    source: Language,
    target: Language,
    *,
    phrases: bool = False,
    one_sided: bool = False,
    aligner: WordAligner | None = None,
) -> list[list[Found]]:
    """Each pair's aligned units, in the source's order.

    With `one_sided`, the words that were dropped or added follow, each run with an empty span on
    the other side. With `phrases`, so do the phrases that neighbouring units make.
    """
    pair, sides = pair_name(source, target), []
    for text, translation in pairs:
        segment = as_segment(text)
        sides.append(
            (tokenise(segment.text, source, segment), tokenise(translation, target, segment))
        )
    alignments = (aligner or ContextualAligner()).align(
        [(first.words, second.words) for first, second in sides], source, target
    )
    found = []
    for (first, second), alignment in zip(sides, alignments, strict=True):
        linked = linked_groups(alignment.links, first, second, pair)
        groups = list(linked)
        if one_sided:
            dropped = unlinked_runs((i for group in linked for i in group.source), first)
            added = unlinked_runs((j for group in linked for j in group.target), second)
            groups += [*(Group(run, ()) for run in dropped), *(Group((), run) for run in added)]
        if phrases:
            groups += phrase_groups(linked, first, second)
        found.append(_located(groups, first, second, pair))
    return found


def best_apart(ranked: Iterable[tuple[Found, T]]) -> list[tuple[Found, T]]:
    """Those that share no source text with one listed before them, in the source's order."""
    kept: dict[Span, tuple[Found, T]] = {}
    taken: set[int] = set()
    for found, value in ranked:
        if (span := found.source) and taken.isdisjoint(range(span.start, span.end)):
            taken.update(range(span.start, span.end))
            kept[span] = found, value
    return [kept[span] for span in sorted(kept)]


def pair_name(source: Language, target: Language) -> str:
    return f"{source.code}-{target.code}"


def as_segment(text: str | Segment) -> Segment:
    return Segment(text) if isinstance(text, str) else text


def _extent(offsets: Sequence[Span], span: Sequence[int]) -> Span | None:
    return Span(offsets[span[0]].start, offsets[span[-1]].end) if span else None


def _words(tokens: Tokens) -> Iterator[tuple[int, ...]]:
    for run in unlinked_runs((), tokens):
        word = [run[0]]
        for index in run[1:]:
            if len(word) > 1 or tokens.words[index] not in PARTICLES:
                yield tuple(word)
                word = []
            word.append(index)
        yield tuple(word)


def _located(groups: list[Group], source: Tokens, target: Tokens, pair: str) -> list[Found]:
    sources, targets = _Sentences(source), _Sentences(target)
    found = []
    for group in groups:
        source_words, source_offsets, source_span = sources.around(group.source)
        target_words, target_offsets, target_span = targets.around(group.target)
        unit = Unit(pair, source_words, source_span, target_words, target_span)
        found.append(Found(unit, source_offsets, target_offsets, group.is_joined))
    return found


class _Sentences:
    """The models learnt from sentences, and a paragraph for each unit would take quadratic time."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._edges = [0]
        if len(tokens.words) > _ONE_SENTENCE:
            for end, word in enumerate(tokens.words[:-1], start=1):
                length = end - self._edges[-1]
                if (word in _STOPS and length > 3) or length >= 2 * _ONE_SENTENCE:
                    self._edges.append(end)
        self._edges.append(len(tokens.words))

    def around(
        self, span: tuple[int, ...]
    ) -> tuple[tuple[str, ...], tuple[Span, ...], tuple[int, ...]]:
        """The words and offsets of the sentences that hold `span`, and its indices among them."""
        first, last = (span[0], span[-1]) if span else (0, 0)
        start = self._edges[bisect_right(self._edges, first, hi=len(self._edges) - 1) - 1]
        end = self._edges[bisect_right(self._edges, last, hi=len(self._edges) - 1)]
        inside = tuple(index - start for index in span)
        return self._tokens.words[start:end], self._tokens.offsets[start:end], inside
