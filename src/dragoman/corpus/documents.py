"""Two translated documents as pairs: by key where both have keys, else by sentence alignment."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dragoman.alignment.contextual import MAX_CHARACTERS
from dragoman.alignment.sentences import SentenceAligner
from dragoman.formats.text import TextFile
from dragoman.languages import Language
from dragoman.memory.entries import Entry
from dragoman.protection.codes import has_words, part_of, with_codes
from dragoman.protection.sentences import split_segment
from dragoman.protection.tags.stripping import strip_tags
from dragoman.protection.wrapping import WRAP
from dragoman.runs.reading import Opened, shifted_items
from dragoman.segment import Segment, Span
from dragoman.terminology.words import is_unspaced

log = logging.getLogger("dragoman")

#: The memory's entries are reused without a second look, so they must score more than a corpus.
LEAST_FOR_MEMORY = 0.7
_WORTH_A_NOTICE = 2000


@dataclass(frozen=True, slots=True)
class Sentence:
    #: The paragraph, cell or message that it is in, and that one's place in the document.
    segment: Segment
    number: int
    span: Span

    @property
    def words(self) -> str:
        """Without tags or line breaks."""
        return " ".join(strip_tags(part_of(self.segment, self.span)).text.split())


@dataclass(frozen=True, slots=True)
class Pair:
    """One side is empty where the other document lacks a sentence."""

    source: Sequence[Sentence]
    target: Sequence[Sentence]
    score: float

    @property
    def texts(self) -> tuple[str, str]:
        return _joined(self.source), _joined(self.target)


def pair_documents(
    source: Opened, target: Opened, aligner: SentenceAligner, by_line: bool = False
) -> list[Pair]:
    """In order. With `by_line`, each line or segment is taken to be one sentence."""
    originals = source.segments(target.language)
    translations = target.translations(with_flagged=False)
    pairs: list[Pair] = []
    if source.is_keyed and target.is_keyed and any(s.id in translations for s in originals):
        shifted = shifted_items(source, target)
        keyed = {key: each for key, each in translations.items() if key not in shifted}
        pairs += _by_key([each for each in originals if each.id not in shifted], keyed)
        originals = [each for each in originals if each.id in shifted]
        translations = {key: each for key, each in translations.items() if key in shifted}
    # The paragraphs are numbered on from those that were paired by key.
    first = _sentences(source, originals, by_line, len(pairs))
    second = _sentences(target, list(translations.values()), by_line, len(pairs))
    if len(first) + len(second) > _WORTH_A_NOTICE:
        log.info("aligning %d sentences with %d", len(first), len(second))
    beads = aligner.align([s.words for s in first], [s.words for s in second])
    return pairs + [
        Pair([first[i] for i in bead.source], [second[j] for j in bead.target], bead.score)
        for bead in beads
    ]


def memory_entries(
    pairs: Sequence[Pair], source: Language, target: Language, least: float
) -> Iterator[Entry]:
    """Each sure pair, and each whole paragraph of them, since a paragraph is what is looked up."""
    runs = [[pair] for pair in pairs]
    start = 0
    for end, pair in enumerate(pairs, start=1):
        if end == len(pairs) or _paragraphs_end(pair, pairs[end]):
            runs += [list(pairs[start:end])] if end - start > 1 else []
            start = end
    for run in runs:
        if all(pair.source and pair.target and pair.score >= least for pair in run):
            original = _as_written([each for pair in run for each in pair.source])
            translation = _as_written([each for pair in run for each in pair.target])
            if original and translation and _can_stand_for(original, translation):
                texts = original.text, translation.text
                yield Entry(source, target, *texts, original.context, original.codes, True)


def _paragraphs_end(pair: Pair, following: Pair) -> bool:
    sides = (pair.source, following.source), (pair.target, following.target)
    return not any(last and after and last[-1].number == after[0].number for last, after in sides)


def _as_written(sentences: Sequence[Sentence]) -> Segment | None:
    """None where they are not all in one segment."""
    first, last = sentences[0], sentences[-1]
    if first.number != last.number:
        return None
    return part_of(first.segment, Span(first.span.start, last.span.end))


def _can_stand_for(original: Segment, translation: Segment) -> bool:
    """Text that was left untranslated, or has other tags or placeholders, is not to be reused."""
    codes = [sorted(code.of(each.text) for code in each.codes) for each in (original, translation)]
    is_carried = not original.codes_lost_in(translation.text) and set(codes[1]) <= set(codes[0])
    return is_carried and original.text.strip() != translation.text.strip()


def _by_key(originals: Sequence[Segment], translations: dict[str, Segment]) -> Iterator[Pair]:
    keys = {segment.id for segment in originals}
    for number, segment in enumerate(originals):
        other = translations.get(segment.id)
        yield Pair([_whole(segment, number)], [_whole(other, number)] if other else [], bool(other))
    for number, other in enumerate(translations.values(), start=len(originals)):
        if other.id not in keys:
            yield Pair([], [_whole(other, number)], 0)


def _whole(segment: Segment, number: int) -> Sentence:
    return Sentence(with_codes(segment), number, Span(0, len(segment.text)))


def _sentences(
    opened: Opened, segments: Sequence[Segment], by_line: bool, start: int
) -> list[Sentence]:
    if isinstance(opened.content, TextFile) and not by_line:
        segments = _unwrapped(segments)
    sentences = []
    for number, segment in enumerate(segments, start):
        segment = with_codes(segment, opened.language)
        spans = split_segment(
            segment, opened.language, not by_line, lambda text: len(text) <= MAX_CHARACTERS
        )
        if has_words(segment.prose):
            sentences += [Sentence(segment, number, span) for span in _widened(spans, segment)]
    return sentences


def _widened(spans: list[Span], segment: Segment) -> list[Span]:
    """Splitting trims off bullets and outer tags, which the segment as a whole must keep."""
    if spans:
        spans[0] = replace(spans[0], start=len(segment.text) - len(segment.text.lstrip()))
        spans[-1] = replace(spans[-1], end=len(segment.text.rstrip()))
    return spans


def _unwrapped(lines: Sequence[Segment]) -> list[Segment]:
    """Lines that were broken to fit a page, joined again."""
    paragraphs: list[list[str]] = []
    for before, line in zip([None, *lines], lines, strict=False):
        follows = before is not None and int(line.id) == int(before.id) + 1
        if before and follows and WRAP.search(f"{before.text[-80:]}\n{line.text[:80]}"):
            paragraphs[-1].append(line.text.strip())
        else:
            paragraphs.append([line.text.strip()])
    return [Segment(" ".join(paragraph)) for paragraph in paragraphs]


def _joined(sentences: Sequence[Sentence]) -> str:
    texts = [sentence.words for sentence in sentences]
    return "".join(
        text if not index or is_unspaced(text) else f" {text}" for index, text in enumerate(texts)
    )
