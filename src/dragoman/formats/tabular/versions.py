"""Columns that hold one text in several languages, such as `title_en` and `title_fr`."""

import re
from collections import defaultdict
from collections.abc import Mapping

from dragoman.languages import ENGLISH, Language, find_language

_LONGEST_HEADER = 100
_TAG = r"(?P<tag>[A-Za-z]{2}(?:[-_](?:[A-Z]{2}|Han[st]))?|[A-Za-z]{4,})"
_LAYOUTS = (
    re.compile(rf"(?P<stem>|.*?[\s._:(\[-]){_TAG}[)\]]?"),
    re.compile(rf"{_TAG}(?P<stem>[\s._:-].*)"),
)


def in_other_languages(headers: Mapping[int, str], source: Language | None) -> list[int]:
    """The columns that hold translations of another of these, and so are no source text."""
    versions: dict[str, dict[int, str | None]] = defaultdict(dict)
    for column, header in headers.items():
        stem, language = _split(header)
        versions[stem][column] = language
    others = []
    for languages in versions.values():
        present = list(languages.values())
        # None is the column that names no language. With no source given, it is the likeliest.
        liked = [*([source.code] if source else []), None, ENGLISH.code, present[0]]
        original = next(code for code in liked if code in present)
        others += [column for column, code in languages.items() if code not in (original, None)]
    return others


def _split(header: str) -> tuple[str, str | None]:
    """The header less the language that it names, and that language's code."""
    stem, code = header, None
    for layout in _LAYOUTS if len(header) <= _LONGEST_HEADER else ():
        match = layout.fullmatch(header)
        if match and (language := find_language(match["tag"])):
            stem, code = match["stem"], language.code
            break
    return stem.strip(" ._:([-").casefold(), code
