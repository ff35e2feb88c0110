"""Giving a node the driver's own models: the same revisions, and with no need of the hub."""

import json
import logging
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ray

from dragoman.cluster.pipeline import on_node
from dragoman.models import store

log = logging.getLogger("dragoman")

_PART_BYTES = 32_000_000


class DriversStore:
    """A worker's `store.mirror`. Of the workers on a node, one copies and the others wait."""

    def __init__(self, node: str, home: Path) -> None:
        self._reader = ray.remote(**on_node(node))(_reader())
        self._home = home
        self._asked: set[str] = set()

    def __call__(self, name: str, place: Path) -> None:
        # Only once, since installing looks in the store again.
        if name not in self._asked:
            self._asked.add(name)
            source = self._home / place
            if manifest := self._read(source / store.MANIFEST, 0):
                store.install(name, partial(self._copy, source, json.loads(manifest)))

    def _copy(self, source: Path, record: dict[str, Any], folder: Path, _: Path) -> store.Manifest:
        log.info("copying %s to %s, which is done once", record["name"], socket.gethostname())
        for file, size in record["files"].items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            with (folder / file).open("wb") as copy:
                copy.writelines(self._read(source / file, at) for at in range(0, size, _PART_BYTES))
                if copy.tell() != size:
                    raise store.DamagedModelError(record["name"], f"{file} has the wrong size")
        return store.Manifest(*(record[key] for key in store.Manifest.__dataclass_fields__))

    def _read(self, file: Path, start: int) -> bytes:
        part: bytes = ray.get(self._reader.remote(file, start, _PART_BYTES))
        return part


def _reader() -> Callable[[Path, int, int], bytes]:
    """Sent by value, so that the process that runs it need not import Dragoman."""

    def read_part(file: Path, start: int, size: int) -> bytes:
        if not file.is_file():
            return b""
        with file.open("rb") as stream:
            stream.seek(start)
            return stream.read(size)

    return read_part
