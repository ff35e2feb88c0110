"""Words for counting in any script."""

import re

import regex

from dragoman.unspaced import UNSPACED

_UNSPACED = rf"{UNSPACED}\p{{Tibetan}}"
WORD = regex.compile(rf"[{_UNSPACED}]\p{{M}}*|[\p{{L}}\p{{M}}\p{{N}}--[{_UNSPACED}]]+", regex.V1)
# Several times quicker, where there are no marks or unspaced scripts.
_PLAIN_WORD = re.compile(r"[^\W_]+")
_BEYOND_LATIN = re.compile("[\u0130\u0300-\u1fff\u20d0-\U0010ffff]")


def words(text: str) -> list[str]:
    """In lower case and without punctuation. In a script with no spaces, each character is one."""
    is_plain = not _BEYOND_LATIN.search(text)
    found: list[str] = (_PLAIN_WORD if is_plain else WORD).findall(text.lower())
    return found
