"""Bringing saved edits to the outputs and the memory, and noticing when the files change.

An edit counts as written only once the output has been read back with it. So whenever a kill
comes, the next review finds the edit still waiting, and finishes the job.
"""

import logging
import threading
import time
from collections.abc import Sequence, Set
from dataclasses import replace

from dragoman.errors import DragomanError
from dragoman.memory.store import Memory
from dragoman.review.checking import find_problems
from dragoman.review.checkout import Place
from dragoman.review.edits import Edit, Stage
from dragoman.review.items import Item, Listing, fingerprint, flag_reason
from dragoman.review.ledger import Ledger
from dragoman.review.outputs import Outputs, reported_listing
from dragoman.runs.lock.records import Review
from dragoman.runs.revisions import same_words

log = logging.getLogger("dragoman")
SOURCE_CHANGED = "the source has changed since this was written"
CHANGED_MEANWHILE = "someone else changed the translation meanwhile"
_UNREAD = object()
_SECONDS_BETWEEN_LOOKS = 2.0
_SECONDS_BETWEEN_TRIES = 15.0
# Writing a large file takes seconds, and shares the interpreter with the page's requests.
_REST_PER_SECOND_OF_WORK = 2


class Delivery:
    def __init__(
        self, ledger: Ledger, outputs: Outputs, places: Sequence[Place], memory: Memory | None
    ) -> None:
        self._ledger, self._outputs, self._places, self._memory = ledger, outputs, places, memory
        self._stamps: dict[Place, object] = {}
        self._failed: dict[Place, float] = {}
        self._unreadable: set[Place] = set()
        self._working = threading.Lock()
        self._wanted, self._closing = threading.Event(), threading.Event()
        self._thread: threading.Thread | None = None
        for place in places:
            self._read(place)
        outputs.tidy()
        self._claim_remembered()

    def start(self) -> None:
        """From now on, deliver in the background."""
        self._thread = threading.Thread(target=self._keep_delivering, daemon=True)
        self._thread.start()

    def hurry(self) -> None:
        self._wanted.set()

    def deliver(self, patiently: bool = False) -> None:
        """Write all that is waiting. `patiently` leaves an output that failed a moment ago."""
        with self._working:
            self._outputs.refresh()
            for place in self._places:
                self._read(place)
                since = time.monotonic() - self._failed.get(place, -_SECONDS_BETWEEN_TRIES)
                if not patiently or since >= _SECONDS_BETWEEN_TRIES:
                    self._deliver(place)

    def close(self) -> None:
        self._closing.set()
        self._wanted.set()
        if self._thread:
            self._thread.join()
            self._thread = None
            self.deliver()

    def _claim_remembered(self) -> None:
        """Edits that had no output in an earlier review may have one now."""
        names = {
            (p.reported.name, p.target.tag): p.name for p in self._places if p.unit and p.reported
        }
        with self._ledger.changing() as board:
            for edit in list(board.edits.values()):
                if edit.stage is Stage.REMEMBERED and (name := names.get((edit.file, edit.target))):
                    self._ledger.put(replace(edit, file=name, stage=Stage.WAITING))

    def _keep_delivering(self) -> None:
        while not self._closing.is_set():
            self._wanted.clear()
            start = time.thread_time()
            try:
                self.deliver(patiently=True)
            except DragomanError as error:
                log.warning("%s", error)
            self._closing.wait(_REST_PER_SECOND_OF_WORK * (time.thread_time() - start))
            self._wanted.wait(0 if self._closing.is_set() else _SECONDS_BETWEEN_LOOKS)

    def _read(self, place: Place) -> None:
        listing, trouble = None, ""
        try:
            # It is forgotten if the lock cannot be read, so that a mended one is noticed.
            before = self._stamps.pop(place, _UNREAD)
            self._stamps[place] = self._outputs.stamp(place)
            if self._stamps[place] == before:
                return
            self._failed.pop(place, None)
            listing = self._outputs.read(place)
            self._unreadable.discard(place)
        except (DragomanError, OSError) as error:
            self._unreadable.add(place)
            trouble = str(error)
        with self._ledger.reading() as board:
            if listing or not board.listing(place.name, place.target.tag):
                board.put(listing or reported_listing(place))
            self._listing(place).trouble = trouble

    def _deliver(self, place: Place) -> None:
        if place in self._unreadable or not (edits := self._settle(place)):
            return
        try:
            unfit = self._outputs.write(place, edits)
        except (DragomanError, OSError) as error:
            self._failed[place] = time.monotonic()
            with self._ledger.reading():
                self._listing(place).trouble = str(error)
            return
        with self._ledger.changing() as board:
            for id, note in unfit.items():
                if board.edits[edits[id].number].is_due:
                    self._ledger.put(replace(edits[id], stage=Stage.HELD, note=note))
        self._outputs.refresh()
        self._stamps.pop(place)
        self._read(place)
        sent = {edit.number for edit in edits.values()}
        left = {} if place in self._unreadable else self._settle(place, sent)
        if any(edit.number in sent for edit in left.values()):
            self._failed[place] = time.monotonic()

    def _settle(self, place: Place, sent: Set[int] = frozenset()) -> dict[str, Edit]:
        """Finish the edits that need no writing, and return the others by segment id.

        Those that were just `sent` to the output may have been tidied there.
        """
        with self._ledger.reading() as board:
            if not any(self._is_open(e, place) for e in board.due_in(self._listing(place))):
                return {}
        unwritten = {}
        with self._ledger.changing() as board:
            for edit in board.due_in(self._listing(place)):
                if not self._is_open(edit, place):
                    continue
                item = board.home_of(edit)
                if item is None or item.is_gone or item.source != edit.source:
                    self._ledger.put(replace(edit, stage=Stage.HELD, note=SOURCE_CHANGED))
                elif item.due is not edit or not item.was_seen(item.standing, edit):
                    self._ledger.put(replace(edit, stage=Stage.HELD, note=CHANGED_MEANWHILE))
                elif place.unit is None or _has(item, edit, edit.number in sent):
                    self._remember(item, edit)
                    stage = Stage.WRITTEN if place.unit else Stage.REMEMBERED
                    self._ledger.put(replace(edit, stage=stage))
                else:
                    unwritten[item.segment.id] = replace(edit, over=[fingerprint(item.standing)])
            if self._memory:
                self._memory.flush()
        return unwritten

    def _remember(self, item: Item, edit: Edit) -> None:
        if self._memory is None:
            return
        protector = self._outputs.session.protector
        text = item.standing if item.is_written else edit.text
        segment = protector.protect(item.segment, *item.pair)
        if not edit.approves:
            self._memory.withdraw(segment, *item.pair, text)
            return
        problems = find_problems(protector, item.segment, text, *item.pair)
        # A fault that a reviewer insisted on is right for that one place at most.
        if all(problem.kind == "doubt" for problem in problems):
            self._memory.approve(segment, *item.pair, text)

    def _is_open(self, edit: Edit, place: Place) -> bool:
        return edit.is_due if place.unit else edit.stage is Stage.WAITING

    def _listing(self, place: Place) -> Listing:
        listing = self._ledger.board.listing(place.name, place.target.tag)
        assert listing
        return listing


def _has(item: Item, edit: Edit, is_tidied: bool) -> bool:
    """Whether the output and the lock are as this edit would leave them."""
    record = item.record
    if not item.is_written or record.source != edit.source:
        return False
    is_marked = (
        record.review is Review.APPROVED if edit.approves else flag_reason(edit) in record.reasons
    )
    return is_marked and (
        same_words(record.output, edit.text) if is_tidied else record.output == edit.text
    )
