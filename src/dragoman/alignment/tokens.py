"""A text as the tokens that are aligned, each with its place in the text."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import regex

from dragoman.languages import Language
from dragoman.segment import Segment, Span
from dragoman.terminology.words import chinese_word_ends
from dragoman.unspaced import RUNNING, UNSPACED

_SPACED = rf"[\p{{L}}\p{{M}}\p{{N}}\u00ad\u200c\u200d--[{UNSPACED}ー]]"
_KINDS = (
    r"\d+(?:[.,:\u00a0\u202f]\d+)+",
    # French and Italian cut an article or a pronoun short; English keeps "don't" whole.
    r"\b(?i:[cdjlmnst]|qu|un|all|dall|dell|nell|sull)['’](?=\p{L})",
    rf"{_SPACED}+(?:['’]{_SPACED}+)*",
    r"[\p{Katakana}ー]+|\p{Hiragana}+",
    # Only the aligner can tell the words of such a run apart, and it reads no longer a word.
    rf"[{RUNNING}]{{1,90}}\p{{M}}*",
    r"(?=\S)\X",
)
_TOKEN = regex.compile("|".join(_KINDS), regex.V1)
# A Japanese word is its kanji and its ending, up to a particle.
_JAPANESE_TOKEN = regex.compile(
    "|".join((r"\p{Han}+[\p{Hiragana}--[はがをにでとのもへやか]]*", *_KINDS)), regex.V1
)
# A letter with its marks. In Thai and Lao, also with the vowels and finals that it cannot lack.
_CLUSTER = regex.compile(r"[เ-ไເ-ໄ]?(?:.[ัັื]\p{M}*|.\p{M}*[\u17d2\u1039])*\X[ะาๅະາ]*", regex.DOTALL)


@dataclass(frozen=True, slots=True)
class Token:
    span: Span
    # What the aligner reads.
    word: str

    def cut(self, cuts: list[int]) -> list["Token"]:
        """The parts between these offsets. No letter is parted from its marks."""
        letters = {letter.start() for letter in _CLUSTER.finditer(self.word)}
        edges = sorted({0, *letters.intersection(cuts), len(self.word)})
        at = self.span.start
        return [Token(Span(at + a, at + b), self.word[a:b]) for a, b in pairwise(edges)]


def tokenise(stripped: Segment, text: str, language: Language) -> list[Token]:
    """The tokens of the stripped segment's own text, or of a translation of it."""
    # Each code gets a short name, the same on both sides, so that it aligns with itself.
    codes = dict.fromkeys(code.of(stripped.text) for code in stripped.codes)
    names = {code: f"X{number}" for number, code in enumerate(codes, start=1)}
    parts = stripped.split_at_codes(text)
    tokens = []
    for index, (part, end) in enumerate(zip(parts, accumulate(map(len, parts)), strict=True)):
        start = end - len(part)
        if index % 2:
            tokens.append(Token(Span(start, end), names[part]))
            continue
        for span in _words(part, language):
            tokens.append(Token(Span(start + span.start, start + span.end), span.of(part)))
    return tokens


def touched(tokens: list[Token], span: Span) -> list[int]:
    """The indices of the tokens that lie in the span, wholly or in part."""
    return [i for i, t in enumerate(tokens) if t.span.start < span.end and span.start < t.span.end]


def _words(prose: str, language: Language) -> list[Span]:
    pattern = _JAPANESE_TOKEN if language.code == "ja" else _TOKEN
    spans = [Span(*match.span()) for match in pattern.finditer(prose)]
    if language.code not in ("zh", "yue") or not spans:
        return spans
    ends = chinese_word_ends(prose)
    words = spans[:1]
    for before, span in pairwise(spans):
        if before.end == span.start and span.start not in ends:
            words[-1] = Span(words[-1].start, span.end)
        else:
            words.append(span)
    return words
