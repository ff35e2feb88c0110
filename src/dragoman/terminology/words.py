"""Text as the units that terms are compared in: words, symbols, or unspaced scripts' letters."""

import unicodedata
from functools import lru_cache

import regex

from dragoman.segment import Span
from dragoman.unspaced import RUNNING

# Katakana is left out, since a run of it is one word.
_UNSPACED = rf"\p{{Han}}\p{{Hiragana}}\p{{Tibetan}}{RUNNING}"
_KATAKANA = r"\p{Katakana}ーｰ\uff9e\uff9f"
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
# Hyphens and middle dots part words as spaces do: "gift-card" is "gift card".
_UNIT = regex.compile(
    rf"[{_UNSPACED}]\p{{M}}*|[{_KATAKANA}][{_KATAKANA}\p{{M}}]*|\p{{Hangul}}+"
    rf"|[\p{{L}}\p{{M}}\p{{N}}{_INVISIBLE}--[{_UNSPACED}{_KATAKANA}\p{{Hangul}}]]+"
    r"|[^\s\-‐‑・]",
    regex.V1,
)
_STARTS_UNSPACED = regex.compile(f"[{_UNSPACED}{_KATAKANA}]")
_STARTS_RUNNING = regex.compile(f"[{RUNNING}]")
_HAN = regex.compile(r"\p{Han}+")
_PLAIN = str.maketrans({"’": "'", "ʼ": "'"} | dict.fromkeys(_INVISIBLE))


def units(text: str) -> list[str]:
    found: list[str] = _UNIT.findall(text)
    return found


def unit_spans(text: str) -> list[Span]:
    return [Span(*match.span()) for match in _UNIT.finditer(text)]


def normalised(text: str) -> str:
    """One spelling for what looks the same, with letter case kept."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_PLAIN))


def folded(text: str) -> str:
    """`normalised`, without letter case. Turkish's four letters I become one."""
    if text.isascii():
        return text.lower()
    return normalised(text).replace("İ", "i").casefold().replace("ı", "i")


def is_unspaced(text: str) -> bool:
    """Whether `text` begins in a script that is written without spaces."""
    return bool(_STARTS_UNSPACED.match(text))


def is_running(text: str) -> bool:
    return bool(_STARTS_RUNNING.match(text))


def is_han(text: str) -> bool:
    return bool(_HAN.fullmatch(text))


@lru_cache(maxsize=16)
def chinese_word_ends(text: str) -> frozenset[int]:
    """The positions between the words of a Chinese text."""
    import rjieba

    # Guessing at unknown words would join a rare term to its neighbours.
    words = rjieba.tokenize(text.encode(errors="replace").decode(), hmm=False)
    return frozenset({0, *(end for _, _, end in words)})
