"""The YAML or TOML above a page of a static site. Only what its readers see is translated."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from dragoman.charsets import with_surrogates_joined
from dragoman.counting import count
from dragoman.formats.base import MAX_NESTING
from dragoman.formats.decoding import malformed
from dragoman.formats.page_language import covers
from dragoman.formats.passages import Copy, Edit, Passage, Piece
from dragoman.languages import Language, find_language

_BLOCK = re.compile(
    r"(---|\+\+\+)[ \t]*(?:\r\n?|\n)(.*?)(?<![^\r\n])(?:\1|\.\.\.)[ \t]*(?![^\r\n])", re.DOTALL
)
_STARTS_AS_DATA = re.compile(
    r"(?:\s*+#[^\r\n]*+)*+\s*+"
    r"(?:\Z|\[|[\"']?[\w .\0-\x08\x0b\x0c\x0e-\x1f\x7f-]++[\"']?[ \t]*+[:=])"
)
_TOML_ENTRY = re.compile(
    r"""^[ \t]*(?:(?P<table>\[)|(?P<key>[\w-]+)[ \t]*=[ \t]*"""
    r"""(?P<value>"{3}.*?"{3}|'{3}.*?'{3}|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+'))""",
    re.MULTILINE | re.DOTALL,
)
_PROSE_KEYS = re.compile(
    r"(?:(?:seo|meta|og|nav|link|menu|short|page|sub)[_-]?)?(?:title|description)"
    r"|summary|excerpt|abstract|tagline|headline|heading|caption|intro|sidebar_label",
    re.IGNORECASE,
)
_LANGUAGE_KEYS = ("lang", "language", "locale")
_PLAIN = re.compile(r"[^\W\d_](?:[\w ,.!?'’()/&%-]*[\w.!?)])?")
_NOT_STRINGS = {"true", "false", "yes", "no", "on", "off", "y", "n", "null"}
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class _Field(NamedTuple):
    key: str
    value: str
    start: int
    end: int


class FrontMatter:
    def __init__(self, text: str) -> None:
        self.passages: list[Passage] = []
        self.language: Language | None = None
        #: Where the page itself starts.
        self.end = 0
        self._text = text
        self._markers: list[_Field] = []
        block = _BLOCK.match(text)
        if not block or not _STARTS_AS_DATA.match(block[2]):
            return
        self.end = block.end()
        read = _yaml_fields if block[1] == "---" else _toml_fields
        for field in read(text, *block.span(2)):
            if _PROSE_KEYS.fullmatch(field.key) and field.value.strip():
                piece = Piece(field.start, field.end, field.value.strip())
                self.passages.append(Passage([piece], self._write, field.key))
            elif field.key in _LANGUAGE_KEYS and (language := find_language(field.value)):
                self.language = language
                self._markers.append(field)

    def markers(self, target: Language) -> list[Edit]:
        if self.language is None or covers(target, self.language):
            return []
        edits = []
        for field in self._markers:
            tag = target.tag.replace("-", "_") if "_" in field.value else target.tag
            edits.append(Edit(field.start, field.end, self._scalar(tag, field.start)))
        return edits

    def _write(self, passage: Passage, pieces: list[Piece], copy: Copy) -> str:
        return self._scalar(pieces[0].text, passage.start)

    def _scalar(self, text: str, position: int) -> str:
        """A string in the style of the one at `position`, where that style can hold it."""
        style = self._text[position]
        if style == "'" and "'" not in text and text.isprintable():
            return f"'{text}'"
        if style not in "'\"" and _PLAIN.fullmatch(text) and text.lower() not in _NOT_STRINGS:
            return text
        quoted = json.dumps(text, ensure_ascii=False)
        return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)


def _yaml_fields(text: str, start: int, end: int) -> Iterator[_Field]:
    """The strings at the top level. Events expand no alias, and build no object."""
    import yaml

    depth, key, is_mapping = 0, None, False
    events: Iterator[Any] = yaml.parse(text[start:end], yaml.SafeLoader)
    try:
        for event in events:
            count("values")
            at = start + event.start_mark.index
            if is_mapping and depth == 1 and hasattr(event, "anchor"):
                value = getattr(event, "value", "")
                if key is not None and value and not event.anchor and not event.tag:
                    written = text[at : start + event.end_mark.index].rstrip()
                    if event.style or (written.lower() not in _NOT_STRINGS and _has_word(value)):
                        yield _Field(key, with_surrogates_joined(value), at, at + len(written))
                key = value if key is None else None
            if isinstance(event, yaml.CollectionStartEvent):
                is_mapping = is_mapping if depth else isinstance(event, yaml.MappingStartEvent)
                depth += 1
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise malformed(text, at, f"the front matter is nested over {MAX_NESTING} deep")
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        at = start + (mark.index if mark else getattr(error, "position", 0))
        cause = getattr(error, "problem", None) or "it holds a control character"
        raise malformed(text, at, f"the front matter is not YAML: {cause}") from None
    except (ValueError, OverflowError):
        raise malformed(text, start, "an escape in the front matter names no character") from None


def _has_word(value: str) -> bool:
    return any(map(str.isalpha, value))


def _toml_fields(text: str, start: int, end: int) -> Iterator[_Field]:
    import tomllib

    for entry in _TOML_ENTRY.finditer(text, start, end):
        count("values")
        if entry["table"]:
            return
        try:
            value = tomllib.loads(f"value = {entry['value']}")["value"]
        except tomllib.TOMLDecodeError:
            raise malformed(text, entry.start("key"), "the front matter is not TOML") from None
        yield _Field(entry["key"], value, *entry.span("value"))
