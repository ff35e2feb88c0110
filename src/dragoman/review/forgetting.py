"""Erasing from a checkout's review log what its memory is told to forget."""

import logging
from collections.abc import Iterable
from contextlib import closing

from dragoman.languages import locale_of, parse_language
from dragoman.memory.entries import Entry
from dragoman.memory.location import project_database
from dragoman.memory.upkeep import Selection
from dragoman.review.checkout import Checkout
from dragoman.review.edits import Edit, EditLog, Stage
from dragoman.settings import Settings

log = logging.getLogger("dragoman")

_DONE_WITH = (Stage.REMEMBERED, Stage.WRITTEN, Stage.CLOSED)


def forget_edits(settings: Settings, selection: Selection, entries: Iterable[Entry]) -> int:
    """Erase the edits behind these entries, and any that holds a text which `selection` names.

    An edit that has not reached its output is a person's only copy, so only its text erases it.
    """
    path = project_database("reviews", Checkout(settings).root)
    if not path.is_file():
        return 0
    approved = {(entry.source, locale_of(entry.target)) for entry in entries if entry.approved}

    def is_chosen(edit: Edit) -> bool:
        locale = locale_of(parse_language(edit.target))
        if edit.stage in _DONE_WITH and (edit.source, locale) in approved:
            return True
        in_locale = selection.target is None or locale_of(selection.target) == locale
        return in_locale and _is_named(edit, selection)

    with closing(EditLog(path)) as edits:
        with edits.changing():
            chosen = list(filter(is_chosen, edits.news()))
            for edit in chosen:
                # The row stays, so that a server that is running learns of the change.
                blank = Edit(edit.file, edit.target, "", edit.source_language, "", "", "", [])
                blank.stage, blank.number = Stage.CLOSED, edit.number
                edits.put(blank)
        if chosen and not edits.scrub():
            log.warning("a review is open: its log keeps the text on disk until it ends")
    return len(chosen)


def _is_named(edit: Edit, selection: Selection) -> bool:
    text, part = selection.text, selection.containing
    if selection.ids or selection.approved is False or not (text or part):
        return False
    everything = (edit.source, edit.text, edit.context, edit.comment, *edit.candidates.values())
    has_part = not part or any(part.casefold() in each.casefold() for each in everything)
    return has_part and text in (None, edit.source, edit.text)
