"""Runs that write the same files take turns."""

from collections.abc import Sequence
from contextlib import ExitStack

from dragoman.runs.lock.guards import guarded
from dragoman.runs.work import Work


def take_turn(works: Sequence[Work], cleanup: ExitStack) -> bool:
    """Wait for other runs that write the same files. True if what was read is now out of date."""
    locks = {work.lock.path.resolve(): work.lock for work in works if work.lock}
    if all(work.settled or not work.lock for work in works) and not any(
        lock.is_untidy for lock in locks.values()
    ):
        return False
    turns = set()
    for work in works:
        if work.lock and work.destination.path:
            turns |= {(work.lock.path.resolve(), sheet.target.tag) for sheet in work.sheets}
            # Such a file holds every language, so runs for different ones must wait too.
            if work.destination.path.suffix.lower() == ".xcstrings":
                turns.add((work.lock.path.resolve(), "several"))
    # Every run takes them in this order, so no two can wait for each other.
    for path, part in sorted(turns):
        cleanup.enter_context(guarded(path, part))
    for lock in locks.values():
        cleanup.callback(lambda lock=lock: lock.is_untidy and lock.save())  # type: ignore[misc]
    return any([lock.refresh() for lock in locks.values()])  # noqa: C419  Each must be refreshed.
