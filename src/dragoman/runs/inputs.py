"""Finding the files that a name, a folder or a glob stands for, and what kind each is."""

import glob
import json
import logging
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dragoman.errors import UsageError
from dragoman.formats.base import Document
from dragoman.formats.records import RECORD_FORMATS, unpacked_suffix
from dragoman.formats.registry import format_for, known_suffixes
from dragoman.formats.text import read_blocks

log = logging.getLogger("dragoman")

STANDARD_STREAM = Path("-")
_START_BYTES = 16_384
# Line by line, these would be mangled. Suffixes that are also language codes are left out.
_FOREIGN_SUFFIX = re.compile(
    r"\.(pdf|doc|xls|pptx?|od[tsp]|rtf|epub|idml|pages|zip|gz|mo"
    r"|png|jpe?g|gif|webp|bmp|tiff?|ico|svg|eps"
    r"|xhtml|resx|plist|tmx|tbx|dita|properties|ftl|ini|toml|lock"
    r"|jsonl|ndjson|parquet|json5|ipynb|tex|rst|adoc|mdx|ass|ssa|[jt]sx?|vue|php|py|css)"
)
_FOREIGN_STARTS = {b"%PDF-": "PDF", b"{\\rtf": "RTF", b"<?xml ": "XML", b"<!DOCTYPE ": "markup"}
# Tools read these, and a translation would break them.
_FOR_TOOLS = re.compile(
    r"(package(-lock)?|composer|[jt]sconfig(\..+)?|Contents)\.json"
    r"|(pubspec|pnpm-lock|docker-compose|compose|l10n)\.ya?ml"
    r"|(robots|CMakeLists)\.txt"
)
_WILDCARD = re.compile(r"[*?[]")


@dataclass(frozen=True)
class Input:
    path: Path
    # What `{path}` stands for in an output template.
    relative: Path
    # The folder that it was found in, unless it was named itself.
    root: Path | None = None

    @property
    def name(self) -> str:
        return self.path.as_posix()


def expand(pattern: str, base: Path) -> list[Input]:
    """Hidden files are left out of folders and globs. `-` is standard input."""
    if pattern == str(STANDARD_STREAM):
        return [Input(STANDARD_STREAM, Path("stdin.txt"))]
    path = Path(os.path.normpath(base / pattern)) if base != Path() else Path(pattern)
    if path.is_dir():
        suffixes = {".txt", *known_suffixes()}
        files = [file for file in walk(path) if not _FOR_TOOLS.fullmatch(file.name)]
        found = [file for file in files if file.suffix.lower() in suffixes]
        # Beside documents, these are logs and reports. Alone, they are the parts of a data set.
        records = [file for file in files if unpacked_suffix(file) in RECORD_FORMATS]
        if found and records:
            log.warning(
                "%s: JSON Lines and Parquet files beside documents are left out, such as %s: "
                "name them, or give a glob",
                path.as_posix(),
                min(records).relative_to(path).as_posix(),
            )
        return [Input(file, file.relative_to(path), path) for file in sorted(found or records)]
    if path.exists() or not _WILDCARD.search(pattern):
        inside, top = (Path(os.path.normpath(each.absolute())) for each in (path, base))
        return [
            Input(path, inside.relative_to(top) if inside.is_relative_to(top) else Path(path.name))
        ]
    fixed = Path(_WILDCARD.split(pattern)[0] + "x").parent
    rest = Path(pattern).relative_to(fixed)
    root = base / fixed
    names = glob.glob(str(rest), root_dir=root, recursive=True)  # noqa: PTH207
    return [Input(root / n, Path(n), root) for n in sorted(names) if (root / n).is_file()]


def kind_of(name: Path, path: Path, format_name: str | None) -> type[Document] | None:
    """The format of the file at `path`, which goes by `name`. None is plain text."""
    with path.open("rb") as stream:
        start = stream.read(_START_BYTES)
    if format_name is None:
        is_packed = path.suffix.lower() == ".gz"
        refuse_json_lines(
            (next(read_blocks(path), b"") if is_packed else start).decode(errors="replace")
        )
    kind = format_for(name, start, format_name)
    if kind is None and format_name is None:
        suffix, bare = name.suffix.lower(), start.removeprefix(b"\xef\xbb\xbf")
        label = next(
            (label for mark, label in _FOREIGN_STARTS.items() if bare.startswith(mark)), ""
        )
        if suffix == ".gz" and unpacked_suffix(name) not in known_suffixes():
            suffix = unpacked_suffix(name)  # Only plain text is read packed.
        if label or _FOREIGN_SUFFIX.fullmatch(suffix):
            raise UsageError(
                f"{label or suffix} files cannot be translated: name a format with --format, "
                "or --format text to translate every line"
            )
    return kind


def refuse_json_lines(start: str) -> None:
    """Under another name, or on a pipe. As plain text, its keys would be translated too."""
    first, _, rest = start.removeprefix("\ufeff").partition("\n")
    if not (first.startswith('{"') and rest.startswith('{"')):
        return
    try:
        json.loads(first)
    except (ValueError, RecursionError):
        return
    raise UsageError(
        "this is JSON Lines: give --format jsonl, or --format text to translate every line"
    )


def walk(folder: Path) -> Iterator[Path]:
    for place, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        # Word and Excel keep a file named ~$... beside one that is open.
        visible = (Path(place, name) for name in files if not name.startswith((".", "~$")))
        yield from filter(Path.is_file, visible)
