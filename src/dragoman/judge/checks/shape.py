"""Whether a translation loops, or has a length that cannot be right."""

import re
from collections import Counter
from collections.abc import Iterator

import regex

from dragoman.decision import Fault, Severity

_WIDE = re.compile("[\u3400-\u9fff]")
_SYLLABIC = re.compile("[\u3040-\u30ff\uac00-\ud7af]")
_TOKEN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{M}]+")
_LATIN_TOKEN = re.compile(r"[^\W\d_]+")
_BEYOND_LATIN = re.compile("[^\0-\u02ff\u2000-\u2bff]")
_STUTTER = re.compile(r"(\w{2,12}?)\1{3}")

# How far a translation's length may be from the source's, either way, as a ratio.
_ODD_LENGTH, _ODD_ACROSS_SCRIPTS, _ABSURD_LENGTH = 1.9, 2.2, 3.5
# Added to both lengths, since a short text's ratio says little.
_LENGTH_SLACK = 15


def loop_faults(original: str, translation: str) -> Iterator[Fault]:
    after = _tokens(translation)
    stutters = _stutters(after) and not _stutters(_tokens(original))
    if not stutters and len(set(after)) == len(after):
        return
    counts = Counter(after)
    # Comparing is the slow part, and only a label is faulted for a word that it has twice.
    if not stutters and max(counts.values(), default=0) < (2 if len(after) <= 6 else 3):
        return
    repeats = _most_repeats(after, counts)
    if repeats == 1 and not stutters:
        return
    before = _tokens(original)
    allowed = _most_repeats(before, Counter(before))
    is_doubled_label = repeats > allowed and len(before) <= 2 and _is_spaced(after)
    if repeats >= allowed + 3:
        yield Fault(Severity.BROKEN, "loops: words are repeated")
    elif stutters or repeats >= allowed + 2 or (is_doubled_label and len(counts) <= len(before)):
        yield Fault(Severity.SUSPECT, "may loop: words are repeated")


def length_faults(original: str, translation: str) -> Iterator[Fault]:
    ratio = (length_of(translation) + _LENGTH_SLACK) / (length_of(original) + _LENGTH_SLACK)
    distance = max(ratio, 1 / ratio)
    if distance <= _ODD_LENGTH:
        return
    is_uneven = bool(_WIDE.search(original)) != bool(_WIDE.search(translation))
    if distance > (_ODD_ACROSS_SCRIPTS if is_uneven else _ODD_LENGTH):
        severity = Severity.BROKEN if distance > _ABSURD_LENGTH else Severity.SUSPECT
        yield Fault(
            severity, f"odd length: much {'longer' if ratio > 1 else 'shorter'} than the source"
        )


def length_of(text: str) -> float:
    """Length in Latin letters' worth: a Chinese character says about as much as three."""
    size = len(" ".join(text.split()))
    if text.isascii() or not _BEYOND_LATIN.search(text):
        return size
    return size + 2 * len(_WIDE.findall(text)) + 0.7 * len(_SYLLABIC.findall(text))


def _tokens(text: str) -> list[str]:
    pattern = _TOKEN if _BEYOND_LATIN.search(text) else _LATIN_TOKEN
    return list(pattern.findall(text.casefold()))


def _stutters(tokens: list[str]) -> bool:
    return any(_STUTTER.search(t) for t in tokens if len(t) > 7 and 2 * len(set(t)) < len(t))


def _most_repeats(tokens: list[str], counts: Counter[str]) -> int:
    """The most times in a row that any phrase of up to twelve tokens occurs."""
    most = 1
    repeated = [index for index, token in enumerate(tokens) if counts[token] > 1]
    for period in range(1, min(12, len(repeated) // 2) + 1):
        run, previous = 0, -2
        for index in repeated:
            if index >= period and tokens[index] == tokens[index - period]:
                run, previous = (run + 1 if index == previous + 1 else 1), index
                most = max(most, 1 + run // period)
    return most


def _is_spaced(tokens: list[str]) -> bool:
    """Chinese and Japanese double a character as a matter of course, as in 谢谢."""
    return all(len(token) > 1 for token in tokens)
