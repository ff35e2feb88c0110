"""`dragoman explain`."""

from pathlib import Path
from typing import Any

import click

from dragoman.cli.options import PATH, read_settings, translation_options
from dragoman.errors import UsageError


@click.command()
@click.argument("text", required=False)
@translation_options
@click.option("--report", type=PATH, help="Explain a row of this report, and translate nothing.")
@click.option(
    "--id", "segment_id", metavar="ID", help="Which row. Default: the one with the most candidates."
)
@click.option("--file", metavar="NAME", help="Which file's row, if the report covers several.")
@click.option("--plot", type=PATH, help="Also draw the drift, as PNG, SVG or PDF.")
def explain(
    text: str | None,
    report: Path | None,
    segment_id: str | None,
    file: str | None,
    plot: Path | None,
    **options: Any,
) -> None:
    """Show how one segment was decided.

    Translates TEXT, by the ddm policy unless an effort or a policy is set, or reads a row of a
    report. Shows the candidates with their scores and evidence, why it stopped, and the drift
    between its boundaries. For a phrase-based engine, also its phrases and each feature's score.
    """
    from dragoman.cli.drift_plot import plot_format, save_drift_plot
    from dragoman.cli.explanation import show_explanation

    if (text is None) == (report is None):
        raise UsageError("give either a text to translate, or --report")
    if plot:
        plot_format(plot)
    if report:
        row = _find_row(report, segment_id, file, options["targets"])
    else:
        row = _translate(text or "", options)
    try:
        show_explanation(row)
        if plot:
            save_drift_plot(row, plot)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise UsageError(f"{report}: this is not a row of a Dragoman report") from error


def _translate(text: str, options: dict[str, Any]) -> dict[str, Any]:
    from dragoman.runs.report import report_row
    from dragoman.translator import Translator

    settings = read_settings(**options)
    policy = None if options["effort"] or settings.policy else "ddm"
    with Translator(settings=settings, policy=policy) as translator:
        return report_row(translator.translate(text)[0], file="")


def _find_row(
    report: Path, segment_id: str | None, file: str | None, targets: tuple[str, ...]
) -> dict[str, Any]:
    from dragoman.formats.rows import read_rows
    from dragoman.languages import parse_language

    wanted = {
        "id": segment_id,
        "file": file and Path(file).as_posix(),
        "target": parse_language(targets[0]).tag if targets else None,
    }
    rows = (
        row.fields
        for row in read_rows(report)
        if all(value in (None, row.fields.get(key)) for key, value in wanted.items())
    )
    found = max(rows, key=_rounds, default=None)
    if found is None:
        raise UsageError(f"{report} has no such row")
    return found


def _rounds(row: dict[str, Any]) -> int:
    return len(drift) if isinstance(drift := row.get("drift"), list) else 0
