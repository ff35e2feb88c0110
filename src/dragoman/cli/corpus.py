"""`dragoman corpus`: prepare parallel text for training."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dragoman.cli.messages import say
from dragoman.cli.options import PATH, combined, language_names, read_settings, translation_options
from dragoman.cli.outputs import check_output
from dragoman.errors import UsageError

if TYPE_CHECKING:
    from dragoman.corpus.reading import Corpus

_corpus_options = combined(
    click.argument("files", type=PATH, nargs=-1, required=True),
    click.option(
        "--languages", metavar="en,de", help="The columns to take, in order. Default: all."
    ),
)


def _named_as_tsv(_context: Any, _option: Any, path: Path | None) -> Path | None:
    if path and path.name.lower().removesuffix(".gz").endswith((".csv", ".tmx", ".xlsx")):
        raise UsageError(f"{path}: the result is TSV, so end its name with .tsv")
    return path


_output_option = click.option(
    "-o",
    "--output",
    type=PATH,
    callback=_named_as_tsv,
    help="A .tsv or .tsv.gz file. Default: standard output.",
)


@click.group()
def corpus() -> None:
    """Clean, split and enlarge parallel text.

    FILES are TSV or CSV with a header of languages, TMX, or paired files such as train.en and
    train.de. Any may be gzipped. The result is TSV.
    """


@corpus.command()
@_corpus_options
@_output_option
@click.option(
    "--dropped",
    type=PATH,
    callback=_named_as_tsv,
    help="Write the dropped rows here, each with its reason.",
)
@click.option("--keep", metavar="REASON", multiple=True, help="Do not drop rows for this reason.")
@click.option("--max-length", type=click.IntRange(min=1), help="In characters. Default: 1000.")
def clean(
    files: tuple[Path, ...],
    languages: str | None,
    output: Path | None,
    dropped: Path | None,
    keep: tuple[str, ...],
    max_length: int | None,
) -> None:
    """Normalise, and drop duplicates, wrong languages and misaligned pairs."""
    from dragoman.corpus import cleaning
    from dragoman.corpus.writing import corpus_writer
    from dragoman.formats.text import read_lines
    from dragoman.settings import suggestion

    kept = [reason.strip() for reasons in keep for reason in reasons.lower().split(",")]
    for reason in set(kept).difference(cleaning.Reason):
        raise UsageError(
            f"unknown reason {reason!r}{suggestion(reason, map(str, cleaning.Reason))}"
        )
    source = _open(files, languages, output, dropped)
    # Taken for a flag, --dropped would swallow the first input.
    old_header = next(read_lines(dropped, None), "") if dropped and dropped.is_file() else ""
    if old_header and not old_header.endswith("\treason"):
        raise UsageError(f"--dropped would overwrite {dropped}, which it did not write")
    counts: Counter[str | None] = Counter()
    with ExitStack() as stack:
        write = stack.enter_context(corpus_writer(output, source.languages))
        header = (*source.languages, "reason")
        drop = stack.enter_context(corpus_writer(dropped, header)) if dropped else None
        for row, fault in cleaning.clean(source, kept, max_length or cleaning.MOST_CHARACTERS):
            counts[fault] += 1
            if fault is None:
                write(row)
            elif drop:
                drop((*row, fault))
    say(f"{counts.total():>11,} read")
    for fault in cleaning.Reason:
        say(f"{counts[fault]:>11,} {fault}")
    say(f"{counts[None]:>11,} kept")


@corpus.command()
@_corpus_options
@click.option("-o", "--output", type=PATH, required=True, help="The folder for the three files.")
@click.option("--ratio", default="7:2:1", show_default=True, help="Train to dev to test.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Another gives another split.")
@click.option("--force", is_flag=True, help="Replace those files if the folder has them.")
def split(
    files: tuple[Path, ...], languages: str | None, output: Path, ratio: str, seed: int, force: bool
) -> None:
    """Write train.tsv, dev.tsv and test.tsv, with no sentence in two of them."""
    from dragoman.corpus.splitting import PARTS, assign_parts
    from dragoman.corpus.writing import corpus_writer

    shares = _shares(ratio)
    paths = [output / f"{name}.tsv" for name in PARTS]
    source = _open(files, languages, *paths)
    if output.is_file():
        raise UsageError(f"{output} is a file: give -o a folder")
    if not force and (taken := next(filter(Path.exists, paths), None)):
        raise UsageError(f"{taken} exists: give --force to replace it, or name another folder")
    parts = assign_parts(source, shares, seed)
    with ExitStack() as stack:
        writers = [stack.enter_context(corpus_writer(path, source.languages)) for path in paths]
        for row, part in zip(source.rows(), parts, strict=True):
            writers[part](row)
    for part, path in enumerate(paths):
        say(f"{(parts == part).sum():>11,} {path}")


@corpus.command()
@_corpus_options
@click.option("-o", "--output", type=PATH, required=True, help="The model's file.")
@click.option("--kind", type=click.Choice(["unigram", "bpe", "char"]), default="unigram")
@click.option("--size", type=click.IntRange(8, 1_000_000), default=8000, help="The most pieces.")
def pieces(
    files: tuple[Path, ...], languages: str | None, output: Path, kind: Any, size: int
) -> None:
    """Learn a SentencePiece model for all the languages together."""
    from dragoman.corpus.pieces import load_pieces, train_pieces
    from dragoman.formats.output import written_whole

    rows = _open(files, languages, output).rows()
    with written_whole(output) as stream:
        texts = (text for row in rows for text in row if text)
        # SentencePiece's usual folding cannot be undone: it turns Chinese commas into ASCII ones.
        stream.write(train_pieces(texts, kind, size, normalization_rule_name="identity"))
    say(f"{len(load_pieces(output)):,} pieces")


@corpus.command()
@_corpus_options
@_output_option
@click.option("--model", type=PATH, required=True, help="What `corpus pieces` wrote.")
@click.option("--undo", is_flag=True, help="Join pieces into text again.")
def encode(
    files: tuple[Path, ...], languages: str | None, output: Path | None, model: Path, undo: bool
) -> None:
    """Split text into pieces, with spaces between them."""
    from dragoman.corpus.pieces import load_pieces

    known = load_pieces(model)

    def convert(text: str) -> str:
        if undo:
            return str(known.decode([piece for piece in text.split(" ") if piece]))
        return " ".join(known.encode_as_pieces(text))

    _rewrite(_open(files, languages, output), output, lambda row: tuple(map(convert, row)))


@corpus.command()
@_corpus_options
@_output_option
def generalise(files: tuple[Path, ...], languages: str | None, output: Path | None) -> None:
    """Put masks in the place of the numbers, dates, names and URLs that both sides have.

    The first language is the source.
    """
    from dragoman.corpus import generalising

    source = _open(files, languages, output)
    if len(source.languages) != 2:
        raise UsageError("name the source and the target, as in --languages zh,en")
    first, second = source.languages
    _rewrite(source, output, lambda row: generalising.generalise(row[0], row[1], first, second))


@corpus.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_output_option
@click.option("--keep-doubtful", is_flag=True, help="Keep the rows that need review too.")
@translation_options
def back_translate(file: Path, output: Path | None, keep_doubtful: bool, **options: Any) -> int:
    """Make pairs from a file of sentences in the language that a model is to write.

    For a model from English to German, give German text and --to en. Of a table or TMX file,
    the --from language is taken.
    """
    from itertools import islice

    from dragoman.corpus import back_translating
    from dragoman.corpus.monolingual import read_sentences
    from dragoman.corpus.reading import is_corpus
    from dragoman.corpus.writing import corpus_writer
    from dragoman.decision import Status
    from dragoman.detection import detect_language
    from dragoman.formats.text import read_lines
    from dragoman.translator import Translator

    check_output(output, [file])
    counts: Counter[str] = Counter()
    with Translator(settings=read_settings(**options)) as translator:
        if len(translator.targets) > 1:
            raise UsageError("give one language with --to")
        given = translator.source
        if is_corpus(file) and not given:
            raise UsageError(f"name the column of {file} to translate, with --from")
        language = given or detect_language("\n".join(islice(read_lines(file, None), 200)))
        decisions = back_translating.back_translate(
            translator, lambda: read_sentences([file], language), language
        )
        with corpus_writer(output, (translator.targets[0], language)) as write:
            for decision in decisions:
                if decision.status is Status.UNTRANSLATED:
                    counts["untranslated"] += 1
                    say(f"untranslated: {decision.source[:60]} ({'; '.join(decision.reasons)})")
                elif decision.needs_review and not keep_doubtful:
                    counts["doubtful"] += 1
                else:
                    counts["kept"] += 1
                    write((decision.translation, decision.source))
    for name in ("untranslated", "doubtful", "kept"):
        say(f"{counts[name]:>11,} {name}")
    return 3 if counts["untranslated"] else 0


def _open(files: tuple[Path, ...], languages: str | None, *outputs: Path | None) -> "Corpus":
    from dragoman.corpus.reading import merged, open_corpora
    from dragoman.languages import parse_language

    named = [path for path in outputs if path]
    for path in named:
        check_output(path, files)
    if len({path.resolve() for path in named}) < len(named):
        raise UsageError(f"{named[-1]} would be overwritten: give each output its own name")
    wanted = (
        list(dict.fromkeys(map(parse_language, language_names(languages)))) if languages else None
    )
    return merged(open_corpora(files), wanted)


def _rewrite(
    source: "Corpus", output: Path | None, change: Callable[[tuple[str, ...]], tuple[str, ...]]
) -> None:
    from dragoman.corpus.writing import write_corpus

    say(f"{write_corpus(output, source.languages, map(change, source.rows())):,} rows")


def _shares(ratio: str) -> list[float]:
    try:
        shares = [float(share) for share in ratio.split(":")]
    except ValueError:
        shares = []
    if len(shares) != 3 or not shares[0] or not all(0 <= share < 1e12 for share in shares):
        raise UsageError(f"the ratio must be three numbers, such as 7:2:1, not {ratio!r}")
    return shares
