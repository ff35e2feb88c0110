"""Reading TMX 1.1 to 1.4b, a unit at a time."""

import gzip
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from lxml import etree

from dragoman.errors import UsageError
from dragoman.languages import Language, closest, find_language
from dragoman.memory.entries import Entry
from dragoman.segment import Code
from dragoman.xml_events import XML_LANG, xml_events

CONTEXT, ORIGIN = "x-dragoman-context", "x-dragoman-origin"
#: A unit is held whole, with whatever stands between it and the one before.
MAX_UNIT_ELEMENTS = 100_000
_ROLES: dict[str, Literal["alone", "open", "close"]] = {
    **dict.fromkeys(("ph", "it", "ut"), "alone"),
    "bpt": "open",
    "ept": "close",
}


@dataclass
class TmxReader:
    """`source` overrides the file's own. Of `targets`, each takes the variant closest to it."""

    path: Path
    source: Language | None = None
    targets: Sequence[Language] = ()
    #: The units of the last pass that had no text in both languages.
    skipped: int = 0

    def entries(self) -> Iterator[Entry]:
        self.skipped = 0
        declared = None
        for element in self._elements():
            if _name(element) == "header":
                declared = find_language(element.get("srclang"))
            elif found := list(self._read_unit(element, declared)):
                yield from found
            else:
                self.skipped += 1

    def units(self) -> Iterator[dict[Language, str]]:
        """Each unit's texts, by language."""
        for element in self._elements():
            if _name(element) == "tu" and (variants := self._variants(element)):
                yield {language: text for language, (text, _, _) in variants.items()}

    def _elements(self) -> Iterator[Any]:
        opener = gzip.open if self.path.suffix.lower() == ".gz" else open
        try:
            with opener(self.path, "rb") as stream:
                events = xml_events(stream, events=("start", "end"))
                if _name(root := next(events)[1]) != "tmx":
                    raise UsageError(f"{self.path} is not TMX: it begins with <{_name(root)}>")
                held = 0
                for event, element in events:
                    if (held := held + (event == "start")) > MAX_UNIT_ELEMENTS:
                        where = f"{self.path}: line {element.sourceline}"
                        raise UsageError(f"{where}: a unit has over {MAX_UNIT_ELEMENTS:,} elements")
                    if event == "end" and _name(element) in ("header", "tu"):
                        yield element
                        held = 0
                        element.clear()
                        while element.getprevious() is not None:
                            del element.getparent()[0]
        except OSError as error:
            raise UsageError(f"{self.path}: {error.strerror or error}") from None
        except (EOFError, zlib.error) as error:
            raise UsageError(f"{self.path}: {error}") from None
        except etree.XMLSyntaxError as error:
            raise UsageError(f"{self.path}: {error.msg}") from None

    def _variants(self, unit: Any) -> dict[Language, tuple[str, tuple[Code, ...], Any]]:
        if (entity := next(unit.iter(etree.Entity), None)) is not None:
            where = f"{self.path}: line {entity.getparent().sourceline}"
            raise UsageError(f"{where}: the entity {entity.text} is not read: write out its text")
        variants = {}
        for variant in unit.iterchildren("{*}tuv"):
            language = find_language(variant.get(XML_LANG) or variant.get("lang"))
            text, codes = _content(variant.find("{*}seg"))
            if language and text.strip():
                variants[language] = text, codes, variant
        return variants

    def _read_unit(self, unit: Any, declared: Language | None) -> Iterator[Entry]:
        variants = self._variants(unit)
        wanted = self.source or find_language(unit.get("srclang")) or declared
        source = _variant_for(wanted, variants) if wanted else next(iter(variants), None)
        if source is None:
            return
        text, codes, _ = variants.pop(source)
        notes = {prop.get("type"): prop.text or "" for prop in unit.iterchildren("{*}prop")}
        for target in self.targets or variants:
            if found := _variant_for(target, variants):
                translation, _, variant = variants[found]
                # "MT!" is how translators' tools mark what a machine wrote.
                by_machine = notes.get(ORIGIN) == "machine" or _latest(variant, "id") == "MT!"
                yield Entry(
                    self.source or source,
                    target,
                    text,
                    translation,
                    notes.get(CONTEXT, ""),
                    codes,
                    approved=not by_machine,
                    changed=_time(_latest(variant, "date")),
                )


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _variant_for(wanted: Language, present: Iterable[Language]) -> Language | None:
    """Nothing converts an entry's script later, so plain `zh` cannot stand for `zh-Hant`."""
    return closest(wanted, [each for each in present if each.writing == wanted.writing])


def _content(segment: Any) -> tuple[str, tuple[Code, ...]]:
    """A segment's text, with each inline code as it stood in the original file."""
    pieces: list[str] = []
    codes: list[Code] = []
    length = 0
    for text, role in () if segment is None else _pieces(segment):
        if text and role:
            codes.append(Code(length, length + len(text), _ROLES[role]))
        pieces.append(text)
        length += len(text)
    return "".join(pieces), tuple(codes)


def _pieces(element: Any) -> Iterator[tuple[str, str | None]]:
    yield element.text or "", None
    for child in element:
        if _name(child) in _ROLES:
            yield "".join(child.itertext()), _name(child)
        else:
            yield from _pieces(child)
        yield child.tail or "", None


def _latest(variant: Any, attribute: str) -> str:
    """The last change's author or date, or else the creation's."""
    names = f"change{attribute}", f"creation{attribute}"
    values = (element.get(name) for name in names for element in (variant, variant.getparent()))
    return next(filter(None, values), "")


def _time(stamp: str) -> int:
    now = int(time.time())
    with suppress(ValueError, OverflowError, OSError):
        return max(min(int(datetime.fromisoformat(stamp).timestamp()), now), 0)
    return now
