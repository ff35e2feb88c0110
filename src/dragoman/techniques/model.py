"""One language pair's trained model, and its file."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from dragoman.errors import UsageError
from dragoman.models.encoder import EncoderChoice, Floats
from dragoman.techniques.architectures import BAD, GOOD_LITERAL, GOOD_NON_LITERAL, SORT, Question
from dragoman.techniques.features import Features, Space
from dragoman.techniques.lexicon import Lexicon
from dragoman.techniques.names import GOOD, WORD_FOR_WORD
from dragoman.techniques.network import Inputs
from dragoman.techniques.sentences import Side

FORMAT_VERSION = 1
SUFFIX = ".safetensors"

_METADATA_KEY = "dragoman.techniques"
_LARGEST_HALF = float(np.finfo(np.float16).max)


@dataclass(frozen=True, slots=True)
class Level:
    """How the units at or above a confidence fared, in sentences held out of training."""

    confidence: float
    flagged: int
    precision: float  # The share of them that were really not literal, or bad.
    exact: float  # The share for which the likeliest change was also the labelled one.
    recall: float
    false_alarms: float  # The share of all literal, or good, units that are among them.


@dataclass(frozen=True, slots=True)
class Description:
    """The file's header, which can be read without its weights."""

    encoder: EncoderChoice
    classes: dict[str, list[str]]  # By task.
    # By question: what each answer's chance is multiplied by before the likeliest is taken.
    emphasis: dict[str, dict[str, float]]
    reliability: dict[str, tuple[Level, ...]]  # By question.


@dataclass(frozen=True, slots=True)
class Model:
    description: Description
    space: Space
    lexicon: Lexicon
    scale: Floats  # (2, measures): each measure's mean and spread
    networks: dict[str, dict[str, Floats]]


def all_measures(
    features: Features, rows: Sequence[int], units: Sequence[Sequence[Side]], lexicon: Lexicon
) -> Floats:
    """The source's measures and then, if these rows have targets, the pair's."""
    parts = [
        features.source_measures[rows],
        np.array([lexicon.source_measures(units[row][0]) for row in rows], np.float32),
    ]
    if len(units[rows[0]]) == 2:
        parts.append(features.pair_measures[rows])
        parts.append(np.array([lexicon.pair_measures(*units[row]) for row in rows], np.float32))
    return np.hstack(parts)


def network_inputs(features: Features, measures: Floats, scale: Floats, paired: bool) -> Inputs:
    mean, spread = scale[:, : measures.shape[1]]
    scaled = np.clip((measures - mean) / spread, -5, 5)
    return Inputs(scaled, features.source, features.target if paired else None)


def unchanged_answers(classes: Collection[str]) -> set[str]:
    """Those that call for no change. A lexical shift counts as literal, but mends a bad unit."""
    good = {GOOD, GOOD_LITERAL, GOOD_NON_LITERAL}
    return good.intersection(classes) or set(WORD_FOR_WORD.intersection(classes))


def answer(
    question: Question, classes: Mapping[str, list[str]], heads: Sequence[Floats]
) -> tuple[list[str], Floats]:
    """A question's answers, and each unit's chances of them, from those of its heads."""
    names = classes[question.heads[-1][1]]
    if len(heads) == 1:
        return names, heads[0]
    bad = heads[0][:, [classes[SORT].index(BAD)]]
    return [GOOD, *names], np.hstack([np.maximum(1 - bad, 0), bad * heads[1]])


def model_bytes(model: Model) -> bytes:
    halves = {f"space.{name}": values for name, values in asdict(model.space).items()}
    halves["lexicon.counts"] = np.minimum(model.lexicon.counts, _LARGEST_HALF)
    for network, weights in model.networks.items():
        halves |= {f"networks.{network}.{name}": values for name, values in weights.items()}
    tensors: dict[str, NDArray[Any]] = {
        name: np.ascontiguousarray(values, np.float16) for name, values in halves.items()
    }
    tensors |= {"lexicon.keys": model.lexicon.keys, "scale": model.scale}
    header = {"format": FORMAT_VERSION, **asdict(model.description)}
    return save(tensors, {_METADATA_KEY: json.dumps(header)})


def read_description(path: Path) -> Description:
    with _reading(path), safe_open(path, framework="np") as file:
        header = json.loads(file.metadata()[_METADATA_KEY])
        if header["format"] != FORMAT_VERSION:
            raise UsageError(
                f"{path} has format {header['format']}, and this Dragoman reads format "
                f"{FORMAT_VERSION}: train it again with `dragoman train techniques`"
            )
        reliability = {
            question: tuple(Level(**level) for level in levels)
            for question, levels in header["reliability"].items()
        }
        encoder = header["encoder"]
        choice = EncoderChoice(encoder["name"], encoder["layers"], encoder["revision"])
        return Description(choice, header["classes"], header["emphasis"], reliability)


def read_model(path: Path) -> Model:
    description = read_description(path)
    with _reading(path):
        stored = load_file(path)
        keys = stored.pop("lexicon.keys")
        tensors = {name: values.astype(np.float32) for name, values in stored.items()}
        networks: dict[str, dict[str, Floats]] = {}
        for name, values in tensors.items():
            if name.startswith("networks."):
                _, network, weight = name.split(".", 2)
                networks.setdefault(network, {})[weight] = values
        space = Space(*(tensors[f"space.{field.name}"] for field in fields(Space)))
        lexicon = Lexicon(keys, tensors["lexicon.counts"])
        return Model(description, space, lexicon, tensors["scale"], networks)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror or error}") from error
    except (SafetensorError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise UsageError(
            f"{path} is damaged, or is not a model that `dragoman train techniques` wrote"
        ) from error
