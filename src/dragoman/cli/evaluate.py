"""`dragoman evaluate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dragoman.cli.messages import printable, say
from dragoman.cli.options import PATH, combined, source_option
from dragoman.cli.outputs import check_output, check_replaceable

if TYPE_CHECKING:
    from dragoman.evaluation.report.sections import Section
    from dragoman.evaluation.texts import Texts

Found = tuple[dict[str, Any], list["Section"]]

text_options = combined(
    click.option("--src", "sources", type=PATH, help="The source, a line for each segment."),
    click.option("--to", "target", metavar="LANG", help="The language of the translations."),
    source_option,
    click.option("--names", metavar="A,B", help="The systems' names. Default: their files'."),
    click.option("--encoding", metavar="NAME", help="The files' encoding, if it cannot be told."),
)
report_options = combined(
    click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the tables."),
    click.option("--html", type=PATH, help="Also write one HTML file, with plots."),
)


@click.command()
@click.argument("files", metavar="HYPOTHESES...", nargs=-1, type=PATH)
@click.option(
    "--ref", "references", multiple=True, type=PATH, help="A reference. Repeat it for several."
)
@text_options
@click.option(
    "--metrics",
    metavar="A,B",
    help="bleu, chrf, ter, estimator, comet[:MODEL], bleurt[:MODEL], metricx[:MODEL]. "
    "Default: the first three, or the estimator where there is no reference.",
)
@click.option("--lowercase", is_flag=True, help="Ignore letter case in BLEU and chrF, as TER does.")
@click.option(
    "--tokenize",
    "tokeniser",
    type=click.Choice(["13a", "intl", "zh", "char", "none", "ja-mecab", "ko-mecab"], False),
    help="BLEU's tokeniser. Default: the one that suits --to.",
)
@click.option(
    "--test",
    type=click.Choice(["randomisation", "bootstrap"], case_sensitive=False),
    default="randomisation",
    show_default=True,
    help="The paired test of significance.",
)
@click.option(
    "--examples",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    help="How many of the segments where systems differ most to give.",
)
@click.option(
    "--contrastive",
    type=PATH,
    help="JSON Lines with pair, source, correct and wrong. HYPOTHESES translate its sources; "
    "with none, the estimator or --metrics is tested.",
)
@click.option(
    "--study",
    "studies",
    multiple=True,
    type=PATH,
    help="People's ratings: a study's file, or a table with rater, item, system and score.",
)
@report_options
def evaluate(
    files: tuple[Path, ...],
    contrastive: Path | None,
    studies: tuple[Path, ...],
    as_json: bool,
    html: Path | None,
    **options: Any,
) -> None:
    """Score systems' translations, and compare them.

    Each of HYPOTHESES is one system's output, with a line for each segment; - is standard input.
    The first is the baseline.
    """
    if not files and (options["references"] or options["sources"] or not (contrastive or studies)):
        raise click.UsageError("give the files to score: HYPOTHESES... --ref FILE --to LANG")
    check_page(html, [*files, *options["references"], options["sources"], contrastive, *studies])
    rated = [study_findings(path, options["encoding"]) for path in studies]
    data: dict[str, Any] = {}
    sections: list[Section] = []
    if contrastive:
        data, sections = _contrastive(contrastive, files, options)
    elif files:
        data, sections = _compared(read_systems(files, options), options)
    if rated:
        data["studies"] = [each for each, _ in rated]
    show((data, [*sections, *(section for _, each in rated for section in each)]), as_json, html)


def read_systems(files: Sequence[Path], options: dict[str, Any]) -> "Texts":
    from dragoman.evaluation.texts import read_texts
    from dragoman.languages import parse_language

    if not options["target"]:
        raise click.UsageError("give the language of the translations with --to")
    return read_texts(
        files,
        parse_language(options["target"]),
        options["references"],
        options["sources"],
        parse_language(options["source"]) if options["source"] else None,
        _listed(options["names"]),
        options["encoding"],
    )


def study_findings(path: Path, encoding: str | None = None) -> Found:
    from dragoman.studies.report import study_report

    report = study_report(path, encoding)
    return report.data(), list(report.sections())


def check_page(html: Path | None, inputs: Sequence[Path | None]) -> None:
    check_output(html, inputs)
    if html and html.suffix.lower() not in (".html", ".htm"):
        check_replaceable(html, b"<!doctype html>", "--html")


def show(found: Found, as_json: bool, html: Path | None) -> None:
    from dragoman.evaluation.report import data, terminal

    if as_json:
        click.echo(data.as_json(found[0]))
    else:
        lines = map(printable, terminal.as_lines(found[1]))
        click.echo("\n".join(lines).encode(errors="replace"))
    if html:
        from dragoman.evaluation.report.page import as_html
        from dragoman.formats.output import written_whole

        with written_whole(html) as stream:
            stream.write(as_html("Evaluation", found[1]).encode(errors="replace"))
        say(f"wrote {html}")


def _compared(texts: "Texts", options: dict[str, Any]) -> Found:
    from dragoman.evaluation.comparison import Options, compare
    from dragoman.evaluation.report.data import comparison_data
    from dragoman.evaluation.report.systems import comparison_sections

    given = {name: options[name] for name in ("lowercase", "tokeniser", "test", "examples")}
    comparison = compare(texts, Options(_listed(options["metrics"]), **given))
    return comparison_data(comparison), list(comparison_sections(comparison))


def _contrastive(path: Path, files: Sequence[Path], options: dict[str, Any]) -> Found:
    from dragoman.evaluation.comparison import metric_names
    from dragoman.evaluation.contrastive import read_contrasts
    from dragoman.evaluation.report.systems import contrastive_section

    contrasts = read_contrasts(path)
    data: dict[str, Any] = {}
    sections: list[Section] = []
    if files:
        texts = read_systems(files, options | {"target": options["target"] or contrasts.target.tag})
        texts = contrasts.completed(texts)
        data, sections = _compared(texts, options)
        accuracies = contrasts.of_systems(texts)
    else:
        accuracies = contrasts.of_scorers(metric_names(_listed(options["metrics"])))
    section = contrastive_section(accuracies, judged=not files)
    return data | {"contrastive": accuracies}, [section, *sections]


def _listed(text: str | None) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, (text or "").split(","))))
