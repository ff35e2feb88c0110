"""A whole file's text from its bytes, and back."""

import re

from dragoman.charsets import Encoding, believed, find_encoding
from dragoman.errors import UsageError
from dragoman.formats.base import MAX_FILE_BYTES, Reading

_LINE_END = re.compile(r"\r\n|\r|\n")


def decode(data: bytes, reading: Reading, declared: str | None = None) -> tuple[str, Encoding]:
    """A whole file's text, less its byte order mark. `declared` is the encoding that it names."""
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"the file is over the limit of {MAX_FILE_BYTES // 1_000_000} MB")
    given = reading.encoding or believed(declared, data)
    encoding = find_encoding(data, reading.language, given)
    try:
        text = data.decode(encoding.name)
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(encoding.name, errors="replace")
        raise malformed(before, len(before), f"not {encoding.name}: give --encoding") from None
    if "\0" in text:
        raise malformed(text, text.index("\0"), "this is a binary file, not text")
    return text.removeprefix("\ufeff") if encoding.byte_order_mark else text, encoding


def encode(text: str, encoding: Encoding) -> bytes:
    """In `encoding`, or in UTF-8 with a byte order mark if that cannot hold the text.

    A format whose readers go by a declaration, or refuse the mark, encodes again its own way.
    """
    if not can_hold(encoding, text):
        encoding = Encoding(byte_order_mark=True)
    return ("\ufeff" * encoding.byte_order_mark + text).encode(encoding.name)


def can_hold(encoding: Encoding, text: str) -> bool:
    # Some code pages take a character and give back another, so encoding alone proves nothing.
    return encoding.is_unicode or text.encode(encoding.name, "ignore").decode(encoding.name) == text


def fallback_notice(encoding: Encoding) -> str:
    return f"written as UTF-8, since {encoding.name} cannot hold the translation"


def malformed(text: str, position: int, cause: str) -> UsageError:
    """The error for a fault at this character of a file."""
    return UsageError(f"line {len(_LINE_END.findall(text, 0, position)) + 1}: {cause}")


def line_end(text: str) -> str:
    """What new lines should end with: what the first one does."""
    return match.group() if (match := _LINE_END.search(text)) else "\n"
