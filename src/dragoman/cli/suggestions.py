"""What completion offers for an option's value. Nothing here may load a model library."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from glob import escape
from importlib.metadata import entry_points
from pathlib import Path

import click
from click.shell_completion import CompletionItem

#: Given what has been typed, each value and its meaning.
Suggest = Callable[[str], Iterator[tuple[str, str]]]

POLICIES = ("draft", "value", "max-routing", "ddm", "all")
JUDGES = ("auto", "full", "basic", "oracle", "openai:", "comet:", "metricx:")
_PATH_NAMES = re.compile("PATH|INPUT|FILE|FOLDER|DIR|^MODEL|REPORT|HYPOTHESES|ROWS|STUDY")
_NEEDS_NO_QUOTES = re.compile(r"[\w./+-]+")


class _Suggested(click.types.StringParamType):
    def __init__(self, suggest: Suggest) -> None:
        self._suggest = suggest

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return [
            CompletionItem(value, help=meaning)
            for value, meaning in self._suggest(incomplete)
            if value.startswith(incomplete)
        ]


def add_suggestions(command: click.Command, is_about_models: bool = False) -> None:
    """Go by what help calls each value, so that a new option completes without being told to."""
    for parameter in command.params:
        shown = parameter.metavar or ""
        if suggest := _BY_METAVAR.get(shown) or _BY_FLAG.get(parameter.opts[-1]):
            parameter.type = _Suggested(suggest)
        elif is_about_models and isinstance(parameter, click.Argument):
            parameter.type = _Suggested(_models)
        elif _PATH_NAMES.search(shown) or getattr(parameter.type, "func", None) is Path:
            parameter.type = click.Path()
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            if inner := command.get_command(context, name):
                add_suggestions(inner, is_about_models=command.name == "models")


def _languages(typed: str) -> Iterator[tuple[str, str]]:
    """Codes; or names, for a word that starts with a capital. It may be the last of a list."""
    from babel import Locale
    from babel.localedata import exists

    from dragoman.languages import find_language

    earlier, comma, last = typed.rpartition(",")
    for code, name in sorted(Locale("en").languages.items()):
        tag = code.replace("_", "-")
        value, meaning = (name, tag) if last[:1].isupper() else (tag, name)
        if value.startswith(last) and " " not in value and exists(code) and find_language(tag):
            yield earlier + comma + value, meaning


def _engines(typed: str) -> Iterator[tuple[str, str]]:
    kind, colon, argument = typed.partition(":")
    if not colon:
        for name in sorted(entry_points(group="dragoman.engines").names):
            yield "openai:" if name == "openai" else name, ""
    elif kind == "local":
        for name, meaning in (*_models(argument, "translation"), *_folders(argument)):
            yield f"local:{name}", meaning


def _models(typed: str, kind: str | None = None) -> Iterator[tuple[str, str]]:
    from dragoman.models.store import StoredModel, installed

    for manifest in (each.manifest for each in installed() if isinstance(each, StoredModel)):
        if kind in (None, manifest.kind) and _NEEDS_NO_QUOTES.fullmatch(manifest.name):
            yield manifest.name, "installed"


def _folders(typed: str) -> Iterator[tuple[str, str]]:
    parent, slash, start = typed.rpartition("/")
    with suppress(OSError, ValueError):
        for folder in sorted(Path(parent + slash).glob(f"{escape(start)}*/")):
            is_hidden = folder.name.startswith(".") and not start
            if _NEEDS_NO_QUOTES.fullmatch(folder.name) and not is_hidden:
                yield f"{parent}{slash}{folder.name}/", ""


def _formats(typed: str) -> Iterator[tuple[str, str]]:
    from dragoman.formats.records import RECORD_FORMATS

    names = {*entry_points(group="dragoman.formats").names, *RECORD_FORMATS.values(), "text"}
    return _one_of(*sorted(names))(typed)


def _one_of(*values: str) -> Suggest:
    return lambda _: ((value, "") for value in values)


_BY_METAVAR: dict[str, Suggest] = {"LANG": _languages, "LANG[,LANG]": _languages, "SPEC": _engines}
_BY_FLAG: dict[str, Suggest] = {
    "--languages": _languages,
    "--policy": _one_of(*POLICIES),
    "--judge": _one_of(*JUDGES),
    "--format": _formats,
    "--ray": _one_of("auto", "local"),
}
