"""`dragoman review`."""

from contextlib import chdir
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dragoman.cli.messages import say
from dragoman.cli.options import (
    PATH,
    config_option,
    glossary_option,
    read_settings,
    take_file_options,
    targets_option,
)
from dragoman.cli.outputs import check_replaceable
from dragoman.cli.serve import address_options, take_access

if TYPE_CHECKING:
    from dragoman.review.desk import Desk
    from dragoman.server.access import Access
    from dragoman.settings import Settings

_MOST_LISTED = 20


@click.command(
    epilog="Exit status: 0 done; 1 failed; 2 wrong usage or unreadable input; "
    "3 some edits were held back or not taken, and are listed."
)
@click.argument("reports", metavar="[REPORT]...", nargs=-1, type=PATH)
@click.option(
    "--checkout",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The project's folder. Default: the one you are in.",
)
@click.option("--export", type=PATH, help="Write what is not approved to an .xlsx or .xlf file.")
@click.option("--flagged", is_flag=True, help="With --export: only what needs review.")
@click.option(
    "--import", "returned", type=PATH, multiple=True, help="Take back a file that was exported."
)
@click.option("--reviewer", metavar="NAME", help="With --import: whose work it is.")
@click.option(
    "--force", is_flag=True, help="Let --import replace newer edits, and --export a file."
)
@click.option("--choices", type=PATH, help="Write reviewers' choices, for `dragoman calibrate`.")
@targets_option
@click.option("-o", "--output", metavar="PATH", help="The run's output, if it left no lock.")
@click.option("--columns", metavar="A,B", help="As the run was given it, where no report says.")
@click.option("--format", metavar="NAME", help="Likewise.")
@click.option("--encoding", metavar="NAME", help="Likewise.")
@glossary_option
@click.option("--memory", metavar="PATH", help="The memory that edits go into.")
@click.option("--no-memory", is_flag=True, help="Write edits to the outputs only.")
@config_option
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@address_options
def review(
    reports: tuple[Path, ...],
    checkout: Path | None,
    export: Path | None,
    flagged: bool,
    returned: tuple[Path, ...],
    reviewer: str | None,
    force: bool,
    choices: Path | None,
    no_browser: bool,
    **options: Any,
) -> int:
    """Review translations in a browser, a spreadsheet or a translator's tool.

    Edits go into the output files, dragoman.lock and the memory. A REPORT, from `--report` on any
    machine, adds each segment's candidates and score. With none, every output is opened.
    """
    from dragoman.languages import parse_language
    from dragoman.review.desk import Desk
    from dragoman.review.exchange.sending import check_sendable

    if (flagged and not export) or (reviewer and not returned):
        raise click.UsageError("--flagged goes with --export, and --reviewer with --import")
    if export:
        check_sendable(export)
        if export.exists() and not force:
            raise click.UsageError(f"{export} exists, and may hold someone's work: give --force")
    if choices and choices.resolve() in {path.resolve() for path in (*reports, *returned)}:
        raise click.UsageError(f"{choices} is an input, and would be overwritten")
    if choices:
        check_replaceable(choices, b'{"pair"', "--choices")
    access, given = take_access(options), take_file_options(options)
    config = options.pop("config")
    config = config and config.absolute()
    with chdir(checkout or Path()):
        settings = read_settings(config, **options)
    targets = list(map(parse_language, settings.targets if options["targets"] else ()))
    with Desk(settings, reports, checkout=checkout, targets=targets, given=given) as desk:
        _note_absent_files(desk)
        status = _take_back(desk, returned, reviewer, force) if returned else 0
        if export:
            _export(desk, export, flagged)
        if choices:
            _write_choices(desk, choices)
        if not (returned or export or choices):
            _serve(desk, settings, access, no_browser)
        return _note_unwritten(desk) or status


def _serve(desk: "Desk", settings: "Settings", access: "Access", no_browser: bool) -> None:
    from dragoman.server import running
    from dragoman.server.review_api import review_api

    say(_progress(desk))
    desk.delivery.start()
    parts = {"review": review_api(desk)}
    running.serve(settings, access, parts, on_ready=None if no_browser else _open_browser)
    desk.delivery.close()
    say(_progress(desk))


