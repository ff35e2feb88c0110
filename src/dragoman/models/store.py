"""The folder where fetched models are kept, each whole or not at all."""

import hashlib
import json
import logging
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from dragoman.drafts import replace_with
from dragoman.errors import DragomanError, is_out_of_room
from dragoman.models.checksums import changed_file, is_manifest_sound, with_checksums

logger = logging.getLogger("dragoman")

FORMAT_VERSION = 1
MANIFEST = "dragoman-model.json"
#: Set on a cluster's worker. Given a missing model's name and place in a home, it may install it.
mirror: Callable[[str, Path], None] | None = None


class DamagedModelError(DragomanError):
    """A model's files are not as they were installed."""

    def __init__(self, name: str, fault: str) -> None:
        super().__init__(name, fault)
        self.name = name
        self.fault = fault

    def __str__(self) -> str:
        remove = f"run `dragoman models remove {self.name}`"
        if Path(self.name).is_absolute():
            advice = f"restore that folder's files, or {remove} if Dragoman converted it"
        else:
            advice = f"{remove}, and it is fetched again when next needed"
        return f"the model {self.name} is damaged ({self.fault}): {advice}"


@dataclass(frozen=True, slots=True)
class Manifest:
    """What a model is. `kind` says who can load it, and `details` belongs to that loader."""

    name: str
    revision: str
    licence: str
    kind: str
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class StoredModel:
    manifest: Manifest
    folder: Path
    size: int


def home() -> Path:
    """`DRAGOMAN_HOME`, or else the user's data folder."""
    if chosen := os.environ.get("DRAGOMAN_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("dragoman", appauthor=False)


def find(name: str) -> StoredModel | None:
    """The installed model of this name, checked against its manifest."""
    folder = _folder_of(name)
    if mirror and not folder.is_dir():
        mirror(name, folder.relative_to(home()))
    return read(folder, name) if folder.is_dir() else None


def read(folder: Path, name: str) -> StoredModel:
    """Read a model's folder. `name` is what an error calls it."""
    try:
        record = json.loads((folder / MANIFEST).read_bytes())
        if record["format"] > FORMAT_VERSION:
            raise DragomanError(f"{name} was stored by a newer Dragoman: upgrade Dragoman")
        manifest = Manifest(*(record[key] for key in Manifest.__dataclass_fields__))
        sizes = dict(record["files"])
    except (OSError, ValueError, KeyError, TypeError):
        raise DamagedModelError(name, "its manifest cannot be read") from None
    if not is_manifest_sound(record):
        raise DamagedModelError(name, "its manifest is not as it was written")
    for file, size in sizes.items():
        if not (folder / file).is_file():
            raise DamagedModelError(manifest.name, f"{file} is missing")
        if (folder / file).stat().st_size != size:
            raise DamagedModelError(manifest.name, f"{file} has the wrong size")
    if changed := find_change(record, folder):
        raise DamagedModelError(manifest.name, f"{changed} is not as it was written")
    return StoredModel(manifest, folder, sum(sizes.values()))


def find_change(record: dict[str, Any], folder: Path) -> str | None:
    """A file in `folder` that does not have the checksum that its manifest gives."""
    return changed_file(record, folder, home() / "checked")


def installed() -> Iterator[StoredModel | DamagedModelError]:
    """Every model in the store, or what is wrong with it."""
    for folder in sorted((home() / "models").glob("*/")):
        try:
            yield read(folder, folder.name)
        except DamagedModelError as error:
            yield error


def install(
    name: str, build: Callable[[Path, Path], Manifest], revision: str | None = None
) -> StoredModel:
    """Return the installed model, building it if it is absent or not at `revision`.

    `build(folder, scratch)` fills `folder`; `scratch` is for downloads, and is then deleted.
    Of several processes that ask at once, one builds and the others wait for it.
    """
    with _workshop(name) as work:
        present = find(name)
        if present and revision in (None, present.manifest.revision):
            return present
        # A killed run's converter may still be at work, and must not find its folders again.
        own = Path(mkdtemp(dir=work))
        new, scratch, folder = own / "new", own / "scratch", _folder_of(name)
        new.mkdir()
        scratch.mkdir()
        _write_manifest(new, build(new, scratch))
        # Once the model is in place, no run would come here to delete a killed one's download.
        shutil.rmtree(scratch, ignore_errors=True)
        folder.parent.mkdir(exist_ok=True)
        if present:
            folder.rename(work / "old")
        new.rename(folder)
        return read(folder, name)


def remove(name: str) -> bool:
    """Delete a model, damaged or not, and say whether it was there."""
    folder = _folder_of(name)
    if not folder.is_dir():
        # A model that has lost its manifest is known only by its folder's name.
        folders = (home() / "models").glob("*/")
        if (found := next((each for each in folders if each.name == name), None)) is None:
            return False
        folder = found
    with _workshop(name) as work:
        folder.rename(work / "old")
    return True


def _folder_of(name: str) -> Path:
    # The digest keeps names apart that differ only in case or punctuation.
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", name)[-48:].strip("-")
    digest = hashlib.sha256(os.fsencode(name)).hexdigest()[:8]
    return home() / "models" / f"{readable}-{digest}"


@contextmanager
def _workshop(name: str) -> Iterator[Path]:
    """Hold a model's lock, with an empty folder on the store's own disk, so renames are atomic."""
    from filelock import FileLock, Timeout

    work = home() / "work" / _folder_of(name).name
    try:
        work.parent.mkdir(parents=True, exist_ok=True)
        _sweep(work.parent)
        lock = FileLock(f"{work}.lock")
        try:
            held = lock.acquire(timeout=1)
        except Timeout:
            logger.info("waiting for another run that is fetching %s", name)
            held = lock.acquire()
        with held:
            shutil.rmtree(work, ignore_errors=True)  # Left by a run that was killed.
            work.mkdir()
            try:
                yield work
            finally:
                shutil.rmtree(work, ignore_errors=True)
    except OSError as error:
        raise unwritable(error) from error


def _sweep(workshops: Path) -> None:
    """Delete what killed runs left of any model."""
    from filelock import FileLock

    for work in filter(Path.is_dir, list(workshops.iterdir())):
        with suppress(OSError), FileLock(f"{work}.lock", timeout=0):
            shutil.rmtree(work)


def unwritable(error: OSError) -> DragomanError:
    remedy = "make room there" if is_out_of_room(error) else "make it writable"
    return DragomanError(
        f"cannot write to the model store {home()} ({error.strerror or error}): "
        f"{remedy}, or set DRAGOMAN_HOME to another folder"
    )


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    record = {
        "format": FORMAT_VERSION,
        **{key: getattr(manifest, key) for key in Manifest.__dataclass_fields__},
        "files": {file.relative_to(folder).as_posix(): file.stat().st_size for file in files},
    }
    text = json.dumps(with_checksums(record, folder, files), indent=1)
    replace_with(folder / MANIFEST, text.encode())
