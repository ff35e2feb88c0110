"""Hiding from an engine what it would damage, and putting it back."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import regex

from dragoman.protection.codes import AnySpan, rewritten
from dragoman.segment import Segment, Span, replace_spans
from dragoman.unspaced import UNSPACED

# Models copy a short made-up name such as X1 more surely than brackets, and inflect around it.
_MASK_LETTERS = ("X", "Z", "Q", "XX", "ZQ", "QXZ", "ZZQX")
_SPACED_WORD = regex.compile(r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{M}\d]+|\X")
_UNSPACED = regex.compile(f"[{UNSPACED}]")
# Some models write a mask in the target's own alphabet.
_LOOK_ALIKES = {"X": "[XxХхΧ×Ｘ]", "Z": "[ZzЗΖＺ]", "Q": "[QqＱ]"}


@dataclass(frozen=True, slots=True)
class Hidden(Span):
    """A part of a text to keep from the engine."""

    # What the translation gets in its place.
    restored: str
    # A number to show the engine instead of a mask, so that words agree with it.
    example: str = ""
    # Whether it holds an unnumbered argument. Those must stay in their order.
    ordered: bool = False
    # What a reviewer should know if it is hidden.
    warning: str = ""


@dataclass(frozen=True, slots=True)
class _Mask:
    hidden: Hidden
    shown: str
    # Whether the mask was given a space that the translation must not keep, before it and after it.
    padded: tuple[bool, bool]


@dataclass(frozen=True, slots=True)
class Masked:
    # What the engine is given, with the codes that were left in view.
    segment: Segment
    masks: tuple[_Mask, ...] = ()
    letters: str = ""

    def restore(self, translation: str) -> str | None:
        """The translation with each mask's text back, or None if one cannot be found."""
        if not self.masks:
            return translation
        places = self._places(translation)
        if places is None:
            return None
        ordered = [
            span for span, mask in zip(places, self.masks, strict=True) if mask.hidden.ordered
        ]
        if ordered != sorted(ordered):
            return None
        replacements, position = [], 0
        for span, mask in sorted(zip(places, self.masks, strict=True), key=lambda pair: pair[0]):
            start, end = span.start, span.end
            start -= mask.padded[0] and start > position and translation[start - 1] == " "
            position = end + (mask.padded[1] and translation[end : end + 1] == " ")
            replacements.append((Span(start, position), mask.hidden.restored))
        return replace_spans(translation, replacements)

    def _places(self, translation: str) -> list[Span] | None:
        """Where each mask is. One that lost its number, or took another's, is still found."""
        found = list(_mask_pattern(self.letters).finditer(translation))
        places: dict[str, Span] = {}
        strays = []
        wanted = {mask.shown for mask in self.masks}
        for match in found:
            name = f"{self.letters}{int(match[1])}"
            if name in wanted and name not in places:
                places[name] = Span(*match.span())
            else:
                strays.append(Span(*match.span()))
        rest = replace_spans(translation, [(Span(*m.span()), " " * len(m[0])) for m in found])
        for mask in self.masks:
            if mask.hidden.example:
                numbers = list(_example_pattern(mask.shown).finditer(rest))
                if len(numbers) != 1:
                    return None
                places[mask.shown] = Span(*numbers[0].span())
        if len(missing := wanted - places.keys()) == 1:
            bare = re.compile(rf"\b{self.letters}\b")
            if not strays and not bare.search(self.segment.text):
                strays = [Span(*match.span()) for match in bare.finditer(rest)]
            if len(strays) == 1:
                places[missing.pop()] = strays.pop()
        return None if missing or strays else [places[mask.shown] for mask in self.masks]


