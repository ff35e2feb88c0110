"""The one way to read a table of separated values, as people and spreadsheets save it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

from dragoman.counting import count, count_lines
from dragoman.errors import UsageError
from dragoman.segment import Span

# The rarer in prose, the earlier: that order breaks ties.
SEPARATORS = "\t;|,"
MAX_COLUMNS = 100_000
_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 20
_DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[\t;|,]*(?:\r\n?|\n|\Z)', re.IGNORECASE)
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n)?")
_LINE_END = re.compile(r"\r\n?|\n")
_YEAR = re.compile(r"(?:19|20)\d\d")
_VALUE = re.compile(r"\W{0,3}\d[\d\W]*|[A-Z]+[-_]?\d{3}[-\w]*|[A-Z]+-\d+|https?://\S+|\S+@\S+\.\w+")


@dataclass(frozen=True, slots=True)
class Row:
    # Where it starts, from 1.
    line: int
    # With their quoting undone.
    cells: list[str]
    # Where each cell starts in the text, and lastly one past the end of the last.
    starts: list[int]

    def span(self, column: int) -> Span:
        """Where a cell is written, its quotes included."""
        return Span(self.starts[column], self.starts[column + 1] - 1)


@dataclass(frozen=True, slots=True)
class Table:
    separator: str
    # None where the values start at once.
    header: Row | None
    # What is under the header, less the empty rows. A row may be shorter or longer than the header.
    rows: list[Row]


def read_table(text: str, separator: str | None = None) -> Table:
    """Read decoded text. `separator` is the likely one; a `sep=` line or the rows overrule it."""
    count_lines(text)
    declared = _DECLARATION.match(text)
    separator = declared[1] if declared else _find_separator(text, separator or ",")
    rows = []
    for row in _filled_rows(text, separator, declared.end() if declared else 0):
        if len(row.cells) > MAX_COLUMNS:
            raise UsageError(f"line {row.line} has over {MAX_COLUMNS:,} cells")
        count("rows")
        rows.append(row)
    header, first = find_header([row.cells for row in rows[:_SAMPLE_ROWS]])
    return Table(separator, None if header is None else rows[header], rows[first:])


def find_header(rows: Sequence[Sequence[str]]) -> tuple[int | None, int]:
    """Among rows that are not empty, the index of the header and that of the first row of values.

    A title or a note above the header fills fewer cells than it does.
    """
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows[:_SAMPLE_ROWS]]
    if not filled:
        return None, 0
    widths = sorted(map(len, filled))
    usual = max(widths[len(widths) // 2], min(widths[-1], 2))
    wide = [i for i, row in enumerate(filled[:_MOST_TITLE_ROWS]) if len(row) >= usual] or [0]
    first = wide[0]
    # A header may leave a few cells blank, such as the one above the rows' names.
    for index in range(first):
        if len(filled[index]) >= max(2, 0.6 * usual) and _are_names(filled[index]):
            above_names = _are_names(filled[first]) and not all(map(_are_names, filled[first:]))
            if not above_names and (index == first - 1 or not _are_names(filled[first])):
                return index, index + 1
    if _are_names(filled[first]):
        return first, first + 1
    # A note such as "Exported, 2024-03-01" can be as wide as a narrow table.
    later = next((i for i in wide[1:4] if _are_names(filled[i])), None)
    if later is not None and later + 1 < len(filled) and len(filled[later]) == widths[-1]:
        return later, later + 1
    return None, first


def column_letter(index: int) -> str:
    """A spreadsheet's name for a column: A for 0, AA for 26."""
    before, last = divmod(index, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def listed_columns(given: str) -> tuple[str, ...]:
    """Names as a row of CSV, so that a header with a comma can be given in quotes."""
    try:
        row = next(csv.reader([given], skipinitialspace=True))
    except csv.Error as error:
        raise UsageError("give the columns on one line, parted by commas") from error
    return tuple(filter(None, map(str.strip, row)))


def quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _are_names(cells: Sequence[str]) -> bool:
    values = sum(bool(_VALUE.fullmatch(cell[:200])) and not _YEAR.fullmatch(cell) for cell in cells)
    return values == 0 or (len(cells) > 6 and values * 6 < len(cells) and _are_short(cells))


def _are_short(cells: Sequence[str]) -> bool:
    return all(len(cell) <= 30 for cell in cells) and len(set(cells)) == len(cells)


def _find_separator(text: str, likely: str) -> str:
    scores: dict[str, tuple[float, int, bool, int]] = {}
    unused = []
    for separator in SEPARATORS:
        rows: list[Row] = []
        try:
            rows.extend(islice(_filled_rows(text, separator, 0), _SAMPLE_ROWS))
        except UsageError:
            # The rows before the fault still count, so that it is reported where it is.
            is_whole = False
        else:
            is_whole = True
        split = [row for row in rows if len(row.cells) > 1]
        if not split:
            unused += [separator] if is_whole else []
        elif len(split) * 2 >= len(rows) and not _is_punctuation(rows, split):
            # The right one splits every row from the header on. A decimal comma misses the header.
            share = len(split) / (len(rows) - rows.index(split[0]))
            width = Counter(len(row.cells) for row in split).most_common(1)[0][0]
            scores[separator] = (share, -split[0].line, is_whole, width)
    if scores:
        return max(scores, key=lambda separator: scores[separator])
    return likely if likely in unused or not unused else unused[0]


def _is_punctuation(rows: list[Row], split: list[Row]) -> bool:
    """Whether this is one column of prose, with commas that its writer had no need to quote."""
    return len(rows[0].cells) == 1 and all(
        cell.startswith(" ") for row in split for cell in row.cells[1:]
    )


def _filled_rows(text: str, separator: str, position: int) -> Iterator[Row]:
    line = 2 if position else 1
    ending = re.escape(separator)
    # Tab-separated files are often written with no quoting, so there a stray quote is text.
    strict = "" if separator == "\t" else '(?! *")'
    padding = "" if separator in "\t " else " *+"
    cell_pattern = re.compile(
        rf'(?:{padding}"((?:[^"]++|"")*+)"{padding}|{strict}([^{ending}\r\n]*+))'
        rf"(?:({ending})|\r\n?|\n|\Z)"
    )
    while position < len(text):
        plain = _LINE.match(text, position)
        assert plain is not None
        start = position
        if '"' not in plain[1]:
            cells = plain[1].split(separator, MAX_COLUMNS)
            starts = list(accumulate((len(cell) + 1 for cell in cells), initial=position))
            position, lines = plain.end(), 1
        else:
            cells, starts, position = _quoted_row(text, position, cell_pattern)
            lines = 1 if position == plain.end() else len(_LINE_END.findall(text, start, position))
        count("cells", len(cells))
        # A row that is too wide is cut short here, for the caller to refuse.
        if "".join(cells).strip() or len(cells) > MAX_COLUMNS:
            yield Row(line, cells, starts)
        line += lines


def _quoted_row(
    text: str, position: int, cell_pattern: re.Pattern[str]
) -> tuple[list[str], list[int], int]:
    cells, starts = [], []
    while match := cell_pattern.match(text, position):
        quoted, bare, more = match.groups()
        cells.append(bare if quoted is None else quoted.replace('""', '"'))
        starts.append(position)
        if not more or len(cells) > MAX_COLUMNS:
            starts.append(position + len(match[0].rstrip("\r\n")) + 1)
            return cells, starts, match.end()
        position = match.end()
    line = len(_LINE_END.findall(text, 0, position)) + 1
    raise UsageError(
        f'line {line}: a quoted cell is not closed, or holds a quote that is not doubled ("")'
    )
