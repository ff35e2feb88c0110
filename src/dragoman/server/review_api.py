"""The routes behind the page's Review tab. A request names a segment, and never a path."""

from dataclasses import asdict, replace
from io import BytesIO
from itertools import islice
from pathlib import PurePath
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Response, UploadFile
from pydantic import Field

from dragoman.formats.rows import encode_row
from dragoman.review import views
from dragoman.review.advising import Advising
from dragoman.review.board import Board, Order, Search
from dragoman.review.choices import choice_rows
from dragoman.review.desk import Desk
from dragoman.review.edits import Edit, Stage
from dragoman.review.exchange.sending import send
from dragoman.review.exchange.taking import read_returned, take
from dragoman.review.items import STATES, Item, Listing, State, fingerprint
from dragoman.server.refusals import Refusal
from dragoman.server.shapes import Shape, download, failures

_PAGE = 60
_MOST_LISTED = 50
Name = Annotated[str, Field(max_length=100)]


class Searching(Shape):
    states: list[State] = Field(list(STATES))
    words: str = Field("", max_length=500)
    file: int | None = Field(None, ge=0)
    order: Order = "worst"
    after: list[float] = Field([], max_length=4)

    @property
    def search(self) -> Search:
        return Search(self.states, self.words, self.file, self.order)


class Exporting(Searching):
    format: Literal["xlsx", "xlf"]


class Address(Shape):
    file: str
    target: str
    id: str
    source: str


class Wording(Address):
    text: str


class Typing(Wording):
    seen: Name = Field(description="As the segment gave it, when the typing began.")
    reviewer: Name = ""
    hand: Name = ""


class Saving(Typing):
    approves: bool = True
    comment: str = Field("", max_length=2000)
    insist: bool = Field(False, description="Save it despite faults other than placeholders.")
    everywhere: bool = Field(False, description="Save it for the segment's repeats too.")
    settles: list[int] = Field([], description="The held edits that the reviewer has seen.")


class Discarding(Shape):
    number: int


def review_api(desk: Desk) -> APIRouter:
    router = APIRouter(prefix="/api/v1/review", tags=["Review"], responses=failures(401, 404, 502))
    _add_reading(router, desk)
    _add_editing(router, desk)
    _add_exchange(router, desk)
    return router


def _add_reading(router: APIRouter, desk: Desk) -> None:
    advising = Advising()

    @router.get("")
    def overview() -> Any:
        """The files, how far the review has come, and the segments that changed last."""
        with desk.ledger.reading() as board:
            return views.overview(desk, board)

    @router.post("/segments")
    def list_segments(body: Searching) -> Any:
        """One page. Send its `after` for the next; there is none after the last."""
        with desk.ledger.reading() as board:
            items = list(islice(board.find(body.search, tuple(body.after)), _PAGE))
            after = board.cursor(items[-1], body.order) if len(items) == _PAGE else None
            return {"segments": list(map(views.summary, items)), "after": after}

    @router.post("/segment")
    def read_segment(body: Address) -> Any:
        """With its candidates, terms, matches and edits."""
        with desk.ledger.reading() as board:
            return views.detail(desk, board, _item(board, body))

    @router.post("/check")
    def check(body: Wording) -> Any:
        """What is wrong with a text, were it saved."""
        with desk.ledger.reading() as board:
            item = _item(board, body)
        return {"problems": list(map(asdict, desk.problems(item, body.text)))}

    @router.post("/advice")
    def advise(body: Wording) -> Any:
        """The units that are too literal. If it says `later`, ask again."""
        with desk.ledger.reading() as board:
            item = _item(board, body)
        return advising.ask((desk.protected(item), body.text, *item.pair))


def _add_editing(router: APIRouter, desk: Desk) -> None:
    @router.post("/typing", status_code=204)
    def keep_typing(body: Typing) -> None:
        """Keep what has not been saved yet. An empty text drops it."""
        with desk.ledger.changing() as board:
            desk.keep_typing(_edit(board, body))

    @router.post("/save")
    def save(body: Saving) -> Any:
        """Approve or flag a text. One that is `held` is kept, for a person to decide about."""
        with desk.ledger.changing() as board:
            edit = replace(_edit(board, body), approves=body.approves, comment=body.comment)
            item = _listing(board, body).locate(body.id, body.source, edit.over)
            if item and (problems := desk.obstacles(item, edit, body.insist)):
                return {"outcome": "refused", "problems": list(map(asdict, problems))}
            repeats = board.repeats(item) if item and body.everywhere else []
            saved = desk.save(edit, insist=body.insist)
            if saved.is_due:
                for other in repeats:
                    copy = other.listing.new_edit(
                        other.segment.id,
                        other.source,
                        saved.text,
                        fingerprint(other.text),
                        body.reviewer,
                    )
                    desk.save(replace(copy, approves=body.approves), insist=body.insist)
                for number in body.settles:
                    _discard(desk, number)
            home = board.home_of(saved)
            assert home
            answer = {
                "outcome": "saved" if saved.is_due else "held",
                "segment": views.detail(desk, board, home),
                "repeats": list(map(views.summary, repeats[: 10 * _PAGE])),
            }
        desk.delivery.hurry()
        return answer

    @router.post("/discard", status_code=204)
    def discard(body: Discarding) -> None:
        """Drop an edit that was held, or never saved."""
        with desk.ledger.changing():
            _discard(desk, body.number)


def _add_exchange(router: APIRouter, desk: Desk) -> None:
    @router.post("/export", response_class=Response, responses=download())
    def export(body: Exporting) -> Response:
        """The matching segments, as a workbook or as XLIFF."""
        content = BytesIO()
        send(desk, body.search, PurePath(f"review.{body.format}"), content)
        return Response(content.getvalue(), media_type="application/octet-stream")

    @router.post("/import")
    def take_back(file: UploadFile, reviewer: Annotated[Name, Form()] = "") -> Any:
        """Take a reviewer's work from a file that was exported."""
        name = (file.filename or "the file")[-100:]
        taken = take(desk, read_returned(file.file.read(), name), reviewer or name)
        desk.delivery.hurry()
        held = [f"{where}: {edit.note}" for where, edit in taken.edits if not edit.is_due]
        return {
            "summary": taken.line(len(held)),
            "held": held[:_MOST_LISTED],
            "refused": taken.refused[:_MOST_LISTED],
        }

    @router.get("/choices", response_class=Response, responses=download())
    def choices() -> Response:
        """Reviewers' choices among candidates, for `dragoman calibrate`."""
        rows = b"".join(map(encode_row, choice_rows(desk)))
        return Response(rows, media_type="application/octet-stream")


def _listing(board: Board, address: Address) -> Listing:
    if listing := board.listing(address.file, address.target):
        return listing
    raise Refusal(404, f"{address.file} is not part of this review")


def _item(board: Board, address: Address) -> Item:
    """If its source has changed, this is the segment that has taken its place."""
    if item := _listing(board, address).successor(address.id, address.source):
        return item
    raise Refusal(404, "this segment is no longer in the source")


def _edit(board: Board, body: Typing) -> Edit:
    edit = _listing(board, body).new_edit(body.id, body.source, body.text, body.seen, body.reviewer)
    return replace(edit, hand=body.hand)


def _discard(desk: Desk, number: int) -> None:
    edit = desk.ledger.board.edits.get(number)
    if edit and edit.stage in (Stage.HELD, Stage.TYPING):
        desk.ledger.close(edit)
