"""Loading and saving the network in a model's folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from dragoman.drafts import replace_with
from dragoman.models.neural_folder import WEIGHTS, Description, damaged, translation_model
from dragoman.models.trained import TrainedModel, read_trained
from dragoman.neural.architectures import network_class
from dragoman.neural.network import Network, set_weights
from dragoman.neural.vocabulary import Vocabulary
from dragoman.settings import read_table


class Loaded(NamedTuple):
    network: Network
    vocabulary: Vocabulary
    description: Description
    trained: TrainedModel


def build(architecture: str, config: Mapping[str, Any], sizes: tuple[int, int]) -> Network:
    """A new network. `sizes` are those of the source's and the target's vocabulary."""
    kind = network_class(architecture)
    given = {name: value for name, value in config.items() if value is not None}
    return kind(read_table(kind.Config, given, "model."), *sizes)


def load(folder: Path) -> Loaded:
    """The network is on the CPU, and ready to translate."""
    trained = read_trained(folder)
    description = Description.of(trained)
    try:
        vocabulary = Vocabulary(translation_model(folder, description.layout, trained.revision))
        network = build(description.architecture, description.config, vocabulary.sizes)
        set_weights(network, load_file(folder / WEIGHTS))
    except (OSError, ValueError, SafetensorError) as error:
        raise damaged(folder, str(error)) from error
    return Loaded(network.eval(), vocabulary, description, trained)


def save_weights(weights: dict[str, Tensor], folder: Path) -> None:
    replace_with(folder / WEIGHTS, save(weights))
