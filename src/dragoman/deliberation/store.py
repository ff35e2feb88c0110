"""Where decisions and paid answers are kept, so that nothing is done or paid for twice."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Generic, Protocol, TypeVar

from dragoman.decision import Decision
from dragoman.memory.keys import PaidAnswer, Query, Recalled
from dragoman.segment import Match

Key = TypeVar("Key")
Item = TypeVar("Item")
# What a candidate or an answer takes besides its text, roughly, in characters.
_CANDIDATE_OVERHEAD, _ANSWER_OVERHEAD = 1000, 300


class Store(Protocol):
    """Called from several threads. Only `keep` runs on the event loop, and it must not wait."""

    def recall(self, queries: Sequence[Query]) -> Sequence[Recalled]: ...

    def keep(self, query: Query, decision: Decision) -> None: ...

    def similar(self, query: Query, as_examples: bool = False) -> tuple[Match, ...]: ...

    def recall_answers(self, keys: Sequence[bytes]) -> Sequence[PaidAnswer | None]: ...

    def keep_answers(self, answers: Sequence[tuple[Query, PaidAnswer]]) -> None:
        """Once this returns, the answers must survive a kill.

        `MemoryFullError` means that they are only held, until a later call finds room for them.
        """

    def drop_answers(self, keys: Sequence[bytes]) -> None: ...


class RecentWork:
    """What was last used, in the process, up to a size that keeps a long run's memory level.

    The default holds about 10,000 decisions. Paid answers are smaller and dearer to lose, so they
    have as much room again, which no decision can take from them.
    """

    def __init__(self, capacity: int = 22_000_000) -> None:
        self._decisions: _Latest[Query, Decision] = _Latest(capacity, _size_of_decision)
        self._answers: _Latest[bytes, PaidAnswer] = _Latest(capacity, _size_of_answer)

    def recall(self, queries: Sequence[Query]) -> list[Recalled]:
        return [Recalled(decision=self._decisions.get(query)) for query in queries]

    def keep(self, query: Query, decision: Decision) -> None:
        self._decisions.set(query, decision)

    def similar(self, query: Query, as_examples: bool = False) -> tuple[Match, ...]:
        return ()

    def recall_answers(self, keys: Sequence[bytes]) -> list[PaidAnswer | None]:
        return list(map(self._answers.get, keys))

    def keep_answers(self, answers: Sequence[tuple[Query, PaidAnswer]]) -> None:
        for _, answer in answers:
            self._answers.set(answer.key, answer)

    def drop_answers(self, keys: Sequence[bytes]) -> None:
        for key in keys:
            self._answers.set(key, None)


class _Latest(Generic[Key, Item]):
    """Thread-safe. When it is full, what was used longest ago makes room."""

    def __init__(self, capacity: int, size: Callable[[Item], int]) -> None:
        self._room, self._size = capacity, size
        self._items: OrderedDict[Key, Item] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Key) -> Item | None:
        with self._lock:
            if item := self._items.get(key):
                self._items.move_to_end(key)
            return item

    def set(self, key: Key, item: Item | None) -> None:
        with self._lock:
            if old := self._items.pop(key, None):
                self._room += self._size(old)
            if item:
                self._items[key] = item
                self._room -= self._size(item)
            while self._room < 0:
                self._room += self._size(self._items.popitem(last=False)[1])


def _size_of_decision(decision: Decision) -> int:
    return (_CANDIDATE_OVERHEAD + len(decision.source)) * (1 + len(decision.candidates))


def _size_of_answer(answer: PaidAnswer) -> int:
    return _ANSWER_OVERHEAD + len(answer.text)
