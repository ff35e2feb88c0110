"""Reading outputs and writing edits into them, by the same steps as `sync`."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from dragoman.errors import DragomanError
from dragoman.formats.output import check_writable
from dragoman.protection.codes import has_words, with_codes
from dragoman.review.amending import Amendment
from dragoman.review.checkout import Checkout, Place
from dragoman.review.edits import Edit
from dragoman.review.items import Item, Listing
from dragoman.runs.account import Account
from dragoman.runs.approving import approve_edits
from dragoman.runs.frames import flattened
from dragoman.runs.lock.file import Locks
from dragoman.runs.lock.records import Origin, Record, Review, unix
from dragoman.runs.opening import Opener
from dragoman.runs.revisions import UnfitRevisionError
from dragoman.runs.session import Options, Session
from dragoman.runs.sources import UnreadableError
from dragoman.runs.steps import State, Step
from dragoman.runs.summary import Summary
from dragoman.runs.turns import take_turn
from dragoman.runs.work import Work
from dragoman.segment import Segment

_TABLES = (".csv", ".tsv", ".xlsx")
_SAMPLE = 20


class _OtherLanguageError(DragomanError):
    """A folder of catalogues that are filled in place has a file for each language."""


class Outputs:
    """For one thread at a time."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        #: It holds the glossary, and the locks as they were last read.
        self.session = Session(checkout.settings, Options(), ExitStack())
        self.session.glossary  # noqa: B018  A fault in it is not any one file's.
        self._sections: dict[Place, int] = {}

    def stamp(self, place: Place) -> object:
        """It changes with the source, the output and, after `refresh`, their part of the lock."""
        if place.unit is None:
            return None
        if place not in self._sections:
            _, lock = self.session.locks.for_output(place.path, place.destination.beside)
            section = lock.sections(place.path).get(place.target.tag)
            self._sections[place] = hash(tuple(map(hash, section.rows))) if section else 0
        return _stat(place.unit.input.path), _stat(place.path), self._sections[place]

    def read(self, place: Place) -> Listing:
        if place.unit is None:
            return reported_listing(place)
        amendment = Amendment(place.reported, {})
        try:
            work = self._open(place, amendment, only_reads=True)
        except _OtherLanguageError:
            if place.reported:
                raise
            return Listing(place, place.target)
        (sheet,) = work.sheets
        listing = Listing(place, sheet.language or place.target, sheet.keyed)
        for step in filter(_is_reviewable, work.steps(sheet)):
            row, is_written = amendment.row_for(step), _is_written(step)
            listing.items.append(
                Item(listing, len(listing.items), step.segment, step.record, row, is_written)
            )
        return listing

    def write(self, place: Place, edits: Mapping[str, Edit]) -> dict[str, str]:
        """Edits are by segment id. Returns why, for each that the file's format cannot hold."""
        try:
            self._write(place, edits)
        except UnfitRevisionError as error:
            unfit = dict.fromkeys(error.ids, str(error))
            rest = {id: edit for id, edit in edits.items() if id not in unfit}
            return unfit | (self.write(place, rest) if rest else {})
        except UnreadableError as error:
            self._open(place, Amendment(place.reported, {}))  # It may fail with no edit, too.
            pairs = list(edits.items())
            if len(pairs) == 1:
                return {pairs[0][0]: f"it would break the file: {error}"}
            halves = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
            return self.write(place, dict(halves[0])) | self.write(place, dict(halves[1]))
        return {}

    def _write(self, place: Place, edits: Mapping[str, Edit]) -> None:
        amendment = Amendment(place.reported, edits)
        with ExitStack() as turn:
            work = self._open(place, amendment)
            if take_turn([work], turn):
                work = self._open(place, amendment)
            if work.conflict:
                raise DragomanError(
                    f"it holds {work.conflict}, which cannot be merged with its source: "
                    "take that out, or overwrite it with `dragoman sync --force`"
                )
            _check_columns(work)
            check_writable(place.path)
            approve_edits([work], self.session)
            work.finish(iter(()), Account(Summary(), None))

    def _open(self, place: Place, amendment: Amendment, only_reads: bool = False) -> Work:
        assert place.unit
        # A link may have been put in since the review began.
        if not self._checkout.holds(place.unit):
            raise DragomanError("it now leads outside the checkout")
        self.refresh()
        self.session.amendments = {(place.path, place.target): amendment}
        self.session.only_reads = only_reads
        works = Opener(self.session, [place.unit], streaming=False).open()
        if not works or not works[0].sheets:
            raise _OtherLanguageError(f"it has no place for {place.target.name}")
        if works[0].is_unreadable:
            raise DragomanError(f"it holds {works[0].conflict}")
        return works[0]

    def tidy(self) -> None:
        """Fold into the locks what a killed review wrote, or git would get them without it."""
        for lock in self.session.locks:
            if lock.has_journals:
                with suppress(DragomanError, OSError):  # A checkout may be read-only.
                    lock.save()

    def refresh(self) -> None:
        """Notice that a lock has changed."""
        if any(lock.is_outdated for lock in self.session.locks):
            self.session.locks = Locks(self._checkout.settings.folder)
            self._sections.clear()


def reported_listing(place: Place) -> Listing:
    """For a file that is not here, or cannot be read: the report's word is all there is."""
    reported = place.reported
    listing = Listing(place, reported.language if reported else place.target)
    for row in reported.rows.values() if reported else ():
        if row.origin != Origin.SOURCE:
            origin = Origin.NONE if row.origin == Origin.NONE else Origin.MACHINE
            review = Review.APPROVED if row.origin == Origin.PERSON else Review.NONE
            review = Review.NEEDED if row.reasons else review
            record = Record(row.id, row.source, row.translation, origin, review, row.reasons)
            segment = Segment(row.source, row.id, context=row.context)
            listing.items.append(Item(listing, len(listing.items), segment, record, row))
    return listing


def _is_reviewable(step: Step) -> bool:
    if step.state is State.EXCLUDED or step.record.origin is Origin.SOURCE:
        return False
    return step.record.origin is not Origin.NONE or has_words(with_codes(step.segment).prose)


def _is_written(step: Step) -> bool:
    old, held, _ = step.past
    if old is None or held is None:
        return False
    return old[:-1] == step.record[:-1] and unix(held.text) == old.output


def _check_columns(work: Work) -> None:
    """A column that was picked by name, and is not picked now, would lose its translations."""
    unit, (sheet,) = work.unit, work.sheets
    if not sheet.section or unit.input.path.suffix.lower() not in _TABLES:
        return
    sources = {unix(segment.text) for segment in sheet.segments()}
    dropped = [r.source for r in sheet.section.records if r.source not in sources][-_SAMPLE:]
    table = flattened(unit.input.path.read_bytes()) if dropped else ""
    if 2 * sum(text in table for text in dropped) > len(dropped):
        raise DragomanError("it was made with other columns: name them with --columns, or run sync")


def _stat(path: Path) -> object:
    with suppress(OSError):
        found = path.stat()
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_mode
    return None
