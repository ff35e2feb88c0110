"""Tables with a column for each language, such as glossaries and corpora: reading their heads."""

import re
from collections.abc import Sequence
from contextlib import suppress

from dragoman import tables
from dragoman.charsets import Encoding, code_page, find_encoding
from dragoman.errors import UsageError
from dragoman.languages import Language, find_language

_MOST_TITLE_ROWS = 20
# "Term [de]", "German (de)" and "de (German)" name a language. "Notes [de]" does not.
_LABELLED = re.compile(r"(.*?)\s*(?:[(\[]([^()\[\]]*)[)\]]|:\s*(.*))")
_TERM_LABELS = ("", "term", "source", "target", "translation", "source term", "target term")
_ASIDES = ("", "id", "no", "note", "notes", "comment", "description")


def table_encoding(sample: bytes, separator: str | None) -> Encoding:
    """A file that is not in Unicode is in the code page of a language that its header names."""
    try:
        encoding = find_encoding(sample, None)
    except UsageError:
        encoding = None
    if encoding is None or not encoding.is_unicode:
        header = from_header(sample.decode("latin-1"), separator)[0]
        languages = filter(None, map(_language, header.cells))
        pages = {code_page(language): language for language in languages}
        pages.pop(code_page(None), None)
        if len(pages) == 1:
            with suppress(UsageError):
                encoding = find_encoding(sample, next(iter(pages.values())))
        elif pages:
            encoding = None
    with suppress(UnicodeDecodeError):
        if encoding:
            sample.decode(encoding.name)
            return encoding
    cause = "it holds NUL bytes" if b"\0" in sample else "cannot tell how the text is encoded"
    raise UsageError(f"{cause}: save it as CSV in UTF-8")


def from_header(text: str, separator: str | None) -> list[tables.Row]:
    """The header and the rows under it. The header is the first row to name the most languages."""
    table = tables.read_table(text, separator)
    rows = [table.header, *table.rows] if table.header else table.rows
    counts = []
    for row in rows[:_MOST_TITLE_ROWS]:
        counts.append(len(set(map(_language, row.cells)) - {None}))
        if counts[-1] >= 2:
            break
    # One word of a glossary with no header can be a language's code: "no", "it", "art".
    alone = bool(rows) and counts[0] == 1
    if max(counts, default=0) < 2 and not alone:
        raise UsageError("no header of languages: head each column with its code, as in en,de,fr")
    first = next((index for index, count in enumerate(counts) if count >= 2), 0)
    if first and alone and sum(map(bool, rows[0].cells)) > 1:
        first = 0
    return rows[first:]


def language_columns(
    header: tables.Row, rows: Sequence[tables.Row], known: Sequence[str] = ()
) -> dict[int, Language]:
    """The language of each column that has one. `known` is the caller's own headings."""
    columns: dict[int, Language] = {}
    for column, heading in enumerate(header.cells):
        language = _language(heading)
        # "ID" and "No" head a column of numbers more often than Indonesian and Norwegian.
        if language is None or (language.code in ("id", "no") and _is_numbered(rows, column)):
            continue
        if language in columns.values():
            raise UsageError(f"line {header.line}: two columns are for {language.name}")
        columns[column] = language
    others = [
        cell
        for index, cell in enumerate(header.cells)
        if index not in columns and letters_of(cell) not in (*known, *_ASIDES)
    ]
    if len(columns) < 2 and (others or not columns):
        raise UsageError(
            f"line {header.line}: {(others or header.cells)[0][:40]!r} is not a language: "
            "head each column with its code, as in en,de,fr"
        )
    return columns


def _is_numbered(rows: Sequence[tables.Row], column: int) -> bool:
    cells = [cell for row in rows[:200] for cell in row.cells[column : column + 1] if cell.strip()]
    return bool(cells) and all(any(map(str.isdigit, cell)) for cell in cells)


def _language(heading: str) -> Language | None:
    heading = " ".join(heading[:80].split())
    if (language := find_language(heading)) or not (labelled := _LABELLED.fullmatch(heading)):
        return language
    label, detail = labelled[1], find_language(labelled[2] or labelled[3])
    if label.lower() in _TERM_LABELS:
        return detail
    named = find_language(label)
    if named and detail and named.code == detail.code:
        return max(named, detail, key=lambda each: len(each.tag))
    return named and (find_language(f"{named}-{labelled[2]}") or named)


def letters_of(heading: str) -> str:
    return "".join(filter(str.isalpha, heading.lower()))
