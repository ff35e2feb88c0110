"""Which models were chosen for each pair, kept so that later runs need no network."""

import json
from dataclasses import dataclass
from pathlib import Path

from dragoman.drafts import replace_with
from dragoman.errors import DragomanError
from dragoman.languages import Language
from dragoman.models import store
from dragoman.models.layout import code_of, script_of

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class RouteRecord:
    source: Language
    target: Language
    models: tuple[str, ...]


def recall(source: Language, target: Language) -> RouteRecord | None:
    return _read(_file_of(source, target))


def recall_all() -> list[RouteRecord]:
    return list(filter(None, map(_read, sorted((store.home() / "routes").glob("*.json")))))


def remember(record: RouteRecord) -> None:
    file = _file_of(record.source, record.target)
    content = {
        "format": FORMAT_VERSION,
        "source": [record.source.code],
        "target": [record.target.code, record.target.script, record.target.region],
        "models": record.models,
    }
    try:
        replace_with(file, json.dumps(content).encode())
    except OSError as error:
        raise store.unwritable(error) from error


def forget(record: RouteRecord) -> None:
    try:
        _file_of(record.source, record.target).unlink(missing_ok=True)
    except OSError as error:
        raise store.unwritable(error) from error


def _file_of(source: Language, target: Language) -> Path:
    # The target's script can rule a model out. A region only picks a tag within one.
    name = f"{code_of(source)}_{code_of(target)}-{script_of(target) or 'any'}.json"
    return store.home() / "routes" / name


def _read(file: Path) -> RouteRecord | None:
    """A record that cannot be read counts as absent, since choosing again replaces it."""
    try:
        content = json.loads(file.read_bytes())
        if content["format"] > FORMAT_VERSION:
            raise DragomanError(f"{file} was written by a newer Dragoman: upgrade Dragoman")
        source, target = Language(*content["source"]), Language(*content["target"])
        return RouteRecord(source, target, tuple(map(str, content["models"])))
    except (OSError, ValueError, KeyError, TypeError):
        return None
