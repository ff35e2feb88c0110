"""Reading text in one language."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dragoman.corpus.normalising import normalised
from dragoman.corpus.reading import first_filled, is_corpus, open_corpora
from dragoman.errors import UsageError
from dragoman.formats.text import read_lines
from dragoman.languages import Language


def read_sentences(paths: Sequence[Path], language: Language) -> Iterator[str]:
    """The sentences of plain text files, and the language's column of any corpus among them."""
    is_empty = True
    for path in paths:
        if not path.is_file():
            raise UsageError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        lines = _column(path, language) if is_corpus(path) else read_lines(path, language)
        for line in filter(None, map(normalised, lines)):
            is_empty = False
            yield line
    if is_empty:
        raise UsageError(f"{', '.join(map(str, paths))}: there is no text")


def _column(path: Path, language: Language) -> Iterator[str]:
    (corpus,) = open_corpora([path])
    if not (columns := corpus.choices_of([language])[0]):
        raise UsageError(f"{path} has no {language}, only {', '.join(map(str, corpus.languages))}")
    return (first_filled(row, columns) for row in corpus.rows())
