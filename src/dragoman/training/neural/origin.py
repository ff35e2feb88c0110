"""The model that `--init` names: one of ours, or a published Marian or T5 model."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from dragoman.corpus.reading import Direction, TextPair
from dragoman.errors import UsageError
from dragoman.models import conversion, hub
from dragoman.models.fetching import as_folder
from dragoman.models.holding import scratch_in
from dragoman.models.inspection import UnusableModelError, read_layout, small_files
from dragoman.models.layout import Layout, prompt_key
from dragoman.models.trained import Pair, find_trained
from dragoman.models.translation import uncovered
from dragoman.models.vocabulary import read_json, transformers_vocabulary
from dragoman.neural import folder as folders
from dragoman.neural.network import Network, set_weights, weights_of
from dragoman.neural.pretrained import FAMILIES
from dragoman.training.neural.lexicon import Lexicon, varieties, widened
from dragoman.training.neural.validation import Weights

log = logging.getLogger("dragoman")

_OWN_TUNING = {"learning_rate": 0.001, "dropout_epochs": 5}
_PUBLISHED_RATES = {"marian": 1e-4, "t5": 5e-4}


@dataclass(frozen=True)
class Origin:
    name: str
    architecture: str
    lexicon: Lexicon
    weights: Weights
    # Its own settings, and those that suit fine-tuning it.
    settings: dict[str, Any]
    pairs: tuple[Pair, ...] = ()

    def lexicon_for(self, sample: Sequence[TextPair], pairs: Sequence[Direction]) -> Lexicon:
        if self.architecture != "pretrained":
            return widened(self.lexicon, sample, pairs)
        return replace(self.lexicon, layout=_covering(self.lexicon.layout, pairs, self.name))

    def fill(self, network: Network, lexicon: Lexicon) -> None:
        """Give `network` these weights. New tokens keep the rows that they were born with."""
        fresh = weights_of(network)
        optional = {name for name in fresh if any(x in name for x in network.optional_weights)}
        weights = {name: fresh[name] for name in optional} | self.weights
        for name, side in network.vocabulary_weights.items():
            if (
                name in fresh
                and name in weights
                and fresh[name].shape[1:] == weights[name].shape[1:]
            ):
                old, new = (getattr(each, f"{side}_tokens") for each in (self.lexicon, lexicon))
                rows = {token: row for row, token in enumerate(new)}
                places = torch.tensor([rows[token] for token in old])
                weights[name] = fresh[name].index_copy(0, places, weights[name])
        try:
            set_weights(network, weights)
            if unused := weights.keys() - fresh.keys():
                raise ValueError(f"there is no place for its weight {min(unused)}")
        except ValueError as error:
            raise UsageError(f"the [model] settings do not fit {self.name}: {error}") from error


def read_origin(name: str, output: Path) -> Origin:
    folder = as_folder(name)
    if folder and find_trained(folder):
        return _own(name, folder)
    if folder:
        return _published(name, folder)
    repository = hub.describe(name)
    with scratch_in(output) as folder:
        index = [file for file in conversion.INDEX_FILES if file in repository.files]
        hub.download(repository, small_files(repository.files) + index, folder)
        _check_family(name, folder)
        log.info("fetching %s (licence: %s)", name, repository.licence)
        try:
            hub.download(repository, conversion.weight_files(repository.files, folder), folder)
        except ValueError as error:
            raise UnusableModelError(name, str(error)) from error
        return _published(name, folder, repository.languages)


def _own(name: str, folder: Path) -> Origin:
    network, vocabulary, description, trained = folders.load(folder)
    if description.architecture == "ensemble":
        raise UsageError(f"{name} is an ensemble: fine-tune its members, and join them again")
    settings = {
        "model": description.config,
        "search": vars(description.search),
        "data": {"generalise": trained.generalised},
        "training": _OWN_TUNING,
    }
    if description.architecture == "pretrained":
        settings |= _published_tuning(description.config["published"], trained.generalised)
    tokens = vocabulary.source_tokens, vocabulary.target_tokens
    lexicon = Lexicon(description.layout, _piece_files(description.layout, folder), *tokens)
    weights = weights_of(network)
    return Origin(name, description.architecture, lexicon, weights, settings, trained.pairs)


def _published(name: str, folder: Path, languages: Sequence[str] = ()) -> Origin:
    from transformers import AutoModelForSeq2SeqLM
    from transformers.utils import logging as transformers_logging

    config = _check_family(name, folder)
    layout = read_layout(folder, name, converted=False, card_languages=languages)
    source, target = (transformers_vocabulary(folder, side) for side in ("source", "target"))
    if config["model_type"] == "marian":
        # As in conversion: the last token stands for the zero start, and is never written.
        source, target = (each[:-1] if each[-1] == "<pad>" else each for each in (source, target))
    transformers_logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        model = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)
    except Exception as error:  # It raises a dozen kinds, from several libraries.
        raise UnusableModelError(name, " ".join(str(error).split())[:200]) from error
    weights = {f"model.{key}": tensor for key, tensor in weights_of(model).items()}
    is_t5, output = config["model_type"] == "t5", "model.lm_head.weight"
    if not is_t5 and config.get("tie_word_embeddings", True):
        # Some OPUS-MT checkpoints also hold an output layer, with wrong values.
        weights.pop(output, None)
    shape = {
        "published": config,
        "unknown_token": target.index(layout.unknown_token),
        "separate_output": is_t5 and output in weights,
    }
    lexicon = Lexicon(layout, _piece_files(layout, folder), source, target)
    return Origin(
        name, "pretrained", lexicon, weights, {"model": shape} | _published_tuning(config)
    )


def _published_tuning(config: dict[str, Any], generalised: bool = False) -> dict[str, Any]:
    rate = _PUBLISHED_RATES[config["model_type"]]
    return {
        "data": {"masks": 0.0, "generalise": generalised},
        "training": {"optimiser": "adam", "learning_rate": rate, "weight_decay": 0.0, "average": 1},
    }


def _check_family(name: str, folder: Path) -> dict[str, Any]:
    try:
        config = read_json(folder / "config.json")
    except (OSError, ValueError, TypeError):
        config = {}
    if config.get("model_type") not in FAMILIES:
        raise UsageError(
            f"{name} cannot be fine-tuned: --init takes a folder that `train` wrote, "
            "or a Marian or T5 model in Transformers' format"
        )
    return config


def _piece_files(layout: Layout, folder: Path) -> dict[str, bytes]:
    names = (layout.source_pieces, layout.target_pieces)
    return {name: (folder / name).read_bytes() for name in names}


def _covering(layout: Layout, pairs: Sequence[Direction], name: str) -> Layout:
    """T5 learns a new pair under a new prompt. Marian may learn others in place of its own."""
    sources, targets = (varieties(pair[side] for pair in pairs) for side in (0, 1))
    if layout.prompts:
        asked = {prompt_key(a, b): f"translate {a.name} to {b.name}: " for a, b in pairs}
        return replace(
            layout,
            prompts=asked | layout.prompts,
            sources=list(dict.fromkeys([*(layout.sources or ()), *sources])),
            targets=list(dict.fromkeys([*(layout.targets or ()), *targets])),
        )
    if not any(variety.token for variety in layout.targets or ()):
        if len(targets) > 1:
            raise UsageError(f"{name} has no language tags, so it can learn only one target")
        return replace(layout, sources=sources, targets=targets)
    layout = replace(layout, sources=list(dict.fromkeys([*(layout.sources or ()), *sources])))
    for pair in pairs:
        if not layout.covers(*pair):
            raise uncovered(name, layout, *pair)
    return layout
