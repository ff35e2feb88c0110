"""One hard cap on what paid calls may cost. Drafts have the first claim on it."""

import threading
from collections import deque
from collections.abc import Hashable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field

#: What may be spent when no cap is given, in the currency of the prices.
DEFAULT_CEILING = 1.0
#: Sums of prices are not exact, and a cap of just the estimate must be enough.
ROUNDING = 1e-10


@dataclass(eq=False)
class Reservation:
    amount: float
    for_draft: bool
    # Whether the money is held. It becomes False only when no more can come free.
    granted: Future[bool] = field(default_factory=Future)


class Budget:
    """Thread-safe, and never blocks, so that several translators can share one.

    What is spent and what is reserved never add up to more than the limit.
    """

    def __init__(self, cap: float | None = None, ceiling: float = DEFAULT_CEILING) -> None:
        self.cap = cap
        self.limit = ceiling if cap is None else cap
        self.spent = 0.0
        #: The part of that which went on attempts that got no answer, and the last one's fault.
        self.lost, self.last_loss = 0.0, ""
        self._held: set[Reservation] = set()
        self._reserved = 0.0
        self._earmarks: dict[Hashable, float] = {}
        self._earmarked = 0.0
        self._drafts_under_way = 0
        self._waiting_drafts: deque[Reservation] = deque()
        self._waiting_refinements: deque[Reservation] = deque()
        self._lock = threading.RLock()

    def set_aside(self, drafts: Mapping[Hashable, float]) -> None:
        """Keep these amounts from refinements, each until it is released."""
        with self._lock:
            for key, amount in drafts.items():
                self._earmarked += amount - self._earmarks.get(key, 0.0)
                self._earmarks[key] = amount

    def release(self, key: Hashable) -> None:
        with self._changing():
            self._earmarked -= self._earmarks.pop(key, 0.0)

    @contextmanager
    def drafting(self, key: Hashable) -> Iterator[None]:
        """While a draft is made, refinements that do not fit wait for what it leaves."""
        with self._lock:
            self._drafts_under_way += 1
        try:
            yield
        finally:
            with self._lock:
                self._drafts_under_way -= 1
                self.release(key)

    def reserve(self, amount: float, for_draft: bool) -> Reservation:
        """Ask for a call's most. Each reservation must be settled, whether granted or not."""
        reservation = Reservation(amount, for_draft)
        with self._changing():
            (self._waiting_drafts if for_draft else self._waiting_refinements).append(reservation)
        return reservation

    def extend(self, reservation: Reservation, extra: float) -> bool:
        """Hold more, if there is room at once."""
        with self._lock:
            if not self._fits(reservation, extra):
                return False
            reservation.amount += extra
            self._reserved += extra
            return True

    def settle(self, reservation: Reservation, cost: float = 0.0) -> None:
        with self._changing():
            self.spent += cost
            if reservation in self._held:
                self._held.remove(reservation)
                self._reserved -= reservation.amount
                self._give_back(reservation, cost)
            else:
                reservation.granted.cancel()

    def note_loss(self, amount: float, fault: str) -> None:
        with self._lock:
            self.lost += amount
            self.last_loss = fault

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock:
            yield
            self._serve(self._waiting_drafts)
            if not self._waiting_drafts:
                self._serve(self._waiting_refinements)

    def _serve(self, queue: deque[Reservation]) -> None:
        while queue:
            first = queue[0]
            fits = self._fits(first, first.amount)
            may_free_up = self._held or (self._drafts_under_way and not first.for_draft)
            if not fits and may_free_up and not first.granted.cancelled():
                return
            if queue.popleft().granted.set_running_or_notify_cancel():
                if fits:
                    self._held.add(first)
                    self._reserved += first.amount
                first.granted.set_result(fits)
            elif fits:
                self._give_back(first, 0.0)

    def _fits(self, reservation: Reservation, amount: float) -> bool:
        is_next = reservation.for_draft or not self._waiting_drafts
        return is_next and self._take(reservation, amount)

    # A budget that keeps its count outside the process overrides these two.

    def _take(self, reservation: Reservation, amount: float) -> bool:
        """Whether there is room for this much more. If so, it is held from now on."""
        taken = self.spent + self._reserved + (0.0 if reservation.for_draft else self._earmarked)
        return taken + amount <= self.limit + ROUNDING

    def _give_back(self, reservation: Reservation, cost: float) -> None:
        """What was held is free again, less `cost`."""
