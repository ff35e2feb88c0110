"""`dragoman translate`."""

import gc
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dragoman.cli.messages import progress_bar, say
from dragoman.cli.options import named_files, read_settings, run_options, take_file_options

if TYPE_CHECKING:
    from dragoman.settings import FileSet, Settings

EXIT_STATUS = (
    "Exit status: 0 done; 1 failed; 2 wrong usage or unreadable input; "
    "3 written, but some segments could not be translated."
)
RUN_FLAGS = ("report", "force", "retranslate", "estimate", "ray")


@click.command(epilog=EXIT_STATUS)
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@run_options
@click.option("--in-place", is_flag=True, help="Fill in PO, XLIFF and .xcstrings files themselves.")
def translate(inputs: tuple[str, ...], in_place: bool, **options: Any) -> int:
    """Translate files and folders, or standard input.

    With -o, dragoman.lock records what was written, so that the next run translates only what
    has changed and keeps people's edits.
    """
    flags = {name: options.pop(name) for name in RUN_FLAGS}
    given = take_file_options(options)
    if in_place and (given["output"] or not inputs):
        raise click.UsageError("--in-place needs an INPUT, and no -o")
    given["output"] = "" if in_place else given["output"] or "-"
    return run(named_files(inputs or ["-"], given), read_settings(**options), Path(), flags)


def run(files: Sequence["FileSet"], settings: "Settings", base: Path, flags: dict[str, Any]) -> int:
    # More than the objects of all the segments in hand, which the collector would otherwise walk
    # again and again for a tenth of the run. The low numbers keep any real garbage bounded.
    gc.set_threshold(400_000, 1, 1)
    from dragoman.runs.files import translate_files
    from dragoman.runs.session import Options

    # A bar would garble text that goes to the same terminal.
    wants_bar = all(each.output != "-" for each in files) or not sys.stdout.isatty()
    with progress_bar(wants_bar) as bar:
        summary = translate_files(files, settings, Options(base, **flags), progress=bar)
    for line in summary.estimate or ():
        click.echo(line)
    for line in summary.lines():
        say(line)
    return summary.exit_status