def _open_browser(url: str) -> None:
    import os
    import sys
    import threading
    import webbrowser

    # With no screen, it would be a text browser, which takes over the terminal.
    has_screen = sys.platform != "linux" or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")
    if has_screen and sys.stderr.isatty():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def _progress(desk: "Desk") -> str:
    from dragoman.runs.summary import counted

    with desk.ledger.reading() as board:
        counts = board.counts()
    kinds = ", ".join(f"{count:,} {state}" for state, count in counts.items() if count)
    return f"{counted(sum(counts.values()), 'segment')}: {kinds or 'nothing to review'}"


def _export(desk: "Desk", path: Path, flagged: bool) -> None:
    from dragoman.formats.output import written_whole
    from dragoman.review.board import Search
    from dragoman.review.exchange.sending import send
    from dragoman.review.items import STATES
    from dragoman.runs.summary import counted

    states = STATES[: STATES.index("unreviewed" if flagged else "approved")]
    with written_whole(path) as stream:
        count = send(desk, Search(states), path, stream)
    say(f"wrote {counted(count, 'segment')} to {path}")


def _take_back(desk: "Desk", paths: tuple[Path, ...], reviewer: str | None, force: bool) -> int:
    from dragoman.review.edits import Stage
    from dragoman.review.exchange.taking import read_returned, take
    from dragoman.runs.sources import naming_errors, read_whole

    files = []
    for path in paths:
        with naming_errors(path):
            data = read_whole(path)
        files.append((path, read_returned(data, str(path))))
    status = 0
    for path, rows in files:
        taken = take(desk, rows, reviewer or path.name, force)
        desk.delivery.deliver()
        with desk.ledger.reading() as board:
            now = [(where, board.edits[edit.number]) for where, edit in taken.edits]
        held = [f"{where} ({e.id}) is held: {e.note}" for where, e in now if e.stage is Stage.HELD]
        say(f"{path}: {taken.line(len(held))}")
        _list([*taken.refused, *held])
        if held:
            say("held edits are kept: `dragoman review` shows them first")
        status = 3 if held or taken.refused else status
    return status


def _write_choices(desk: "Desk", path: Path) -> None:
    from dragoman.formats.output import opened_output
    from dragoman.formats.rows import encode_row
    from dragoman.review.choices import choice_rows
    from dragoman.runs.summary import counted

    rows = list(choice_rows(desk))
    with opened_output(path) as stream:
        stream.writelines(map(encode_row, rows))
    say(f"wrote {counted(len(rows), 'choice')} among candidates to {path}")


def _note_absent_files(desk: "Desk") -> None:
    listings = desk.ledger.board.listings
    goes = "go to the memory only" if desk.memory else "are only kept, since there is no memory"
    absent = dict.fromkeys(each.place.name for each in listings if each.place.unit is None)
    for name in list(absent)[:_MOST_LISTED]:
        say(f"note: {name} has no output in this checkout, so edits {goes}: -o names one")
    for listing in (each for each in listings if each.trouble):
        say(f"note: {listing.place.name} cannot be written: {listing.trouble}")


def _note_unwritten(desk: "Desk") -> int:
    from dragoman.review.edits import Stage
    from dragoman.runs.summary import counted

    status = 0
    with desk.ledger.reading() as board:
        for listing in board.listings:
            waiting = sum(edit.stage is Stage.WAITING for edit in board.due_in(listing))
            if waiting and listing.trouble:
                say(
                    f"error: {counted(waiting, 'edit')} kept for the next review, since "
                    f"{listing.place.name} cannot be written: {listing.trouble}"
                )
                status = 1
    return status


def _list(lines: list[str]) -> None:
    for line in lines[:_MOST_LISTED]:
        say(f"  {line}")
    if len(lines) > _MOST_LISTED:
        say(f"  and {len(lines) - _MOST_LISTED:,} more")