def mask(segment: Segment, hidden: Iterable[Hidden], style: int = 0) -> Masked:
    """Mask these parts, which hold any code whole. Another `style` gives the masks other names."""
    text = segment.text
    parts = _joined(text, hidden)
    if not parts:
        return Masked(segment)
    # A name such as X1 may stand clear only once its neighbour is masked.
    both = f"{text} {replace_spans(text, [(part, ' ') for part in parts])}"
    free = (name for name in _MASK_LETTERS[style:] if not _mask_pattern(name).search(both))
    letters = next(free, "QZQXZQ")
    examples = Counter(part.example for part in parts)
    masks, shown = [], []
    for number, part in enumerate(parts, start=1):
        # An example is found again by its figures, so there must be no others like them.
        if part.example and (
            len(examples) > 2 or examples[part.example] > 1 or _has(segment, part)
        ):
            part = replace(part, example="")
        padded = (
            would_fuse(text[part.start - 1 : part.start]),
            would_fuse(text[part.end : part.end + 1]),
        )
        name, original = part.example or f"{letters}{number}", part.of(text)
        shown.append((part, f"{' ' * padded[0]}{name}{' ' * padded[1]}"))
        spare = (
            padded[0] and not _becomes_spaced(original[:1], part.restored[:1]),
            padded[1] and not _becomes_spaced(original[-1:], part.restored[-1:]),
        )
        masks.append(_Mask(part, name, spare))
    in_view = replace(segment, codes=tuple(outside(segment.codes, parts)))
    return Masked(rewritten(in_view, shown), tuple(masks), letters)


def spaced_apart(text: str, parts: Sequence[tuple[Span, str]]) -> list[tuple[Span, str]]:
    """Replacements, in order, with a space between two that touch only as Chinese words do."""
    spaced = list(parts[:1])
    for (before, left), (span, right) in pairwise(parts):
        seam = text[span.start - 1 : span.start + 1] if before.end == span.start else ""
        is_unspaced = _UNSPACED.search(seam) or "，" in seam
        ends_word = would_fuse(left[-1:]) or left.endswith((",", "."))
        meet = ends_word and would_fuse(right[:1]) and not _UNSPACED.search(left[-1:] + right[:1])
        spaced.append((span, f" {right}" if is_unspaced and meet else right))
    return spaced


def spans_with(text: str, characters: frozenset[str]) -> list[Span]:
    """The words and symbols that hold any of `characters`. Half a name cannot be translated."""
    if not characters:
        return []
    words = _SPACED_WORD.finditer(text)
    return [Span(*word.span()) for word in words if not characters.isdisjoint(word.group())]


def outside(spans: Sequence[AnySpan], others: Sequence[Span]) -> list[AnySpan]:
    """Those of `spans` that overlap none of `others`. Both are in order."""
    kept, index = [], 0
    for span in spans:
        while index < len(others) and others[index].end <= span.start:
            index += 1
        if index == len(others) or others[index].start >= span.end:
            kept.append(span)
    return kept


def _joined(text: str, hidden: Iterable[Hidden]) -> list[Hidden]:
    """Parts with only spaces between them become one, as a run of masks confuses models."""
    joined: list[Hidden] = []
    restored: list[list[str]] = []
    for part in sorted(hidden, key=lambda part: part.start):
        last = joined[-1] if joined else None
        if last and not (last.example or part.example or text[last.end : part.start].strip()):
            left, right = restored[-1][-1][-1:], part.restored[:1]
            needs_space = (would_fuse(left) and would_fuse(right)) and (
                _becomes_spaced(text[last.end - 1], left)
                or _becomes_spaced(text[part.start], right)
            )
            restored[-1] += (text[last.end : part.start] or " " * needs_space, part.restored)
            joined[-1] = Hidden(last.start, part.end, "", ordered=last.ordered or part.ordered)
        else:
            joined.append(part)
            restored.append([part.restored])
    return [replace(part, restored="".join(t)) for part, t in zip(joined, restored, strict=True)]


def _becomes_spaced(original: str, restored: str) -> bool:
    """Whether a character of a script with no spaces comes back as one that needs them."""
    return (
        bool(_UNSPACED.match(original)) and would_fuse(restored) and not _UNSPACED.match(restored)
    )


def _has(segment: Segment, part: Hidden) -> bool:
    return bool(_example_pattern(part.example).search(segment.prose))


def would_fuse(neighbour: str) -> bool:
    return neighbour.isalnum() and neighbour < "\u2e80"


def _example_pattern(example: str) -> re.Pattern[str]:
    """The number with any locale's separators."""
    figures = r"[.,\s]?".join(re.findall(r"\d", example)) or re.escape(example)
    return re.compile(rf"(?<!\d)(?<!\d[.,]){figures}(?![.,]?\d)")


@cache
def _mask_pattern(letters: str) -> re.Pattern[str]:
    name = "".join(_LOOK_ALIKES[letter] for letter in letters)
    return re.compile(rf"(?<![A-Za-z]){name}[ -]?(\d{{1,5}})(?!\d)")
