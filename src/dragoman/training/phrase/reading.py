"""Reading a corpus into arrays, and finding the sentences to tune on."""

import heapq
import logging
import time
from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from dragoman.corpus.fingerprints import essence, fingerprint
from dragoman.corpus.generalising import generalise
from dragoman.corpus.monolingual import read_sentences
from dragoman.corpus.normalising import normalised
from dragoman.corpus.reading import Direction, TextPair, read_pairs
from dragoman.errors import UsageError
from dragoman.statistical.arrays import Array
from dragoman.statistical.sentences import SentenceWriter
from dragoman.statistical.tokens import tokenisers
from dragoman.training.phrase.building import Texts
from dragoman.training.phrase.settings import PhraseSettings

log = logging.getLogger("dragoman")

Item = TypeVar("Item")

# Aligning takes time and memory by the product of the two lengths.
_MOST_TOKENS = 200
_MOST_CHARACTERS = 30 * _MOST_TOKENS
_MOST_HELD_OUT = 1000
_HELD_OUT_ONE_IN = 8
# So many are read however little time there is.
_FEWEST_READ = 1000


class Read(NamedTuple):
    texts: Texts
    # Pairs that could be held out, and the rows to leave out with them.
    spare: list[TextPair]
    spare_rows: Array


def prepared_pairs(
    paths: Sequence[Path], direction: Direction, settings: PhraseSettings
) -> Iterator[TextPair]:
    for source, target in read_pairs(paths, *direction):
        pair = normalised(source), normalised(target)
        is_masked = settings.generalise and max(map(len, pair)) <= _MOST_CHARACTERS
        yield generalise(*pair, *direction) if is_masked else pair


def read_texts(
    data: Sequence[Path],
    more_text: Sequence[Path],
    direction: Direction,
    settings: PhraseSettings,
    deadline: float,
) -> Read:
    first, second = tokenisers(direction, settings.chinese)
    sources, targets, spare = SentenceWriter(), SentenceWriter(), _Spare()
    too_long = 0
    for pair in in_time(prepared_pairs(data, direction, settings), deadline, f"{direction} pairs"):
        source, target = (text[:_MOST_CHARACTERS] for text in pair)
        tokens = first.split(source), second.split(target)
        if (source, target) != pair or max(map(len, tokens)) > _MOST_TOKENS:
            too_long += 1
        elif all(tokens):
            sources.add(tokens[0], truecase=True)
            targets.add(tokens[1], truecase=True)
            spare.offer(pair)
    if not spare.keys:
        raise UsageError(
            f"no pair of {direction} has from 1 to {_MOST_TOKENS} words on each side: "
            "pair the sentences with `dragoman align sentences`"
        )
    if too_long:
        log.warning("%s pairs of over %d words are left out", f"{too_long:,}", _MOST_TOKENS)
    if more_text:
        for line in in_time(read_sentences(more_text, direction.target), deadline, "lines of text"):
            targets.add(second.split(line), truecase=True)
    return Read(Texts(sources.finish(), targets.finish()), *spare.chosen())


def in_time(items: Iterator[Item], deadline: float, what: str) -> Iterator[Item]:
    for count, item in enumerate(items):
        if count >= _FEWEST_READ and time.monotonic() > deadline:
            log.warning(
                "only the first %s %s fit in the time: give more --minutes", f"{count:,}", what
            )
            return
        yield item


class _Spare:
    """The pairs whose sources have the highest hashes. A source's copies are held out with it."""

    def __init__(self) -> None:
        self.keys = array("q")
        self._highest: list[int] = []
        self._pairs: dict[int, TextPair] = {}

    def offer(self, pair: TextPair) -> None:
        self.keys.append(key := fingerprint(essence(pair[0])))
        if key not in self._pairs:
            self._pairs[key] = pair
            heapq.heappush(self._highest, key)
            if len(self._highest) > _MOST_HELD_OUT:
                del self._pairs[heapq.heappop(self._highest)]

    def chosen(self) -> tuple[list[TextPair], Array]:
        keys = heapq.nlargest(len(np.unique(self.keys)) // _HELD_OUT_ONE_IN, self._highest)
        return [self._pairs[key] for key in keys], np.flatnonzero(np.isin(self.keys, keys))
