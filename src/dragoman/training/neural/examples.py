"""The training pairs, kept on disk so that memory grows by only a few bytes for each."""

import logging
import zlib
from array import array
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray

from dragoman.corpus.reading import (
    Direction,
    TextPair,
    directions_in,
    read_pairs,
)

log = logging.getLogger("dragoman")

_MOST_DEV = 2000
_MOST_HELD_OUT = 500
_HELD_OUT_ONE_IN = 20


@dataclass
class Examples:
    """One direction's pairs."""

    direction: Direction
    spool: IO[bytes]
    generalises: bool
    # [pairs, 3]: where each pair starts in the spool, where its target starts, and its end.
    places: NDArray[np.int64]
    dev: list[TextPair] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.places)

    def read(self, numbers: Iterable[int]) -> list[TextPair]:
        pairs = []
        for start, middle, end in self.places[list(numbers)].tolist():
            self.spool.seek(start)
            both = self.spool.read(end - start)
            pairs.append((both[: middle - start].decode(), both[middle - start :].decode()))
        return self.prepared(pairs)

    def sample(self, most: int) -> list[TextPair]:
        """Pairs from all over the corpus, and the same ones whatever the seed."""
        return self.read(np.linspace(0, len(self) - 1, min(most, len(self))).astype(int))

    def prepared(self, pairs: list[TextPair]) -> list[TextPair]:
        if not self.generalises:
            return pairs
        return [_generalised(pair, self.direction) for pair in pairs]


def read_examples(
    data: Sequence[Path],
    dev: Sequence[Path],
    directions: Sequence[Direction],
    generalises: bool,
    most: int | None,
    stack: ExitStack,
    scratch: Path,
) -> list[Examples]:
    """At most `most` pairs of each direction. One that `dev` lacks has some held out instead."""
    given = {each: list(read_pairs(dev, *each)) for each in directions_in(dev, directions)}
    found = []
    for direction in directions:
        # The system's temporary folder is often in memory.
        spool = stack.enter_context(TemporaryFile(dir=scratch))  # noqa: SIM115
        pairs = read_pairs(data, *direction)
        places, keys = _spool(islice(pairs, most), spool)
        if next(pairs, None):
            log.warning("only the first %s pairs of %s fit in the time", f"{most:,}", direction)
        examples = Examples(direction, spool, generalises, places)
        if direction in given:
            examples.dev = examples.prepared(
                given[direction][:: len(given[direction]) // _MOST_DEV + 1]
            )
        else:
            _hold_out(examples, keys)
        found.append(examples)
    return found


def _spool(
    pairs: Iterable[TextPair], spool: IO[bytes]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each pair's place, and a key that the reversed pair shares."""
    places, keys, end = array("q"), array("q"), 0
    for pair in pairs:
        source, target = (text.encode(errors="replace") for text in pair)
        places.extend((end, end + len(source), end := end + spool.write(source + target)))
        keys.append(min(zlib.crc32(source), zlib.crc32(target)))
    return np.asarray(places).reshape(-1, 3), np.asarray(keys)


def _hold_out(examples: Examples, keys: NDArray[np.int64]) -> None:
    """Going by the keys takes a pair's copies out with it, and its reverse."""
    distinct, firsts = np.unique(keys, return_index=True)
    count = min(_MOST_HELD_OUT, len(distinct) // _HELD_OUT_ONE_IN)
    examples.dev = examples.read(firsts[: count or None])
    if count:
        examples.places = examples.places[keys >= distinct[count]]
    else:
        log.warning("%s has too few pairs to hold any out for validation", examples.direction)


@lru_cache(maxsize=200_000)
def _generalised(pair: TextPair, direction: Direction) -> TextPair:
    from dragoman.corpus.generalising import generalise

    return generalise(*pair, *direction)
