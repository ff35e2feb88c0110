"""Replacing a file in one step, by way of a hidden draft beside it.

A killed process cannot delete its draft. So a draft is locked while it is in use, and the next
process to write in that folder deletes those that the system has unlocked.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO, cast

Swap = Callable[[Path, Path], object]
_DRAFTS = f".*.dragoman-{'[0-9a-f]' * 8}.part"
# Windows' codes for a file that another program has open.
_IN_USE = (5, 32)
_PAUSES = (0.01, 0.05, 0.1, 0.3, 0.5, 1)


def move(draft: Path, path: Path) -> None:
    """Windows refuses while another run or a virus scanner reads either file, which is brief."""
    for pause in (*_PAUSES, None):
        try:
            draft.replace(path)
            return
        except OSError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
            if pause is None:
                cause = "it is read-only, or open in another program"
                raise PermissionError(error.errno, cause, str(path)) from error
            time.sleep(pause)


@contextmanager
def replacing(path: Path, swap: Swap = move) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place only if the block ends without an error.

    `swap` is given the finished file and its place, and must move the one to the other.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    _sweep(path.parent.absolute())
    with ExitStack() as stack:
        draft, stream = _new_draft(path, stack)
        if path.exists():
            shutil.copymode(path, draft)
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
        if os.name == "nt":  # It cannot move an open file.
            stream.close()
        swap(draft, path)


def replace_with(path: Path, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(data)


def replace_with_array(path: Path, array: Any) -> None:
    """As `numpy.save`, which on a full disk can cut a real file short and raise nothing."""
    import numpy as np

    with replacing(path) as stream:
        np.save(cast(BinaryIO, SimpleNamespace(write=stream.write)), array)


def _new_draft(path: Path, stack: ExitStack) -> tuple[Path, BinaryIO]:
    from filelock import lock_descriptor

    while True:
        draft = path.with_name(f".{path.name[:50]}.dragoman-{os.urandom(4).hex()}.part")
        stack.callback(_discard, draft)
        stream = stack.enter_context(draft.open("xb"))
        with suppress(OSError):  # Where files cannot be locked, none is swept either.
            lock_descriptor(stream.fileno())
        if draft.exists():  # Another process may have swept it before it was locked.
            return draft, stream


def _discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()


@lru_cache(1024)  # Once is enough, and a folder of many outputs is slow to list.
def _sweep(folder: Path) -> None:
    from filelock import lock_descriptor

    for draft in folder.glob(_DRAFTS):
        with suppress(OSError):
            if os.name == "nt":  # It cannot delete an open file.
                draft.unlink()
            elif draft.is_file():
                with draft.open("rb") as stream:
                    if lock_descriptor(stream.fileno(), blocking=False):
                        draft.unlink()
