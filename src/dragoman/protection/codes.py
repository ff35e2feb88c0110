"""Marking the parts of a segment that must come through exactly."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import regex

from dragoman.languages import Language
from dragoman.protection.icu import icu_syntax
from dragoman.segment import Code, Segment, Span, replace_spans
from dragoman.verbatim import MAY_HAVE_CODE, PICTURE, code_pattern

AnySpan = TypeVar("AnySpan", bound=Span)

_WORD = regex.compile(r"\p{L}{2}|[\p{Lo}\p{Ll}]")
_PLAIN_WORD = re.compile(r"(?<![\w-])[a-z]{4}")
_SIZE = regex.compile(
    r"\b(?:\d?X{1,3}[SL]|(?=[A-Z-]{0,40}\d)[A-Z\d][A-Z\d-]{0,40})\b"
    r"|(?<=\d\s?)(?:[kmc]?[gm]|ml|[km]?(?:Ah|Wh?|V)|[kMG]?Hz|x)\b"
)
_TAG_NAME = re.compile(r"<(/?)([\w:.-]+)(?:\s.*)?(?<!/)>", re.DOTALL)
_SPACED_NAME = re.compile(r"\{[A-Za-z]{1,20}(?: [A-Za-z]{1,20}){1,2}\}")
_TURKISH_PERCENTAGE = re.compile(r"%\d")


def with_codes(segment: Segment, language: Language | None = None) -> Segment:
    """Add the placeholders, tags, addresses, identifiers and emoji to those a format found."""
    text = segment.text
    if not MAY_HAVE_CODE.search(text):
        return segment
    known = segment.codes or icu_syntax(text)
    # A placeholder that a format marked may lie inside a longer code: <a href="%(link)s">.
    apart = [code for code in known if not _is_placeholder(code, text)]
    spans = {(code.start, code.end) for code in known}
    found = [
        Code(*match.span())
        for gap in gaps_between(apart, len(text))
        for match in code_pattern().finditer(text, gap.start, gap.end)
        if match.span() not in spans
    ]
    if not known:  # In an ICU message, such words are a branch.
        found += (Code(*match.span()) for match in _SPACED_NAME.finditer(text))
    if language and language.code == "tr":
        found = [code for code in found if not _TURKISH_PERCENTAGE.fullmatch(code.of(text))]
    # A format that marks tags has marked them all: any other is text about a tag.
    if all(code.role == "alone" for code in known):
        found = _with_tags_paired(found, text)
    return replace(segment, codes=merge_spans([*found, *known]))


def has_words(prose: str) -> bool:
    """Whether there is anything to translate. Figures, sizes and part numbers are not words."""
    if _PLAIN_WORD.search(prose):
        return True
    return bool(_WORD.search(prose) and _WORD.search(_SIZE.sub(" ", prose)))


def gaps_between(spans: Sequence[Span], length: int) -> Iterator[Span]:
    starts = [0, *(span.end for span in spans)]
    ends = [*(span.start for span in spans), length]
    return map(Span, starts, ends)


def merge_spans(spans: Iterable[AnySpan]) -> tuple[AnySpan, ...]:
    """Sort spans, and join those that overlap."""
    merged: list[AnySpan] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            merged[-1] = replace(merged[-1], end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return tuple(merged)


def part_of(segment: Segment, span: Span) -> Segment:
    """A span that cuts through no code, as a segment of its own."""
    if span.end - span.start == len(segment.text):
        return segment
    first = bisect_right(segment.codes, span.start, key=lambda code: code.end)
    last = bisect_right(segment.codes, span.end, key=lambda code: code.end)
    codes = (moved(code, -span.start) for code in segment.codes[first:last])
    return replace(segment, text=span.of(segment.text), codes=tuple(codes))


def rewritten(segment: Segment, replacements: Sequence[tuple[Span, str]]) -> Segment:
    """The segment with parts of its prose replaced, and its codes moved along to match."""
    codes, shift, done = [], 0, 0
    for code in segment.codes:
        while done < len(replacements) and replacements[done][0].end <= code.start:
            span, new = replacements[done]
            shift += len(new) - (span.end - span.start)
            done += 1
        codes.append(moved(code, shift))
    return replace(segment, text=replace_spans(segment.text, replacements), codes=tuple(codes))


def moved(code: Code, by: int) -> Code:
    return replace(code, start=code.start + by, end=code.end + by)


def is_picture(code: str) -> bool:
    return bool(PICTURE.match(code))


def _is_placeholder(code: Code, text: str) -> bool:
    return code.role == "alone" and text[code.start] in "%{$"


def _with_tags_paired(codes: list[Code], text: str) -> list[Code]:
    """A tag that is never closed, or is closed out of turn, stands alone."""
    paired = list(codes)
    opened: list[tuple[str, int]] = []
    waiting: Counter[str] = Counter()
    for index, code in enumerate(codes):
        if not (tag := _TAG_NAME.fullmatch(text, code.start, code.end)):
            continue
        name = tag[2].lower()
        if not tag[1]:
            opened.append((name, index))
            waiting[name] += 1
        while tag[1] and waiting[name]:
            other, start = opened.pop()
            waiting[other] -= 1
            if other == name:
                paired[start] = replace(codes[start], role="open")
                paired[index] = replace(code, role="close")
                break
    return paired
