"""Reviewers' choices among candidates, as the ratings that `calibrate` reads."""

from collections.abc import Iterator
from typing import Any

from dragoman.review.desk import Desk
from dragoman.review.edits import Stage

# Below this, the reviewer wrote a translation of their own, which says little of the candidates.
_LEAST_SIMILARITY = 80


def choice_rows(desk: Desk) -> Iterator[dict[str, Any]]:
    """The candidate that was approved, or lightly edited, is rated 1, and the others 0."""
    from rapidfuzz import fuzz

    with desk.ledger.reading() as board:
        edits = list(map(desk.with_candidates, board.edits.values()))
    settled = (Stage.WAITING, Stage.REMEMBERED, Stage.WRITTEN)
    latest = {
        (edit.source_language, edit.target, edit.source, edit.context): edit
        for edit in sorted(edits, key=lambda edit: edit.number)
        if edit.stage in settled
    }
    for edit in latest.values():
        closeness = {name: fuzz.ratio(edit.text, text) for name, text in edit.candidates.items()}
        best = max(closeness.values(), default=0)
        if edit.approves and best >= _LEAST_SIMILARITY and min(closeness.values()) < best:
            yield {
                "pair": f"{edit.source_language}-{edit.target}",
                "source": edit.source,
                "candidates": edit.candidates,
                "human": {name: int(value == best) for name, value in closeness.items()},
            }
