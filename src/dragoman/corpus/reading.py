"""Reading parallel text as a stream: tables with a header of languages, paired files, and TMX."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from dragoman.errors import UsageError
from dragoman.formats.text import (
    SAVE_AS_UTF_8,
    decoded_lines,
    read_blocks,
    read_lines,
    telling_sample,
)
from dragoman.headings import from_header, language_columns, table_encoding
from dragoman.languages import Language, closest, parse_language, parse_pair
from dragoman.tables import read_table

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 2000, 2_000_000
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')

TextPair = tuple[str, str]


class Direction(NamedTuple):
    source: Language
    target: Language

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"


@dataclass(frozen=True)
class Corpus:
    """A row has a text for each language, which is empty where there is no translation."""

    name: str
    languages: tuple[Language, ...]
    # Each call reads the files again.
    rows: Callable[[], Iterator[tuple[str, ...]]]

    def columns_of(self, wanted: Sequence[Language]) -> list[int | None]:
        """The best column for each language."""
        return [next(iter(columns), None) for columns in self.choices_of(wanted)]

    def choices_of(self, wanted: Sequence[Language]) -> list[list[int]]:
        """The columns that may hold each language, the best first.

        `zh` serves for `zh-Hans`, and `en-US` and `en-GB` for `en`, unless they are wanted too.
        """
        spare = [language for language in self.languages if language not in wanted]

        def serving(language: Language) -> list[int]:
            best = language if language in self.languages else closest(language, spare)
            regional = [
                each
                for each in spare
                if (each.code, each.writing) == (language.code, language.writing)
                and not language.region
            ]
            return [self.languages.index(each) for each in dict.fromkeys([best, *regional]) if each]

        return list(map(serving, wanted))


def is_corpus(path: Path) -> bool:
    """Whether its name is that of one file with several languages."""
    return path.name.lower().removesuffix(".gz").endswith((".tsv", ".csv", ".tmx"))


def parse_directions(text: str) -> list[Direction]:
    """Read `en-de,de-en`."""
    directions = []
    for part in text.split(","):
        pair = parse_pair(part.strip())
        if pair is None or pair[0] == pair[1]:
            raise UsageError(f"a pair must be two languages, such as en-de, not {part[:40]!r}")
        directions.append(Direction(*pair))
    return list(dict.fromkeys(directions))


def read_pairs(paths: Sequence[Path], source: Language, target: Language) -> Iterator[TextPair]:
    """The pairs that have both sides, from those of the files that have both languages."""
    corpus = merged(open_corpora(paths), (source, target))
    is_empty = True
    for first, second in corpus.rows():
        if first and second:
            is_empty = False
            # Decomposed accents, as from a Mac, would teach a model letters that nobody types.
            yield normalize("NFC", first), normalize("NFC", second)
    if is_empty:
        raise UsageError(f"{corpus.name}: the corpus is empty: no row has {source} and {target}")


def directions_in(paths: Sequence[Path], wanted: Sequence[Direction]) -> list[Direction]:
    """Those that the files have. If they have none, all: reading one then names what is there."""
    corpora = open_corpora(paths)
    held = [each for each in wanted if any(None not in c.columns_of(each) for c in corpora)]
    return held or list(wanted if paths else ())


def merged(corpora: Sequence[Corpus], wanted: Sequence[Language] | None = None) -> Corpus:
    """One corpus of these languages, or else of all, from those that have at least two of them."""
    every = dict.fromkeys(language for corpus in corpora for language in corpus.languages)
    languages = tuple(wanted or every)
    found = [(corpus, corpus.columns_of(languages)) for corpus in corpora]
    found = [(corpus, columns) for corpus, columns in found if len(set(columns) - {None}) > 1]
    if not all(any(columns[n] is not None for _, columns in found) for n in range(len(languages))):
        held = "; ".join(f"{c.name} has {', '.join(map(str, c.languages))}" for c in corpora)
        names = " and ".join(map(str, languages)) if len(languages) > 1 else "two languages"
        raise UsageError(f"there are no pairs of {names}: {held}")
    name = ", ".join(corpus.name for corpus, _ in found)

    def rows() -> Iterator[tuple[str, ...]]:
        is_empty = True
        for corpus, _ in found:
            choices = corpus.choices_of(languages)
            for row in corpus.rows():
                if any(texts := tuple(first_filled(row, columns) for columns in choices)):
                    is_empty = False
                    yield texts
        if is_empty:
            raise UsageError(f"{name}: the corpus is empty")

    return Corpus(name, languages, rows)


def first_filled(row: Sequence[str], columns: Sequence[int]) -> str:
    for column in columns:
        if row[column]:
            return row[column]
    return ""


def open_corpora(paths: Sequence[Path]) -> list[Corpus]:
    """A corpus for each table or TMX file, and one for each set such as train.en and train.de."""
    corpora = []
    sides: dict[Path, dict[Language, Path]] = {}
    for path in dict.fromkeys(map(Path, paths)):
        if not path.is_file():
            raise UsageError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        name = path.name.lower().removesuffix(".gz")
        stem, _, last = path.name[: len(name.removesuffix(".txt"))].rpartition(".")
        if name.endswith(".tmx"):
            corpora.append(_open_tmx(path))
        elif len(paths) > 1 and (language := _language_named(last)) and not _is_table(path):
            files = sides.setdefault(path.parent / f"{stem}.*", {})
            if files.setdefault(language, path) != path:
                raise UsageError(f"{files[language]} and {path} are both the {language.name} side")
        else:
            corpora.append(_open_table(path))
    return corpora + [_open_sides(name, files) for name, files in sides.items()]


def _language_named(suffix: str) -> Language | None:
    try:
        return parse_language(suffix) if len(suffix.split("-")[0].split("_")[0]) <= 3 else None
    except UsageError:
        return None


def _is_table(path: Path) -> bool:
    """news.en-de.txt may be a table, though `en-de` is also the English of Germany."""
    with suppress(UsageError):
        first = next(read_blocks(path), b"").partition(b"\n")[0]
        return b"\t" in first and len(_open_table(path).languages) > 1
    return False


def _open_sides(name: Path, files: dict[Language, Path]) -> Corpus:
    if len(files) == 1:
        return _open_table(*files.values())

    def rows() -> Iterator[tuple[str, ...]]:
        readers = (read_lines(path, language) for language, path in files.items())
        for row in zip_longest(*readers):
            texts = tuple((line or "").strip() for line in row)
            # An editor may leave blank lines at the end of one of them.
            if None in row and any(texts):
                counts = (
                    f"{path} has {sum(1 for _ in read_lines(path, language)):,}"
                    for language, path in files.items()
                )
                raise UsageError(f"paired files must have as many lines: {', '.join(counts)}")
            if any(texts):
                yield texts

    return Corpus(str(name), tuple(files), rows)


def _open_tmx(path: Path) -> Corpus:
    from dragoman.memory.tmx_import import TmxReader

    reader = TmxReader(path)
    languages = tuple(dict.fromkeys(language for unit in reader.units() for language in unit))

    def rows() -> Iterator[tuple[str, ...]]:
        for unit in reader.units():
            yield tuple(unit.get(language, "").strip() for language in languages)

    if not languages:
        raise UsageError(f"{path}: the corpus is empty")
    return Corpus(str(path), languages, rows)


def _open_table(path: Path) -> Corpus:
    likely = "," if ".csv" in path.name.lower() else "\t"
    try:
        blocks = partial(read_blocks, path)
        encoding = table_encoding(_head(blocks()) + telling_sample(blocks()), likely)
        lines = _first_lines(decoded_lines(blocks(), encoding, SAVE_AS_UTF_8))
        if not "".join(lines).strip():
            raise UsageError("the corpus is empty")
        # Only the head is read as a whole table, since a cut may fall inside a quoted cell.
        head = "".join(lines[:30]).replace('"', "")
        header, *first = from_header(head, likely)
        columns = language_columns(header, first)
        separator = read_table(head, likely).separator
    except UsageError as error:
        hint = "; or give a file for each language, named like train.en and train.de"
        raise UsageError(f"{path}: {error}{hint * ('head each column' in str(error))}") from error
    is_quoted = separator != "\t" or _has_quoting(lines[header.line - 1 :])
    width = max(index for index, cell in enumerate(header.cells) if cell.strip()) + 1
    names = [cell.strip() for cell in header.cells[:width]]

    def rows() -> Iterator[tuple[str, ...]]:
        body = islice(decoded_lines(blocks(), encoding, SAVE_AS_UTF_8), header.line, None)
        try:
            for line, cells in _split(body, separator, is_quoted, header.line):
                cells = [cell.strip() for cell in cells]
                if not any(cells) or cells[:width] == names:
                    continue
                if len(cells) < width or any(cells[width:]):
                    raise UsageError(
                        f"line {line} is ragged: it has {len(cells)} "
                        f"cell{'s' * (len(cells) > 1)}, and the header has {width}"
                    )
                yield tuple(cells[column] for column in columns)
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from error

    return Corpus(str(path), tuple(columns.values()), rows)


def _first_lines(lines: Iterable[str]) -> list[str]:
    sample, size = [], 0
    for line in islice(lines, _SAMPLE_LINES):
        sample.append(line)
        if (size := size + len(line)) > _SAMPLE_CHARACTERS:
            break
    return sample


def _head(blocks: Iterator[bytes]) -> bytes:
    """The header, where the first stretch that is more than ASCII comes after it."""
    first = next(blocks, b"")
    return first if first.isascii() and b"\0" not in first else b""


def _has_quoting(lines: Sequence[str]) -> bool:
    """Corpora are mostly saved with no quoting, and then "Stop!" is a sentence with its quotes.

    A spreadsheet doubles every quote in a cell, and so leaves none bare.
    """
    cells = [cell for line in lines for cell in line.rstrip("\r\n").split("\t") if '"' in cell]
    if lines[0].startswith('"'):
        return True
    is_sound = all(_QUOTED_CELL.fullmatch(cell) for cell in cells)
    return is_sound and any('""' in cell[1:-1] for cell in cells)


def _split(
    lines: Iterable[str], separator: str, is_quoted: bool, before: int
) -> Iterator[tuple[int, list[str]]]:
    if not is_quoted:
        yield from enumerate((line.split(separator) for line in lines), start=before + 1)
        return
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    start = before + 1
    try:
        for cells in reader:
            yield start, cells
            start = before + reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"line {start}: a quoted cell is not closed properly ({error})") from None
