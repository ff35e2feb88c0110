"""Writing TMX 1.4b, a unit at a time."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from importlib.metadata import version
from itertools import chain
from typing import Any, BinaryIO

from lxml import etree

from dragoman.memory.entries import Entry
from dragoman.memory.tmx_import import CONTEXT, ORIGIN
from dragoman.segment import Segment, Span
from dragoman.xml_events import XML_LANG


def write_tmx(entries: Iterable[Entry], stream: BinaryIO) -> tuple[int, Counter[str]]:
    """The number written, and those left out by the reason."""
    written, skipped = 0, Counter[str]()
    remaining = iter(entries)
    first = next(remaining, None)
    header = {
        "creationtool": "Dragoman",
        "creationtoolversion": version("dragoman"),
        "segtype": "paragraph",
        "o-tmf": "Dragoman",
        "adminlang": "en",
        "srclang": first.source_language.tag if first else "*all*",
        "datatype": "unknown",
    }
    stream.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n')
    stream.write(etree.tostring(etree.Element("header", header)) + b"\n<body>\n")
    for entry in chain([first] if first else [], remaining):
        if entry.flagged:  # Other tools would take it for a good translation.
            skipped["in need of review"] += 1
            continue
        try:
            stream.write(etree.tostring(_unit(entry), encoding="utf-8") + b"\n")
            written += 1
        except ValueError:
            skipped["control characters, which XML cannot hold"] += 1
    stream.write(b"</body>\n</tmx>\n")
    return written, skipped


def _unit(entry: Entry) -> Any:
    changed = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(entry.changed))
    unit = etree.Element("tu", srclang=entry.source_language.tag, changedate=changed)
    notes = {CONTEXT: entry.context, ORIGIN: "" if entry.approved else "machine"}
    for kind, note in notes.items():
        if note:
            etree.SubElement(unit, "prop", type=kind).text = note
    segment = Segment(entry.source, codes=entry.codes)
    sides = (
        (entry.source_language, _split_at_spans(segment)),
        (entry.target, segment.split_at_codes(entry.translation)),
    )
    for language, parts in sides:
        variant = etree.SubElement(unit, "tuv", {XML_LANG: language.tag})
        _fill(etree.SubElement(variant, "seg"), parts, segment)
    return unit


def _split_at_spans(segment: Segment) -> list[str]:
    edges = [0, *(edge for code in segment.codes for edge in (code.start, code.end))]
    ends = [*edges[1:], len(segment.text)]
    return [Span(start, end).of(segment.text) for start, end in zip(edges, ends, strict=True)]


def _fill(element: Any, parts: list[str], source: Segment) -> None:
    """`parts` are prose and codes in turn. `x` ties a code to its twin in the other language."""
    twins = defaultdict[str, deque[tuple[int, str]]](deque)
    for number, code in enumerate(source.codes, 1):
        twins[code.of(source.text)].append((number, code.role))
    element.text = parts[0]
    opened: list[Any] = []
    for text, after in zip(parts[1::2], parts[2::2], strict=True):
        number, role = twins[text].popleft() if twins[text] else (0, "alone")
        child = etree.SubElement(element, "ph")
        child.text, child.tail = text, after
        if role == "close" and opened:
            start = opened.pop()
            start.tag, child.tag = "bpt", "ept"
            start.set("i", start.get("x"))
            child.set("i", start.get("x"))
        elif number:
            child.set("x", str(number))
            if role == "open":  # It stays a placeholder unless its end follows.
                opened.append(child)
