"""`dragoman study`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dragoman.cli.evaluate import (
    check_page,
    read_systems,
    report_options,
    show,
    study_findings,
    text_options,
)
from dragoman.cli.messages import say
from dragoman.cli.options import PATH, Number
from dragoman.cli.outputs import check_output, check_replaceable
from dragoman.cli.serve import address_options, take_access
from dragoman.studies.study import Kind

if TYPE_CHECKING:
    from dragoman.studies.making import Material

study_argument = click.argument("path", metavar="STUDY", type=PATH)


@click.group()
def study() -> None:
    """Have people rate translations, blind."""


@study.command()
@click.argument("files", metavar="[HYPOTHESES]...", nargs=-1, type=PATH)
@click.option("-o", "--output", required=True, type=PATH, help="The study's file.")
@click.option(
    "--kind",
    type=click.Choice([kind.value for kind in Kind], case_sensitive=False),
    default=Kind.DIRECT.value,
    show_default=True,
    help="What raters do.",
)
@click.option("--report", type=PATH, help="Rate a run's candidates, in place of HYPOTHESES.")
@text_options
@click.option("--ref", "reference", type=PATH, help="A reference, to show beside the source.")
@click.option("--questions", type=PATH, help="A table with line, question, answer, wrong1...")
@click.option(
    "--segments",
    "count",
    type=click.IntRange(1, 10_000),
    default=100,
    show_default=True,
    help="How many to draw at random.",
)
@click.option(
    "--repeats",
    type=Number(0, 1),
    default=0.1,
    show_default=True,
    help="The share of tasks that come twice, to measure a rater's consistency.",
)
@click.option("--title", default="", help="What raters see at the top.")
@click.option("--seed", help="Gives the same segments and orders again. Default: a secret one.")
def create(files: tuple[Path, ...], output: Path, kind: str, **options: Any) -> None:
    """Make a study from systems' files, or from a report.

    Each of HYPOTHESES is one system's output, with a line for each line of --src.
    """
    from dragoman.studies.making import make_study
    from dragoman.studies.questions import read_questions
    from dragoman.studies.store import create_store
    from dragoman.studies.tasks import plan_tasks

    material = _material(files, options)
    asked = options["questions"]
    made = make_study(
        material,
        Kind(kind),
        questions=asked and read_questions(asked, material.target, options["encoding"]),
        **{name: options[name] for name in ("title", "count", "repeats", "seed")},
    )
    create_store(output, made)
    say(
        f"wrote {output}: {len(made.items):,} of {len(material.items):,} segments, "
        f"{len(plan_tasks(made, 0)):,} tasks a rater; systems: {', '.join(made.systems)}"
    )
    say(f"next: dragoman study serve {output}")


@study.command("serve")
@study_argument
@address_options
def serve_study(path: Path, **options: Any) -> None:
    """Open a study to raters, in their browsers."""
    from dragoman.server.running import serve
    from dragoman.server.studies_api import studies_api
    from dragoman.settings import Settings
    from dragoman.studies.store import Store

    parts = {"rate": studies_api(Store(path))}
    serve(Settings(), take_access(options), parts=parts, translating=False)


@study.command()
@study_argument
@report_options
def results(path: Path, as_json: bool, html: Path | None) -> None:
    """Show the means, the t-tests and the raters' agreement."""
    check_page(html, [path])
    show(study_findings(path), as_json, html)


@study.command()
@study_argument
@click.option("-o", "--output", type=PATH, help="Default: standard output.")
def export(path: Path, output: Path | None) -> None:
    """Write the ratings as `dragoman calibrate` reads them.

    If the output's name ends in .csv, it is a table of each rater's ratings instead.
    """
    from dragoman.formats.output import opened_output
    from dragoman.formats.rows import encode_row
    from dragoman.studies.export import rated_rows
    from dragoman.studies.ratings import observe
    from dragoman.studies.store import Store
    from dragoman.studies.table import as_csv

    check_output(output, [path])
    if output and output.suffix.lower() not in (".jsonl", ".json", ".csv", ".gz"):
        check_replaceable(output, b'{"pair"', "-o")
    store = Store(path)
    if not (responses := store.responses()):
        raise click.UsageError(f"{path} has no ratings yet")
    if output and output.name.lower().endswith((".csv", ".csv.gz")):
        data = as_csv(observe(store.study, responses).ratings, store.study.items)
    else:
        rows = list(rated_rows(store.study, responses))
        data = b"".join(map(encode_row, rows))
        usable = sum(len(row["human"]) > 1 for row in rows)
        say(f"segments rated: {len(rows):,}; with two ratings for calibrate to compare: {usable:,}")
    with opened_output(output) as stream:
        stream.write(data)
    if output:
        say(f"wrote {output}")


def _material(files: tuple[Path, ...], options: dict[str, Any]) -> "Material":
    from dragoman.languages import parse_language
    from dragoman.studies.making import from_report, from_texts

    if bool(files) == bool(options["report"]):
        raise click.UsageError("give either systems' files with --src and --to, or --report")
    if files:
        references = [options["reference"]] if options["reference"] else []
        return from_texts(read_systems(files, options | {"references": references}))
    if options["sources"] or options["reference"] or options["names"]:
        raise click.UsageError("--src, --ref and --names are for systems' files, not for --report")
    source, target = (options[s] and parse_language(options[s]) for s in ("source", "target"))
    return from_report(options["report"], source, target)
