"""Writing a file so that it is either whole or untouched."""

import codecs
import errno
import gzip
import logging
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from dragoman.charsets import Encoding
from dragoman.drafts import Swap, move, replacing
from dragoman.errors import DragomanError
from dragoman.formats.decoding import can_hold, fallback_notice

log = logging.getLogger("dragoman")


@contextmanager
def written_whole(path: Path, swap: Swap = move) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place only if the block ends without an error.

    `swap` is given the finished file and its place, and must move the one to the other.
    """
    try:
        if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced.
            with path.open("wb") as stream:
                yield stream
            return
        with replacing(path.resolve(), swap) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DragomanError(f"cannot write {path}: {error.strerror}") from error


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


def packed(blocks: Iterable[bytes], path: Path) -> Iterator[bytes]:
    """The blocks as this file is to hold them: as gzip if its name ends in `.gz`."""
    if path.suffix.lower() != ".gz":
        yield from blocks
        return
    packer = zlib.compressobj(wbits=31)  # With gzip's header, and no time in it.
    yield from map(packer.compress, blocks)
    yield packer.flush()


def check_writable(path: Path) -> None:
    """Fail now, rather than after the translating."""
    if (path.is_file() or not path.exists()) and not os.access(_nearest_folder(path), os.W_OK):
        raise DragomanError(f"cannot write {path}: {os.strerror(errno.EACCES)}")


def check_room(path: Path, size: int) -> None:
    """Fail now if that many bytes would not fit beside `path`. Only writing shows a quota."""
    try:
        with TemporaryFile(dir=_nearest_folder(path)) as trial:
            block = os.urandom(min(size, 1 << 20))  # Some disks compress.
            for _ in range(0, size, 1 << 20):
                trial.write(block)
            trial.flush()
    except OSError as error:
        raise DragomanError(f"cannot write {path}: {error.strerror}") from error


def _nearest_folder(path: Path) -> Path:
    return next(each for each in path.resolve().parents if each.exists())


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
