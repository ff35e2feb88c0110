"""Telling whether a translation names another day of the week than its source does."""

import re
from functools import cache

from dragoman.languages import Language
from dragoman.quantities.notation import any_of, notation_of

_CHINESE_DAYS = {
    week + day: min(number, 6)
    for week in ("星期", "周", "週", "礼拜", "禮拜")
    for number, day in enumerate("一二三四五六日天")
}
# German names a night after the day that it leads to, and English after the one that it follows.
_NIGHT_BEFORE = re.compile(r"\bNacht\w* (?:auf|zum?) ")


def changed_weekdays(
    original: str, translation: str, source: Language, target: Language
) -> list[str]:
    """The source's days that are gone, where the translation has a day that the source lacks.

    A day that is merely missing proves nothing: it may be inflected, shortened or "the weekend".
    """
    if not (ours := _days_in(original, source)):
        return []
    theirs = _days_in(translation, target)
    if theirs.keys() <= ours.keys() or _NIGHT_BEFORE.search(f"{original} {translation}"):
        return []
    return [name for day, name in ours.items() if day not in theirs]


def _days_in(text: str, language: Language) -> dict[int, str]:
    numbers, pattern = _names(language)
    return {numbers[" ".join(name.split())]: name.title() for name in pattern.findall(text.lower())}


@cache
def _names(language: Language) -> tuple[dict[str, int], re.Pattern[str]]:
    """Each day's number by its name in lower case, and a pattern for those names."""
    notation = notation_of(language)
    if language.writing in ("Hans", "Hant"):
        return _CHINESE_DAYS, re.compile(any_of(_CHINESE_DAYS))
    days = notation.locale.days["format"]["wide"] if notation.is_known else {}
    numbers = {" ".join(name.lower().split()): number for number, name in days.items()}
    return numbers, re.compile(any_of(numbers))
