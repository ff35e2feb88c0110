"""The part of a table format that does not depend on how its cells are stored."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Generic, Protocol, Self, TypeVar

from dragoman.counting import count
from dragoman.formats.base import Document, Entry, Reading
from dragoman.formats.html.fragment import HtmlFragment, looks_like_html
from dragoman.formats.tabular.grid import Cell, Grid, pick_columns
from dragoman.formats.tabular.prose import is_translatable
from dragoman.languages import Language
from dragoman.segment import Segment


class Content(Protocol):
    def segments(self) -> list[Segment]: ...

    def follow(self, earlier: Self) -> None: ...


AnyContent = TypeVar("AnyContent", bound=Content)


class CellText:
    """A cell's string, which may be HTML."""

    __slots__ = ("_html", "_id", "text")

    def __init__(self, text: str, id: str) -> None:
        self.text, self._id = text, id
        self._html = HtmlFragment(text, id) if looks_like_html(text) else None
        if not self._html:
            count("segments")

    def segments(self) -> list[Segment]:
        if self._html:
            return self._html.segments()
        return [Segment(self.text.strip().replace("\r\n", "\n"), self._id)]

    def follow(self, earlier: "CellText") -> None:
        if self._html and earlier._html:
            self._html.follow(earlier._html)

    def render(self, entries: Mapping[str, Entry]) -> str:
        if self._html:
            return self._html.render(entries)
        entry, words = entries.get(self._id), self.text.strip()
        if entry is None or not entry.text.strip() or entry.text == words.replace("\r\n", "\n"):
            return self.text
        before, _, after = self.text.partition(words)
        translation = entry.text.strip()
        if "\r\n" in words:
            translation = translation.replace("\r\n", "\n").replace("\n", "\r\n")
        return before + translation + after


class TableDocument(Document, Generic[AnyContent]):
    def _take(self, grids: Sequence[Grid], reading: Reading) -> None:
        self._grids = grids
        self.notices += pick_columns(grids, reading.columns, reading.language)
        self.keyed = all(grid.is_keyed for grid in grids if grid.picked)
        self.columns = tuple(grid.prefix + grid.name(c) for grid in grids for c in grid.picked)
        self._prose: list[tuple[Grid, Cell, AnyContent]] = []
        self._others: list[tuple[Grid, Cell]] = []
        for grid in grids:
            for cell in grid.cells():
                content = self._content(grid, cell) if is_translatable(grid.value(cell)) else None
                if content:
                    self._prose.append((grid, cell, content))
                else:
                    self._others.append((grid, cell))

    def columns_of(self, earlier: Iterable[Segment]) -> tuple[str, ...]:
        found = list(earlier)
        ids, texts = [s.id for s in found if s.id], {s.text for s in found}
        return tuple(
            grid.prefix + grid.name(column)
            for grid in self._grids
            for column in (grid.columns_of(ids) if ids else self._columns_with(grid, texts))
        )

    def _columns_with(self, grid: Grid, texts: Set[str]) -> Iterator[int]:
        """The columns whose segments are mostly among `texts`."""
        for column, cells in grid.by_column():
            prose = (cell for cell in cells if is_translatable(grid.value(cell)))
            contents = filter(None, (self._content(grid, cell) for cell in prose))
            known = [s.text in texts for content in contents for s in content.segments()]
            if 2 * sum(known) >= len(known) > 0:
                yield column

    @abstractmethod
    def _content(self, grid: Grid, cell: Cell) -> AnyContent | None:
        """None for a cell that holds no text, such as a number or a formula."""

    def segments(self, target: Language) -> Sequence[Segment]:
        return [segment for _, _, content in self._prose for segment in content.segments()]

    def entries(self, target: Language) -> Mapping[str, Entry]:
        """Every text in the columns: a translation may look less like prose than its source."""
        others = filter(None, (self._content(grid, cell) for grid, cell in self._others))
        segments = [*self.segments(target), *(s for content in others for s in content.segments())]
        return {segment.id: Entry(segment.text) for segment in segments}

    def follow(self, target: Language, output: Document) -> None:
        if isinstance(output, type(self)):
            earlier = {cell.id: content for _, cell, content in output._prose}
            for _, cell, content in self._prose:
                if cell.id in earlier:
                    content.follow(earlier[cell.id])
