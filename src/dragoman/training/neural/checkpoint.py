"""The work folder inside a model's folder: what resumes a run, and a model that can be used."""

import json
import os
import shutil
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, uint8

from dragoman.errors import UsageError
from dragoman.formats.output import written_whole
from dragoman.models.holding import discard
from dragoman.models.neural_folder import CHECKPOINT, EXPORTED, Description
from dragoman.models.trained import MANIFEST, Pair, TrainedModel
from dragoman.neural.folder import save_weights
from dragoman.training.neural.schedule import Standing

FORMAT_VERSION = 1
_PLAN = "plan.json"
_STATE = "state.safetensors"

Groups = Mapping[str, Mapping[str, Tensor]]


@dataclass(frozen=True)
class Plan:
    """What was decided before the first step. A resumed run keeps to it, on any machine."""

    # A digest of the data and of the settings that the user gave.
    signature: str
    # Every table of `NeuralSettings`, with nothing left to choose.
    settings: dict[str, Any]
    most_pairs: int | None
    is_fine_tuning: bool
    # That of the model it starts from, if `train` wrote that one.
    init_revision: str | None = None


class Checkpoint:
    def __init__(self, output: Path) -> None:
        self.folder = output / CHECKPOINT

    @property
    def exists(self) -> bool:
        return (self.folder / _STATE).is_file()

    @property
    def is_ours(self) -> bool:
        """Whether it may be emptied."""
        return (self.folder / _PLAN).is_file() or not any(self.folder.glob("*"))

    def begin(self) -> None:
        self.remove()
        self.folder.mkdir()
        (self.folder / _PLAN).touch()

    def remove(self) -> None:
        discard(self.folder)

    def was_planned_for(self, signature: str) -> bool:
        try:
            return self.read_plan().signature == signature
        except UsageError:
            return False

    def write_plan(self, plan: Plan) -> None:
        with written_whole(self.folder / _PLAN) as stream:
            stream.write(json.dumps({"format": FORMAT_VERSION, **asdict(plan)}, indent=1).encode())

    def read_plan(self) -> Plan:
        try:
            record = json.loads((self.folder / _PLAN).read_bytes())
            if record.pop("format") > FORMAT_VERSION:
                raise UsageError(f"{self.folder} was written by a newer Dragoman: upgrade")
            return Plan(**record)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise self.damaged() from error

    def save(self, standing: Standing, groups: Groups) -> None:
        """One file, replaced in one step, so that a kill leaves the old state or the new."""
        tensors = {
            f"{group}/{name}": tensor.detach().to("cpu", copy=True).contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        draft = self.folder / f"{_STATE}.part"
        text = json.dumps(asdict(standing))
        save_file(tensors, draft, {"standing": text, "checksum": _checksum(text, tensors)})
        with draft.open("rb+") as stream:
            os.fsync(stream.fileno())
        draft.replace(self.folder / _STATE)

    def load(self) -> tuple[Standing, dict[str, dict[str, Tensor]]]:
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(self.folder / _STATE, "pt") as stored:
                notes, names = stored.metadata(), stored.keys()
                tensors = {name: stored.get_tensor(name).clone() for name in names}
            if notes.get("checksum") not in (None, _checksum(notes["standing"], tensors)):
                raise self.damaged()
            standing = Standing(**json.loads(notes["standing"]))
            for key, tensor in tensors.items():
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = tensor
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise self.damaged() from error
        return replace(standing, place=(standing.place[0], standing.place[1])), groups

    def damaged(self) -> UsageError:
        return UsageError(f"the checkpoint in {self.folder} is damaged: give --restart")


@dataclass(frozen=True)
class Draft:
    """The model in the work folder."""

    folder: Path
    description: Description
    pairs: tuple[Pair, ...]
    generalised: bool

    def save(self, weights: dict[str, Tensor]) -> None:
        save_weights(weights, self.folder)
        self.description.write(self.folder, self.pairs, self.generalised, is_final=False)

    def publish(self, output: Path, exported: bool) -> TrainedModel:
        description = replace(self.description, exported=exported)
        # Without its manifest, a folder that is half old and half new is no model.
        for stale in (MANIFEST, *EXPORTED, "shared_vocabulary.json"):
            (output / stale).unlink(missing_ok=True)
        for file in description.files:
            with (self.folder / file).open("rb") as ours, written_whole(output / file) as stream:
                shutil.copyfileobj(ours, stream)
        return description.write(output, self.pairs, self.generalised)


def _checksum(text: str, tensors: Mapping[str, Tensor]) -> str:
    value = zlib.crc32(text.encode())
    for name, tensor in sorted(tensors.items()):
        content = tensor.reshape(-1).view(uint8).numpy()
        value = zlib.crc32(content.data, zlib.crc32(name.encode(), value))
    return str(value)
