"""`dragoman train language-model`: target text alone, tuned to rescore a neural engine."""

import logging
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from dragoman.corpus.generalising import generalise
from dragoman.corpus.monolingual import read_sentences
from dragoman.corpus.reading import Direction, TextPair, read_pairs
from dragoman.corpus.sampling import sampled
from dragoman.engines.base import Engine, Request, Result
from dragoman.engines.rescoring import all_candidates, features_of, open_rescored, usable
from dragoman.errors import UsageError
from dragoman.formats.text import read_lines
from dragoman.models.trained import TrainedModel, find_trained
from dragoman.statistical.arpa import read_arpa
from dragoman.statistical.arrays import Array
from dragoman.statistical.folder import LANGUAGE_MODEL_KIND, FolderWriter
from dragoman.statistical.kneser_ney import estimate
from dragoman.statistical.language_model import LanguageModel
from dragoman.statistical.rescoring import FEATURES, STORED_AS, TextModel
from dragoman.statistical.sentences import as_sentences
from dragoman.statistical.tokens import tokenisers
from dragoman.training.phrase.bleu import WordNumbers, count_matches
from dragoman.training.phrase.mert import Candidates, climb
from dragoman.training.phrase.tuning import FEWEST_SENTENCES

log = logging.getLogger("dragoman")

_MOST_DEV_SENTENCES = 1000
# Where the searches for the language model's weight start.
_FIRST_WEIGHTS = (0.0, 0.05, 0.1, 0.2, 0.4, 0.8)


def open_arpa(path: Path) -> LanguageModel:
    if not path.is_file():
        raise UsageError(f"{path}: no such file")
    try:
        return read_arpa(read_lines(path, None))
    except UsageError as error:
        raise UsageError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error


def train_language_model(
    text: Sequence[Path] | LanguageModel,
    direction: Direction,
    dev: Sequence[Path],
    spec: str,
    output: Path,
    order: int = 5,
) -> TrainedModel:
    """`spec` names the engine to rescore. `text` may be a ready model."""
    pairs = sampled(read_pairs(dev, *direction), _MOST_DEV_SENTENCES)
    spec, tokeniser = _from_anywhere(spec), tokenisers(direction, None)[1]
    with (
        closing(open_rescored(spec, {})) as engine,
        FolderWriter(output, LANGUAGE_MODEL_KIND) as writer,
    ):
        for notice in engine.prepare(*direction):
            log.warning("%s", notice)
        if not isinstance(text, LanguageModel):
            lines = map(tokeniser.split, read_sentences(text, direction.target))
            text = estimate(as_sentences(lines, truecase=True).by_frequency(), order)
        weights = _tuned(_dev_candidates(engine, TextModel(tokeniser, text), pairs, direction))
        details = {"engine": spec, "models": dict(engine.models(*direction)), "weights": weights}
        text.save(writer.add(direction, details) / STORED_AS)
        return writer.finish()


def _from_anywhere(spec: str) -> str:
    """The spec, with any folder's path made absolute."""
    kind, _, argument = spec.partition(":")
    if not (argument and (folder := Path(argument).expanduser().resolve()).is_dir()):
        return spec
    if (model := find_trained(folder)) and model.kind == LANGUAGE_MODEL_KIND:
        raise UsageError(f"{argument} is itself a language model: name the engine that it rescores")
    return f"{kind}:{folder}"


def _dev_candidates(
    engine: Engine, model: TextModel, pairs: list[TextPair], direction: Direction
) -> Candidates:
    if engine.generalises:
        pairs = [generalise(*pair, *direction) for pair in pairs]
    pairs = [pair for pair in pairs if engine.fits(pair[0], *direction)]
    log.info("making %d candidates for each of %d sentences", len(engine.searches) + 1, len(pairs))
    pairs.sort(key=lambda pair: len(pair[0]))
    requests = [Request(source, *direction) for source, _ in pairs]
    size = engine.batch_size
    batches = (requests[start : start + size] for start in range(0, len(requests), size))
    with ThreadPoolExecutor(engine.concurrency) as workers:
        found = [
            r for batch in workers.map(partial(all_candidates, engine), batches) for r in batch
        ]
    numbers = WordNumbers()

    def counts(results: list[Result], reference: str) -> Array:
        texts = [numbers.of(model.tokeniser.split(result.text)) for result in results]
        lengths = np.array([len(words) for words in texts])
        padded = np.stack([np.pad(words, (0, lengths.max() - len(words))) for words in texts])
        each = np.arange(len(texts))[:, None].copy()
        return count_matches(each, padded, lengths, numbers.of(model.tokeniser.split(reference)))

    lists = [(sound, pair[1]) for r, pair in zip(found, pairs, strict=True) if (sound := usable(r))]
    if not lists:
        raise UsageError("the engine translated none of the dev sentences: are they too long?")
    if len(lists) < FEWEST_SENTENCES:
        log.warning("%d dev sentences are too few to tune the weight well", len(lists))
    features = [features_of(model, results) for results, _ in lists]
    return Candidates.of(features, [counts(*each) for each in lists])


def _tuned(candidates: Candidates) -> dict[str, float]:
    chance = np.random.default_rng(0)
    starts = [np.array([1, weight, 0]) for weight in _FIRST_WEIGHTS]
    climbs = [climb(candidates, start, chance, math.inf) for start in starts]
    weights, score = max(climbs, key=lambda found: found[1])
    alone = candidates.bleu(starts[0])
    log.info("dev BLEU: %.2f by the engine's own scores, and %.2f rescored", alone, score)
    return dict(zip(FEATURES, weights.tolist(), strict=True))
