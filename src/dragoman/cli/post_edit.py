"""`dragoman post-edit`."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dragoman.cli.messages import say
from dragoman.cli.options import (
    PATH,
    Number,
    config_option,
    glossary_option,
    judge_option,
    read_settings,
)
from dragoman.cli.outputs import check_output
from dragoman.cli.two_files import is_rows, open_both, two_file_options
from dragoman.errors import UnsupportedPairError, UsageError

if TYPE_CHECKING:
    from dragoman.languages import Language
    from dragoman.post_editing.editor import Draft, Edit
    from dragoman.techniques.advice import Adviser

_SETTINGS = ("config", "glossary", "judge", "max_cost")


@click.command("post-edit")
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="SOURCE TRANSLATION | FILE")
@two_file_options
@click.option("--engine", metavar="openai:MODEL", help="The LLM that mends. Default: only mark.")
@click.option("-o", "--output", type=PATH, help="Write the translation's file here, as mended.")
@click.option(
    "--min-confidence",
    type=Number(0, 1),
    help="Mark units from this confidence. Default: one that was measured to be mostly right.",
)
@click.option(
    "--model",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder that `dragoman train techniques` wrote.",
)
@click.option("--max-cost", type=float, metavar="AMOUNT", help="Spend no more than this.")
@glossary_option
@judge_option
@config_option
def post_edit(
    files: tuple[Path, ...],
    engine: str | None,
    output: Path | None,
    min_confidence: float | None,
    model: Path | None,
    **options: Any,
) -> None:
    """Mark the too-literal units of translations and, given an LLM, mend them.

    FILE is JSON Lines with `pair`, `source` and `translation`, or a PO, XLIFF or .xcstrings file,
    or TSV, CSV or TMX of pairs. Prints each segment's `advice`, `status` and `translation`.
    A change is kept only if the judge prefers it, and it breaks no placeholder, number or term.
    """
    from dragoman.corpus.reading import is_corpus
    from dragoman.formats.rows import encode_row
    from dragoman.languages import parse_language
    from dragoman.post_editing.editor import PostEditor
    from dragoman.post_editing.files import file_drafts, row_drafts, write_mended
    from dragoman.techniques.advice import Adviser
    from dragoman.techniques.classifier import Classifier

    settings = read_settings(**{name: options.pop(name) for name in _SETTINGS})
    has_rows = len(files) == 1 and (is_rows(files[0]) or is_corpus(files[0]))
    if len(files) > 2:
        raise click.UsageError("give a document and its translation, or one file that has both")
    if output and (has_rows or not engine):
        raise click.UsageError(
            "-o writes a mended document: it needs --engine, and is not for rows"
        )
    check_output(output, files)
    if output and is_rows(output) and not is_rows(files[-1]):
        raise click.UsageError("-o writes the mended document: its rows go to standard output")
    if has_rows:
        if unused := [name for name in ("format", "encoding", "columns") if options[name]]:
            raise click.UsageError(
                f"--{unused[0]} is for documents: save rows or a table of pairs as UTF-8, "
                "and pick the languages with --from and --to"
            )
        given = (options[side] and parse_language(options[side]) for side in ("source", "target"))
        read = _corpus_drafts if is_corpus(files[0]) else row_drafts
        drafts, target = list(read(files[0], *given)), None
    else:
        source, target = open_both(files[0], files[-1], **options)
        drafts = file_drafts(source, target)
    adviser = Adviser(Classifier(model), min_confidence)
    _check_pairs(drafts, adviser)
    with PostEditor(adviser, settings, engine) as editor:
        edits = editor.edit(drafts)
    if output and target:
        write_mended(target, edits, output)
    sys.stdout.buffer.writelines(encode_row(edit.as_row()) for edit in edits)
    sys.stdout.buffer.flush()
    if _summarise(edits):
        raise click.exceptions.Exit(3)


def _corpus_drafts(
    path: Path, source: "Language | None", target: "Language | None"
) -> Iterator["Draft"]:
    """One for each row, translated or not. Languages not given are the first in the header."""
    from dragoman.corpus.reading import merged, open_corpora
    from dragoman.post_editing.editor import Draft
    from dragoman.segment import Segment

    [corpus] = open_corpora([path])
    codes = {language.code for language in (source, target) if language}
    others = [each for each in corpus.languages if each.code not in codes]
    if len(others) < (source, target).count(None):
        raise UsageError(f"{path} does not have two languages")
    first, second = (language or others.pop(0) for language in (source, target))
    for number, (text, translation) in enumerate(merged([corpus], (first, second)).rows(), 1):
        yield Draft(Segment(text, str(number)), translation, first, second)


def _check_pairs(drafts: list["Draft"], adviser: "Adviser") -> None:
    """Silence would read as praise, so a pair with no advice is an error, or at least a note."""
    from dragoman.techniques.units.finding import pair_name

    pairs = dict.fromkeys((draft.source, draft.target) for draft in drafts)
    causes = []
    for languages in (pair for pair in pairs if adviser.threshold(*pair) is None):
        try:
            adviser.classifier.check_pair(name := pair_name(*languages))
        except UnsupportedPairError as error:
            causes.append(str(error))
        else:
            causes.append(
                f"advice for {name} was not measured to be mostly right: "
                "--min-confidence shows it regardless"
            )
    if causes and len(causes) == len(pairs):
        raise UnsupportedPairError(causes[0])
    for cause in causes:
        say(f"note: {cause}")


def _summarise(edits: list["Edit"]) -> bool:
    """Say how it went, and whether any segment could not be mended."""
    from dragoman.deliberation.costs import money
    from dragoman.post_editing.editor import Outcome
    from dragoman.segment import Usage

    counts = Counter(edit.outcome.value for edit in edits)
    usage = sum((edit.usage for edit in edits), Usage())
    parts = [f"segments: {len(edits):,}", *(f"{name}: {n:,}" for name, n in counts.items())]
    parts += [f"calls: {usage.calls:,}"] * bool(usage.calls)
    say("; ".join(parts + [f"cost: {money(usage.cost)}"] * bool(usage.cost)))
    failures = Counter(edit.reason for edit in edits if edit.outcome is Outcome.FAILED)
    for reason, count in failures.most_common(10):
        say(f"  {count:,} not mended: {reason}")
    return bool(failures)
