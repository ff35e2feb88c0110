"""The rows of `dragoman align words`, for each kind of aligner."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

from dragoman.alignment.base import Alignment, TooLongError, Words
from dragoman.errors import need_extra
from dragoman.formats.rows import Row, encode_row, read_rows
from dragoman.languages import Language
from dragoman.techniques.rows import split_tokens

_ROWS_AT_ONCE = 64

Job = tuple[tuple[Language, Language], tuple[Words, Words]]


def print_contextual_links(file: Path) -> None:
    from dragoman.alignment.contextual import ContextualAligner, check_length

    aligner = ContextualAligner()
    for languages, run in groupby(_jobs(file, check_length), key=lambda job: job[0]):
        pairs = (pair for _, pair in run)
        while batch := list(islice(pairs, _ROWS_AT_ONCE)):
            _print(aligner.align(batch, *languages))


def print_statistical_links(file: Path, data: Sequence[Path]) -> None:
    """All the rows of a language pair are learnt from together, wherever they stand."""
    need_extra("phrase")
    from dragoman.alignment.statistical.aligner import StatisticalAligner, check_length
    from dragoman.corpus.reading import read_pairs

    order, groups = [], defaultdict(list)
    for languages, pair in _jobs(file, check_length):
        order.append(languages)
        groups[languages].append(pair)
    found = {}
    for languages, pairs in groups.items():
        aligner = StatisticalAligner(read_pairs(data, *languages) if data else ())
        found[languages] = iter(aligner.align(pairs, *languages))
    _print(next(found[languages]) for languages in order)


def _jobs(file: Path, check_length: Callable[[Words], object]) -> Iterator[Job]:
    def tokens(row: Row, key: str) -> list[str]:
        found = list(map(sys.intern, split_tokens(row.text(key))))
        try:
            check_length(found)
        except TooLongError as error:
            raise row.error(str(error)) from None
        return found

    return ((row.pair(), (tokens(row, "source"), tokens(row, "target"))) for row in read_rows(file))


def _print(alignments: Iterable[Alignment]) -> None:
    for alignment in alignments:
        sys.stdout.buffer.write(encode_row({"links": sorted(alignment.links)}))
    sys.stdout.buffer.flush()
