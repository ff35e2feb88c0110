"""From the data folder to a saved estimator. Each finished stage is kept in a work folder."""

import hashlib
import json
import logging
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path

import numpy as np
from safetensors.torch import load_file, save

from dragoman.alignment.contextual import LABSE
from dragoman.drafts import replace_with
from dragoman.judge.estimator import BLANK, Estimate, estimate_of
from dragoman.judge.head import FORMAT_VERSION, save_head, stack
from dragoman.models.encoder import Encoder, EncoderChoice, Floats, install_encoder
from dragoman.training.judge import yardsticks
from dragoman.training.judge.blend import fit_blend
from dragoman.training.judge.corruptions import corrupt
from dragoman.training.judge.data import Row, training_rows
from dragoman.training.judge.examples import grade, prepare
from dragoman.training.judge.fitting import Schedule, fit, predict
from dragoman.training.judge.folds import FOLDS
from dragoman.training.judge.network import Network
from dragoman.training.judge.states import StateCache

logger = logging.getLogger("dragoman")

HELD_OUT_FILE = "held-out.jsonl"

_FAULTS_PER_ROW = 3
_SCALE_SAMPLE = 1000

Outputs = dict[tuple[str, str], Floats]


@dataclass(frozen=True)
class Recipe:
    encoder: EncoderChoice = LABSE
    schedule: Schedule = field(default_factory=Schedule)
    networks: int = 6  # Trained on every row, and shipped.
    networks_per_fold: int = 2  # Trained without one fold, to score it honestly.


def train_judge(data: Path, output: Path, work: Path, recipe: Recipe) -> dict[str, float]:
    """Write an estimator to `output`, and return its figures on held-out training rows."""
    rows = training_rows(data)
    output.mkdir(parents=True, exist_ok=True)
    replay = [row for row in rows if row.kind == "replay"]
    rows += corrupt(replay, _FAULTS_PER_ROW, random.Random(0))
    trainer = _Trainer(rows, work, recipe)

    held_out: Outputs = {}
    for fold in range(FOLDS):
        held_out |= trainer.score_fold(fold)
    blend = fit_blend([each for each in trainer.examples if each.row.kind == "rated"], held_out)
    blended = {pair: blend.weight @ each + blend.bias for pair, each in held_out.items()}
    estimates = {pair: estimate_of(*each.tolist()) for pair, each in blended.items()}
    real = [row for row in rows if row.kind != "synthetic"]
    # A blank text has no tokens for the networks to read.
    estimates = {pair: estimates.get(pair, BLANK) for row in real for pair in row.pairs}
    _write_held_out(work / HELD_OUT_FILE, real, estimates)
    figures = yardsticks.figures(real, estimates, real)

    networks = [trainer.network(seed, None).state_dict() for seed in range(recipe.networks)]
    arrays = [{name: tensor.numpy() for name, tensor in each.items()} for each in networks]
    head = stack(trainer.cache.scaler, [blend.merged_into(each) for each in arrays])
    notes = {
        "schedule": asdict(recipe.schedule),
        "networks": recipe.networks,
        "rows": Counter(row.kind for row in rows),
        "held_out": figures,
    }
    save_head(output, head, recipe.encoder, notes)
    return figures


class _Trainer:
    def __init__(self, rows: Sequence[Row], work: Path, recipe: Recipe) -> None:
        self._recipe = recipe
        texts = list(
            dict.fromkeys(
                t for row in rows for t in (row.source, *row.translations, *row.references)
            )
        )
        stored = install_encoder(recipe.encoder)
        self._folder = work / _digest(FORMAT_VERSION, stored.manifest, texts)
        self._rows_digest = _digest(rows)
        sample = texts[:: len(texts) // _SCALE_SAMPLE + 1]
        self.cache = StateCache(self._folder / "states", Encoder(stored.folder), sample)
        self.cache.add(texts)
        logger.info("aligning %d rows", len(rows))
        self.examples = prepare(grade(rows), self.cache)

    def score_fold(self, fold: int) -> Outputs:
        held_out = [e for e in self.examples if e.row.fold == fold and e.row.kind != "synthetic"]
        answers = [
            predict(self.network(seed, fold), held_out, self.cache)
            for seed in range(self._recipe.networks_per_fold)
        ]
        return {pair: np.mean([each[pair] for each in answers], axis=0) for pair in answers[0]}

    def network(self, seed: int, without_fold: int | None) -> Network:
        schedule = self._recipe.schedule
        name = _digest(self._rows_digest, schedule, seed, without_fold)
        path = self._folder / f"network-{name}.safetensors"
        if not path.exists():
            rows = "every row" if without_fold is None else f"all but fold {without_fold}"
            logger.info("training network %d on %s", seed + 1, rows)
            examples = [each for each in self.examples if each.row.fold != without_fold]
            replace_with(path, save(fit(examples, self.cache, schedule, seed).state_dict()))
        network = Network(len(self.cache.scaler.mean), schedule.size, schedule.dropout)
        network.load_state_dict(load_file(path))
        return network.eval()


def _digest(*things: object) -> str:
    return hashlib.sha256(ascii(things).encode()).hexdigest()[:12]


def _write_held_out(
    path: Path, rows: Sequence[Row], estimates: Mapping[tuple[str, str], Estimate]
) -> None:
    """Honest scores of the training rows, for fitting whatever builds on the estimator."""
    with path.open("w", encoding="utf-8") as file:
        for row in rows:
            scores = {
                name: astuple(estimates[row.source, text]) for name, text in row.candidates.items()
            }
            record = {
                "file": f"{row.kind}/{row.collection}",
                "source": row.source,
                "scores": scores,
            }
            print(json.dumps(record), file=file)
