"""What files of records have in common: which fields are text to translate, and their ids."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO, ClassVar

from dragoman.charsets import Encoding
from dragoman.formats.base import Reading
from dragoman.segment import Segment

#: So many of a field's texts tell whether it is prose.
SAMPLE = 200
#: A row's number from 1, the field's name, and its text.
Cell = tuple[int, str, str]


class RecordFile(ABC):
    """Read in several passes and never held whole. Making one checks it from end to end.

    A nested field's name has dots, as in `review.title`. A list's items share its name. Each string
    of a picked field that is not blank is one segment.
    """

    #: Whether it is no text, and so can be neither packed nor shown on a terminal.
    is_binary: ClassVar[bool] = False
    encoding = Encoding()

    def __init__(self, path: Path, reading: Reading, picked: frozenset[str] | None = None) -> None:
        """`picked` is for reading an output: the fields that were picked in its source."""
        self.path = path
        #: What the user should be told, such as which fields were picked.
        self.notices: list[str] = []
        self.picked = self._pick(reading) if picked is None else picked
        #: How many segments it has, and a digest of all else in it, whatever its layout.
        self.count, self.frame = self._survey()

    def segments(self) -> Iterator[Segment]:
        for row, cells in groupby(self._cells(), itemgetter(0)):
            seen: Counter[str] = Counter()
            for _, name, text in cells:
                seen[name] += 1
                yield Segment(text, f"{row}/{name}" + (f"~{seen[name]}" if seen[name] > 1 else ""))

    def texts(self) -> Iterator[str]:
        return map(itemgetter(2), self._cells())

    @abstractmethod
    def write(self, texts: Iterator[str], stream: BinaryIO) -> None:
        """The file, with one of `texts` in the place of each segment."""

    @abstractmethod
    def _samples(self) -> Mapping[str, Sequence[str]]:
        """Every field, in order, with the first of its strings that are not blank."""

    @abstractmethod
    def _survey(self) -> tuple[int, str]: ...

    @abstractmethod
    def _cells(self) -> Iterator[Cell]: ...

    def _pick(self, reading: Reading) -> frozenset[str]:
        """As in a table. A name also stands for all the fields that are nested under it."""
        from dragoman.formats.tabular.grid import Grid, pick_columns  # Plain text need not wait.

        samples = self._samples()
        if not samples:
            return frozenset()
        names = list(samples)
        rows: list[dict[int, str]] = [{} for _ in range(SAMPLE)]
        for column, texts in enumerate(samples.values()):
            for row, text in zip(rows, texts, strict=False):
                row[column] = text.strip()
        named = [
            each
            for name in reading.columns
            for each in [n for n in names if n == name or n.startswith(f"{name}.")] or [name]
        ]
        grid = Grid(dict(enumerate(names)), rows)
        if named and set(named) <= set(names):  # `Text` and `text` are two fields.
            picked = [name for name in names if name in named]
            self.notices.append(f"translating the columns {', '.join(picked)}")
        else:
            self.notices += pick_columns([grid], named, reading.language)
            picked = [names[column] for column in grid.picked]
        self.notices += [f"{name} holds no text" for name in picked if not samples[name]]
        return frozenset(picked)
