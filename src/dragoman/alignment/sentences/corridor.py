"""Where in one document each sentence of the other could be.

As in Vecalign (Thompson and Koehn), long documents are halved until they can be compared whole,
and the path is then refined within a narrow band at each size. So a missing chapter is found.
"""

from dataclasses import dataclass

import numpy as np

from dragoman.alignment.linking import Indices
from dragoman.models.encoder import Floats, unit_length

_MOST_CELLS = 4_000_000
_RADIUS = 24
# The cosine of two sentences' mean vectors, below which they anchor nothing.
_UNRELATED = 0.3


@dataclass(frozen=True, slots=True)
class Corridor:
    """Row `i` has the columns from `starts[i]` up to `ends[i]`. Neither ever falls."""

    starts: Indices
    ends: Indices

    @classmethod
    def along(cls, points: Indices, rows: int, columns: int, radius: int) -> "Corridor":
        """Around the line from corner to corner through `points`. It has `rows + 1` rows."""
        down, across = np.concatenate([[(-1, -1)], points, [(rows, columns)]]).T
        here = np.arange(rows + 1)
        starts = np.floor(np.interp(here - radius, down, across)) - radius
        ends = np.ceil(np.interp(here + radius, down, across)) + radius + 1
        return cls(*(np.clip(each, 0, columns + 1).astype(np.intp) for each in (starts, ends)))

    def transposed(self, columns: int) -> "Corridor":
        here = np.arange(columns + 1)
        return Corridor(
            *(np.searchsorted(each, here, "right") for each in (self.ends, self.starts))
        )

    @property
    def offsets(self) -> Indices:
        """Where each row begins in a list of all cells, and then how many there are."""
        return np.concatenate([[0], np.cumsum(self.ends - self.starts)])

    def cells(self) -> tuple[Indices, Indices]:
        rows = np.repeat(np.arange(len(self.starts)), self.ends - self.starts)
        return rows, np.arange(len(rows)) - (self.offsets[:-1] - self.starts)[rows]

    def find(self, rows: Indices, columns: Indices) -> Indices:
        """The places of these cells in that list, and -1 for each that is outside."""
        row = np.clip(rows, 0, len(self.starts) - 1)
        is_inside = (row == rows) & (self.starts[row] <= columns) & (columns < self.ends[row])
        return np.where(is_inside, self.offsets[row] + columns - self.starts[row], -1)


def anchors(source: Floats, target: Floats) -> Indices:
    """(pairs, 2): like sentences, rising on both sides, with the greatest sum of likeness."""
    rows, columns = len(source), len(target)
    if rows * columns <= _MOST_CELLS:
        corridor = Corridor(np.zeros(rows, np.intp), np.full(rows, columns))
    else:
        coarse = anchors(_halved(source), _halved(target))
        corridor = Corridor.along(2 * coarse, rows, columns, _RADIUS)
    source, target = unit_length(source), unit_length(target)
    # best[j]: the most that the rows so far gain from the columns before j.
    best, reached, steps = np.zeros(columns + 1, np.float32), 0, []
    for row in range(rows):
        start, end = corridor.starts[row], min(corridor.ends[row], columns)
        best[reached + 1 : end + 1], reached = best[reached], end
        above = best[start : end + 1].copy()
        matched = above[:-1] + target[start:end] @ source[row] - _UNRELATED
        best[start + 1 : end + 1] = here = np.maximum.accumulate(np.maximum(above[1:], matched))
        # For each column, the one that this row is matched to on the best way there, if any.
        latest = np.maximum.accumulate(np.where(matched == here, np.arange(start, end), -1))
        steps.append(np.where(here > above[1:], latest, -1).astype(np.int32))
    found, column = [], columns - 1
    for row in reversed(range(rows)):
        at = min(column - corridor.starts[row], len(steps[row]) - 1)
        if at >= 0 and steps[row][at] >= 0:
            found.append((row, steps[row][at]))
            column = steps[row][at] - 1
    return np.array(found[::-1], np.intp).reshape(-1, 2)


def _halved(vectors: Floats) -> Floats:
    return np.add.reduceat(vectors, np.arange(0, len(vectors), 2))
