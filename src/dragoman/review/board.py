"""All the segments under review, with their edits, in the two orders that they are listed in."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from dragoman.review.edits import Edit, Stage
from dragoman.review.items import STATES, Item, Listing, State

Order = Literal["worst", "reading"]
Cursor = tuple[float, ...]
# Kept text has no score in a later run's report.
_UNKNOWN_SCORE = 0.5


@dataclass(frozen=True)
class Search:
    states: Sequence[State] = STATES
    # In the source, the translation, the id or a reason, in any letter case.
    words: str = ""
    # Which listing, by its number.
    file: int | None = None
    order: Order = "worst"


class Board:
    """Threads must take turns."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str], int] = {}
        self.listings: list[Listing] = []
        #: It grows with every change.
        self.version = 0
        #: By number, in the order of their last change.
        self.edits: dict[int, Edit] = {}
        #: Those that have not reached an output yet.
        self.due: dict[int, Edit] = {}
        self._by_file: dict[tuple[str, str], dict[int, Edit]] = {}
        self._homes: dict[int, Item] = {}
        self._sorted: dict[Order, list[Item]] = {}
        self._counts: dict[Listing, Counter[State]] = {}

    def listing(self, file: str, target: str) -> Listing | None:
        number = self._numbers.get((file, target))
        return None if number is None else self.listings[number]

    def number_of(self, listing: Listing) -> int:
        return self._numbers[_key(listing)]

    def put(self, listing: Listing) -> None:
        """Add a listing, or take a fresh reading of one."""
        old = self.listing(*_key(listing))
        if old:
            self.listings[self.number_of(old)] = listing
            del self._counts[old]
            for item in listing.items:
                if (before := old.by_id.get(item.segment.id)) and before.source == item.source:
                    item.rank = before.rank
        else:
            self._numbers[_key(listing)] = len(self.listings)
            self.listings.append(listing)
        self._counts[listing] = Counter(item.state for item in listing.items)
        self._sorted.clear()
        self.version += 1
        self.take(list(self._by_file.get(_key(listing), {}).values()))

    def take(self, edits: Iterable[Edit]) -> None:
        """Lay new and changed edits over their segments."""
        for edit in edits:
            self.version += 1
            if earlier := self.edits.pop(edit.number, None):
                del self._by_file[earlier.file, earlier.target][edit.number]
            self.edits[edit.number] = edit
            self._by_file.setdefault((edit.file, edit.target), {})[edit.number] = edit
            self.due.pop(edit.number, None)
            if before := self._homes.pop(edit.number, None):
                self._lay(before, [each for each in before.edits if each.number != edit.number])
            listing = self.listing(edit.file, edit.target)
            size = len(listing.items) if listing else 0
            if listing and edit.text and (item := listing.home_of(edit)):
                self._lay(item, sorted([*item.edits, edit], key=lambda each: each.number))
                self._homes[edit.number] = item
                if edit.is_due:
                    self.due[edit.number] = edit
                if len(listing.items) != size:
                    self._sorted.clear()

    def _lay(self, item: Item, edits: list[Edit]) -> None:
        counts = self._counts.get(item.listing, Counter())
        counts[item.state] -= _is_listed(item)
        item.edits = edits
        counts[item.state] += _is_listed(item)
        if item.state == "held" and item.rank and item.rank[0]:
            item.rank = None
            self._sorted.pop("worst", None)

    def due_in(self, listing: Listing) -> list[Edit]:
        return [edit for edit in self.due.values() if (edit.file, edit.target) == _key(listing)]

    def home_of(self, edit: Edit) -> Item | None:
        return self._homes.get(edit.number)

    def counts(self) -> dict[State, int]:
        return {state: sum(each[state] for each in self._counts.values()) for state in STATES}

    def find(self, search: Search, after: Cursor = ()) -> Iterator[Item]:
        """The matching segments, from where an earlier page ended."""
        items = self._in_order(search.order)
        start = bisect_right(items, after, key=lambda item: self.cursor(item, search.order))
        words = search.words.casefold().split()
        only = None if search.file is None else self.listings[search.file : search.file + 1]
        for index in range(start, len(items)):
            item = items[index]
            is_shown = (only is None or item.listing in only) and item.state in search.states
            if is_shown and _is_listed(item) and (not words or _mentions(item, words)):
                yield item

    def cursor(self, item: Item, order: Order) -> Cursor:
        place = self.number_of(item.listing), item.position
        if order == "reading":
            return place
        if item.rank is None:
            score = item.score
            item.rank = STATES.index(item.state), _UNKNOWN_SCORE if score is None else score
        return *item.rank, *place

    def repeats(self, item: Item) -> list[Item]:
        """The other segments that are just like this one, and wait for a reviewer."""
        listing = item.listing
        return [
            other
            for each in self.listings
            if (each.place.target, each.language) == (listing.place.target, listing.language)
            for other in each.by_source.get(item.source, ())
            if other is not item
            and (other.segment, other.text) == (item.segment, item.text)
            and other.state in ("untranslated", "flagged", "unreviewed")
        ]

    def _in_order(self, order: Order) -> list[Item]:
        if order not in self._sorted:
            items = (item for listing in self.listings for item in listing.items)
            self._sorted[order] = sorted(items, key=lambda item: self.cursor(item, order))
        return self._sorted[order]


def _key(listing: Listing) -> tuple[str, str]:
    return listing.place.name, listing.place.target.tag


def _is_listed(item: Item) -> bool:
    return not item.is_gone or any(edit.stage is not Stage.CLOSED for edit in item.edits)


def _mentions(item: Item, words: Sequence[str]) -> bool:
    text = "\n".join((item.segment.text, item.text, item.segment.id, *item.reasons)).casefold()
    return all(word in text for word in words)
