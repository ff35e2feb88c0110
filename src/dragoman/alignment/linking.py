"""From two texts' token vectors to links between their words.

Two tokens are linked if each is likely to pick the other (Dou and Neubig's two-way softmax), and
two words if any of their tokens are. A second round favours links beside those of the first.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dragoman.alignment.base import Alignment, Link
from dragoman.models.encoder import Floats

Indices = NDArray[np.intp]

# Rows are compared a block at a time, so that memory grows only with the texts' length.
_ROWS_AT_ONCE = 256
# A text of more tokens than this is several sentences, whose words stray less for its length. The
# cost of straying has a cap there, since a translation can drift far from the diagonal.
_SENTENCE_TOKENS, _FARTHEST = 64, 3.0
# A link's diagonal neighbours, and their weights: words more often keep their order than swap.
_NEIGHBOURS = ((1, 1, 1.0), (-1, -1, 1.0), (1, -1, 0.5), (-1, 1, 0.5))


@dataclass(frozen=True, slots=True)
class Linking:
    """docs/alignment.md says how these were chosen."""

    # What cosines are multiplied by before the softmax.
    sharpness: float = 35.0
    threshold: float = 0.1
    # The cosine lost by a link from one end of a text to the other. It tells repeats apart.
    distortion: float = 0.1
    # The cosine gained from a sure neighbour.
    support: float = 0.05


@dataclass(frozen=True, slots=True)
class Tokens:
    vectors: Floats  # (tokens, width), each of length 1
    words: Indices  # (tokens,): the word that each belongs to


def link_tokens(source: Tokens, target: Tokens, linking: Linking = Linking()) -> Alignment:
    if not (len(source.words) and len(target.words)):
        return Alignment()
    comparison = _Comparison(source, target, linking)
    comparison.support_neighbours()
    links: dict[Link, float] = {}
    guesses: dict[int, tuple[float, int]] = {}
    for rows, cosines, chances in comparison.blocks():
        words = source.words[rows].tolist()
        strengths = chances * np.clip((1 + cosines) / 2, 0, 1)
        for row, column in np.argwhere(chances > linking.threshold).tolist():
            link = words[row], int(target.words[column])
            links[link] = max(links.get(link, 0.0), float(strengths[row, column]))
        likeliest = target.words[strengths.argmax(1)].tolist()
        for word, strength, j in zip(words, strengths.max(1).tolist(), likeliest, strict=True):
            guesses[word] = max((strength, j), guesses.get(word, (0.0, j)))
    linked = {word for word, _ in links}
    return Alignment(links, {(i, j): value for i, (value, j) in guesses.items() if i not in linked})


class _Comparison:
    def __init__(self, source: Tokens, target: Tokens, linking: Linking) -> None:
        self._source, self._target, self._linking = source.vectors, target.vectors, linking
        self._source_places, self._target_places = (
            (np.arange(len(side.words), dtype=np.float32) + 0.5) / len(side.words)
            for side in (source, target)
        )
        self._sentences = max(1.0, min(len(source.words), len(target.words)) / _SENTENCE_TOKENS)
        starts = range(0, len(source.words), _ROWS_AT_ONCE)
        self._rows = [slice(start, start + _ROWS_AT_ONCE) for start in starts]
        # Rows, columns, and what is added there.
        self._bonuses: list[tuple[Indices, Indices, Floats]] = []

    def blocks(self) -> Iterator[tuple[slice, Floats, Floats]]:
        """Some rows, their cosines with every column, and the lesser of the two softmaxes."""
        column_sums = sum(self._compare(rows)[1].sum(0) for rows in self._rows)
        for rows in self._rows:
            cosines, weights = self._compare(rows)
            yield rows, cosines, weights / np.maximum(weights.sum(1, keepdims=True), column_sums)

    def support_neighbours(self) -> None:
        found = []
        for rows, _, chances in self.blocks():
            down, across = np.nonzero(chances > self._linking.threshold)
            found.append((down + rows.start, across, chances[down, across]))
        down, across, sureness = map(np.concatenate, zip(*found, strict=True))
        self._bonuses = [
            (down + row_step, across + column_step, self._linking.support * weight * sureness)
            for row_step, column_step, weight in _NEIGHBOURS
        ]

    def _compare(self, rows: slice) -> tuple[Floats, Floats]:
        cosines = self._source[rows] @ self._target.T
        distances = np.abs(self._source_places[rows, None] - self._target_places)
        scores = cosines - self._linking.distortion * np.minimum(
            self._sentences * distances, _FARTHEST
        )
        for down, across, bonus in self._bonuses:
            down = down - rows.start
            inside = (down >= 0) & (down < len(scores)) & (across >= 0) & (across < scores.shape[1])
            scores[down[inside], across[inside]] += bonus[inside]
        # Scores stay near 1 or below, so nothing overflows; the floor keeps every sum above zero.
        return cosines, np.exp(np.maximum(self._linking.sharpness * (scores - 0.5), -80))
