"""The estimator's training rows, all in one form: a source and its rated translations."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

from dragoman.errors import UsageError
from dragoman.formats.rows import read_rows
from dragoman.formats.text import read_lines
from dragoman.training.judge.folds import fold_of

_Parsed = TypeVar("_Parsed")

KINDS = ("scored", "rated", "replay")
# Only the reference-based oracle teaches. The other recorded choices are those of rival judges.
ORACLE_LISTS = {
    "comet-oracle-strategies": ("zero-shot", "keywords", "topic", "demonstration"),
    "comet-oracle-samples": ("zero-shot", "sample-1", "sample-2", "sample-3"),
}


@dataclass(frozen=True, slots=True)
class Row:
    kind: str  # The folder that it came from, or `synthetic`.
    collection: str  # The file's name up to its split, such as mlqe.en-de.
    fold: int
    source: str
    candidates: dict[str, str]
    ratings: dict[str, float] = field(default_factory=dict)
    # For each of ORACLE_LISTS, the text that the oracle chose.
    choices: dict[str, str] = field(default_factory=dict)
    references: tuple[str, ...] = ()

    @property
    def translations(self) -> list[str]:
        return list(dict.fromkeys(self.candidates.values()))

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(self.source, text) for text in self.translations]


def read_split(data: Path, kind: str, split: str) -> list[Row]:
    """Every row of `data/kind/*.split.jsonl.gz`."""
    rows: list[Row] = []
    for path in sorted((data / kind).glob(f"*.{split}.jsonl.gz")):
        collection = path.name.removesuffix(f".{split}.jsonl.gz")
        rows += _parse(path, partial(_row, kind, collection))
    return rows


def training_rows(data: Path) -> list[Row]:
    """The `train` rows, less those whose source also stands in any `test` file."""
    reserved = {_folded(text) for text in _test_sources(data)}
    rows = []
    for kind in KINDS:
        found = [
            row for row in read_split(data, kind, "train") if _folded(row.source) not in reserved
        ]
        if not found:
            raise UsageError(f"{data / kind} holds no usable rows in files named *.train.jsonl.gz")
        rows += found
    return rows


def _folded(text: str) -> str:
    """Some test files are tokenised or in lower case."""
    return "".join(text.casefold().split())


def _row(kind: str, collection: str, record: dict[str, Any]) -> Row:
    source = record["source"]
    fold = fold_of(record.get("document") or source)
    if kind == "scored":
        only = {"only": record["translation"]}
        return Row(kind, collection, fold, source, only, {"only": float(record["human"])})
    candidates = dict(record["candidates"])
    if kind == "rated":
        ratings = {name: float(record["human"][name]) for name in candidates}
        return Row(kind, collection, fold, source, candidates, ratings)
    choices = {name: record["peers"][name] for name in ORACLE_LISTS if name in record["peers"]}
    return Row(kind, collection, fold, source, candidates, {}, choices, tuple(record["references"]))


def _test_sources(data: Path) -> Iterator[str]:
    for path in data.glob("*/*.test.jsonl.gz"):
        for source in _parse(path, itemgetter("source")):
            yield from [source] if isinstance(source, str) else source
    for path in data.glob("*/*.test.tsv.gz"):
        # Any column of a parallel file may serve as the source.
        yield from (cell for line in read_lines(path, None) for cell in line.split("\t"))


def _parse(path: Path, convert: Callable[[Any], _Parsed]) -> Iterator[_Parsed]:
    for row in read_rows(path):
        try:
            yield convert(row.fields)
        except KeyError as error:
            raise row.error(f"{error} is missing") from error
        except (ValueError, TypeError) as error:
            raise row.error(str(error)) from error
