"""Plain text, read as a stream: each line is a segment, and line ends stay as they are."""

import codecs
import io
import sys
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path

from dragoman.charsets import Encoding, find_encoding
from dragoman.counting import count, count_within, counting
from dragoman.errors import UsageError
from dragoman.formats.rows import open_bytes
from dragoman.languages import Language
from dragoman.segment import Segment

MAX_LINE_CHARACTERS = 5_000_000
# The remedy where a command has no --encoding.
SAVE_AS_UTF_8 = "correct that line, or save the file as UTF-8"
_BLOCK = 1 << 16


class TextFile:
    """A file on disk, checked from end to end before any of it is translated."""

    def __init__(self, path: Path, language: Language | None, encoding: str | None) -> None:
        self.path, self.given = path, encoding
        self.encoding = find_encoding(telling_sample(self._blocks()), language, encoding)
        #: How many segments it has, and how many lines.
        self.count = self.lines = 0
        with counting(default=sys.maxsize):
            for line in decoded_lines(self._blocks(), self.encoding):
                self.count += (is_filled := bool(line.strip()))
                self.lines += 1
                count("segments" if is_filled else "lines")
                count_within(line)

    def segments(self) -> Iterator[Segment]:
        return (part for part in self.parts() if isinstance(part, Segment))

    def texts(self) -> Iterator[str]:
        """The segments' texts alone, which is quicker."""
        lines = decoded_lines(self._blocks(), self.encoding)
        return (line.rstrip("\r\n") for line in lines if line.strip())

    def parts(self) -> Iterator[Segment | str]:
        """The segments, and the text between them."""
        return _split_lines(self._blocks(), self.encoding)

    def _blocks(self) -> Iterator[bytes]:
        return read_blocks(self.path)


class TextStream:
    """A pipe or a terminal, which can be read only once, and perhaps only a line at a time."""

    def __init__(
        self, stream: io.RawIOBase, language: Language | None, encoding: str | None
    ) -> None:
        self._blocks = iter(partial(stream.read, _BLOCK), b"")
        self._interactive = stream.isatty()
        self._language, self._given = language, encoding
        self._head = b""
        self.encoding = Encoding()
        self.read_ahead()

    def read_ahead(self) -> bool:
        """Take in more text for `sample`. False where there is no more, or a person is typing."""
        if len(self._head) >= _BLOCK or (self._head and self._interactive):
            return False
        before = len(self._head)
        for block in self._blocks:
            self._head += block
            if b"\n" in block or len(self._head) >= _BLOCK:
                break
        self.encoding = find_encoding(whole_characters(self._head), self._language, self._given)
        return len(self._head) > before

    def sample(self) -> list[Segment]:
        return [Segment(self._head.decode(self.encoding.name, errors="ignore"))]

    def parts(self) -> Iterator[Segment | str]:
        return _split_lines(chain([self._head], self._blocks), self.encoding)


def telling_sample(blocks: Iterator[bytes]) -> bytes:
    """The first stretch that is more than ASCII, since only that tells encodings apart."""
    first = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    rest = b"".join(islice(blocks, 1))
    return whole_characters(first + rest) if len(rest) == _BLOCK else first + rest


def read_blocks(path: Path) -> Iterator[bytes]:
    """A file's bytes, unpacked if it is a `.gz` file."""
    try:
        with open_bytes(path) as stream:
            yield from iter(partial(stream.read, _BLOCK), b"")
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(str(getattr(error, "strerror", None) or error)) from error


def read_lines(path: Path, language: Language | None) -> Iterator[str]:
    """Every line of a text or `.gz` file, the blank ones too, without its line end."""
    try:
        # A pipe can be read only once, so what the sample takes from it is kept.
        sampled, blocks = (
            (read_blocks(path), read_blocks(path)) if path.is_file() else tee(read_blocks(path))
        )
        encoding = find_encoding(telling_sample(sampled), language)
        del sampled
        for line in decoded_lines(blocks, encoding, SAVE_AS_UTF_8):
            yield line.rstrip("\r\n")
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error


def whole_characters(start: bytes) -> bytes:
    """The start of a text, less a last character that may be cut."""
    if b"\0" in start:
        return start[: len(start) // 2 * 2]
    # These bytes are in no multi-byte character of any code page.
    end = max(start.rfind(b"\n"), start.rfind(b" ")) + 1
    return start[:end] if end else start.decode(errors="ignore").encode()


def _split_lines(blocks: Iterable[bytes], encoding: Encoding) -> Iterator[Segment | str]:
    for number, line in enumerate(decoded_lines(blocks, encoding), start=1):
        text = line.rstrip("\r\n")
        if text.strip():
            yield Segment(text, id=str(number))
            yield line[len(text) :]
        else:
            yield line


def decoded_lines(
    blocks: Iterable[bytes], encoding: Encoding, remedy: str = "give --encoding"
) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding.name)()
    done, unfinished = 0, ""
    for block in chain(filter(None, blocks), [b""]):
        try:
            text = unfinished + decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            number = done + 1 + error.object[: error.start].count(b"\n")
            raise UsageError(f"line {number} is not {encoding.name}: {remedy}") from None
        except UnicodeError:  # UTF-32 with no byte order mark.
            raise UsageError(f"line 1 is not {encoding.name}: {remedy}") from None
        if "\0" in text:
            raise UsageError("this is a binary file, not text")
        lines = io.StringIO(text if done else text.removeprefix("\ufeff"), newline="").readlines()
        # A line that ends in CR may yet get its LF.
        unfinished = lines.pop() if block and lines and not lines[-1].endswith("\n") else ""
        for number, line in enumerate([*lines, unfinished], start=done + 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise UsageError(f"line {number} is over {MAX_LINE_CHARACTERS:,} characters long")
        done += len(lines)
        yield from lines
