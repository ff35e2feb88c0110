"""Writing a file so that it is either whole or untouched."""

import codecs
import errno
import gzip
import logging
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from dragoman.charsets import Encoding
from dragoman.errors import DragomanError
from dragoman.formats.decoding import can_hold, fallback_notice

log = logging.getLogger("dragoman")
Swap = Callable[[Path, Path], object]


@contextmanager
def written_whole(path: Path, swap: Swap = Path.replace) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place only if the block ends without an error.

    `swap` is given the finished file and its place, and must move the one to the other.
    """
    try:
        if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced.
            with path.open("wb") as stream:
                yield stream
            return
        with _replacing(path.resolve(), swap) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DragomanError(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def _replacing(path: Path, swap: Swap) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        swap(draft, path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def opened_output(path: Path | None) -> Iterator[BinaryIO | gzip.GzipFile]:
    """Standard output for None. A file is written whole, and packed if its name ends in `.gz`."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.suffix.lower() == ".gz":
        with written_whole(path) as stream, gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
            yield packed
    else:
        with written_whole(path) as stream:
            yield stream


def check_writable(path: Path) -> None:
    """Fail now, rather than after the translating."""
    folder = next(each for each in path.resolve().parents if each.exists())
    if (path.is_file() or not path.exists()) and not os.access(folder, os.W_OK):
        raise DragomanError(f"cannot write {path}: {os.strerror(errno.EACCES)}")


@contextmanager
def encoded_text(texts: Iterable[str], encoding: Encoding, path: Path) -> Iterator[Iterator[bytes]]:
    """All of the text, in blocks: in `encoding`, or in marked UTF-8 where that cannot hold it."""
    with TemporaryFile("w+", encoding="utf-8", newline="") as spool:
        for text in texts:
            spool.write(text)
            if not can_hold(encoding, text):
                log.warning("%s: %s", path, fallback_notice(encoding))
                encoding = Encoding(byte_order_mark=True)
        spool.seek(0)
        blocks = chain(["\ufeff" * encoding.byte_order_mark], iter(lambda: spool.read(1 << 16), ""))
        yield codecs.iterencode(blocks, encoding.name)
