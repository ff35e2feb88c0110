"""The translatable units of XLIFF 1.2 and 2, and how each version keeps their state."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from dragoman.formats import xml
from dragoman.formats.catalogue import markup
from dragoman.formats.catalogue.pieces import Inline, Pieces, joined
from dragoman.formats.decoding import malformed
from dragoman.formats.xml import Element

# These hold the original file's own code, not text.
_NATIVE_CODE = {"ph", "bpt", "ept", "it"}
_WRAPPING = re.compile(r"(?<![ \t])[ \t]*+\n[ \t]+")
_UNTRANSLATED = ("new", "needs-translation", "initial")


@dataclass(frozen=True, slots=True)
class Unit(ABC):
    """A `<trans-unit>` or a `<segment>`."""

    element: Element
    #: The elements around it, outermost first.
    around: tuple[Element, ...]

    @property
    @abstractmethod
    def key(self) -> str: ...

    @property
    @abstractmethod
    def state(self) -> str: ...

    @property
    @abstractmethod
    def notes(self) -> list[str]: ...

    @property
    @abstractmethod
    def limit(self) -> int | None: ...

    @abstractmethod
    def marked(self, tag: str, target_tag: str, needs_review: bool | None) -> tuple[str, str]:
        """Its own start tag and its target's in a new state. None is "not translated"."""

    @property
    def needs_review(self) -> bool:
        return self.state in _UNTRANSLATED or self.state.startswith("needs-")

    @property
    def source(self) -> Element:
        source = self.element.find("seg-source") or self.element.find("source")
        if source is None:
            raise malformed(self.element.source, self.element.start, "this unit has no <source>")
        return source

    @property
    def target(self) -> Element | None:
        return self.element.find("target")

    def inherited(self, name: str) -> str:
        values = (element.get(name) for element in (self.element, *reversed(self.around)))
        return next(filter(None, values), "")

    def source_text(self) -> Pieces:
        pieces = markup.read_content(self.source, _is_opaque)
        if (self.source.get("xml:space") or self.inherited("xml:space")) == "preserve":
            return pieces
        # Indented lines are a template's layout, and a sentence runs on across them.
        last = len(pieces) - 1
        return joined(
            _unwrapped(piece, index == 0, index == last) if isinstance(piece, str) else piece
            for index, piece in enumerate(pieces)
        )

    def target_text(self, source: Pieces) -> Pieces:
        """With the source's spelling of each tag: editors drop and reorder attributes."""
        if self.target is None or not self.target.content.of(self.target.source).strip():
            return ()
        pieces = markup.read_content(self.target, _is_opaque)
        as_written = markup.read_content(self.source, _is_opaque)
        # Tools start a target as a copy of its source.
        is_waiting = self.state in _UNTRANSLATED and not self.element.get("subState")
        if is_waiting and pieces in (source, as_written):
            return ()
        tags = {_identity(piece): piece for piece in source if isinstance(piece, Inline)}
        own = set(source)
        return tuple(
            p if isinstance(p, str) or p in own else tags.get(_identity(p), p) for p in pieces
        )


class TransUnit(Unit):
    """XLIFF 1."""

    @property
    def key(self) -> str:
        return self.element.get("id") or self.element.get("resname")

    @property
    def state(self) -> str:
        return self.target.get("state") if self.target else ""

    @property
    def notes(self) -> list[str]:
        contexts = (
            context
            for group in self.element.find_all("context-group")
            for context in group.find_all("context")
            if context.get("context-type") not in ("sourcefile", "linenumber")
        )
        return [note.text for note in (*self.element.find_all("note"), *contexts)]

    @property
    def limit(self) -> int | None:
        # Most tools that leave the unit out mean characters, and as pixels it is still a bound.
        in_characters = self.inherited("size-unit") in ("char", "byte", "")
        sizes = (self.inherited("maxwidth") if in_characters else "", self.inherited("maxbytes"))
        return min(filter(None, map(_number, sizes)), default=None)

    def marked(self, tag: str, target_tag: str, needs_review: bool | None) -> tuple[str, str]:
        states = {None: None, True: "needs-review-translation", False: "translated"}
        target_tag = xml.with_attribute(target_tag, "state-qualifier", None)
        return (
            xml.with_attribute(tag, "approved", None),
            xml.with_attribute(target_tag, "state", states[needs_review]),
        )


class SegmentUnit(Unit):
    """XLIFF 2."""

    @property
    def key(self) -> str:
        return self.around[-1].get("id")

    @property
    def state(self) -> str:
        return self.element.get("state")

    @property
    def notes(self) -> list[str]:
        # The schema puts them ahead of the segments.
        ahead = takewhile(lambda child: child.local != "segment", self.around[-1].children)
        notes = (note for group in ahead if group.local == "notes" for note in group.children)
        return [note.text for note in notes if note.get("category") != "location"]

    @property
    def limit(self) -> int | None:
        unit = self.around[-1]
        # The module's prefix is the file's own choice. The value is "most" or "least,most".
        match = re.search(r"""\s\w+:sizeRestriction\s*=\s*["'](?:\d+,)?(\d+)""", unit.start_tag)
        return _number(match[1]) if match else None

    def marked(self, tag: str, target_tag: str, needs_review: bool | None) -> tuple[str, str]:
        # Version 2 has no state for a doubtful translation, so it is not yet called translated.
        tag = xml.with_attribute(tag, "state", "translated" if needs_review is False else "initial")
        detail = "dragoman:needs-review" if needs_review else None
        return xml.with_attribute(tag, "subState", detail), target_tag


def units_in(element: Element, around: tuple[Element, ...] = ()) -> Iterator[Unit]:
    for child in element.children:
        if child.prefix != element.prefix:
            continue
        if child.local in ("trans-unit", "segment"):
            yield (TransUnit if child.local == "trans-unit" else SegmentUnit)(
                child, (*around, element)
            )
        elif child.local in ("file", "body", "group", "unit"):
            yield from units_in(child, (*around, element))


def _is_opaque(element: Element) -> bool:
    is_protected = element.get("translate") == "no" or element.get("mtype") == "protected"
    return is_protected or element.local in _NATIVE_CODE


def _unwrapped(text: str, is_first: bool, is_last: bool) -> str:
    if "\n" not in text:
        return text
    lines = _WRAPPING.split(re.sub(r"[ \t]{2,}", " ", text) if _WRAPPING.search(text) else text)
    if is_first and len(lines) > 1 and not lines[0]:
        del lines[0]
    if is_last and len(lines) > 1 and not lines[-1]:
        del lines[-1]
    return " ".join(lines)


def _identity(tag: Inline) -> str:
    match = re.match(r"""<([\w:]++)[^>]*?\sid\s*=\s*["']([^"']*)""", tag.text)
    return f"{match[1]} {match[2]} {tag.role}" if match else tag.text


def _number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[1-9][0-9]{0,6}", text) else None
