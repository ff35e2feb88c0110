"""Every format, on damaged files and on translations that hold anything."""

import re
from contextlib import suppress
from pathlib import Path

import pytest
from catalogues import shout
from documents_support import EN
from mutations import NAMES, damaged_sample, noise, randoms, sample

from dragoman.errors import UsageError
from dragoman.formats.base import Entry, Reading
from dragoman.formats.registry import BUILT_IN_SUFFIXES, format_for
from dragoman.languages import parse_language
from dragoman.runs.sources import Parsed

TARGETS = [parse_language(tag) for tag in ("de", "de", "ru", "ja", "ar")]


def opened(name, data):
    return Parsed.of(format_for(Path(name), data[:8192]), data, Path(name), Reading(EN))


def read_back(source, document, target, entries):
    """`document` is the source's own, or a copy of it with additions."""
    return source.as_output(document.render(target, entries), source.path, target)


def check_damaged_file(name, data, random):
    target = random.choice(TARGETS)
    try:
        parsed = opened(name, data)
    except UsageError:
        return
    document = parsed.document
    segments = document.segments(target)
    assert len({segment.id for segment in segments}) == len(segments)
    for segment in segments:
        assert segment.text.strip() and (segment.id + segment.text + segment.context).encode()
        bounds = [end for code in segment.codes for end in (code.start, code.end)]
        assert bounds == sorted(bounds) and max(bounds, default=0) <= len(segment.text)

    # A marker of the language that is damaged gets mended.
    if not document.bilingual and all(m.language for m in getattr(document, "markers", ())):
        own = document.language or EN
        assert document.render(own, document.entries(own)) == data

    entries = {segment.id: Entry(shout(segment)) for segment in segments}
    again = read_back(parsed, document, target, entries)
    if document.bilingual:
        assert again.document.render(target, again.document.entries(target)) == again.data
    # The next run takes this file for the output, and the reverse.
    intact = opened(name, sample(name))
    for source, output in ((intact, again.document), (parsed, intact.document)):
        merged = source.document
        with suppress(UsageError):
            merged = merged.with_additions(target, output, set()) or merged
        merged.follow(target, output)
        read_back(source, merged, target, output.entries(target))


def check_any_translation(name, random):
    parsed, target = opened(name, sample(name)), random.choice(TARGETS)
    document = parsed.document
    segments = document.segments(target)
    given = {}
    for segment in segments:
        parts = segment.split_at_codes(shout(segment))
        at = random.randrange(0, len(parts), 2)
        # A cell has no escapes, so a tag in one makes HTML of it. The checks reject that.
        words = noise(random).replace("</b>" * bool(document.columns), "")
        if name.endswith(".docx"):  # A line end is a break there, which is a code.
            words = re.sub(r"[\r\n]", " ", words)
        parts[at] = random.choice([words + parts[at], parts[at] + words, f"So {words} it is"])
        text = "".join(parts)
        given[segment.id] = Entry(shout(segment) if segment.codes_lost_in(text) else text)
    found = read_back(parsed, document, target, given).document.entries(target)
    for segment in segments:
        assert segment.id in found, (segment.id, given[segment.id])
        wanted, text = given[segment.id].text, found[segment.id].text
        assert segment.codes_lost_in(text) == segment.codes_lost_in(wanted), (wanted, text)
        assert _letters(text) == _letters(wanted), (wanted, text)
    assert found.keys() - given.keys() <= document.entries(target).keys()


def _letters(text):
    return "".join(filter(str.isalpha, text))


def test_every_format_has_a_sample():
    sampled = {type(opened(name, sample(name)).document) for name in NAMES}
    assert sampled == {format_for(Path(), b"", name) for name in BUILT_IN_SUFFIXES}


@pytest.mark.parametrize("name", NAMES)
def test_a_damaged_file_is_refused_or_translated(name):
    for random in randoms():
        check_damaged_file(name, damaged_sample(name, random), random)


@pytest.mark.parametrize("name", NAMES)
def test_any_translation_reads_back(name):
    for random in randoms(0.5):
        check_any_translation(name, random)
