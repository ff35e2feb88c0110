"""Options that several commands share, and the settings that they add up to."""

import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from dragoman.settings import FileSet, Settings

Command = Callable[..., Any]
PATH = click.Path(path_type=Path, readable=False)


class Number(click.FloatRange):
    """click's own range lets `nan` through, and `inf` where it has no top."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not math.isfinite(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


config_option = click.option(
    "--config", type=PATH, help="Settings file. Default: the nearest dragoman.toml."
)
policy_option = click.option(
    "--policy",
    metavar="NAME",
    help="draft, value, max-routing, ddm or all. Default: the one that the effort implies.",
)
profile_option = click.option(
    "--profile", metavar="PATH", help="What `dragoman calibrate` wrote, for the value policy."
)
judge_option = click.option("--judge", metavar="NAME", help="The judge that scores candidates.")
source_option = click.option(
    "--from", "source", metavar="LANG", help="Source language. Default: detected."
)
targets_option = click.option(
    "--to",
    "targets",
    metavar="LANG[,LANG]",
    multiple=True,
    help="Target languages: de, pt-BR, German.",
)
glossary_option = click.option(
    "--glossary", metavar="PATH", help="Terms to enforce: CSV, TSV or TBX."
)
formality_option = click.option(
    "--formality",
    type=click.Choice(["default", "formal", "informal"], case_sensitive=False),
    help="How to address the reader, for engines that can choose.",
)


def combined(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator that adds these options, in this order."""

    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


translation_options = combined(
    targets_option,
    source_option,
    click.option(
        "--engine",
        "engines",
        metavar="SPEC",
        multiple=True,
        help="local (the default), local:NAME, local:FOLDER, openai:MODEL, azure or deepl. "
        "Repeat it to add engines; the first makes the draft.",
    ),
    click.option(
        "--effort",
        type=click.Choice(["fast", "balanced", "best"], case_sensitive=False),
        help="One pass, more where in doubt (the default), or everything.",
    ),
    policy_option,
    profile_option,
    judge_option,
    formality_option,
    glossary_option,
    click.option("--memory", metavar="PATH", help="The translation memory's file."),
    click.option("--no-memory", is_flag=True, help="Neither read nor write a memory."),
    click.option(
        "--max-cost",
        type=float,
        metavar="AMOUNT",
        help="Spend no more than this, over all files and targets.",
    ),
    config_option,
)
# Which files, and how to read them.
file_options = combined(
    click.option(
        "-o",
        "--output",
        metavar="PATH",
        help="A file, a folder, or a template such as out/{lang}/{path}.",
    ),
    click.option(
        "--columns", metavar="A,B", help="A table's columns to translate, by header or letter."
    ),
    click.option("--format", metavar="NAME", help="The format, where the suffix does not tell it."),
    click.option(
        "--encoding", metavar="NAME", help="The input's encoding, where it cannot be told."
    ),
    click.option("--report", type=PATH, help="Write the details here, as JSON Lines."),
)
run_options = combined(
    translation_options,
    file_options,
    click.option("--estimate", is_flag=True, help="Say what it would cost, and do nothing."),
    click.option("--retranslate", is_flag=True, help="Make the machine's text again."),
    click.option("--force", is_flag=True, help="Overwrite edits that cannot be merged."),
    click.option(
        "--ray",
        metavar="ADDRESS",
        help="Run the models on a Ray cluster: its head's HOST:PORT, auto, or local to start one.",
    ),
)


def take_file_options(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the options that belong to a file set, and return them as it takes them."""
    from dragoman.tables import listed_columns

    given = {name: options.pop(name) for name in ("output", "columns", "format", "encoding")}
    return given | {"columns": listed_columns(given["columns"] or "")}


def named_files(inputs: Sequence[str], given: dict[str, Any]) -> list["FileSet"]:
    from dragoman.settings import FileSet

    given = {name: value for name, value in given.items() if value}
    return [FileSet(name or ".", **given) for name in inputs]


def listed_files(
    settings: "Settings", given: dict[str, Any], options: dict[str, Any]
) -> tuple[list["FileSet"], Path]:
    """The project's file sets as the options change them, and the folder that they start from."""
    from dragoman.runs.project import project_files

    targets = settings.targets if options["targets"] else ()
    return project_files(settings, **given, source=options["source"], targets=targets)


def language_names(*lists: str) -> tuple[str, ...]:
    """Split at commas, but not at one in brackets: Chinese (Traditional, Taiwan)."""
    names = re.split(r",(?![^(]*\))", ",".join(lists))
    return tuple(filter(None, map(str.strip, names)))


def read_settings(config: Path | None, **options: Any) -> "Settings":
    """The settings file, overridden by the options that were given."""
    from dragoman.settings import Settings, find_settings, load_settings, overridden

    options["targets"] = language_names(*options.get("targets", ()))
    path = config or find_settings(Path.cwd())
    settings = load_settings(path) if path else Settings()
    # A cap of 0 is given; a flag that is off, or an empty list, is not.
    given = {name: v for name, v in options.items() if v is not False and v not in ((), "")}
    if given.get("memory"):
        if given.get("no_memory"):
            raise click.UsageError("give either --memory or --no-memory")
        given["no_memory"] = False
    return overridden(settings, **given)
