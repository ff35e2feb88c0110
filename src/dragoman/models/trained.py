"""The manifest of a folder that `dragoman train` wrote, whatever kind of engine it holds."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dragoman.drafts import replace_with
from dragoman.errors import UnsupportedPairError, UsageError
from dragoman.languages import Language, closest, parse_language
from dragoman.models.checksums import is_manifest_sound, with_checksums
from dragoman.models.store import find_change

FORMAT_VERSION = 1
MANIFEST = "dragoman-engine.json"

Pair = tuple[Language, Language]


@dataclass(frozen=True)
class TrainedModel:
    """`kind` says who can load it, and `details` belongs to that loader."""

    folder: Path
    kind: str
    pairs: tuple[Pair, ...]
    # It changes with the weights, so that decisions made with older ones go stale.
    revision: str
    # Whether it was trained with masks in the place of numbers, dates, names and addresses.
    generalised: bool = False
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    def pair_for(self, source: Language, target: Language) -> Pair:
        """The trained pair that serves this one."""
        for pair in sorted(self.pairs, key=lambda pair: pair != (source, target)):
            if pair[0].code == source.code and closest(target, [pair[1]]):
                return pair
        known = ", ".join(f"{first}-{second}" for first, second in self.pairs)
        raise UnsupportedPairError(
            f"{self.folder} does not translate {source.name} to {target.name} (it covers {known})"
        )


def write_trained(
    folder: Path,
    kind: str,
    pairs: Sequence[Pair],
    files: Iterable[Path],
    generalised: bool = False,
    details: dict[str, Any] | None = None,
    is_final: bool = True,
) -> TrainedModel:
    """Write this last, since it makes the folder a model. `files` decide what the model says.

    Unless it `is_final`, the files are still to be replaced, and so get no checksums.
    """
    files = sorted(files)
    digest = hashlib.sha256(json.dumps(details, sort_keys=True).encode())
    for path in files:
        with path.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    revision = digest.hexdigest()[:16]
    record = {
        "format": FORMAT_VERSION,
        "kind": kind,
        "pairs": [[source.tag, target.tag] for source, target in pairs],
        "revision": revision,
        "generalised": generalised,
        "details": details or {},
    }
    if is_final:
        record = with_checksums(record, folder, files)
    replace_with(folder / MANIFEST, (json.dumps(record, indent=2) + "\n").encode())
    return TrainedModel(folder, kind, tuple(pairs), revision, generalised, details or {})


def find_trained(folder: Path, checked: bool = False) -> TrainedModel | None:
    """None where `folder` is not one that `train` wrote. One that is to run must be `checked`."""
    if not (path := folder / MANIFEST).is_file():
        return None
    try:
        record = json.loads(path.read_bytes())
        if record["format"] > FORMAT_VERSION:
            raise UsageError(f"{folder} was written by a newer Dragoman: upgrade to use it")
        if checked and not is_manifest_sound(record):
            raise _damaged(path)
        if checked and (changed := find_change(record, folder)):
            raise _damaged(folder / changed)
        pairs = tuple((parse_language(a), parse_language(b)) for a, b in record["pairs"])
        return TrainedModel(
            folder,
            str(record["kind"]),
            pairs,
            str(record["revision"]),
            bool(record["generalised"]),
            dict(record["details"]),
        )
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise _damaged(path) from error


class DamagedFolderError(UsageError):
    """A trained folder's files are not as they were written."""


def _damaged(path: Path) -> DamagedFolderError:
    return DamagedFolderError(f"{path} is damaged: restore it, or train the model again")


def read_trained(folder: Path) -> TrainedModel:
    if model := find_trained(folder, checked=True):
        return model
    raise UsageError(f"{folder} is not a model that `dragoman train` wrote: it has no {MANIFEST}")
