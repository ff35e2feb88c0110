"""Making one model of several: an ensemble, or the mean of their weights."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from dragoman.errors import UsageError
from dragoman.models.holding import holding, is_unused, scratch_in
from dragoman.models.trained import TrainedModel
from dragoman.neural.ensemble import Ensemble, EnsembleConfig
from dragoman.neural.export import export
from dragoman.neural.folder import Loaded, load
from dragoman.neural.network import Network, set_weights, weights_of
from dragoman.training.neural.checkpoint import Draft
from dragoman.training.neural.validation import averaged


def make_ensemble(folders: Sequence[Path], output: Path) -> TrainedModel:
    members = _alike(folders, output)
    config = EnsembleConfig(
        tuple(
            {"architecture": each.description.architecture, "config": each.description.config}
            for each in members
        )
    )
    network = Ensemble(config, *members[0].vocabulary.sizes)
    for place, member in zip(network.members, members, strict=True):
        set_weights(place, weights_of(member.network))
    return _write(network, "ensemble", members, output)


def make_average(folders: Sequence[Path], output: Path) -> TrainedModel:
    """Of use only for models that were fine-tuned from one, or saved from one run."""
    first, *others = members = _alike(folders, output)
    for other in others:
        if (type(other.network), other.network.config) != (
            type(first.network),
            first.network.config,
        ):
            raise UsageError(
                f"{first.trained.folder} and {other.trained.folder} have different networks, "
                "so their weights cannot be averaged: make an ensemble of them"
            )
    set_weights(first.network, averaged([weights_of(each.network) for each in members]))
    return _write(first.network, first.description.architecture, members, output)


def _alike(folders: Sequence[Path], output: Path) -> list[Loaded]:
    if len(folders) < 2:
        raise UsageError("name at least two models")
    if not is_unused(output):
        raise UsageError(f"{output} is not empty: choose another folder")
    members = [load(folder) for folder in folders]
    for other in members[1:]:
        if _reading(other) != _reading(members[0]):
            raise UsageError(
                f"{folders[0]} and {other.trained.folder} have different vocabularies: train them "
                "with the same data, pairs, --minutes and [data] settings, or --init from one model"
            )
    return members


def _reading(model: Loaded) -> object:
    """All that decides which tokens a text becomes."""
    tokens = model.vocabulary.source_tokens, model.vocabulary.target_tokens
    return tokens, model.description.layout, model.trained.generalised


def _write(
    network: Network, architecture: str, members: Sequence[Loaded], output: Path
) -> TrainedModel:
    _, vocabulary, first, trained = members[0]
    config = asdict(network.config)
    description = replace(first, architecture=architecture, config=config, exported=False)
    pairs = tuple(dict.fromkeys(pair for each in members for pair in each.trained.pairs))
    with holding(output), scratch_in(output) as scratch:
        draft = Draft(scratch, description, pairs, trained.generalised)
        for file in description.text_files:
            shutil.copyfile(trained.folder / file, draft.folder / file)
        draft.save(weights_of(network))
        return draft.publish(output, export(network, vocabulary, draft.folder))
