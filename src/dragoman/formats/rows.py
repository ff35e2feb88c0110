"""Reading and writing JSON Lines."""

import gzip
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from dragoman.charsets import is_encodable
from dragoman.errors import UsageError
from dragoman.languages import Language, parse_pair

MAX_ROW_BYTES = 50_000_000
_encode = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True, slots=True)
class Row:
    """One line's object. Its getters raise errors that name the line."""

    fields: dict[str, Any]
    path: Path
    number: int

    def error(self, cause: str) -> UsageError:
        return UsageError(f"{self.path}, line {self.number}: {cause}")

    def text(self, key: str) -> str:
        if key not in self.fields:
            raise self.error(f"{key!r} is missing")
        return self._checked_text(self.fields[key], repr(key))

    def texts(self, key: str) -> dict[str, str]:
        table = self.fields.get(key)
        if not isinstance(table, dict) or not table:
            raise self.error(f"{key!r} must map at least one name to its text")
        return {
            name: self._checked_text(text, f"{name!r} in {key!r}") for name, text in table.items()
        }

    def pair(self) -> tuple[Language, Language]:
        pair = self.text("pair")
        if languages := parse_pair(pair):
            return languages
        raise self.error(f"'pair' must be two languages, such as en-de, not {pair[:40]!r}")

    def _checked_text(self, value: Any, name: str) -> str:
        if not isinstance(value, str):
            raise self.error(f"{name} must be text")
        if not is_encodable(value):
            raise self.error(f"{name} holds half of a surrogate pair")
        return value


def read_rows(path: Path) -> Iterator[Row]:
    """The rows of a file, a `.gz` file, or standard input (`-`). Blank lines are skipped."""
    try:
        with open_bytes(path) as stream:
            lines = iter(lambda: stream.readline(MAX_ROW_BYTES + 1), b"")
            for number, line in enumerate(lines, start=1):
                if line.strip():
                    yield _parse(line, path, number)
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def encode_row(fields: dict[str, Any]) -> bytes:
    text = _encode(fields)
    # Legal in JSON, but many readers split lines at these.
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode(errors="backslashreplace") + b"\n"


def open_bytes(path: Path) -> AbstractContextManager[IO[bytes] | gzip.GzipFile]:
    if str(path) == "-":
        return nullcontext(sys.stdin.buffer)
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def _parse(line: bytes, path: Path, number: int) -> Row:
    where = f"{path}, line {number}"
    if len(line) > MAX_ROW_BYTES:
        raise UsageError(f"{where}: longer than {MAX_ROW_BYTES:,} bytes")
    try:
        fields = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise UsageError(f"{where}: JSON Lines must be saved as UTF-8") from None
    except RecursionError:
        raise UsageError(f"{where}: nested too deeply") from None
    except ValueError as error:
        raise UsageError(f"{where}: not JSON ({getattr(error, 'msg', error)})") from None
    if not isinstance(fields, dict):
        raise UsageError(f"{where}: each line must be a JSON object")
    return Row(fields, path, number)
