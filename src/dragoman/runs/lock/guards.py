"""Keeping two runs out of each other's way. The system frees a guard when its process dies.

A guard's file is deleted with it. A process that had opened the file just before would then lock
one that nobody else can see, so guards are only taken and deleted behind one lasting gate.
"""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING

from dragoman.runs.lock.records import digest

if TYPE_CHECKING:
    from filelock import BaseFileLock

log = logging.getLogger("dragoman")
# One user cannot open another's files.
_USER = "" if sys.platform == "win32" else os.getuid()
_SECONDS_BETWEEN_TRIES = 0.05
_SILENT_TRIES = 40
_MOST_SWEPT = 200


@contextmanager
def guarded(path: Path, part: str = "") -> Iterator[None]:
    """Be the only one to work on `path`, or on that part of it, such as a language."""
    # Outside the project, where it would litter git.
    folder = Path(gettempdir())
    _sweep(folder)
    name = f"{_USER}:{os.path.normcase(path.resolve())}"
    file, tries = folder / f"dragoman-{digest(name)}{digest(name + part)}.guard", 0
    while (guard := _take(file)) is None:
        if (tries := tries + 1) == _SILENT_TRIES:
            log.warning("waiting for another run that is using %s", path)
        time.sleep(_SECONDS_BETWEEN_TRIES)
    try:
        yield
    finally:
        _give_up(guard, file)


def _gate(folder: Path) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(folder / f"dragoman-{_USER}.gate")


def _take(file: Path) -> "BaseFileLock | None":
    from filelock import FileLock, Timeout

    guard = FileLock(file)
    try:
        with _gate(file.parent), suppress(Timeout):
            guard.acquire(timeout=0)
    except BaseException:  # After Ctrl-C here, tidying up would wait for this very guard.
        guard.release(force=True)
        raise
    return guard if guard.is_locked else None


def _give_up(guard: "BaseFileLock", file: Path) -> None:
    try:
        with _gate(file.parent), suppress(OSError):
            guard.release()
            file.unlink()
    finally:
        guard.release(force=True)


@cache
def _sweep(folder: Path) -> None:
    """Delete the files that killed runs left."""
    for file in islice(folder.glob(f"dragoman-{'?' * 16}.guard"), _MOST_SWEPT):
        with suppress(OSError):
            if file.lstat().st_uid == (_USER or 0) and (guard := _take(file)):
                _give_up(guard, file)
