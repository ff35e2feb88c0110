"""A review as plain data, for the page."""

from dataclasses import asdict
from itertools import islice
from typing import Any

from dragoman.memory.keys import digest
from dragoman.protection.codes import with_codes
from dragoman.review.board import Board
from dragoman.review.desk import Desk
from dragoman.review.edits import Edit, Stage
from dragoman.review.items import Item, fingerprint
from dragoman.segment import Segment, partners
from dragoman.techniques import advice

_MOST_RECENT = 30


def overview(desk: Desk, board: Board) -> dict[str, Any]:
    latest = islice(reversed(board.edits.values()), _MOST_RECENT)
    recent = dict.fromkeys(filter(None, map(board.home_of, latest)))
    return {
        "checkout": digest(str(desk.checkout.root)).hex()[:8],
        "version": board.version,
        "counts": board.counts(),
        "waiting": sum(edit.stage is Stage.WAITING for edit in board.due.values()),
        "files": [
            {
                "name": listing.place.name,
                "target": listing.place.target.tag,
                "is_here": listing.place.unit is not None,
                "segments": len(listing.items),
                "trouble": listing.trouble,
            }
            for listing in board.listings
        ],
        "recent": list(map(summary, recent)),
    }


def summary(item: Item) -> dict[str, Any]:
    place = item.listing.place
    return {
        "file": place.name,
        "target": place.target.tag,
        "id": item.segment.id,
        "source": item.source,
        "source_language": item.listing.language.tag,
        "translation": item.text,
        "codes": _codes(with_codes(item.segment)),
        "state": item.state,
        "reasons": item.reasons,
        "score": item.score,
    }


def detail(desk: Desk, board: Board, item: Item) -> dict[str, Any]:
    segment, record, items = desk.protected(item), item.record, item.listing.items
    around = [
        items[at].source if 0 <= at < len(items) and not (item.is_gone or items[at].is_gone) else ""
        for at in (item.position - 1, item.position + 1)
    ]
    details = desk.details(item)
    return {
        **summary(item),
        **details,
        "seen": fingerprint(item.text),
        "codes": _codes(segment),
        "matches": [
            match | {"codes": _codes(with_codes(Segment(match["source"])))}
            for match in details["matches"]
        ],
        # By an opening tag's place among the codes, that of its closing tag.
        "closers": {at: other for at, other in partners(segment.codes).items() if other > at},
        "has_advice": advice.can_advise(*item.pair),
        "context": segment.context,
        "max_length": segment.max_length,
        "before": around[0],
        "after": around[1],
        "old_source": record.source if record.source != item.source else details["old_source"],
        "replaces": record.replaces,
        "is_gone": item.is_gone,
        "repeats": len(board.repeats(item)),
        "problems": list(map(asdict, desk.problems(item, item.text))) if item.text else [],
        "edits": list(map(_edit, item.edits)),
    }


def _codes(segment: Segment) -> list[str]:
    return [code.of(segment.text) for code in segment.codes]


def _edit(edit: Edit) -> dict[str, Any]:
    shown = "number source text reviewer hand approves comment stage note made"
    return {name: getattr(edit, name) for name in shown.split()} | {"seen": edit.over[-1]}
