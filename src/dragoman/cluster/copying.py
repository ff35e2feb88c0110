"""Giving a node the driver's own models: the same revision, and with no need of the hub."""

import json
import logging
import socket
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import ray

from dragoman.cluster.pipeline import on_node
from dragoman.models import store

log = logging.getLogger("dragoman")

_PART_BYTES = 32_000_000


def copy_missing(folders: Mapping[str, Path], driver: str) -> None:
    """Of the workers on one node, one copies a model and the others wait for it."""
    reader = ray.remote(**on_node(driver))(_reader())

    def read(file: Path, start: int) -> bytes:
        part: bytes = ray.get(reader.remote(str(file), start, _PART_BYTES))
        return part

    for name, folder in folders.items():
        if store.find(name) is None:
            store.install(name, partial(_copy, folder, read))


def _copy(
    source: Path, read: Callable[[Path, int], bytes], folder: Path, _scratch: Path
) -> store.Manifest:
    record = json.loads(read(source / store.MANIFEST, 0))
    log.info("copying %s to %s, which is done once", record["name"], socket.gethostname())
    for file, size in record["files"].items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        with (folder / file).open("wb") as copy:
            copy.writelines(read(source / file, start) for start in range(0, size, _PART_BYTES))
    return store.Manifest(*(record[key] for key in store.Manifest.__dataclass_fields__))


def _reader() -> Callable[[str, int, int], bytes]:
    """Sent by value, so that the process that runs it need not import Dragoman."""

    def read_part(file: str, start: int, size: int) -> bytes:
        with open(file, "rb") as stream:  # noqa: PTH123
            stream.seek(start)
            return stream.read(size)

    return read_part
