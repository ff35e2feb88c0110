"""Rows that name a unit of a sentence, by the indices of its tokens or by its text."""

import logging
import re
from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dragoman.errors import UsageError
from dragoman.formats.rows import Row
from dragoman.formats.text import read_lines
from dragoman.languages import Language, find_language, parse_pair
from dragoman.techniques.rows import Span, Unit, Words, split_tokens
from dragoman.techniques.sentences import check_sizes, pieces_of
from dragoman.techniques.units.finding import pair_name
from dragoman.techniques.units.tokens import tokenise
from dragoman.terminology.words import folded

log = logging.getLogger("dragoman")

# What tokenising has already cut from `do n't` or `l' eau`, and must not cut again.
_CLITIC = re.compile(r"n['’]t|['’](?:s|re|ve|ll|d|m)|\w*(?:qu|\b\w)['’]", re.IGNORECASE)
_MOST_PLACES = 200
_LONGEST_HEADING = 40


def names_unit(row: Row) -> bool:
    """False for a row of plain sentences."""
    keys = ("source_span", "source_unit", "target_span", "target_unit")
    return any(row.fields.get(key) is not None for key in keys)


def read_sentence_rows(path: Path, pair: str, with_target: bool) -> Iterator[Row]:
    """A row for each line of plain text: a sentence, and after a tab its translation.

    A header of language codes says which column is which, and is no row.
    """
    if not (languages := parse_pair(pair)):
        raise UsageError(f"the pair must be two languages, such as en-fr, not {pair[:40]!r}")
    columns = None
    for number, line in enumerate(read_lines(path, languages[with_target]), start=1):
        cells = line.split("\t")
        if number == 1 and (columns := _headed_columns(cells, languages)):
            continue
        source, target = ("".join(cells[column : column + 1]) for column in columns or (0, 1))
        row = Row({"pair": pair, "source": source, "target": target}, path, number)
        if not columns and any(cells[2:]):
            raise row.error("more than two columns: give only a sentence and its translation")
        if number == 1 and line.lstrip().startswith('{"'):
            raise row.error("this is JSON, whose rows name their own pair: leave out --pair")
        if with_target and line.strip() and len(cells) < 2:
            raise row.error("no tab between the sentence and its translation")
        yield row


def read_unit(row: Row, with_target: bool) -> Unit:
    """A span wins over a unit's text, which is only looked for where there is no span."""
    languages = row.pair()
    source = _read_side(row, "source", languages[0])
    target = _read_side(row, "target", languages[1]) if with_target else ((), ())
    with naming(row):
        unit = Unit(pair_name(*languages), *source, *target)
    spanned = [("source", unit.source_unit), ("target", unit.target_unit)][: 1 + with_target]
    for side, text in spanned:
        given = row.fields.get(f"{side}_unit")
        if isinstance(given, str) and given and _letters(given) != _letters(text):
            log.warning(
                "%s: '%s_unit' is not always the text at '%s_span', which counts the tokens "
                "between spaces from 0; the span was used",
                *(row.path, side, side),
            )
    return unit


@contextmanager
def naming(row: Row) -> Iterator[None]:
    """Adds the row's file and line to a usage error."""
    try:
        yield
    except UsageError as error:
        raise type(error)(str(row.error(str(error)))) from None


def _headed_columns(cells: list[str], languages: tuple[Language, Language]) -> list[int] | None:
    if len(cells) < 2 or not all(len(cell) < _LONGEST_HEADING for cell in cells):
        return None
    columns = {}
    for column, cell in reversed(list(enumerate(cells))):
        if language := find_language(cell):
            columns[language.code] = column
    found = [columns[language.code] for language in languages if language.code in columns]
    return found if len(found) == 2 else None


def _read_side(row: Row, side: str, language: Language) -> tuple[Words, Span]:
    if (span := row.fields.get(f"{side}_span")) is not None:
        if not isinstance(span, list) or any(type(index) is not int for index in span):
            raise row.error(f"'{side}_span' must be a list of token indices, such as [2, 3]")
        return split_tokens(row.text(side)), tuple(span)
    if row.fields.get(f"{side}_unit") is None:
        row.text(side)
        raise row.error(f"'{side}_span' is missing")
    unit = row.text(f"{side}_unit")
    sentence = row.text(side) if side in row.fields else unit
    with naming(row):
        check_sizes(side, len(sentence), len(unit))
    tokens, wanted = (_tokens(text, language) for text in (sentence, unit))
    if (found := _locate(list(map(_letters, tokens)), list(map(_letters, wanted)))) is None:
        raise row.error(f"'{side}_unit' is not in the {side}")
    return tokens, found


def _tokens(text: str, language: Language) -> Words:
    """The same whether or not the text was tokenised, and however its Chinese was cut."""
    words = [
        word
        for chunk in text.split(" ")
        for word in ([chunk] if _CLITIC.fullmatch(chunk) else tokenise(chunk, language).words)
    ]
    return tuple(piece for word in words for piece in pieces_of(word))


def _locate(tokens: list[str], wanted: list[str]) -> Span | None:
    """The first of the tightest places that hold the wanted tokens in order: `n' ... pas`."""
    if not wanted:
        return ()
    places: dict[str, list[int]] = {}
    for index, token in enumerate(tokens):
        places.setdefault(token, []).append(index)
    spans = [[start] for start in places.get(wanted[0], [])[:_MOST_PLACES]]
    for token in wanted[1:]:
        later = places.get(token, [])
        spans = [
            [*span, later[at]] for span in spans if (at := bisect(later, span[-1])) < len(later)
        ]
    return tuple(min(spans, key=lambda span: span[-1] - span[0])) if spans else None


def _letters(text: str) -> str:
    return "".join(folded(text).split())
