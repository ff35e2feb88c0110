"""An Excel file. Only strings change: a cell keeps its type, so none can become a formula."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePath

from dragoman.errors import UsageError
from dragoman.formats import xml
from dragoman.formats.base import MAX_FILE_BYTES, Entry, Reading
from dragoman.formats.office.package import Package
from dragoman.formats.passages import Edit, splice
from dragoman.formats.tabular.grid import Cell, Grid
from dragoman.formats.tabular.table import TableDocument
from dragoman.formats.xlsx.sheet import SharedStrings, Sheet, Stored
from dragoman.formats.xlsx.strings import MAX_CELL_CHARACTERS, CellString, text_of
from dragoman.languages import Language

_WORKBOOK = "xl/workbook.xml"


class Workbook(TableDocument[CellString]):
    suffixes = (".xlsx",)

    def __init__(self, data: bytes, path: PurePath, reading: Reading) -> None:
        super().__init__(data, path, reading)
        self._package = Package(data, ".xlsx")
        workbook = self._package.parse(_WORKBOOK)
        parts = {id: (kind, member) for id, kind, member in self._relationships()}
        self._strings_member = next(
            (m for kind, m in parts.values() if kind == "sharedStrings"), ""
        )
        self._strings = self._package.parse(self._strings_member) if self._strings_member else None
        elements = self._strings.find_all("si") if self._strings else []
        shared = SharedStrings(elements, [text_of(element).strip() for element in elements])
        self._count = len(elements)
        self._sheets: dict[Grid, Sheet] = {}
        self._uses: Counter[int] = Counter()
        for entry in workbook.walk("sheet"):
            name = entry.get("name")
            kind, member = parts.get(_relationship_id(entry), ("", ""))
            if kind != "worksheet":
                continue
            sheet = Sheet(name, member, self._package.parse(member), shared)
            self._uses.update(sheet.uses)
            is_named = any(c.casefold().startswith(name.casefold() + "!") for c in reading.columns)
            if entry.get("state", "visible") != "visible" and not is_named:
                self.notices.append(f"the hidden sheet {name} is left as it is")
            elif not sheet.is_empty:
                self._sheets[sheet.grid] = sheet
        # A shared string is stored once, but is work for each cell that shows it.
        if sum(len(shared.texts[n]) * uses for n, uses in self._uses.items()) > MAX_FILE_BYTES:
            raise UsageError(f"its cells show over {MAX_FILE_BYTES:,} characters in all")
        self._take(list(self._sheets), reading)

    def _relationships(self) -> Iterator[tuple[str, str, str]]:
        for link in self._package.parse("xl/_rels/workbook.xml.rels").children:
            member = posixpath.normpath(posixpath.join("/xl", link.get("Target"))).lstrip("/")
            yield link.get("Id"), link.get("Type").rpartition("/")[2], member

    def _content(self, grid: Grid, cell: Cell) -> CellString | None:
        stored = self._sheets[grid].stored[cell.row].get(cell.column)
        try:
            return CellString(stored.string, cell.id) if stored else None
        except UsageError as error:
            raise UsageError(f"{cell.id}: {str(error).partition(': ')[2]}") from None

    def render(self, target: Language, entries: Mapping[str, Entry]) -> bytes:
        edits: dict[Sheet, list[Edit]] = defaultdict(list)
        shared: dict[tuple[int, str], list[tuple[Sheet, Stored]]] = defaultdict(list)
        for grid, cell, content in self._prose:
            if not (rendered := content.render(entries)):
                continue
            sheet, (written, length) = self._sheets[grid], rendered
            stored = sheet.stored[cell.row][cell.column]
            if length > MAX_CELL_CHARACTERS:
                self.notices.append(f"{cell.id} is left as it is: its translation is too long")
            elif stored.index is None:
                edits[sheet].append(_replacing(stored.string, written))
            else:
                shared[stored.index, written].append((sheet, stored))
        texts = {self._strings_member: self._shared_strings(shared, edits)} if shared else {}
        texts.update((sheet.member, splice(sheet.source, edits[sheet])) for sheet in edits)
        return self._package.with_members(texts)

    def _shared_strings(
        self,
        shared: Mapping[tuple[int, str], list[tuple[Sheet, Stored]]],
        sheet_edits: dict[Sheet, list[Edit]],
    ) -> str:
        """A string changes in place only if every cell that shows it wants the same translation."""
        root = self._strings
        assert root is not None
        edits = []
        added: list[str] = []
        for (index, written), users in shared.items():
            if len(users) == self._uses[index]:
                edits.append(_replacing(users[0][1].string, written))
                continue
            for sheet, stored in users:
                assert stored.pointer is not None
                sheet_edits[sheet].append(_replacing(stored.pointer, str(self._count + len(added))))
            added.append(f"<{root.prefix}si>{written}</{root.prefix}si>")
        if added:
            end = root.find_all("si")[-1].end
            edits.append(Edit(end, end, "".join(added)))
        if added and (count := root.attribute("uniqueCount")):
            edits.append(Edit(count.start, count.end, str(self._count + len(added))))
        return splice(root.source, edits)


def _replacing(element: xml.Element, content: str) -> Edit:
    return Edit(element.content_start, element.content_end, content)


def _relationship_id(sheet: xml.Element) -> str:
    """The attribute is `r:id` as a rule, but its prefix is the writer's choice."""
    names = (part.rpartition(" ")[2] for part in " ".join(sheet.start_tag.split()).split("="))
    return sheet.get(next((name for name in names if name.endswith(":id")), "r:id"))
