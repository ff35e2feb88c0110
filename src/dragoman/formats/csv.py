"""Tables of comma-, semicolon- or tab-separated values."""

import re
from collections.abc import Mapping
from pathlib import PurePath

from dragoman.errors import UsageError
from dragoman.formats.base import Entry, Reading
from dragoman.formats.spliced import SourceText
from dragoman.formats.tabular.grid import Cell, Grid
from dragoman.formats.tabular.table import CellText, TableDocument
from dragoman.languages import Language
from dragoman.segment import replace_spans
from dragoman.tables import SEPARATORS, Row, quote, read_table

# A spreadsheet takes a cell that starts so for a formula, unless an apostrophe comes first.
_FORMULA_START = re.compile(r"\s*'*[=+@-]")
_GUARDED = re.compile(r"'\s*'*[=+@-]")
_CALLS = "(|!="


class CsvTable(TableDocument[CellText]):
    suffixes = (".csv", ".tsv")

    def __init__(self, data: bytes, path: PurePath, reading: Reading) -> None:
        super().__init__(data, path, reading)
        self._source = SourceText(data, reading)
        table = read_table(self._source.text, "\t" if path.suffix.lower() == ".tsv" else ",")
        self._rows, self.separator = table.rows, table.separator
        is_one_column = all(len(row.cells) == 1 for row in table.rows)
        # With one column, any separator in a cell would be taken for the table's.
        separators = SEPARATORS if is_one_column else table.separator
        self._needs_quotes = re.compile(rf"[{re.escape(separators)}\r\n]|^\s*\"")
        self._quotes_quotes = table.separator != "\t"
        grid = Grid(_filled(table.header) if table.header else {}, [*map(_filled, table.rows)])
        self._take([grid] if table.header or table.rows else [], reading)

    def _content(self, grid: Grid, cell: Cell) -> CellText:
        row = self._rows[cell.row]
        text = row.cells[cell.column]
        try:
            return CellText(text[1:] if _GUARDED.match(text) else text, cell.id)
        except UsageError as error:
            cause = str(error).partition(": ")[2]
            raise UsageError(f"line {row.line}, {grid.name(cell.column)}: {cause}") from None

    def render(self, target: Language, entries: Mapping[str, Entry]) -> bytes:
        source = self._source.text
        replacements = []
        for _, cell, content in self._prose:
            text = content.render(entries).replace("\0", "")
            if text != content.text:
                row = self._rows[cell.row]
                span = row.span(cell.column)
                text = "'" + text if _would_compute(text, row.cells[cell.column]) else text
                was_quoted = span.of(source) != row.cells[cell.column]
                has_quote = self._quotes_quotes and '"' in text
                is_quoted = was_quoted or has_quote or self._needs_quotes.search(text)
                replacements.append((span, quote(text) if is_quoted else text))
        return self._source.encode(replace_spans(source, replacements), target, self.notices)


def _filled(row: Row) -> dict[int, str]:
    return {column: value for column, cell in enumerate(row.cells) if (value := cell.strip())}


def _would_compute(translation: str, source: str) -> bool:
    """ "- Soft cotton" has its dash in the source too, and a shop would show an apostrophe."""
    if not _FORMULA_START.match(translation):
        return False
    keeps_dash = translation[0] == source[0] and source[0] in "+-"
    return not keeps_dash or any(translation.count(mark) > source.count(mark) for mark in _CALLS)
