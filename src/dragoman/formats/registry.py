"""Which format reads a file. Only that format is imported, since start-up time matters."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import PurePath

from dragoman.errors import DragomanError, UsageError
from dragoman.formats.base import Document
from dragoman.formats.records import RECORD_FORMATS

PLAIN_TEXT = "text"
_TEXT_SUFFIXES = {"", ".txt", ".text"}
# A copy of each built-in format's own `suffixes`, so that none is imported just to be asked.
BUILT_IN_SUFFIXES = {
    "android": (".xml",),
    "csv": (".csv", ".tsv"),
    "docx": (".docx",),
    "html": (".html", ".htm", ".xhtml"),
    "json": (".json", ".arb"),
    "markdown": (".md", ".markdown"),
    "po": (".po", ".pot"),
    "srt": (".srt",),
    "strings": (".strings",),
    "stringsdict": (".stringsdict",),
    "vtt": (".vtt",),
    "xcstrings": (".xcstrings",),
    "xliff": (".xlf", ".xliff", ".xml"),
    "xlsx": (".xlsx",),
    "yaml": (".yaml", ".yml"),
}


def format_for(path: PurePath, start: bytes, name: str | None = None) -> type[Document] | None:
    """The format called `name`, or else the one for a file with this name and these first bytes.

    None is plain text. A file with a format's suffix is never taken for plain text.
    """
    if name is not None:
        return _named(name)
    suffix = path.suffix.lower()
    if suffix in _TEXT_SUFFIXES:
        return None
    declined = []
    for candidate in _candidates(suffix):
        if _load(candidate).recognises(start):
            return _load(candidate)
        declined.append(candidate)
    if declined:
        raise UsageError(f"this {suffix} file is in none of these formats: {', '.join(declined)}")
    return None


def known_suffixes() -> frozenset[str]:
    """The suffixes of every format but plain text, in lower case and with the dot."""
    return frozenset(suffix for name in _entry_points() for suffix in _suffixes(name))


def _named(name: str) -> type[Document] | None:
    if name == PLAIN_TEXT:
        return None
    if name in RECORD_FORMATS.values():
        raise UsageError(f"the {name} format is only for translate, sync, check and review")
    if name not in _entry_points():
        known = ", ".join(sorted({*_entry_points(), *RECORD_FORMATS.values(), PLAIN_TEXT}))
        raise UsageError(f"unknown format {name!r}: choose from {known}")
    return _load(name)


def _candidates(suffix: str) -> Iterator[str]:
    """Plug-ins come first, so that one can take over the files that it recognises."""
    for name in sorted(_entry_points(), key=lambda name: (name in BUILT_IN_SUFFIXES, name)):
        if suffix in _suffixes(name):
            yield name


def _suffixes(name: str) -> tuple[str, ...]:
    return BUILT_IN_SUFFIXES.get(name) or _load(name).suffixes


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="dragoman.formats")}


def _load(name: str) -> type[Document]:
    try:
        document: type[Document] = _entry_points()[name].load()
    except (ImportError, AttributeError) as error:
        raise DragomanError(f"cannot load the {name} format: {error}") from error
    return document
