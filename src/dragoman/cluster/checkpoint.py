"""What lets a run with no memory resume: a store of its own, deleted when the run is done."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dragoman.deliberation.store import Store
from dragoman.memory.keys import Query, digest
from dragoman.memory.store import Memory
from dragoman.models.store import home
from dragoman.segment import Match


class _Checkpoint:
    """It offers no similar entries, so that the run goes as any other with no memory."""

    def __init__(self, memory: Memory) -> None:
        self.recall, self.keep = memory.recall, memory.keep
        self.recall_answers, self.keep_answers = memory.recall_answers, memory.keep_answers
        self.drop_answers = memory.drop_answers

    def similar(self, query: Query, as_examples: bool = False) -> tuple[Match, ...]:
        return ()


@contextmanager
def checkpoint(outputs: Iterable[Path]) -> Iterator[Store]:
    """The store of the run that writes these files. It stays if the block raises."""
    names = sorted(os.path.normcase(path.resolve()) for path in outputs)
    path = home() / "checkpoints" / f"{digest(names).hex()}.sqlite"
    with Memory(path) as memory:
        yield _Checkpoint(memory)
    for file in path.parent.glob(f"{path.name}*"):
        file.unlink(missing_ok=True)
