"""Cutting a segment into the pieces that an engine is given, and joining their translations."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise, starmap

import regex
import sentencex

from dragoman.languages import Language
from dragoman.protection.codes import gaps_between, has_words, is_picture, moved, part_of
from dragoman.protection.icu import BRANCH_MARK
from dragoman.protection.wrapping import LINE_BREAK, WRAP
from dragoman.segment import Code, Segment, Span, partners, replace_spans

# A bar parts plural forms in Vue and Laravel, and a title from its site's name. A bullet parts
# the items of a list.
_LINE = regex.compile(r"[^|•\t\n\r\v\f\x1c-\x1f\x85\u2028\u2029]+")
_BLOCK_TAG = regex.compile(r"(?i)</?(?:p|div|li|[ou]l|h[1-6]|t[dhr]|table|hr|blockquote)[\s/>]")
_SENTENCE_GOES_ON = regex.compile(r"(?<![.!?]\s?<[^<>]{2,8}>)\s{0,40}\p{Ll}")
_MAY_END_SENTENCE = regex.compile(r"[\p{Sentence_Terminal}…;].")
# People end a sentence with a face or a gesture. Other emoji may stand for a word.
_EMOTION = regex.compile(
    r"[\U0001f600-\U0001f64f\U0001f910-\U0001f92f\U0001f970👍👎👌👏🎉]"
    r"[\p{Emoji_Modifier}\ufe0f]? (?=\p{Lu})"
)
_QUOTATION = regex.compile(r'["“„«(]([^"“”„«»()]{8,3000})["”“»)]')
_WINDOW = 4000
# Bullets, quoting and numbering, which models drop or rewrite.
_MARGIN = regex.compile(r"(?:[\s\ufeff]|[•◦▪‣·]|(?:[-*+–]|>+|#{1,6}|\d{1,2}\))(?=\s))*+")
_CJK_END = regex.compile(r"[。！？]++(?![^「」“”『』（）]{0,200}[」”』）])")
_ABBREVIATION = regex.compile(
    r"\b(?:approx|appr|ca|est|incl|excl|max|min|avg|qty|ref|tel|vol|art|pp?|nr|wt|ea|pcs)\.\s*$",
    regex.IGNORECASE,
)
_CONTINUATION = regex.compile(r"[\d\p{Ll}\p{Sc}]")
_QUOTE_GOES_ON = regex.compile(r"[」』](?:と|って)")
# From the best place to cut an over-long sentence to the worst.
_SEAMS = tuple(
    regex.compile(seam)
    for seam in (
        r"[.!?…][\"”’)]?\s|[。！？]",
        r"[;:]\s|[；：]|\s[—–-]\s",
        r",\s|[，、]",
        r"\s",
        r"\X",
    )
)
_UNSPACED_SCRIPTS = {"Hans", "Hant", "Jpan"}


def split_segment(
    segment: Segment, language: Language, by_sentence: bool, fits: Callable[[str], bool]
) -> list[Span]:
    """The spans to translate. What lies between them is kept as it is."""
    text = segment.text
    # Codes are blanked out, so that the dot in a URL ends no sentence.
    shadow = replace_spans(text, [(code, _shadow(code, text)) for code in segment.codes])
    if "\n" in shadow:
        shadow = WRAP.sub(lambda wrap: " " * len(wrap.group()), shadow)
    walls = [code for code in segment.codes if _is_wall(code, text, by_sentence)]
    spans: Iterable[Span] = gaps_between(walls, len(text))
    if by_sentence:
        spans = (each for span in spans for each in _sentences(segment, shadow, span, language))
    pieces = (piece for span in spans for piece in _fitting(segment, shadow, span, fits))
    trimmed = (_trim(segment, piece) for piece in pieces)
    return [piece for piece in trimmed if has_words(part_of(segment, piece).prose)]


def join_pieces(text: str, translated: list[tuple[Span, str]], target: Language) -> str:
    """Put translations in their spans, spacing sentences as the target language does."""
    spaced = target.writing not in _UNSPACED_SCRIPTS
    replacements = translated[:1]
    for (before, previous), (span, translation) in pairwise(translated):
        gap = Span(before.end, span.start)
        if spaced and not gap.of(text) and not text[span.start - 1].isascii():
            replacements.append((gap, " "))
        elif not spaced and gap.of(text) == " " and not previous[-1:].isascii():
            replacements.append((gap, ""))
        replacements.append((span, translation))
    return replace_spans(text, replacements)


def _shadow(code: Code, text: str) -> str:
    """A sentence may end before a closing tag or an emoji. Other codes stand for words."""
    is_mute = code.role == "close" or is_picture(text[code.start])
    return (" " if is_mute else "X") * (code.end - code.start)


def _is_wall(code: Code, text: str, by_sentence: bool) -> bool:
    """Whether the words on the two sides of a code are translated apart."""
    if BRANCH_MARK.fullmatch(text, code.start, code.end):
        return True
    if LINE_BREAK.fullmatch(text, code.start, code.end):
        return not _SENTENCE_GOES_ON.match(text, code.end)
    return by_sentence and bool(_BLOCK_TAG.match(text, code.start, code.end))


def _sentences(segment: Segment, shadow: str, span: Span, language: Language) -> Iterator[Span]:
    for line in _LINE.finditer(shadow, span.start, span.end):
        body, offset = line.group(), line.start()
        found = _sentence_ends(body, language)
        if not (written := segment.text[offset : line.end()]).isascii():
            found.update(emotion.end() for emotion in _EMOTION.finditer(written))
        inner = (offset + end for end in sorted(found))
        ends = (end for end in inner if not _code_around(segment, end))
        yield from starmap(Span, pairwise([offset, *ends, line.end()]))


def _sentence_ends(line: str, language: Language) -> set[int]:
    if not _MAY_END_SENTENCE.search(line):
        return set()
    ends = {match.end() for match in _CJK_END.finditer(line)}
    # The splitter keeps a quotation whole, and a model would then drop some of its sentences.
    for quoted in _QUOTATION.finditer(line):
        if language.writing not in _UNSPACED_SCRIPTS:
            ends.update(quoted.start(1) + end for end in _sentence_ends(quoted[1], language))
    # The splitter slows down on very long lines, so it reads a window at a time.
    start = 0
    while start < len(line):
        window = line[start : start + _WINDOW]
        found = [
            each["end_index"] for each in sentencex.get_sentence_boundaries(language.code, window)
        ]
        ends.update(start + end for end in found[:-1])
        is_last = start + _WINDOW >= len(line)
        start += _WINDOW if is_last or len(found) < 2 else max(found[-2], _WINDOW // 2)
    return {end for end in ends if 0 < end < len(line) and _ends_sentence(line, end)}


def _ends_sentence(text: str, end: int) -> bool:
    if _QUOTE_GOES_ON.match(text, end - 1):
        return False
    return not (
        _ABBREVIATION.search(text[max(0, end - 12) : end]) and _CONTINUATION.match(text, end)
    )


def _fitting(
    segment: Segment, shadow: str, span: Span, fits: Callable[[str], bool]
) -> Iterator[Span]:
    cut = None if fits(span.of(segment.text)) else _best_cut(segment, shadow, span)
    if cut is None:
        yield span
    else:
        yield from _fitting(segment, shadow, Span(span.start, cut), fits)
        yield from _fitting(segment, shadow, Span(cut, span.end), fits)


def _best_cut(segment: Segment, shadow: str, span: Span) -> int | None:
    middle = (span.start + span.end) // 2
    reach = min((span.end - span.start) // 3, 1000)
    for seam in _SEAMS:
        cuts: list[int] = [
            match.end() for match in seam.finditer(shadow, middle - reach, middle + reach)
        ]
        if free := [cut for cut in cuts if _code_around(segment, cut) is None]:
            return min(free, key=lambda cut: abs(cut - middle))
    code = _code_around(segment, middle)
    edges = (code.start, code.end) if code else (middle,)
    return next((edge for edge in edges if span.start < edge < span.end), None)


def _code_around(segment: Segment, position: int) -> Span | None:
    index = bisect_right(segment.codes, position, key=lambda code: code.end)
    inside = index < len(segment.codes) and segment.codes[index].start < position
    return segment.codes[index] if inside else None


def _trim(segment: Segment, span: Span) -> Span:
    """Leave out margins, emoji at either end and tags around it all: they need no engine."""
    text = segment.text
    codes = [moved(code, span.start) for code in part_of(segment, span).codes]
    partner = partners(codes)
    start, end, first, last = span.start, span.end, 0, len(codes) - 1

    def is_loose(index: int) -> bool:
        code = codes[index]
        return is_picture(text[code.start]) if code.role == "alone" else index not in partner

    while True:
        start = _MARGIN.match(text, start, codes[first].start if first <= last else end).end()
        limit = codes[last].end if first <= last else start
        end = limit + len(text[limit:end].rstrip())
        at_start = first <= last and codes[first].start == start
        at_end = first <= last and codes[last].end == end
        wrapped = at_start and at_end and partner.get(first) == last
        if wrapped or (at_start and is_loose(first)):
            start, first = codes[first].end, first + 1
        elif not (at_end and is_loose(last)):
            return Span(start, end)
        if wrapped or (first <= last and at_end and is_loose(last)):
            end, last = codes[last].start, last - 1
