"""Systems' output, with its source and references: files with one line for each segment."""

import logging
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dragoman.detection import SAMPLE_CHARACTERS, detect_language
from dragoman.errors import UsageError
from dragoman.formats.base import MAX_FILE_BYTES, Reading
from dragoman.formats.decoding import decode
from dragoman.formats.text import read_blocks
from dragoman.languages import Language
from dragoman.runs.summary import counted

log = logging.getLogger("dragoman")

MAX_SEGMENT_CHARACTERS = 20_000
MAX_SEGMENTS = 10_000_000


@dataclass(frozen=True, slots=True)
class Texts:
    target: Language
    systems: dict[str, list[str]]
    references: list[list[str]] = field(default_factory=list)
    # Both or neither.
    sources: list[str] | None = None
    source: Language | None = None

    def __len__(self) -> int:
        return len(next(iter(self.systems.values())))


def read_texts(
    outputs: Sequence[Path],
    target: Language,
    references: Sequence[Path] = (),
    sources: Path | None = None,
    source: Language | None = None,
    names: Sequence[str] = (),
    encoding: str | None = None,
) -> Texts:
    named = dict(zip(system_names(outputs, names), outputs, strict=True))
    # Each is read once, since it may be a pipe.
    files = {
        path: _lines(path, target, encoding) for path in dict.fromkeys([*references, *outputs])
    }
    if sources and sources not in files:
        files[sources] = _lines(sources, source, encoding)
    check_equal_lengths({str(path): lines for path, lines in files.items()})
    for path in references:
        if blank := sum(not line.strip() for line in files[path]):
            log.warning("%s has %s, scored as they are", path, counted(blank, "empty line"))
    _note_other_spellings({path: files[path] for path in [*references, *outputs]})
    originals = files[sources] if sources else None
    if originals and source is None:
        source = detect_language("\n".join(originals)[:SAMPLE_CHARACTERS])
    return Texts(
        target,
        {name: files[path] for name, path in named.items()},
        [files[path] for path in references],
        originals,
        source if originals else None,
    )


def system_names(paths: Sequence[Path], given: Sequence[str] = ()) -> list[str]:
    """The names given, or else as much of each path's end as tells them apart."""
    if given and len(given) != len(paths):
        raise UsageError(f"--names has {len(given)} names for {counted(len(paths), 'file')}")
    if len(set(given)) < len(given):
        raise UsageError("--names has the same name twice")
    if given:
        return list(given)
    for depth in range(1, max(len(path.parts) for path in paths) + 2):
        names = [Path(*path.parts[-depth:]).as_posix() for path in paths]
        if len(set(names)) == len(set(paths)):
            break
    # A name that is not UTF-8 could not be printed.
    names = [name.encode(errors="replace").decode() for name in names]
    return [f"{name} ({n + 1})" if name in names[:n] else name for n, name in enumerate(names)]


def check_equal_lengths(files: dict[str, list[str]]) -> None:
    (first, wanted), *others = files.items()
    for name, lines in others:
        if len(lines) != len(wanted):
            extra = max(lines, wanted, key=len)[min(len(lines), len(wanted)) :]
            hint = "" if "".join(extra).strip() else " (the longer one ends in empty lines)"
            raise UsageError(
                f"{name} has {counted(len(lines), 'line')}, but {first} has {len(wanted)}{hint}"
            )
    if not wanted:
        raise UsageError(f"{first} is empty")


def read_text(path: Path, language: Language | None, encoding: str | None = None) -> str:
    """All of a file, a `.gz` file or a pipe. `-` is standard input."""
    data = bytearray()
    try:
        for block in read_blocks(path):
            data += block
            if len(data) > MAX_FILE_BYTES:
                break
        return decode(bytes(data), Reading(language, encoding))[0]
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error


def _lines(path: Path, language: Language | None, encoding: str | None) -> list[str]:
    """As in sacreBLEU, a stray carriage return or a Unicode line separator ends no line."""
    text = read_text(path, language, encoding)
    ending = "\n" if "\n" in text else "\r"
    if text.count(ending) > MAX_SEGMENTS:
        raise UsageError(f"{path} has over {MAX_SEGMENTS:,} lines")
    lines = text.split(ending)
    for number, line in enumerate(lines, start=1):
        if len(line) > MAX_SEGMENT_CHARACTERS:
            raise UsageError(
                f"{path}, line {number}: over {MAX_SEGMENT_CHARACTERS:,} characters; "
                "give one segment a line"
            )
    return [line.rstrip() for line in (lines if lines[-1] else lines[:-1])]


def _note_other_spellings(files: dict[Path, list[str]]) -> None:
    """As in sacreBLEU, an ü does not match a u with a combining mark."""
    loose = {
        path: sum(not unicodedata.is_normalized("NFC", line) for line in lines)
        for path, lines in files.items()
    }
    for path, count in loose.items() if not all(loose.values()) else ():
        if count:
            log.warning(
                "%s has %s not in Unicode's form NFC, unlike another file: "
                "the same letters in two forms count as different",
                path,
                counted(count, "line"),
            )
