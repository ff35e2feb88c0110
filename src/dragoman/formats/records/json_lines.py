"""JSON Lines. Only the translated strings change: every other byte stays as it was."""

import codecs
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from dragoman.charsets import find_encoding, is_encodable
from dragoman.errors import UsageError
from dragoman.formats.base import MAX_NESTING, Reading
from dragoman.formats.catalogue.json_tree import is_ascii_only, spell
from dragoman.formats.records.base import SAMPLE, Cell, RecordFile
from dragoman.formats.text import decoded_lines, read_blocks, telling_sample

#: More names than this are data, such as ids used as keys. Later ones cannot be picked by name.
MAX_FIELDS = 10_000
_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+")')
# Legal in a string, but many readers split lines at these.
_LINE_BREAK = re.compile("[\x85\u2028\u2029]")
# An object is a tuple of its members, so that a repeated key hides nothing.
_parse = json.JSONDecoder(object_pairs_hook=tuple).decode

# A line's keys, values and containers in order. Only a value has its field's name.
_Tokens = list[tuple[str | None, Any]]


class JsonLines(RecordFile):
    def __init__(self, path: Path, reading: Reading, picked: frozenset[str] | None = None) -> None:
        sample = telling_sample(read_blocks(path))
        self.encoding = find_encoding(sample, reading.language, reading.encoding)
        super().__init__(path, reading, picked)

    def write(self, texts: Iterator[str], stream: BinaryIO) -> None:
        encode = codecs.getincrementalencoder(self.encoding.name)().encode
        stream.write(encode("\ufeff" * self.encoding.byte_order_mark))
        for _, line, tokens in self._lines():
            # The odd parts are the line's strings as they are spelt.
            parts = _STRING.split(line)
            strings = (token for token in tokens if isinstance(token[1], str))
            for index, (name, old) in enumerate(strings):
                if name in self.picked and old.strip() and (new := next(texts)) != old:
                    parts[2 * index + 1] = self._spelt(new, line)
            stream.write(encode("".join(parts)))

    def _spelt(self, text: str, line: str) -> str:
        escapes = not self.encoding.is_unicode or is_ascii_only(line) or _LINE_BREAK.search(text)
        return spell(text, ascii_only=bool(escapes))

    def _samples(self) -> dict[str, list[str]]:
        samples: dict[str, list[str]] = {}
        for _, _, tokens in self._lines():
            for name, value in tokens:
                if name is not None and (name in samples or len(samples) < MAX_FIELDS):
                    texts = samples.setdefault(name, [])
                    if len(texts) < SAMPLE and isinstance(value, str) and value.strip():
                        texts.append(value[:1000])
        return samples

    def _survey(self) -> tuple[int, str]:
        count, frame = 0, hashlib.blake2s(digest_size=8)
        for number, _, tokens in self._lines():
            others = []
            for name, value in tokens:
                if name in self.picked and isinstance(value, str) and value.strip():
                    if not is_encodable(value):
                        raise UsageError(f"line {number}: {name} holds half of a surrogate pair")
                    count, value = count + 1, ""
                others.append(value)
            frame.update(ascii(others).encode() if others else b"")
        return count, frame.hexdigest()

    def _cells(self) -> Iterator[Cell]:
        for number, _, tokens in self._lines():
            for name, value in tokens:
                if name in self.picked and isinstance(value, str) and value.strip():
                    yield number, name, value

    def _lines(self) -> Iterator[tuple[int, str, _Tokens]]:
        for number, line in enumerate(decoded_lines(read_blocks(self.path), self.encoding), 1):
            tokens: _Tokens = []
            try:
                if line.lstrip().startswith("["):
                    raise UsageError("each line must be a JSON object: is this --format json?")
                if line.strip():
                    # Files that were joined can have a byte order mark on any line.
                    if not isinstance(row := _parse(line.removeprefix("\ufeff")), tuple):
                        raise UsageError("each line must be a JSON object")
                    _flatten(row, "", tokens, 1)
            except RecursionError:
                raise UsageError(f"line {number}: values nest over {MAX_NESTING} deep") from None
            except UsageError as error:
                raise UsageError(f"line {number}: {error}") from None
            except ValueError as error:
                cause = getattr(error, "msg", "a number is too long")
                raise UsageError(f"line {number}: not JSON ({cause})") from None
            yield number, line, tokens


def _flatten(value: Any, name: str, tokens: _Tokens, depth: int) -> None:
    if not isinstance(value, tuple | list):
        tokens.append((name, value))
    elif depth > MAX_NESTING:
        raise RecursionError
    elif isinstance(value, tuple):
        tokens.append((None, (len(value),)))
        for key, member in value:
            tokens.append((None, key))
            _flatten(member, f"{name}.{key}" if depth > 1 else key, tokens, depth + 1)
    else:
        tokens.append((None, [len(value)]))
        for item in value:
            _flatten(item, name, tokens, depth + 1)
