"""The folder of a network that `train` wrote. Reading about it needs no torch."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from dragoman.errors import UsageError
from dragoman.models.layout import Layout
from dragoman.models.trained import MANIFEST, Pair, TrainedModel, write_trained
from dragoman.models.translation import TranslationModel
from dragoman.settings import at_least

KIND = "neural"
WEIGHTS = "weights.safetensors"
# The work folder of an unfinished run, which is a model too.
CHECKPOINT = "checkpoint"
VOCABULARIES = ("source_vocabulary.json", "target_vocabulary.json")
# With these the folder is a CTranslate2 model too.
EXPORTED = ("model.bin", "config.json")


@dataclass(frozen=True)
class SearchSettings:
    # The beam of the draft. Deliberation may ask for a wider one.
    beam: int = at_least(1, default=4)
    length_penalty: float = at_least(0, default=1.0)
    coverage_penalty: float = at_least(0, default=0.0)


@dataclass(frozen=True)
class Description:
    """The `details` of the manifest."""

    architecture: str
    config: dict[str, Any]
    layout: Layout
    search: SearchSettings
    exported: bool = False

    @classmethod
    def of(cls, model: TrainedModel) -> Self:
        """Also checks that the model's files are there."""
        if model.kind != KIND:
            raise UsageError(f"{model.folder} holds a {model.kind} model, not a neural one")
        details = model.details
        try:
            description = cls(
                details["architecture"],
                dict(details["config"]),
                Layout.from_json(details["layout"]),
                SearchSettings(**details["search"]),
                details["exported"],
            )
        except (KeyError, TypeError, ValueError):
            raise damaged(model.folder, f"{MANIFEST} is incomplete") from None
        for file in description.text_files:
            if not (model.folder / file).is_file():
                raise damaged(model.folder, f"{file} is missing")
        return description

    @property
    def text_files(self) -> list[str]:
        """The files that turn text into tokens."""
        return sorted({*VOCABULARIES, self.layout.source_pieces, self.layout.target_pieces})

    @property
    def files(self) -> list[str]:
        return [*self.text_files, WEIGHTS, *(EXPORTED if self.exported else ())]

    def write(
        self, folder: Path, pairs: Sequence[Pair], generalised: bool, is_final: bool = True
    ) -> TrainedModel:
        files = [folder / file for file in self.files]
        return write_trained(folder, KIND, pairs, files, generalised, asdict(self), is_final)


def translation_model(folder: Path, layout: Layout, revision: str = "") -> TranslationModel:
    return TranslationModel(str(folder.resolve()), revision, "your own", folder, layout)


def damaged(folder: Path, fault: str) -> UsageError:
    return UsageError(f"the model in {folder} is damaged ({fault}): restore it, or train it again")
