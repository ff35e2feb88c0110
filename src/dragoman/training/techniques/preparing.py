"""Encode one pair's examples once, into everything that its networks learn from."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dragoman.models.encoder import Floats
from dragoman.techniques.architectures import FORESEE
from dragoman.techniques.features import Features, Space, describe
from dragoman.techniques.lexicon import Lexicon, count_lexicon
from dragoman.techniques.model import all_measures, network_inputs
from dragoman.techniques.network import Inputs
from dragoman.techniques.sentences import Side, read_sides
from dragoman.techniques.states import StateReader
from dragoman.training.techniques.examples import Example, Indices, assign_folds

# The sentences that the space is measured on, and the directions that it keeps.
_SAMPLE_SENTENCES = 600
_CONTEXT_WIDTH, _WORD_WIDTH = 192, 128


@dataclass(frozen=True, slots=True)
class Prepared:
    examples: Sequence[Example]
    folds: Indices
    space: Space
    lexicon: Lexicon
    scale: Floats
    source_inputs: Inputs
    pair_inputs: Inputs


def prepare(examples: Sequence[Example], reader: StateReader, fold_count: int) -> Prepared:
    """Every example must have a source span, and some a target span too."""
    folds = assign_folds(examples, fold_count)
    units = [read_sides(example.unit) for example in examples]
    space = _measure_space([unit for unit in units if len(unit) == 2], reader)
    features = describe(units, reader, space)

    def lexicon_without(fold: int | None) -> Lexicon:
        return count_lexicon(
            (unit, example.technique, example.weight)
            for unit, example, own in zip(units, examples, folds, strict=True)
            if own != fold and example.answer(FORESEE)
        )

    # A row's own label must not reach it through the lexicon, so each fold gets the others'.
    lexicons = [lexicon_without(fold) for fold in range(fold_count)]
    measures, source_width = _held_out_measures(features, units, folds, lexicons)
    paired = measures[[len(unit) == 2 for unit in units]]
    # The floor keeps a measure that hardly varied in training from swamping the rest later.
    scale = np.array([paired.mean(0), np.maximum(paired.std(0), 0.02)])
    return Prepared(
        examples,
        folds,
        space,
        lexicon_without(None),
        scale,
        network_inputs(features, measures[:, :source_width], scale, paired=False),
        network_inputs(features, measures, scale, paired=True),
    )


def _held_out_measures(
    features: Features, units: Sequence[Sequence[Side]], folds: Indices, lexicons: list[Lexicon]
) -> tuple[Floats, int]:
    """All measures, and how many of the first need no target. The rest are zero without one."""
    sides = np.array([len(unit) for unit in units])
    first = int(sides.argmax())
    width = all_measures(features, [first], units, lexicons[0]).shape[1]
    measures = np.zeros((len(units), width), np.float32)
    for fold, lexicon in enumerate(lexicons):
        for count in (1, 2):
            if rows := np.flatnonzero((folds == fold) & (sides == count)).tolist():
                found = all_measures(features, rows, units, lexicon)
                measures[rows, : found.shape[1]] = found
    return measures, all_measures(features, [0], [units[0][:1]], lexicons[0]).shape[1]


def _measure_space(units: Sequence[Sequence[Side]], reader: StateReader) -> Space:
    sentences = sorted({unit[0].text for unit in units})
    chosen = set(random.Random(0).sample(sentences, min(len(sentences), _SAMPLE_SENTENCES)))
    in_context, alone = [], []
    for _, sides in reader.read([unit for unit in units if unit[0].text in chosen]):
        in_context.append([each.sentence[list(each.side.span)].mean(0) for each in sides])
        alone.append([each.words.mean(0) for each in sides])
    context_centres, context_basis = _main_directions(np.array(in_context), _CONTEXT_WIDTH)
    word_centres, word_basis = _main_directions(np.array(alone), _WORD_WIDTH)
    return Space(context_centres, word_centres, context_basis, word_basis)


def _main_directions(states: Floats, count: int) -> tuple[Floats, Floats]:
    """Each side's centre, and a half-whitened basis, from (units, 2, width)."""
    centres = states.mean(0)
    centred = (states - centres).reshape(-1, states.shape[-1])
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    variances = np.maximum(variances[::-1][:count], variances[-1] * 1e-4 + 1e-9)
    basis = directions[:, ::-1][:, :count] / variances**0.25 / np.sqrt(np.sqrt(variances).mean())
    return centres, np.ascontiguousarray(basis, np.float32)
