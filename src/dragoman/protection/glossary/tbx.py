"""Reading TBX: version 2 (`martif`), and version 3 in both of its styles."""

from io import BytesIO
from typing import Any

from lxml import etree

from dragoman.errors import UsageError
from dragoman.languages import parse_language
from dragoman.protection.glossary.entries import Entries, Entry, cleaned
from dragoman.xml_events import XML_LANG, xml_events

_STATUSES = ("administrativeStatus", "normativeAuthorization", "usageStatus")
_PREFERRED, _ADMITTED, _AVOIDED = range(3)
_RANKS = {
    **dict.fromkeys(("preferred", "standardized"), _PREFERRED),
    **dict.fromkeys(("deprecated", "superseded", "notrecommended", "obsolete"), _AVOIDED),
}


def read_tbx(data: bytes) -> Entries:
    found = Entries()
    columns: dict[str, int] = {}
    events = xml_events(BytesIO(data), tag=("{*}termEntry", "{*}conceptEntry"))
    try:
        for _, concept in events:
            found.entries.append(_entry(concept, columns, found))
            concept.clear()
    except etree.XMLSyntaxError as error:
        cause = error.msg.partition(", line")[0]
        raise UsageError(f"line {error.lineno}: not well-formed XML ({cause})") from None
    if not found.entries:
        raise UsageError("no termEntry or conceptEntry: this is not a TBX file, or it is empty")
    return found


def _entry(concept: Any, columns: dict[str, int], found: Entries) -> Entry:
    ranked: dict[int, list[tuple[int, str]]] = {}
    for section in concept.iter("{*}langSet", "{*}langSec"):
        terms = ranked.setdefault(_column(section, columns, found), [])
        terms += [(_rank(term), text) for term in section.iter("{*}term") if (text := _text(term))]
    names = {}
    for column, terms in ranked.items():
        if terms:
            terms.sort(key=lambda term: term[0])
            nothing_to_write = ("",) if terms[0][0] == _AVOIDED else ()
            names[column] = (*nothing_to_write, *(text for _, text in terms))
    untranslatable = _note(concept, ("translatable",)) in ("no", "false")
    return Entry(concept.sourceline, names, keep=untranslatable or None)


def _column(section: Any, columns: dict[str, int], found: Entries) -> int:
    tag = section.get(XML_LANG) or section.get("lang") or ""
    if tag not in columns:
        try:
            language = parse_language(tag)
        except UsageError:
            cause = f"unknown language {tag[:40]!r}" if tag else "xml:lang is missing"
            raise UsageError(f"line {section.sourceline}: {cause}") from None
        if language not in found.languages:
            found.languages.append(language)
        columns[tag] = found.languages.index(language)
    return columns[tag]


def _text(term: Any) -> str:
    if len(term) and (entity := next(term.iter(etree.Entity), None)) is not None:
        raise UsageError(
            f"line {term.sourceline}: the entity {entity.text} is not read: write its text instead"
        )
    return cleaned("".join(term.itertext()) if len(term) else term.text or "", term.sourceline)


def _rank(term: Any) -> int:
    status = _note(term.getparent(), _STATUSES) if term.getnext() is not None else ""
    return next((rank for word, rank in _RANKS.items() if status.startswith(word)), _ADMITTED)


def _note(element: Any, kinds: tuple[str, ...]) -> str:
    """A data category's value, given as `<termNote type="KIND">` or as `<KIND>`."""
    for note in element.iter("{*}termNote", "{*}descrip", *(f"{{*}}{kind}" for kind in kinds)):
        if note.get("type", kinds[0]) in kinds:
            return str(note.text or "").strip().lower()
    return ""
