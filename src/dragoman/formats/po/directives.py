"""What `msgfmt -c` demands of a translation's format directives and line feeds."""

import re
from collections.abc import Collection

_PRINTF = re.compile(
    r"%%|%(?P<name>\([^()]*\)|\d+\$)?[-+#0 ']*+(?:\*(?:\d+\$)?|\d+)?(?:\.(?:\*(?:\d+\$)?|\d+))?"
    r"(?:<PRI\w+>|(?:hh|ll|[hlLqjzt])?[a-zA-Z@])|%"
)
_BRACES = re.compile(r"\{\{|\}\}|\{(?P<name>[^{}]*)(?:\{[^{}]*\}[^{}]*)*\}|[{}]")
_NUMBERED = re.compile(r"(?P<name>%L?\d{1,2}|%n)")
_SHELL = re.compile(r"(?P<name>\$\w+|\$\{\w+\})|\$")
_PRINTF_LIKE = "c objc python javascript php perl awk java-printf lua go tcl ruby"
_BY_FLAG = {f"{name}-format": _PRINTF for name in _PRINTF_LIKE.split()} | {
    "python-brace-format": _BRACES,
    "csharp-format": _BRACES,
    "c++-format": _BRACES,
    "qt-format": _NUMBERED,
    "qt-plural-format": _NUMBERED,
    "kde-format": _NUMBERED,
    "sh-format": _SHELL,
}


def pattern_for(flags: Collection[str]) -> re.Pattern[str] | None:
    """The directives of the format that an entry's flags declare."""
    return next((_BY_FLAG[flag] for flag in flags if flag in _BY_FLAG), None)


def fits(source: str, translation: str, flags: Collection[str], *, is_rare: bool = False) -> bool:
    """`is_rare`: it is a plural form for only a few numbers, which may leave out the count."""
    if any(
        edge(source, "\n") != edge(translation, "\n") for edge in (str.startswith, str.endswith)
    ):
        return False
    for pattern in {_BY_FLAG[flag] for flag in flags if flag in _BY_FLAG}:
        (named, ordered), (has_named, has_ordered) = (
            _arguments(text, pattern) for text in (source, translation)
        )
        # Python's % operator refuses a value that is left over, where C ignores it.
        may_shorten = is_rare and "python-format" not in flags
        if has_ordered != (ordered[: len(has_ordered)] if may_shorten else ordered):
            return False
        if not (has_named <= named if is_rare else has_named == named):
            return False
        # Numbered arguments may not skip one.
        numbers = sorted(
            {int(m[1]) for name in has_named if (m := re.match(r"%(\d{1,9})\$", name))}
        )
        if is_rare and numbers != list(range(1, len(numbers) + 1)):
            return False
    return True


def _arguments(text: str, pattern: re.Pattern[str]) -> tuple[set[str], list[str]]:
    found = [match for match in pattern.finditer(text) if match[0] not in ("%%", "{{", "}}")]
    return {m[0] for m in found if m["name"]}, [m[0] for m in found if not m["name"]]
