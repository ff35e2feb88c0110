"""`dragoman train phrase`, from the corpus to the folder."""

import logging
import math
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from dragoman.corpus.reading import Direction, TextPair, directions_in, merged, open_corpora
from dragoman.errors import UsageError
from dragoman.models.pool import usable_cores
from dragoman.models.trained import TrainedModel, read_trained
from dragoman.statistical.arrays import Array
from dragoman.statistical.decoder import Decoder
from dragoman.statistical.features import FIRST_WEIGHTS, NAMES
from dragoman.statistical.folder import PHRASE_KIND, FolderWriter, open_part, replaced_model
from dragoman.statistical.language_model import LanguageModel
from dragoman.statistical.system import PhraseSystem
from dragoman.statistical.tokens import tokenisers
from dragoman.training.phrase.building import Texts, build
from dragoman.training.phrase.reading import prepared_pairs, read_texts
from dragoman.training.phrase.settings import PhraseSettings
from dragoman.training.phrase.tuning import FEWEST_SENTENCES, tune

log = logging.getLogger("dragoman")

# Building the tables takes about as long as reading, and may be done twice.
_READING_SHARE = 0.2
_SAVING_SHARE = 0.05


@dataclass(frozen=True)
class PhraseJob:
    data: Sequence[Path]
    directions: Sequence[Direction]
    output: Path
    dev: Sequence[Path] = ()
    # More of the target language, for the language models.
    text: Sequence[Path] = ()
    language_model: LanguageModel | None = None
    # A phrase-based model whose weights the tuning starts from.
    init: Path | None = None
    minutes: float | None = None
    settings: PhraseSettings = field(default_factory=PhraseSettings)
    # Replace the model in `output` even if it has directions that this job lacks.
    restart: bool = False


def train_phrase(job: PhraseJob) -> TrainedModel:
    end = time.monotonic() + 60 * (job.minutes or math.inf)
    # Whatever can be wrong with the arguments is found before the long work.
    corpora = open_corpora(job.data)
    for direction in job.directions:
        merged(corpora, direction)
    _refuse_to_lose_directions(job)
    in_dev = directions_in(job.dev, job.directions)
    devs = {each: list(prepared_pairs(job.dev, each, job.settings)) for each in in_dev}
    weights = {direction: _first_weights(job, direction) for direction in job.directions}
    with FolderWriter(job.output, PHRASE_KIND) as writer:
        for done, direction in enumerate(job.directions):
            seconds = (end - time.monotonic()) / (len(job.directions) - done)
            _train(job, direction, devs.get(direction), weights[direction], seconds, writer)
        return writer.finish(job.settings.generalise)


def _refuse_to_lose_directions(job: PhraseJob) -> None:
    old = replaced_model(job.output)
    if job.restart or old is None or old.kind != PHRASE_KIND:
        return
    if lost := [str(Direction(*pair)) for pair in old.pairs if pair not in job.directions]:
        raise UsageError(
            f"{job.output} holds a model for {','.join(lost)}, which would be lost: "
            "add that to --pairs, name another folder, or give --restart"
        )


def _first_weights(job: PhraseJob, direction: Direction) -> Array:
    if job.init is None:
        return FIRST_WEIGHTS
    return open_part(read_trained(job.init), *direction).weights(NAMES)


def _train(
    job: PhraseJob,
    direction: Direction,
    dev: list[TextPair] | None,
    weights: Array,
    seconds: float,
    writer: FolderWriter,
) -> None:
    began, settings = time.monotonic(), job.settings
    texts, spare, spare_rows = read_texts(
        job.data, job.text, direction, settings, began + _READING_SHARE * seconds
    )
    log.info("%s: aligning %s pairs, and counting phrases", direction, f"{len(texts.source):,}")

    def system_of(texts: Texts, weights: Array) -> PhraseSystem:
        lexicon, tables = build(texts, settings, job.language_model)
        source, target = tokenisers(direction, settings.chinese)
        return PhraseSystem(source, target, lexicon, Decoder(tables, weights, settings.search))

    holds_out = dev is None and len(spare) >= FEWEST_SENTENCES and settings.tuning.rounds > 0
    building = time.monotonic()
    system = system_of(texts.without(spare_rows) if holds_out else texts, weights)
    deadline = began + (1 - _SAVING_SHARE) * seconds - holds_out * (time.monotonic() - building)
    with ThreadPoolExecutor(usable_cores()) as workers:
        chance = np.random.default_rng(settings.seed)
        tuned = tune(system, dev or spare, settings.tuning, chance, deadline, workers)
    if holds_out:
        log.info("%s: putting the %s held-out pairs back", direction, f"{len(spare_rows):,}")
        del system
        system = system_of(texts, tuned.weights)

    details = {
        "chinese": settings.chinese,
        "search": asdict(settings.search),
        "weights": dict(zip(NAMES, tuned.weights.tolist(), strict=True)),
        "pairs": len(texts.source),
        "dev_bleu": tuned.dev_bleu and round(tuned.dev_bleu, 2),
    }
    folder = writer.add(direction, details)
    system.lexicon.save(folder / "lexicon")
    system.decoder.tables.save(folder)
