"""What a row of the table is made from."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2

from dragoman import Settings, load_settings

Texts = Sequence[str]
CONFIG = "dragoman.toml"
PAIR = {"source": "en", "target": "de"}


@dataclass(frozen=True)
class Feature:
    """Each function runs in a folder of its own, and is given as many sentences as the size."""

    name: str
    size: int
    unit: str
    #: Writes the input. It is not timed.
    prepare: Callable[[Texts], object] | None = None
    library: Callable[[Texts], object] | None = None
    #: The arguments of `dragoman`, split at spaces.
    command: str = ""
    http: Callable[[httpx2.Client, Texts], object] | None = None
    #: The arguments of the server that `http` needs, if the plain one will not do.
    server: str = ""


def configure(more: str = "", engine: str = "instant") -> None:
    """Make the current folder a project, from English to German."""
    Path(CONFIG).write_text(
        f'source = "en"\ntargets = ["de"]\nengines = [{json.dumps(engine)}]\n'
        f'memory = "memory.sqlite"\n{more}'
    )


def settings() -> Settings:
    return load_settings(Path(CONFIG).absolute())


def write_lines(name: str, lines: Iterable[str]) -> None:
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes("".join(f"{line}\n" for line in lines).encode())


def write_rows(rows: Iterable[Mapping[str, Any]]) -> None:
    write_lines("rows.jsonl", map(json.dumps, rows))
