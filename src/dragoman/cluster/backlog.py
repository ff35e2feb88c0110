"""Which of the waiting errands make the next block."""

import asyncio
import math
from collections import Counter, deque
from dataclasses import dataclass
from itertools import count
from typing import Any

from dragoman.cluster.messages import Kind

# Each block ends in a few batches that are nearly empty. But a kill loses the blocks under way.
_BLOCK_SECONDS = 15.0
# Below this, a block costs more to send than sharing it out saves.
_LEAST_SECONDS = 1.5
# The most that a block takes of one worker's part of the backlog.
_SHARE = 0.8
_MOST_ERRANDS = 2048
# Slow workers would only get slower on less than this, so they may take longer over it.
_FULL_BATCHES_CHARACTERS, _MOST_SECONDS = 48_000, 45.0
# Until a block of its kind has been timed: low, so that the first answers come soon.
_FIRST_CHARACTERS_A_SECOND = 800.0
# What an errand takes besides its text, in characters.
_OVERHEAD = 10


@dataclass(slots=True)
class Errand:
    arguments: tuple[Any, ...]
    size: int
    future: asyncio.Future[Any]
    ticket: int


class Backlog:
    """A block has the oldest errand and those nearest to it in length.

    A model's batch holds sentences of one length, so a few hundred like these fill batches as well
    as some thousands in the input's order would. Blocks shrink as the backlog does, so that all
    workers finish together. Not thread-safe.
    """

    def __init__(self) -> None:
        self._queues: dict[tuple[Kind, int], deque[Errand]] = {}
        self._sizes: Counter[Kind] = Counter()
        self._paces: dict[Kind, float] = {}
        self._tickets = count()

    def __bool__(self) -> bool:
        return bool(self._queues)

    def add(
        self, kind: Kind, arguments: tuple[Any, ...], length: int, future: asyncio.Future[Any]
    ) -> None:
        size = length + _OVERHEAD
        band = int(10 * math.log(size))
        errand = Errand(arguments, size, future, next(self._tickets))
        self._queues.setdefault((kind, band), deque()).append(errand)
        self._sizes[kind] += size

    def take(self, workers: int) -> tuple[Kind, list[Errand]]:
        """The list is empty if all that it found were cancelled."""
        kind, band = min(self._queues, key=lambda place: self._queues[place][0].ticket)
        pace = self._paces.get(kind, _FIRST_CHARACTERS_A_SECOND)
        share = max(_SHARE * self._sizes[kind] / workers, pace * _LEAST_SECONDS)
        full = min(_FULL_BATCHES_CHARACTERS, pace * _MOST_SECONDS)
        room = min(share, max(pace * _BLOCK_SECONDS, full))
        places = (place for place in self._queues if place[0] == kind)
        block: list[Errand] = []
        for place in sorted(places, key=lambda place: abs(place[1] - band)):
            queue = self._queues[place]
            while queue and room > 0 and len(block) < _MOST_ERRANDS:
                errand = queue.popleft()
                self._sizes[kind] -= errand.size
                if not errand.future.cancelled():
                    block.append(errand)
                    room -= errand.size
            if queue:
                break
            del self._queues[place]
        return kind, block

    def clear(self) -> list[Errand]:
        errands = [errand for queue in self._queues.values() for errand in queue]
        self._queues.clear()
        self._sizes.clear()
        return errands

    def time(self, kind: Kind, block: list[Errand], seconds: float) -> None:
        """Learn how much a worker does in a second."""
        pace = sum(errand.size for errand in block) / max(seconds, 0.01)
        self._paces[kind] = (self._paces.get(kind, pace) + pace) / 2
