"""A table's values: which columns to translate, and a lasting id for each cell in them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from dragoman.counting import count
from dragoman.errors import UsageError
from dragoman.formats.tabular import prose
from dragoman.formats.tabular.versions import in_other_languages
from dragoman.languages import Language
from dragoman.tables import column_letter


class Cell(NamedTuple):
    id: str
    # Among the grid's rows.
    row: int
    column: int


class Grid:
    def __init__(
        self, header: Mapping[int, str], rows: Sequence[Mapping[int, str]], sheet: str = ""
    ) -> None:
        """A row has its filled cells by column, less the white space around them."""
        self.sheet = " ".join(sheet.split())
        self.prefix = f"{self.sheet}!" if sheet else ""
        self._header = {column: " ".join(name.split()) for column, name in header.items()}
        self._columns: dict[int, dict[int, str]] = defaultdict(dict)
        for index, row in enumerate(rows):
            for column, value in row.items():
                self._columns[column][index] = value
        self._all = sorted({*self._header, *self._columns})
        self._repeats = Counter(self._header.values())
        self._by_header: dict[str, list[int]] = defaultdict(list)
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for column in self._all:
            if column in self._header:
                self._by_header[self._header[column].casefold()].append(column)
            for name in {column_letter(column), self.name(column)}:
                self._by_name[name].append(column)
        self.picked: list[int] = []
        self._keys: list[int] = []

    @property
    def is_keyed(self) -> bool:
        return bool(self._keys)

    def name(self, column: int) -> str:
        header, letter = self._header.get(column), column_letter(column)
        return f"{header} {letter}" if self._repeats[header or ""] > 1 else header or letter

    def names(self) -> list[str]:
        return [self.name(column) for column in self._all]

    def value(self, cell: Cell) -> str:
        return self._columns[cell.column][cell.row]

    def find(self, wanted: str) -> list[int]:
        """The columns with this header or else this letter, after `Sheet!` if the user likes."""
        wanted = " ".join(wanted.split())
        if wanted.casefold().startswith(self.prefix.casefold()):
            wanted = wanted[len(self.prefix) :]
        return self._by_header.get(wanted.casefold()) or self._by_name.get(wanted, [])

    def pick(self, columns: Sequence[int] | None, language: Language | None = None) -> list[int]:
        """Take the given columns, or else those of prose. Return any left as translations."""
        others: list[int] = []
        if columns is None:
            columns = list(filter(self._is_prose, self._all))
            headers = {column: self._header[column] for column in columns if column in self._header}
            others = sorted(in_other_languages(headers, language))
        self.picked = sorted(set(columns).difference(others))
        self._keys = self._find_keys()
        return others

    def cells(self) -> Iterator[Cell]:
        """The picked cells that are filled. An id is `key/Column`, so it outlasts sorting."""
        names = {column: self.name(column) for column in self.picked}
        seen: Counter[str] = Counter()
        for row, column in sorted((row, c) for c in names for row in self._columns[c]):
            keys = (self._columns[key].get(row) for key in self._keys)
            key = " ".join(next(filter(None, keys), f"row {row + 1}").split())
            id = f"{self.prefix}{key}/{names[column]}".replace("\\", "/")
            count("characters", len(id))
            seen[id] += 1
            yield Cell(id if seen[id] == 1 else f"{id}~{seen[id]}", row, column)

    def by_column(self) -> Iterator[tuple[int, list[Cell]]]:
        """Each column's filled cells, picked or not, and so with no ids."""
        for column in self._all:
            yield column, [Cell("", row, column) for row in self._columns[column]]

    def columns_of(self, ids: Collection[str]) -> list[int]:
        """The columns that these ids of segments were made from."""
        names = {self.name(column).replace("\\", "/"): column for column in self._all}
        # Searched from the left, so that `Size/Fit` wins over `Fit`.
        ending = re.compile(rf"/({'|'.join(map(re.escape, names))})(?:~\d+)?(?:#[^/]+)?$")
        found = (ending.search(id) for id in ids if names and id.startswith(self.prefix))
        return sorted({names[match[1]] for match in found if match})

    def _is_prose(self, column: int) -> bool:
        cells = self._columns[column].values()
        said = prose.header_says_prose(self._header.get(column, ""))
        if said is None:
            return prose.reads_as_prose(cells)
        return said and any(map(prose.is_translatable, cells))

    def _find_keys(self) -> list[int]:
        """A row is named by the first of these that it fills: a variant may have no SKU."""
        free = sorted(set(filter(self._columns.get, self._all)).difference(self.picked))
        ranks = {column: prose.key_rank(self._header.get(column, "")) for column in free}
        if named := sorted((rank, column) for column, rank in ranks.items() if rank is not None):
            return [column for _, column in named]
        return [column for column in free if self._could_be_key(column)][:1]

    def _could_be_key(self, column: int) -> bool:
        cells = self._columns[column].values()
        if len(set(cells)) < len(cells) or any(" " in c or prose.is_prose(c) for c in cells):
            return False
        # Prices and counts change from week to week, and so do the figures in any later column.
        is_first = column == self._all[0]
        return all(
            (is_first and cell.isdigit()) or (cell[0].isalpha() and (is_first or _is_code(cell)))
            for cell in cells
        )


def _is_code(cell: str) -> bool:
    return not prose.is_translatable(cell) and any(map(str.isdigit, cell)) and "/" not in cell


def pick_columns(
    grids: Sequence[Grid], wanted: Sequence[str], language: Language | None = None
) -> list[str]:
    """Settle each grid's columns, and return what the user should be told."""
    wanted = _rejoined(grids, wanted)
    for name in wanted:
        if grids and not any(grid.find(name) for grid in grids):
            known = ", ".join(dict.fromkeys(n for grid in grids for n in grid.names()))
            raise UsageError(f"there is no column {name[:100]!r}: the columns are {known[:600]}")
    notices = []
    for grid in grids:
        named = [column for name in wanted for column in grid.find(name)] if wanted else None
        others = ", ".join(map(grid.name, grid.pick(named, language)))
        place = f" in {grid.sheet}" if grid.sheet else ""
        if grid.picked:
            names = ", ".join(map(grid.name, grid.picked))
            advice = "" if wanted else " (--columns chooses others)"
            notices.append(f"translating the columns {names}{place}{advice}")
        elif not wanted:
            notices.append(f"no column{place} looks like prose: name the columns with --columns")
        if others:
            notices.append(f"left as they are{place}, being in other languages: {others[:600]}")
    return notices


def _rejoined(grids: Sequence[Grid], wanted: Sequence[str]) -> list[str]:
    """A list of columns is split at commas, but a header may have one: "Size, long"."""
    names: list[str] = []
    for name in wanted:
        joined = [f"{names[-1]}{comma}{name.strip()}" for comma in (", ", ",")] if names else []
        whole = next((both for both in joined if any(grid.find(both) for grid in grids)), None)
        names[len(names) - bool(whole) :] = [whole or name]
    return names
