"""`dragoman align`: which parts of a translation answer to which parts of its source."""

from pathlib import Path
from typing import Any

import click

from dragoman.cli.options import PATH, Number, config_option, read_settings
from dragoman.cli.outputs import check_output
from dragoman.cli.two_files import is_rows, two_file_options


@click.group()
def align() -> None:
    """Align translations with their sources."""


@align.command()
@click.argument("file", type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--aligner",
    type=click.Choice(["contextual", "statistical"]),
    default="contextual",
    show_default=True,
    help="An encoder's vectors, or IBM models that learn from the rows themselves.",
)
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    multiple=True,
    help="A corpus for the statistical aligner to learn from as well. May be repeated.",
)
def words(file: Path, aligner: str, data: tuple[Path, ...]) -> None:
    """Link the words of each row's source and target.

    FILE is JSON Lines with `pair`, `source` and `target`, whose tokens are split by spaces. Each
    row printed has `links`: pairs of a source and a target index, from 0.
    """
    from dragoman.cli.word_links import print_contextual_links, print_statistical_links

    if aligner == "statistical":
        print_statistical_links(file, data)
    elif data:
        raise click.UsageError("--data is for --aligner statistical")
    else:
        print_contextual_links(file)


@align.command()
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="SOURCE TRANSLATION | ROWS")
@two_file_options
@click.option("-o", "--output", type=PATH, help="The TSV file to write. Default: standard output.")
@click.option("--lines", is_flag=True, help="Each line is one sentence already: cut none.")
@click.option(
    "--min-score",
    type=Number(0, 1),
    help="Leave out pairs that score less. Default: 0.5, and 0.7 for the memory.",
)
@click.option("--quick", is_flag=True, help="Do without the second encoder, for close calls.")
@click.option("--json", "as_json", is_flag=True, help="Print every pair and omission, with scores.")
@click.option("--remember", is_flag=True, help="Add the pairs to the memory, as approved.")
@click.option("--memory", metavar="PATH", help="Add them to this memory, not the project's.")
@config_option
def sentences(
    files: tuple[Path, ...],
    output: Path | None,
    lines: bool,
    quick: bool,
    min_score: float | None,
    as_json: bool,
    remember: bool,
    memory: str | None,
    config: Path | None,
    **reading: Any,
) -> None:
    """Pair the sentences of a document and its translation.

    They may be in any format that Dragoman translates, or in one PO, XLIFF or .xcstrings file. The
    pairs are written as TSV with a header of languages, which `dragoman train` reads, or go into
    the memory.

    ROWS is JSON Lines whose `source` and `target` are lists of sentences. Each row printed has
    `alignment`: pairs of lists of indices, from 0, with an empty list for an omission.
    """
    from dragoman.alignment.sentences import SentenceAligner
    from dragoman.cli import sentence_pairs
    from dragoman.cli.two_files import open_both
    from dragoman.corpus.documents import pair_documents
    from dragoman.memory.location import memory_path

    aligner = SentenceAligner(second=None) if quick else SentenceAligner()
    remember = remember or bool(memory)
    if len(files) == 1 and is_rows(files[0]):
        if output or remember:
            raise click.UsageError("-o and the memory are for two documents, not for rows")
        sentence_pairs.print_beads(files[0], aligner)
        return
    if len(files) > 2:
        raise click.UsageError("give a document and its translation, or one .jsonl file of rows")
    if as_json and output:
        raise click.UsageError("--json prints to standard output, so it does not go with -o")
    check_output(output, files, (".tsv", ".tab", ".txt"))
    into = memory_path(read_settings(config, memory=memory)) if remember else None
    source, target = open_both(files[0], files[-1], **reading)
    pairs = pair_documents(source, target, aligner, lines)
    languages = source.language, target.language
    if as_json:
        sentence_pairs.print_pairs(pairs)
    elif output or not into:
        sentence_pairs.write_pairs(
            pairs, languages, output, 0.5 if min_score is None else min_score
        )
    if into:
        sentence_pairs.remember_pairs(pairs, languages, into, min_score)
