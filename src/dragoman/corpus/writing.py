"""Writing parallel text as TSV: a header of languages, a row a line, and no quoting."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dragoman.formats.output import opened_output

_BREAKS = re.compile(r"[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")

WriteRow = Callable[[Iterable[str]], object]


@contextmanager
def corpus_writer(path: Path | None, header: Sequence[object]) -> Iterator[WriteRow]:
    """Rows go to a file, which is written whole or not at all, or with None to standard output."""
    with opened_output(path) as stream:

        def write(cells: Iterable[str]) -> None:
            stream.write("\t".join(map(_one_line, cells)).encode() + b"\n")

        write(map(str, header))
        yield write


def write_corpus(path: Path | None, header: Sequence[object], rows: Iterable[Iterable[str]]) -> int:
    """Write all the rows, and say how many there were."""
    count = 0
    with corpus_writer(path, header) as write:
        for row in rows:
            write(row)
            count += 1
    return count


def _one_line(text: str) -> str:
    return text if text.isprintable() else " ".join(filter(None, _BREAKS.split(text)))
