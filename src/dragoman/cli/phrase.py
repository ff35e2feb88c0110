"""`dragoman phrase`: what a phrase-based model has learnt, for people and for other tools."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dragoman.cli.messages import say
from dragoman.cli.options import PATH, Number, combined
from dragoman.errors import UsageError, need_extra

if TYPE_CHECKING:
    from dragoman.languages import Language
    from dragoman.statistical.folder import Part
    from dragoman.statistical.rescoring import TextModel

_model = combined(
    click.argument("folder", type=PATH),
    click.option("--pair", metavar="en-de", help="Which direction, if the model has several."),
)
_output = combined(
    click.option("-o", "--output", type=PATH, help="Default: standard output."),
    click.option("--force", is_flag=True, help="Replace the file if it exists."),
)


@click.group()
def phrase() -> None:
    """Export and measure the parts of a phrase-based model."""


@phrase.command()
@_model
@_output
@click.option(
    "--min-count",
    type=click.IntRange(min=1),
    default=5,
    show_default=True,
    help="How often the two words must have been linked.",
)
@click.option(
    "--min-probability",
    type=Number(0, 1),
    default=0.6,
    show_default=True,
    help="How likely each must be as the other's translation.",
)
def glossary(
    folder: Path,
    pair: str | None,
    output: Path | None,
    force: bool,
    min_count: int,
    min_probability: float,
) -> None:
    """Write the lexicon's surest entries as a draft glossary, in CSV or TSV.

    Read it through before you use it: `--glossary` enforces every row.
    """
    part = _open(folder, pair)
    terms = list(part.lexicon().terms(min_count, min_probability))
    rows: list[tuple[object, ...]] = [(*part.pair, "count", "probability")]
    rows += [(t.source, t.target, t.links, f"{t.forward:.2f}") for t in terms]
    separator = "\t" if output and output.suffix.lower() in (".tsv", ".tab") else ","
    # A term begins with a letter and holds no separator, so no cell needs quoting or is a formula.
    lines = [separator.join(map(str, row)) + "\n" for row in rows]
    # Spreadsheets take a file for UTF-8 only if it says so.
    _write(["\ufeff", *lines] if output else lines, output, force)
    say(f"{len(terms):,} draft terms" if terms else "no term is that sure: lower --min-count")


@phrase.command()
@_model
@_output
def arpa(folder: Path, pair: str | None, output: Path | None, force: bool) -> None:
    """Write the language model in the ARPA format."""
    model, _ = _text_model(folder, pair)
    from dragoman.statistical.arpa import write_arpa

    _write(write_arpa(model.model), output, force)


@phrase.command()
@_model
@click.argument("files", type=PATH, nargs=-1, required=True)
def perplexity(folder: Path, pair: str | None, files: tuple[Path, ...]) -> None:
    """Print the language model's perplexity on text in the target language."""
    model, language = _text_model(folder, pair)
    from dragoman.corpus.monolingual import read_sentences

    sentences = [model.ids(line) for line in read_sentences(files, language)]
    click.echo(f"{model.model.perplexity(sentences):.2f}")


@phrase.command()
@_model
@_output
@click.argument("files", type=PATH, nargs=-1, required=True)
def tokens(
    folder: Path, pair: str | None, output: Path | None, force: bool, files: tuple[Path, ...]
) -> None:
    """Print text in the target language as the language model sees it, for KenLM or SRILM."""
    model, language = _text_model(folder, pair)
    from dragoman.corpus.monolingual import read_sentences

    lines = read_sentences(files, language)
    _write((" ".join(model.spelt(line)) + "\n" for line in lines), output, force)


def _open(folder: Path, pair: str | None, *kinds: str) -> "Part":
    from dragoman.corpus.reading import parse_directions
    from dragoman.models.trained import read_trained
    from dragoman.statistical.folder import open_part

    model = read_trained(folder)
    wanted = parse_directions(pair) if pair else model.pairs
    if len(wanted) != 1:
        known = " or ".join(f"{source}-{target}" for source, target in model.pairs)
        raise UsageError(f"name one direction with --pair: {known}")
    return open_part(model, *wanted[0], *kinds)


def _text_model(folder: Path, pair: str | None) -> tuple["TextModel", "Language"]:
    need_extra("phrase")
    from dragoman.statistical.folder import LANGUAGE_MODEL_KIND, PHRASE_KIND
    from dragoman.statistical.rescoring import TextModel

    part = _open(folder, pair, PHRASE_KIND, LANGUAGE_MODEL_KIND)
    return TextModel.load(part), part.pair[1]


def _write(lines: Iterable[str], output: Path | None, force: bool) -> None:
    from dragoman.formats.output import opened_output

    if output and output.is_file() and not force:
        raise UsageError(f"{output} exists, and may have been edited: add --force to replace it")
    with opened_output(output) as stream:
        stream.writelines(line.encode() for line in lines)
