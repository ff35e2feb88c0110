"""Standard streams that are closed, full, or no longer read."""

import io
import os
import sys
from typing import TextIO


def prepare_streams() -> None:
    _stand_in_for_closed()
    # Windows would write to a pipe or a file in its code page, which holds few languages.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")


def _stand_in_for_closed() -> None:
    """Or the first file that is opened would get the stream's number, and its text."""
    # Results that have nowhere to go must fail, so standard output cannot be written.
    for name, access in (("stdin", os.O_RDONLY), ("stdout", os.O_RDONLY), ("stderr", os.O_WRONLY)):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, access)
            setattr(sys, name, os.fdopen(descriptor, "r" if name == "stdin" else "w"))


def silence(stream: TextIO) -> None:
    """Drop what is written from now on. Python would complain at exit of what is buffered."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)
