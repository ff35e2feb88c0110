"""How often each unit and word had each technique in training. Only hashes are stored."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from dragoman.models.encoder import Floats
from dragoman.techniques.features import extent
from dragoman.techniques.names import TECHNIQUES, WORD_FOR_WORD
from dragoman.techniques.sentences import Side

# The first letters of a word stand for all of its forms.
_STEM = 5
_KINDS = ("source", "target")


class Lexicon:
    def __init__(self, keys: NDArray[np.int64], counts: Floats) -> None:
        """`counts` has a row for each key, and a column for each technique."""
        self.keys, self.counts = keys, counts
        self._rows = {key: row for row, key in enumerate(keys.tolist(), start=1)}
        # The first row stands for whatever was never seen.
        counts = np.pad(counts, ((1, 0), (0, 0)))
        totals = counts.sum(1, keepdims=True)
        self._totals: list[float] = totals.ravel().tolist()
        self._profiles = np.hstack([np.log1p(totals), counts / (totals + 1)])

    def source_measures(self, source: Side) -> list[float]:
        words = self._find(_word_keys(source, "source"))
        return [
            *self._profiles[self._find(_unit_keys([source]))].ravel().tolist(),
            *(self._profiles[words].sum(0) / len(words)).tolist(),
        ]

    def pair_measures(self, source: Side, target: Side) -> list[float]:
        measures: list[float] = (
            self._profiles[self._find(_unit_keys([source, target])[1:])].ravel().tolist()
        )
        links = [self._totals[row] for row in self._find(_link_keys(source, target))]
        width = len(target.words)
        best_links = (
            [max(links[start : start + width]) for start in range(0, len(links), width)],
            [max(links[start::width]) for start in range(width)],
        )
        for side, kind, best in zip((source, target), _KINDS, best_links, strict=True):
            seen = [self._totals[row] for row in self._find(_word_keys(side, kind))]
            words = list(zip(best, seen, strict=True))
            measures += extent([math.sqrt(link / (count + 1)) for link, count in words])
            measures += extent([math.log1p(count) for count in seen])
            # A common word that was never linked like this says more than a rare one.
            measures += extent([0 if link else math.log1p(count) for link, count in words])
        return measures

    def _find(self, keys: Iterable[int]) -> list[int]:
        return [self._rows.get(key, 0) for key in keys]


def count_lexicon(units: Iterable[tuple[Sequence[Side], str, float]]) -> Lexicon:
    """From each unit's sides, technique and weight."""
    counts: dict[int, list[float]] = defaultdict(lambda: [0.0] * len(TECHNIQUES))
    for sides, technique, weight in units:
        column = TECHNIQUES.index(technique)
        words = [key for each in zip(sides, _KINDS, strict=False) for key in _word_keys(*each)]
        for key in _unit_keys(sides) + words:
            counts[key][column] += weight
        if technique in WORD_FOR_WORD and len(sides) == 2:
            for key in _link_keys(*sides):
                counts[key][column] += weight / max(len(side.words) for side in sides)
    table = np.array(list(counts.values()), np.float32).reshape(-1, len(TECHNIQUES))
    return Lexicon(np.array(list(counts), np.int64), table)


def _unit_keys(sides: Sequence[Side]) -> list[int]:
    """The source unit; then the target unit, the two together, and their stems together."""
    keys = [_key("source unit", *sides[0].words)]
    if len(sides) == 2:
        both = [*sides[0].words, "", *sides[1].words]
        keys.append(_key("target unit", *sides[1].words))
        keys += [_key("units", *both), _key("stems", *(word[: _STEM - 1] for word in both))]
    return keys


def _word_keys(side: Side, kind: str) -> list[int]:
    return [_key(kind, word[:_STEM]) for word in side.words]


def _link_keys(source: Side, target: Side) -> list[int]:
    return [_key("link", a[:_STEM], b[:_STEM]) for a, b in product(source.words, target.words)]


def _key(*parts: str) -> int:
    digest = hashlib.blake2b("\t".join(parts).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)
