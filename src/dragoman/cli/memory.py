"""`dragoman memory`: list, search, forget, import and export a project's translation memory."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dragoman.cli.messages import printable, say
from dragoman.cli.options import (
    PATH,
    combined,
    config_option,
    language_names,
    read_settings,
    source_option,
    targets_option,
)
from dragoman.errors import UsageError

if TYPE_CHECKING:
    from dragoman.languages import Language
    from dragoman.memory.store import Memory
    from dragoman.memory.upkeep import Selection

_which_memory = combined(
    click.option("--memory", metavar="PATH", help="The memory's file. Default: this project's."),
    config_option,
)
_which_entries = combined(
    click.option("--to", "target", metavar="LANG", help="Only entries in this locale."),
    click.option("--containing", metavar="TEXT", help="Only entries with this text, in any case."),
    click.option(
        "--approved/--machine", default=None, help="Only people's entries, or only machines'."
    ),
)
_as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")


@click.group()
def memory() -> None:
    """List, search, forget, import and export what a project remembers."""


@memory.command("path")
@_which_memory
def show_path(**options: Any) -> None:
    """Print where the memory is kept."""
    from dragoman.memory.location import memory_path

    click.echo(memory_path(read_settings(**options)))


@memory.command("list")
@combined(_which_entries, _as_json, _which_memory)
def list_entries(as_json: bool, **options: Any) -> None:
    """Print the entries, oldest first."""
    selection = _selection(options)
    if not (opened := _open_if_any(options)):
        return
    with opened:
        for entry in opened.entries(selection):
            state = "approved" if entry.approved else "needs review" if entry.flagged else "machine"
            row = {
                "id": entry.id,
                "source_language": entry.source_language.tag,
                "target": entry.target.tag,
                "state": state,
                "source": entry.source,
                "translation": entry.translation,
                "context": entry.context,
            }
            _print(row, as_json)


@memory.command()
@click.argument("text")
@combined(source_option, targets_option, _as_json, _which_memory)
def search(text: str, as_json: bool, **options: Any) -> None:
    """Print the entries whose source is most like TEXT, for each pair."""
    from dragoman.languages import parse_language
    from dragoman.memory.keys import Query, pair_of
    from dragoman.segment import Segment

    source = options.pop("source")
    code = parse_language(source).code if source else None
    targets = _named_targets(options.pop("targets"))
    if not (opened := _open_if_any(options)):
        return
    with opened:
        for pair in opened.pairs():
            wanted = not targets or pair_of(*pair) in {pair_of(pair[0], each) for each in targets}
            if wanted and code in (None, pair[0].code):
                for match in opened.search(Query(Segment(text), *pair)):
                    row = {
                        "similarity": round(match.similarity, 2),
                        "target": pair[1].code,
                        "state": "approved" if match.approved else "machine",
                        "source": match.source,
                        "translation": match.translation,
                    }
                    _print(row, as_json)


@memory.command()
@click.argument("text", required=False)
@click.option("--id", "ids", type=int, multiple=True, help="An entry's number, as `list` gives it.")
@click.option("--all", "everything", is_flag=True, help="Every entry that the other options allow.")
@combined(_which_entries, _which_memory)
def forget(text: str | None, ids: tuple[int, ...], everything: bool, **options: Any) -> None:
    """Erase the entries whose source or translation is TEXT, with their answers and review edits.

    --containing also erases the text from every other stored answer and candidate.
    """
    from dragoman.memory.upkeep import Forgotten
    from dragoman.review.forgetting import forget_edits

    selection = _selection(options, text=text, ids=ids)
    if not (text or ids or selection.containing or everything):
        raise click.UsageError("say what to forget: TEXT, --containing, --id or --all")
    opened = _open_if_any(options)
    with opened or nullcontext():
        entries = opened.entries(selection) if opened else ()
        edits = forget_edits(read_settings(**options), selection, entries)
        gone = opened.forget(selection) if opened else Forgotten(0, 0, 0)
    say(
        f"forgotten: {_entries(gone.entries)}; stored decisions: {gone.decisions:,}; "
        f"paid answers: {gone.answers:,}; reviewers' edits: {edits:,}"
    )


@memory.command("import")
@click.argument("file", type=PATH)
@click.option("--from", "source", metavar="LANG", help="Source language. Default: the file's.")
@combined(targets_option, _which_memory)
def import_tmx(file: Path, source: str | None, targets: tuple[str, ...], **options: Any) -> None:
    """Add a TMX file's translations, as approved unless it says that a machine made them."""
    from collections import Counter

    from dragoman.languages import parse_language
    from dragoman.memory.location import memory_path
    from dragoman.memory.store import Memory
    from dragoman.memory.tmx_import import TmxReader

    path = memory_path(read_settings(**options))
    if file.exists() and not file.is_file():
        raise UsageError(f"{file} is not a file")
    reader = TmxReader(file, parse_language(source) if source else None, _named_targets(targets))
    # A first pass finds any fault, so that a bad file adds nothing.
    pairs = Counter((entry.source_language, entry.target) for entry in reader.entries())
    if not pairs and reader.skipped:
        raise UsageError(f"{file}: no unit has text in both the source and a target language")
    with Memory(path) as opened:
        outcomes = opened.add(reader.entries())
    say(
        f"{_entries(outcomes['added'])} added, {outcomes['changed']:,} changed, "
        f"{outcomes['kept']:,} already there or outranked"
    )
    for (language, target), count in pairs.items():
        say(f"  {language} to {target}: {count:,}")
    if reader.skipped:
        say(f"  units without text in both languages: {reader.skipped:,}")


