"""Text as tokens, and back.

A token carries a mark on each side where it touches its neighbour: `(yes)` is `(￭ yes ￭)`. So a
model learns a language's spacing with its words, and joining needs no rules for each language.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Literal

import regex

from dragoman.languages import Language
from dragoman.terminology.words import chinese_word_ends
from dragoman.unspaced import RUNNING

Segmenting = Literal["words", "characters"]

GLUE = "￭"
# Where a text has that character itself, its token has this non-character.
_OWN_GLUE = "\ufdd0"
_IDEOGRAPHS = r"\p{Han}\p{Hiragana}"
_KATAKANA = r"\p{Katakana}ー"
_LETTER = rf"[\p{{L}}\p{{M}}\p{{N}}\u00ad\u200c\u200d--[{_IDEOGRAPHS}{_KATAKANA}{RUNNING}]]"
# The names that protection gives its masks.
_MASK = rf"[XZQ]{{1,6}}\d{{1,5}}(?!{_LETTER})"
_NUMBER = rf"\d++(?:[.,:]\d++)*+(?!{_LETTER}|-{_LETTER})"
_WORD = rf"{_LETTER}++(?:-(?!{_MASK}){_LETTER}++)*+"
_SHORT = rf"(?!{_MASK}){_LETTER}"
# An apostrophe goes with the short side: "dog 's", but "l' eau".
_CLITIC = rf"(?<={_LETTER})['’]{_SHORT}{{1,2}}(?!{_LETTER})"
_ELISION = rf"{_SHORT}{{1,6}}['’](?={_LETTER})"
_ELIDING = {"fr", "it", "ca"}
_CHINESE = {"zh", "yue"}

_PLACEHOLDER = regex.compile(f"{_MASK}|{_NUMBER}", regex.V1)
_WIDE = regex.compile(rf"[{_IDEOGRAPHS}{_KATAKANA}\u3000-\u303f\uff00-\uff65]")
_HAN = regex.compile(r"\p{Han}")


def bare(token: str) -> str:
    """A token without its marks."""
    return token.strip(GLUE).replace(_OWN_GLUE, GLUE)


def is_placeholder(token: str) -> bool:
    """Masks and numbers are copied, never translated, and a model knows them all as one word."""
    return token[-1].isdigit() and bool(_PLACEHOLDER.fullmatch(token))


class Tokeniser:
    def __init__(self, language: Language, chinese: Segmenting = "words") -> None:
        self._is_unspaced = language.writing in ("Hans", "Hant", "Jpan")
        self._finds_words = chinese == "words" and language.code in _CHINESE
        self._pattern = _token_pattern(language.code in _ELIDING)
        self._split_chunk = lru_cache(maxsize=1 << 14)(self._marked)

    def split(self, text: str) -> list[str]:
        tokens: list[str] = []
        for chunk in unicodedata.normalize("NFC", text).replace(GLUE, _OWN_GLUE).split():
            if chunk.isascii() and chunk.isalpha():
                tokens.append(chunk)
            else:
                tokens += self._split_chunk(chunk)
        return tokens

    def join(self, tokens: Sequence[str]) -> str:
        parts = [bare(token) for token in tokens[:1]]
        for left, right in pairwise(tokens):
            touch = GLUE in (left[-1], right[0])
            if not (touch or self._never_spaced(bare(left), bare(right))):
                parts.append(" ")
            parts.append(bare(right))
        return "".join(parts)

    def _marked(self, chunk: str) -> tuple[str, ...]:
        pieces = self._pieces(chunk)
        tokens = list(pieces)
        is_opening = True
        for index, (left, right) in enumerate(pairwise(pieces)):
            is_opening = is_opening and not left[0].isalnum()
            if self._never_spaced(left, right):
                continue
            # The mark goes on punctuation, so that a word stays one token wherever it stands.
            if is_opening or is_placeholder(right) or (right[0].isalnum() > left[-1].isalnum()):
                tokens[index] += GLUE
            else:
                tokens[index + 1] = GLUE + right
        return tuple(tokens)

    def _pieces(self, chunk: str) -> list[str]:
        found: list[str] = self._pattern.findall(chunk)
        if not (self._finds_words and _HAN.search(chunk)):
            return found
        ends, position = chinese_word_ends(chunk), 0
        words: list[str] = []
        for piece in found:
            if position not in ends and _HAN.match(piece) and _HAN.match(words[-1]):
                words[-1] += piece
            else:
                words.append(piece)
            position += len(piece)
        return words

    def _never_spaced(self, left: str, right: str) -> bool:
        return self._is_unspaced and bool(_WIDE.match(left[-1]) or _WIDE.match(right))


def tokenisers(pair: Sequence[Language], chinese: Segmenting | None) -> tuple[Tokeniser, Tokeniser]:
    """For the source and the target. Between kinds of Chinese, most characters carry over alone."""
    usual: Segmenting = "characters" if all(each.code in _CHINESE for each in pair) else "words"
    return Tokeniser(pair[0], chinese or usual), Tokeniser(pair[1], chinese or usual)


@cache
def _token_pattern(elides: bool) -> "regex.Pattern[str]":
    apostrophe = _ELISION if elides else _CLITIC
    choices = (_MASK, _NUMBER, apostrophe, _WORD, f"[{_KATAKANA}]+", r"\.{2,}", r"\X")
    return regex.compile("|".join(choices), regex.V1)
