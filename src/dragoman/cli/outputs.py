"""Refusing an output that a command could not, or must not, write."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from dragoman.errors import UsageError


def check_output(
    output: Path | None, inputs: Iterable[Path | None], suffixes: Sequence[str] = ()
) -> None:
    """Fail now, rather than after the work. `suffixes` are those that fit what is written."""
    from dragoman.formats.output import check_writable
    from dragoman.formats.records import unpacked_suffix

    if output is None:
        return
    if output.is_dir():
        raise UsageError(f"{output} is a folder: name a file")
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise UsageError(f"{output} is an input, and would be overwritten: name another file")
    suffix = unpacked_suffix(output)
    if suffixes and suffix and suffix not in suffixes:
        raise UsageError(f"-o writes a {suffixes[0]} file, so {output} is not a name for it")
    check_writable(output)


def check_replaceable(path: Path, start: bytes, option: str) -> None:
    """Refuse a file that starts otherwise, as when an option is mistaken for a flag."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                if stream.read(len(start)) not in (start, b""):
                    raise UsageError(
                        f"{option} would overwrite {path}, which it did not write: name a new file"
                    )
