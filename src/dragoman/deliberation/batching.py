"""Which of a lane's waiting items make its next batch."""

import asyncio
import time
from collections import deque
from collections.abc import Hashable
from typing import Any, NamedTuple

# An item that has waited this long counts for two, and one that has waited twice as long for five.
_PATIENCE_SECONDS = 0.6
# In a backlog, one that has waited this long counts as twice its length.
_BACKLOG_PATIENCE_SECONDS = 8.0


class Entry(NamedTuple):
    ticket: int
    since: float
    item: Any
    future: asyncio.Future[Any]


Place = tuple[Hashable, int]


class Waiting:
    """Only items with equal keys share a batch. Without lengths, the oldest item picks the key.

    Items may also have lengths, which need not be equal. A decoder pays for each step, however few
    sentences take it, and a batch lasts as long as its longest. So a batch is of one length, filled
    up from those below it.
    """

    def __init__(self) -> None:
        self._queues: dict[Place, deque[Entry]] = {}
        self.count = 0

    def add(self, entry: Entry, key: Hashable, length: int) -> None:
        self._queues.setdefault((key, length), deque()).append(entry)
        self.count += 1

    def take(self, size: int, idle_workers: int = 1) -> list[Entry]:
        """Items with lengths are shared among the idle workers. Cancelled ones are dropped."""
        batch: list[Entry] = []
        room = sum(p[1] * len(queue) for p, queue in self._queues.items()) / idle_workers
        for place in (places := self._next_places(size)):
            # Padding much shorter items would cost more than sharing the steps saves.
            if 4 * len(batch) >= size and 3 * place[1] < 2 * places[0][1]:
                break
            queue = self._queues[place]
            while queue and len(batch) < size and (room > 0 or not place[1]):
                self.count -= 1
                room -= place[1]
                if not (entry := queue.popleft()).future.cancelled():
                    batch.append(entry)
            if not queue:
                del self._queues[place]
        return batch

    def _next_places(self, size: int) -> list[Place]:
        oldest = min(self._queues, key=lambda place: self._queues[place][0].ticket)
        if not oldest[1]:
            return [oldest]
        now, measured = time.monotonic(), [place for place in self._queues if place[1]]
        if self.count > size:
            # In a backlog the longest go first, or one worker would end the job alone with them.
            return self._with_shorter(max(measured, key=lambda p: p[1] * self._urgency(p, now)))
        return max(map(self._with_shorter, measured), key=lambda places: self._worth(places, now))

    def _with_shorter(self, longest: Place) -> list[Place]:
        places = (p for p in self._queues if 0 < p[1] <= longest[1] and p[0] == longest[0])
        return sorted(places, key=lambda place: -place[1])

    def _urgency(self, place: Place, now: float) -> float:
        return 1 + (now - self._queues[place][0].since) / _BACKLOG_PATIENCE_SECONDS

    def _worth(self, places: list[Place], now: float) -> float:
        """How many a batch serves for its length. Waiting makes an item count for more."""
        entries = (entry for place in places for entry in self._queues[place])
        served = sum(1 + ((now - entry.since) / _PATIENCE_SECONDS) ** 2 for entry in entries)
        return served / places[0][1]
