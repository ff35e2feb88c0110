"""A review as a spreadsheet. Every cell is written as text, so none is ever a formula."""

import io
import logging
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

from dragoman.errors import UsageError
from dragoman.formats.base import Reading
from dragoman.formats.decoding import decode
from dragoman.formats.office.package import Package
from dragoman.formats.page_language import is_right_to_left
from dragoman.formats.xlsx.strings import MAX_CELL_CHARACTERS, escaped, unescaped
from dragoman.formats.xml import FORBIDDEN
from dragoman.languages import Language
from dragoman.review.exchange.rows import Outgoing, Reference, Returned
from dragoman.tables import column_letter, read_table

log = logging.getLogger("dragoman")
_WIDTHS = {
    "Source": 55,
    "Translation": 55,
    "Approve": 11,
    "Comment": 28,
    "Why it is flagged": 32,
    "Context and terms": 28,
    "Other candidates": 55,
    "Language": 12,
    "File": 22,
    "ID": 18,
    "Reference": 14,
}
_TO_FILL_IN = ("Translation", "Approve", "Comment")
_GUIDE = (
    "Correct a translation in its own cell. A changed translation counts as approved.",
    "To approve one as it is, put yes under Approve.",
    "To flag one, put no under Approve, or write a comment and change nothing else.",
    "Keep placeholders and tags, such as {name}, %s and <b>, exactly as the source has them.",
    "You may sort, filter and delete rows, and move columns. Keep the Reference column.",
)
_YES = {"yes", "y", "x", "ok", "okay", "true", "1", "approve", "approved", "✓", "✔", "☑", "✅"}
_YES |= {"ja", "oui", "sí", "si", "sim", "да", "是", "はい", "نعم", "wahr", "vrai", "verdadero"}
_NO = {"no", "n", "nein", "non", "não", "нет", "否", "いいえ", "لا", "reject", "rejected"}
# A box that was not ticked says nothing.
_UNSAID = {"", "-", "0", "false", "falsch", "faux", "falso"}
_MOST_ROWS = 1_048_575
_MOST_COLUMNS = 200
_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"}


def write_workbook(rows: Iterable[Outgoing], stream: BinaryIO) -> int:
    """Returns how many rows were written."""
    from openpyxl import Workbook
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Review")
    for index, width in enumerate(_WIDTHS.values()):
        sheet.column_dimensions[column_letter(index)].width = width
    sheet.freeze_panes = "A2"
    sheet.append(_filled([_styled(sheet, is_heading=True) for _ in _WIDTHS], list(_WIDTHS)))
    # Styling a cell is slow, and a row is written out at once, so each pair's cells are reused.
    cells: dict[tuple[Language, Language], list[Any]] = {}
    count = 0
    for row in rows:
        if max(len(row.segment.text), len(row.translation)) > MAX_CELL_CHARACTERS // 2:
            log.warning("%s:%s is left out: it is too long for a cell", row.file, row.segment.id)
            continue
        if (count := count + 1) > _MOST_ROWS:
            raise UsageError(f"a sheet holds {_MOST_ROWS:,} rows: export one language at a time")
        pair = row.source_language, row.target
        if pair not in cells:
            cells[pair] = _cells_for(sheet, *pair)
        sheet.append(_filled(cells[pair], _texts(row)))
    sheet.auto_filter.ref = f"A1:{column_letter(len(_WIDTHS) - 1)}{count + 1}"
    choice = DataValidation(type="list", formula1='"yes,no"', allow_blank=True)
    choice.add(f"C2:C{count + 2}")
    sheet.data_validations.append(choice)
    guide = book.create_sheet("How to review")
    for line in _GUIDE:
        guide.append([line])
    book.save(stream)
    return count


def _texts(row: Outgoing) -> list[str]:
    notes = map("\n".join, (row.reasons, row.guidance, row.others.values()))
    names = row.target.tag, row.file, row.segment.id, str(row.reference)
    return [row.segment.text, row.translation, "", "", *notes, *names]


def _cells_for(sheet: Any, source: Language, target: Language) -> list[Any]:
    languages = {"Source": source, "Translation": target, "Other candidates": target}
    return [_styled(sheet, name, languages.get(name)) for name in _WIDTHS]


