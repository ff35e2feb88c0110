"""Settings: their defaults, and reading them from `dragoman.toml`."""

import dataclasses
import difflib
import tomllib
import types
import typing
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os.path import expanduser
from pathlib import Path
from typing import Any, Literal, TypeVar

from dragoman.errors import UsageError

FILE_NAME = "dragoman.toml"
# These are read from the settings file's folder, wherever the command runs.
_PATH_SETTINGS = ("profile", "glossary", "memory")

Effort = Literal["fast", "balanced", "best"]
Formality = Literal["default", "formal", "informal"]
Table = TypeVar("Table")


def at_least(minimum: float, default: float) -> Any:
    """A numeric setting that `read_table` refuses below `minimum`."""
    return field(default=default, metadata={"minimum": minimum})


@dataclass(frozen=True)
class DriftSettings:
    boundary: float = at_least(0, default=0.05)
    decay: float = at_least(0, default=0.2)


@dataclass(frozen=True)
class Price:
    """For a million of each."""

    characters: float = at_least(0, default=0.0)
    input_tokens: float = at_least(0, default=0.0)
    output_tokens: float = at_least(0, default=0.0)


@dataclass(frozen=True)
class FileSet:
    """Files that `sync` keeps translated."""

    # A file, a folder or a glob, and an output template.
    input: str = ""
    output: str = ""
    source: str | None = None
    targets: tuple[str, ...] = ()
    # Globs over the ids of segments to leave alone.
    exclude: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    format: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Settings:
    source: str | None = None
    targets: tuple[str, ...] = ()
    engines: tuple[str, ...] = ("local",)
    effort: Effort = "balanced"
    policy: str | None = None
    profile: str | None = None
    judge: str | None = None
    formality: Formality = "default"
    glossary: str | None = None
    # The memory's file. `no_memory` does without one.
    memory: str | None = None
    no_memory: bool = False
    max_cost: float | None = field(default=None, metadata={"minimum": 0})
    # By engine, as it is named in `engines`.
    prices: Mapping[str, Price] = field(default_factory=dict)
    files: tuple[FileSet, ...] = ()
    seed: int = 0
    temperature: float = at_least(0, default=0.5)
    ddm: DriftSettings = DriftSettings()
    strategies: Mapping[str, str] = field(default_factory=dict)
    # One table for each kind of engine, which checks its own.
    engine: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # The folder of the settings file, if there is one. It is not itself a setting.
    folder: Path | None = field(default=None, metadata={"derived": True})


def overridden(settings: Settings, **changes: Any) -> Settings:
    """`settings` with the changes that are not None, checked as if they stood in the file."""
    given = {key: value for key, value in changes.items() if value is not None}
    checked = read_table(Settings, given)
    values = {key: getattr(checked, key) for key in given}
    # An effort implies a policy, so asking for one sets aside a policy named further out.
    if "effort" in values:
        values.setdefault("policy", None)
    return dataclasses.replace(settings, **values)


def find_settings(start: Path) -> Path | None:
    """The nearest `dragoman.toml` in `start` or above it, within one repository."""
    for folder in (start, *start.parents):
        if (folder / FILE_NAME).is_file():
            return folder / FILE_NAME
        if (folder / ".git").exists():
            break
    return None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: TOML files must be saved as UTF-8") from error
    except RecursionError as error:
        raise UsageError(f"{path}: nested too deeply") from error
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: {error}") from error
    except ValueError as error:  # Python refuses to read thousands of digits.
        raise UsageError(f"{path}: a number is too long") from error


def load_settings(path: Path) -> Settings:
    table = read_toml(path)
    try:
        settings = read_table(Settings, table)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error
    folder = path.absolute().parent
    # Path's own `expanduser` raises for an unknown user.
    named = {name: expanduser(table[name]) for name in _PATH_SETTINGS if name in table}  # noqa: PTH111
    paths = {name: str(folder / given) for name, given in named.items()}
    return dataclasses.replace(overridden(settings, **paths), folder=folder)


def read_table(shape: type[Table], table: Mapping[str, Any], prefix: str = "") -> Table:
    """Fill the dataclass `shape` from a TOML table. `prefix` names the table in errors."""
    every = dataclasses.fields(shape)  # type: ignore[arg-type]
    fields = {item.name: item for item in every if "derived" not in item.metadata}
    hints = typing.get_type_hints(shape)
    values = {}
    for key, value in table.items():
        if key not in fields:
            raise UsageError(f"unknown setting {prefix + key!r}{suggestion(key, fields)}")
        values[key] = _read_value(hints[key], value, prefix + key)
        minimum = fields[key].metadata.get("minimum")
        if minimum is not None and not values[key] >= minimum:
            raise UsageError(f"setting {prefix + key!r} must be at least {minimum}")
    return shape(**values)


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """The end of an error about a misspelt name."""
    names = list(known)
    if close := difflib.get_close_matches(wrong.lower(), names, n=1):
        return f": did you mean {close[0]!r}?"
    return f": choose from {', '.join(names)}" if names else ""


_TYPE_NAMES = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
}


def _read_value(hint: Any, value: Any, name: str) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint is Any:
        return value
    if origin in (types.UnionType, typing.Union):  # TOML has no null, so this is `X | None`.
        return _read_value(arguments[0], value, name)
    if origin is Literal:
        if value not in arguments:
            raise UsageError(
                f"setting {name!r} cannot be {value!r}{suggestion(str(value), arguments)}"
            )
        return value
    if origin is tuple:
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_read_value(arguments[0], item, name) for item in items)
    if origin is Mapping or dataclasses.is_dataclass(hint):
        if not isinstance(value, Mapping):
            raise UsageError(f"setting {name!r} must be a table, such as [{name}]")
        if origin is None:
            return read_table(hint, value, f"{name}.")
        return {
            key: _read_value(arguments[1], item, f"{name}.{key}") for key, item in value.items()
        }
    if type(value) is int and value.bit_length() > 63:  # TOML's own limit.
        raise UsageError(f"setting {name!r} is too large")
    if type(value) is hint is str and "\0" in value:
        raise UsageError(f"setting {name!r} holds a NUL character")
    if type(value) is hint or (hint is float and type(value) is int):
        return value
    raise UsageError(f"setting {name!r} must be {_TYPE_NAMES[hint]}, not {value!r}")
