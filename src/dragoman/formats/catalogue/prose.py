"""Telling a message for people from a value that a program reads, and what comments ask for."""

import re

_WORD = r"[A-Za-z][A-Za-z0-9]*"
_FILE_TYPES = "png|jpe?g|gif|svg|webp|ico|pdf|html?|css|js|json|xml|ya?ml|txt|md|csv|mp[34]|ttf|zip"
_DATA = re.compile(
    "|".join(
        (
            r"[a-z][a-z0-9+.-]*://\S*|(?:mailto|tel|data|urn):\S+|www\.\S+|[^\s@]++@[\w-]+\.[\w.-]+",
            # "/month" follows a price.
            r"(?:\.{0,2}|~)/(?!(?:month|mo|year|yr|week|day|hour|night|user|seat)\Z)\S*",
            rf"[A-Za-z]:\\\S*|[\w./\\@-]+\.(?:{_FILE_TYPES})",
            r"(?:application|audio|font|image|text|video)/[a-z0-9.+-]+",
            r"#[0-9a-fA-F]{3,8}|(?:rgb|hsl)a?\([\d\s.,%/]+\)|\d+(?:\.\d+)?(?:px|r?em|dp|sp|pt|vh|vw)",
            r"(?=[a-fA-F-]*\d)[0-9a-fA-F-]{12,}|\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?",
            # snake_case, dotted.names, camelCase, and a symbol in Ruby.
            r"[A-Za-z0-9]*(?:_+[A-Za-z0-9]+)+|[a-z]{2,}(?:\.[a-z][A-Za-z0-9_-]+)+",
            rf"[a-z]{{2,}}(?:[A-Z][a-z0-9]+)+|:{_WORD}",
            r"true|false|null|ltr|rtl|[a-z]{2}[-_][A-Z]{2}",
            # Date patterns, for strftime and for Unicode.
            r"[\W\d]*+(?:(?<=%)[-_^]?[A-Za-z][\W\d]*+){2,}",
            r"(?=.*(?:yy|MM|dd|mm))(?:(?:y++|M++|d++|E++|H++|h++|m++|s++|a)(?:\W++|\Z))+",
        )
    )
)
_TOKEN = re.compile(r"[a-z0-9]+(?:[-_:/.][a-z0-9]+)*")
_NAME = re.compile(r"[A-Za-z0-9]+(?:[-_:/.][A-Za-z0-9]+)+|[A-Za-z]*\d[A-Za-z0-9]*")
_KEY_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_DATA_KEYS = frozenset(
    "id ids uuid sku key slug handle code type kind variant class classname icon image img src "  # noqa: SIM905
    "url uri href path route locale lang dir direction align layout theme mode style font color "
    "colour format currency timezone version method target template values".split()
)
_LIMIT = re.compile(
    r"(?:char(?:acter)?[ _-]?limit|max(?:imum)?[ _.-]?len(?:gth)?)"
    r"\s*+(?:[:=]|is|of)?\s*+(\d{1,6})\b"
    r"|(?:max(?:imum|\.)?(?: of)?|at most|up to|no more than|limit(?:ed to)?):?\s*(\d{1,6})\s*char"
    r"|\b(\d{1,6})\s*char(?:acter)?s?\.? (?:max|or (?:less|fewer)|limit)",
    re.IGNORECASE,
)
_LONGEST_DATA = 2000


def is_data(value: str, key: str = "") -> bool:
    """Whether a whole value is an address, an identifier, a colour or the like.

    `key` settles what shape alone cannot: "primary" is data under "variant", but not under "label".
    """
    if len(value) > _LONGEST_DATA:
        return value.isascii() and " " not in value
    if _DATA.fullmatch(value):
        return True
    words = _KEY_WORD.findall(key)
    if not words or words[-1].lower() not in _DATA_KEYS:
        return False
    # A form's label is often its own key: "color": "color".
    is_label = _KEY_WORD.findall(value.lower()) == [word.lower() for word in words]
    return not is_label and bool(_TOKEN.fullmatch(value) or _NAME.fullmatch(value))


def length_limit(comment: str) -> int | None:
    """From a comment such as "[CHAR LIMIT=20]", "max-length:20" or "at most 20 characters"."""
    match = _LIMIT.search(comment)
    return (int(match[match.lastindex or 0]) or None) if match else None
