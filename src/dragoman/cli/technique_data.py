"""`dragoman techniques annotate` and `literalise`: training rows for the technique models."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dragoman.cli.messages import say
from dragoman.cli.options import PATH, config_option, read_settings
from dragoman.cli.outputs import check_output
from dragoman.errors import UsageError, need_extra

if TYPE_CHECKING:
    from dragoman.corpus.techniques.literalising import Good

_ROW_SUFFIXES = (".jsonl", ".ndjson", ".json", ".txt")
_output_option = click.option(
    "-o", "--output", type=PATH, help="JSON Lines, or .gz. Default: standard output."
)


@click.command()
@click.argument("corpus", nargs=-1, required=True, type=PATH)
@_output_option
@click.option("--wordnet", type=PATH, help="WordNet's folder. Default: the system's, or NLTK's.")
@click.option("--llm", metavar="openai:MODEL", help="Ask this model about the doubtful units.")
@click.option(
    "--max-calls",
    type=click.IntRange(0),
    default=1000,
    show_default=True,
    help="The most units to ask it about.",
)
@config_option
def annotate(
    corpus: tuple[Path, ...],
    output: Path | None,
    wordnet: Path | None,
    llm: str | None,
    max_calls: int,
    config: Path | None,
) -> None:
    """Label the units of English and Chinese text with techniques, by rule.

    CORPUS is TSV with a header of languages, paired files, or TMX. The rows that it prints are
    model-labelled, and `dragoman train techniques` reads them.
    """
    need_extra("labels")
    from contextlib import ExitStack, closing

    from dragoman.alignment.contextual import ContextualAligner
    from dragoman.corpus.reading import read_pairs
    from dragoman.corpus.techniques.dictionary import Dictionary
    from dragoman.corpus.techniques.labelling import CHINESE, label_corpus
    from dragoman.corpus.techniques.meaning import Meanings
    from dragoman.corpus.techniques.second_opinion import SecondOpinion
    from dragoman.corpus.techniques.wordnet import WordNet
    from dragoman.languages import ENGLISH

    check_output(output, corpus, _ROW_SUFFIXES)
    # A fault in the last line should not wait for all the others to be aligned.
    say(f"pairs to align: {sum(1 for _ in read_pairs(corpus, ENGLISH, CHINESE)):,}")
    with ExitStack() as stack:
        opinion = None
        if llm:
            options = read_settings(config).engine.get("openai", {})
            opinion = stack.enter_context(closing(SecondOpinion(llm, options, max_calls)))
        meanings = Meanings(WordNet(wordnet), Dictionary())
        pairs = read_pairs(corpus, ENGLISH, CHINESE)
        _write(label_corpus(pairs, meanings, ContextualAligner(), opinion), output)
    if opinion:
        used = opinion.usage
        say(f"{llm}: {used.calls:,} calls, {used.input_tokens + used.output_tokens:,} tokens")


@click.command()
@click.argument("rows", type=PATH)
@_output_option
@click.option(
    "--renderings",
    type=PATH,
    multiple=True,
    help="More labelled rows to take literal renderings from, such as the training rows.",
)
@click.option("--most-each", type=click.IntRange(1), help="The most bad rows for one technique.")
@click.option("--seed", type=int, default=0, show_default=True)
def literalise(
    rows: Path, output: Path | None, renderings: tuple[Path, ...], most_each: int | None, seed: int
) -> None:
    """Make bad translations, by putting literal words in the place of a non-literal unit.

    ROWS is labelled units of good translations, in any pair of languages. Each row printed is
    `bad`, with the technique that would mend it, or a `control`: a literal unit replaced alike.
    """
    from dragoman.corpus.techniques.literalising import literalised

    check_output(output, (rows, *renderings), _ROW_SUFFIXES)
    known = [good for path in renderings for good in _good_rows(path)]
    _write(literalised(_good_rows(rows), known, most_each, seed), output)


COMMANDS = [annotate, literalise]


def _good_rows(path: Path) -> list["Good"]:
    from dragoman.corpus.techniques.literalising import Good
    from dragoman.formats.rows import read_rows
    from dragoman.training.techniques.examples import read_example

    rows = []
    for row in read_rows(path):
        example, added = read_example(row), row.fields.get("added_span") or []
        if not isinstance(added, list) or any(j not in example.unit.target_span for j in added):
            raise row.error("'added_span' must list some of the indices in 'target_span'")
        if not example.replaced:
            more = str(row.fields.get("feature", "")), tuple(added), example.document or ""
            rows.append(Good(example.unit, example.technique, *more))
    if not rows:
        raise UsageError(f"{path} has no rows of good translations")
    return rows


def _write(rows: Iterable[dict[str, Any]], output: Path | None) -> None:
    from dragoman.formats.output import opened_output
    from dragoman.formats.rows import encode_row

    counts: Counter[str] = Counter()
    with opened_output(output) as stream:
        for row in rows:
            stream.write(encode_row(row))
            counts["control" if "control" in row else row["technique"]] += 1
    listed = ", ".join(f"{name} {count:,}" for name, count in counts.most_common())
    say(f"rows written: {counts.total():,}" + f" ({listed})" * bool(counts))
