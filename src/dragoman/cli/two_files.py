"""What the commands that read a document beside its translation share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from dragoman.cli.options import combined, source_option, take_file_options
from dragoman.errors import UsageError

if TYPE_CHECKING:
    from dragoman.runs.reading import Opened

two_file_options = combined(
    source_option,
    click.option("--to", "target", metavar="LANG", help="The translation's. Default: detected."),
    click.option("--format", metavar="NAME", help="The format, where the suffix does not tell it."),
    click.option("--encoding", metavar="NAME", help="The encoding, where it cannot be told."),
    click.option("--columns", metavar="A,B", help="A table's columns, by header or letter."),
)


def is_rows(path: Path) -> bool:
    from dragoman.corpus.reading import is_corpus

    name = path.name.lower()
    is_packed = name.endswith(".gz") and not is_corpus(path)
    return name == "-" or name.endswith((".jsonl", ".ndjson")) or is_packed or path.is_fifo()


def open_both(
    first: Path, second: Path, source: str | None, target: str | None, **options: str | None
) -> tuple["Opened", "Opened"]:
    from dragoman.formats.base import Reading
    from dragoman.languages import parse_language
    from dragoman.runs.inputs import kind_of
    from dragoman.runs.reading import open_file
    from dragoman.runs.sources import naming_errors

    given = take_file_options({"output": None, **options})
    if first == second and first.is_file():
        with naming_errors(first):
            kind = kind_of(first, first, given["format"])
        if not (kind and kind.bilingual):
            raise UsageError(f"{first} holds one language: give a document and its translation")
    original, translation = (
        open_file(
            path,
            Reading(parse_language(name) if name else None, given["encoding"], given["columns"]),
            given["format"],
            is_translation,
        )
        for path, name, is_translation in ((first, source, False), (second, target, True))
    )
    if original.language == translation.language:
        raise UsageError(
            f"both texts are taken to be in {original.language.name}: give --from and --to"
        )
    return original, translation