def _styled(
    sheet: Any, column: str = "", language: Language | None = None, is_heading: bool = False
) -> Any:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font, PatternFill

    cell: Any = WriteOnlyCell(sheet)
    is_backwards = language is not None and is_right_to_left(language)
    cell.alignment = Alignment(
        vertical="top", wrap_text=column != "Reference", readingOrder=2 if is_backwards else 0
    )
    # So that it stays text when it is edited, too.
    cell.number_format, cell.quotePrefix = "@", True
    if is_heading:
        cell.font = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
    if is_heading or column in _TO_FILL_IN:
        cell.fill = PatternFill("solid", fgColor="1C6B66" if is_heading else "FFFBEA")
    return cell


def _filled(cells: Sequence[Any], texts: Sequence[str]) -> Sequence[Any]:
    for cell, text in zip(cells, texts, strict=True):
        cell.value = FORBIDDEN.sub("", escaped(text.replace("\r\n", "\n"))) or None
        cell.data_type = "s" if cell.value else "n"
    return cells


def read_workbook(data: bytes) -> list[Returned]:
    from openpyxl import load_workbook

    Package(data, ".xlsx")  # It refuses what is damaged, or would unzip past the limits.
    returned: list[Returned] = []
    try:
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some programs state a wrong size.
                name = f"{sheet.title}, " if returned else ""
                returned += _read_rows(name, _numbered_rows(sheet))
    except UsageError:
        raise
    except Exception as error:  # openpyxl raises whatever its parsers do.
        raise UsageError("it cannot be read as a workbook: save it as .xlsx") from error
    return returned


def _numbered_rows(sheet: Any) -> Iterator[tuple[int, Sequence[Any]]]:
    # openpyxl counts its way up to each row's number, however large that is.
    for number, row in enumerate(sheet.iter_rows(values_only=True), start=1):
        if number > _MOST_ROWS + 1:
            raise UsageError(f"the sheet {sheet.title} has over {_MOST_ROWS + 1:,} rows")
        if row:
            yield number, row[:_MOST_COLUMNS]


def read_separated(data: bytes) -> list[Returned]:
    text, encoding = decode(data, Reading())
    if not encoding.is_unicode:
        raise UsageError("it is not in Unicode, so letters may be lost: save it as CSV UTF-8")
    table = read_table(text)
    rows = [table.header, *table.rows] if table.header else table.rows
    return list(_read_rows("", ((row.line, row.cells) for row in rows)))


def _read_rows(sheet: str, rows: Iterable[tuple[int, Sequence[Any]]]) -> Iterator[Returned]:
    """The header is wherever it has been sorted or pushed to. A sheet with none is skipped."""
    kept = [(number, cells) for number, cells in rows if any(c not in (None, "") for c in cells)]
    header = next(
        (cells for _, cells in kept if {"translation", "reference"} <= {*_names(cells)}), None
    )
    if header is None:
        if any(Reference.parse(_text(cell)) for _, cells in kept[:50] for cell in cells):
            raise UsageError("the columns Translation and Reference must keep their headings")
        return
    names = _names(header)
    if names.count("translation") > 1:
        raise UsageError("two columns are headed Translation: rename the one that does not count")
    for name in set(names) - {"", *map(str.casefold, _WIDTHS)}:
        log.warning("the column %r is not read: corrections go under Translation", name[:40])
    for number, cells in kept:
        row = dict(zip(names, cells, strict=False))
        if _names(cells) != names and (row.get("reference") or row.get("translation")):
            yield _returned(f"{sheet}row {number}", row, "source" in names)


def _returned(where: str, row: dict[str, Any], has_source: bool) -> Returned:
    cell, word = row.get("translation"), _text(row.get("approve")).strip(" .!\ufe0f").casefold()
    fault = ""
    if cell is not None and not isinstance(cell, str):
        fault = "the spreadsheet made a number or a date of it: format the cell as text"
    elif cell in _ERRORS:
        fault = f"the spreadsheet took it for a formula ({cell}): format the cell as text"
    is_said = word in _YES or word in _NO
    is_clear = is_said or word in _UNSAID
    return Returned(
        where,
        Reference.parse(_text(row.get("reference"))),
        _text(row.get("source")) if has_source else None,
        _text(cell),
        word in _YES if is_said else None,
        _text(row.get("comment")).strip(),
        _text(row.get("id")),
        fault,
        "" if is_clear else f"Approve says {word[:30]!r}: write yes or no, or leave it empty",
    )


def _names(cells: Sequence[Any]) -> list[str]:
    return [cell.strip().casefold() if isinstance(cell, str) else "" for cell in cells]


def _text(value: Any) -> str:
    return "" if value is None else unescaped(str(value)).replace("\r\n", "\n")
