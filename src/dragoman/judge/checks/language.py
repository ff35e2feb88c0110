"""Whether a translation is in the target language, all of it, and not the source over again."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex

from dragoman.decision import Fault, Severity
from dragoman.detection import can_identify, family, language_shares, seems_to_be_in
from dragoman.judge.checks.shape import length_of
from dragoman.languages import Language
from dragoman.segment import Segment

_LETTER = regex.compile(r"\p{L}")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
# Words that start with a capital may be names, which rightly stay as they are.
_COMMON_WORD = regex.compile(r"(?<![\w@#./-])\p{Ll}[\p{Ll}\p{M}'’]*+(?![\w@/]|\.\w)|[\p{Lo}\p{M}]+")
_TITLE = regex.compile(r"\p{Lu}\p{Ll}{2,30} \p{Lu}\p{Ll}{2}|\p{Lu}{2} \p{Lu}{3}")
_SENTENCE_END = re.compile(r"[.!?]\s+|[。！？\n]")
_QUOTATION = re.compile(r"[\"“„«‘][^\"“”„«»]{1,300}[\"”“»’]")
_ASIDE = re.compile(r"[(（][^()（）]{1,100}[)）]")
_EAST_ASIAN = re.compile("[\u3041-\u30fa\u3400-\u9fff]+")
_SCRIPT_CLASSES = {
    "Hans": r"\p{Han}",
    "Hant": r"\p{Han}",
    "Jpan": r"\p{Han}\p{Hiragana}\p{Katakana}",
    "Kore": r"\p{Hangul}\p{Han}",
}
# In Latin letters' worth of common words. Below this, text is a label, and language checks err.
_LABEL_LENGTH = 20


def language_faults(
    original: str, translation: str, source: Language, target: Language
) -> Iterator[Fault]:
    common = " ".join(_common_words(translation))
    is_label = length_of(common) < _LABEL_LENGTH
    if _has_same_letters(original, translation):
        if family(source) == family(target) or not (common or _TITLE.search(original)):
            return
        if is_label:
            yield Fault(Severity.DOUBT, "same as the source")
        elif _share(common, target) < 0.5:
            yield Fault(Severity.BROKEN, "echoed the source untranslated")
    elif is_label:
        if common and not script_pattern(target.writing).search(translation):
            yield Fault(Severity.DOUBT, f"may not be {target.name}: another script")
    elif not script_pattern(target.writing).search(common):
        yield Fault(Severity.BROKEN, f"wrong language or script: not {target.name}")
    elif severity := _wrong_language(translation, common, target):
        yield Fault(severity, f"wrong language: not {target.name}")
    elif _has_copied_sentence(original, translation, source, target):
        yield Fault(Severity.SUSPECT, "a sentence was left untranslated")


def is_in_another_language(text: str, language: Language) -> bool:
    """Whether it plainly is. A label is too short to tell, unless its script is another."""
    common = " ".join(_common_words(text))
    if not script_pattern(language.writing).search(text):
        return bool(common)
    is_long = length_of(common) >= _LABEL_LENGTH
    return is_long and _wrong_language(text, common, language) is Severity.BROKEN


def leftover_faults(segment: Segment, prose: str, target: Language) -> Iterator[Fault]:
    """Chinese or Japanese words among another script's, other than in brackets or as a term."""
    if target.writing in _SCRIPT_CLASSES or not _EAST_ASIAN.search(prose):
        return
    kept = " ".join(term.target for term in segment.terms)
    words = _EAST_ASIAN.findall(_QUOTATION.sub(" ", _ASIDE.sub(" ", prose)))
    if word := next((word for word in words if word not in kept), None):
        yield Fault(Severity.DOUBT, f"{word[:20]} was left untranslated")


def is_echo(original: str, translation: str, source: Language, target: Language) -> bool:
    """Whether a phrase came back in its own language, word for word or nearly."""
    words = _common_words(translation)
    is_phrase = len(words) > 1 or (" " in original.strip() and original == translation)
    if not (words and is_phrase and _is_mostly_copied(words, original)):
        return False
    return family(source) != family(target) and _is_in(original, source, rather_than=target)


def _wrong_language(translation: str, common: str, target: Language) -> Severity | None:
    if not can_identify(target) or seems_to_be_in(common, target) or _share(common, target) >= 0.01:
        return None
    shares = language_shares(translation)
    if shares.get(family(target), 0) >= 0.01 or max(shares.values()) <= 0.5:
        return None
    return Severity.BROKEN if max(shares.values()) > 0.8 else Severity.SUSPECT


def _has_copied_sentence(
    original: str, translation: str, source: Language, target: Language
) -> bool:
    if family(source) == family(target) or not _SENTENCE_END.search(translation.rstrip()):
        return False
    for sentence in _SENTENCE_END.split(_QUOTATION.sub(" ", translation)):
        words = _COMMON_WORD.findall(sentence)
        is_long = length_of(" ".join(words)) >= _LABEL_LENGTH
        copied = is_long and _is_mostly_copied(words, original)
        if copied and _is_in(sentence, source, rather_than=target):
            return True
    return False


def _is_mostly_copied(words: Sequence[str], original: str) -> bool:
    kept = _vocabulary(original)
    return sum(word in kept for word in words) >= 0.75 * len(words)


def _is_in(text: str, language: Language, rather_than: Language) -> bool:
    return _share(text, language) >= 5 * _share(text, rather_than)


@lru_cache(maxsize=16)
def _common_words(text: str) -> tuple[str, ...]:
    is_shouted = text.isupper() and text.count(" ") > 3
    return tuple(_COMMON_WORD.findall(text.lower() if is_shouted else text))


@lru_cache(maxsize=16)
def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(_common_words(text))


def _has_same_letters(first: str, second: str) -> bool:
    # Nearly all differ at once, which saves reading the rest.
    shorter, longer = sorted((_letters(first[:16]), _letters(second[:16])), key=len)
    return longer.startswith(shorter) and _letters(first) == _letters(second)


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()


def _share(text: str, language: Language) -> float:
    return language_shares(text).get(family(language), 0)


@lru_cache
def script_pattern(writing: str) -> regex.Pattern[str]:
    letters = _SCRIPT_CLASSES.get(writing, rf"\p{{Script={writing}}}")
    try:
        return regex.compile(f"[{letters}]")
    except regex.error:  # ISO 15924 also names styles of a script, which Unicode does not.
        return _LETTER