@memory.command("export")
@click.argument("file", type=PATH, required=False)
@click.option("--force", is_flag=True, help="Replace FILE if it is there.")
@combined(_which_entries, _which_memory)
def export_tmx(file: Path | None, force: bool, **options: Any) -> None:
    """Write the entries as TMX, except those that need review. Default: to standard output."""
    from dragoman.formats.output import written_whole
    from dragoman.memory.tmx_export import write_tmx

    selection = _selection(options)
    if not (opened := _open_if_any(options)):
        raise UsageError("there is nothing to export")
    with opened:
        if file and file.is_file():
            if file.samefile(opened.path):
                raise UsageError(f"{file} is the memory itself")
            if not force:
                raise UsageError(f"{file} is there already: --force replaces it")
        with written_whole(file) if file else nullcontext(sys.stdout.buffer) as stream:
            written, skipped = write_tmx(opened.entries(selection), stream)
    say(f"{_entries(written)} exported")
    for reason, count in skipped.items():
        say(f"  {count:,} left out: {reason}")


@memory.command()
@_which_memory
def repair(**options: Any) -> None:
    """Rebuild a damaged memory from all in it that is sound. Stop other runs first.

    The file as it was is kept beside it.
    """
    from dragoman.memory import repair as repairing
    from dragoman.memory.location import memory_path

    if not (path := memory_path(read_settings(**options))).is_file():
        raise UsageError(f"there is no memory at {path}")
    saved = repairing.repair(path)
    say(
        f"saved: {_entries(saved.entries)}; stored decisions: {saved.decisions:,}; "
        f"paid answers: {saved.answers:,}"
    )
    say(f"the old file is now {saved.original}: delete it once you have checked the new one")


def _open_if_any(options: dict[str, Any]) -> "Memory | None":
    from dragoman.memory.location import memory_path
    from dragoman.memory.store import Memory

    path = memory_path(read_settings(**options))
    if path.exists():
        return Memory(path)
    if options["memory"]:
        raise UsageError(f"there is no memory at {path}")
    say("this project has no memory yet")
    return None


def _selection(options: dict[str, Any], **more: Any) -> "Selection":
    """Takes its own options out of `options`."""
    from dragoman.languages import parse_language
    from dragoman.memory.upkeep import Selection

    target, containing = options.pop("target"), options.pop("containing")
    return Selection(
        containing=containing,
        target=None if target is None else parse_language(target),
        approved=options.pop("approved"),
        **more,
    )


def _named_targets(given: tuple[str, ...]) -> "list[Language]":
    from dragoman.languages import parse_language

    return [parse_language(name) for name in language_names(*given)]


def _print(row: dict[str, Any], as_json: bool) -> None:
    cells = (printable(str(value)) for value in row.values())
    line = json.dumps(row, ensure_ascii=False) if as_json else "\t".join(cells).rstrip("\t")
    sys.stdout.buffer.write(f"{line}\n".encode())


def _entries(count: int) -> str:
    return f"{count:,} {'entry' if count == 1 else 'entries'}"
