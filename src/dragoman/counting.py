"""The limits on how much one file may hold, kept while it is read.

Its size says little: a byte of markup can cost a thousand in memory. So each parser counts what it
is about to make, and is stopped at the limit.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

from dragoman.errors import UsageError

MAX_SEGMENTS = 500_000

Part = Literal[
    "segments", "paragraphs", "messages", "rows", "sentences", "values", "commas", "lines",
    "marks", "cells", "elements", "characters",
]  # fmt: skip
# How many of each there may be for each segment of the limit, and its name in a refusal.
_PARTS: dict[Part, tuple[int, str]] = {
    "segments": (1, "segments"),
    "paragraphs": (1, "paragraphs, headings and cells"),
    "messages": (2, "messages and numbers"),
    "rows": (3, "rows"),
    "sentences": (3, "sentences"),
    "values": (5, "values"),
    "commas": (5, "commas"),
    "lines": (10, "lines"),
    "marks": (10, "tags, placeholders and other marks"),
    "cells": (20, "cells"),
    "elements": (20, "XML elements"),
    "characters": (400, "characters in its ids or its plural forms"),
}
_LONG_TEXT = 1000
_SENTENCE_ENDS = (". ", "! ", "? ", *"\n。！？")

_limit: ContextVar[int | None] = ContextVar("limit", default=None)
_room: ContextVar[dict[Part, int] | None] = ContextVar("room", default=None)


class TooDenseError(UsageError):
    """A file holds more of something than the limit allows."""


class _NoRoomError(Exception):
    """No `UsageError` yet, or parsers on the way up would take it for a fault of syntax."""


@contextmanager
def limited_to(segments: int) -> Iterator[None]:
    """Another limit for the files that this thread reads. It holds for streams too."""
    token = _limit.set(segments)
    try:
        yield
    finally:
        _limit.reset(token)


@contextmanager
def counting(default: int = MAX_SEGMENTS) -> Iterator[None]:
    """One pass over one file. Outside it, nothing is counted."""
    segments = _limit.get() or default
    token = _room.set({part: share * segments for part, (share, _) in _PARTS.items()})
    try:
        yield
    except _NoRoomError as error:
        share, name = _PARTS[error.args[0]]
        raise TooDenseError(f"the file has over {share * segments:,} {name}: split it") from None
    finally:
        _room.reset(token)


def count(part: Part, number: int = 1) -> None:
    if (room := _room.get()) is not None:
        room[part] -= number
        if room[part] < 0:
            raise _NoRoomError(part)


def count_lines(text: str) -> None:
    count("lines", text.count("\n") + text.count("\r") - text.count("\r\n"))


def count_within(text: str) -> None:
    """A long segment is later cut up, at a cost for each sentence and each placeholder."""
    if len(text) > _LONG_TEXT:
        count("sentences", sum(map(text.count, _SENTENCE_ENDS)))
        count("marks", sum(map(text.count, "%{<")))
