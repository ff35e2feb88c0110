"""The models that both Chinese-to-English recipes compare, and how they show a figure."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.datasets import sample
from benchmarks.training.runs import Workshop, columns, write_columns
from dragoman.evaluation.scored import Scored
from dragoman.evaluation.significance import difference
from dragoman.models.neural_folder import Description
from dragoman.models.trained import read_trained

RNNSEARCH, TRANSFORMER = "RNNSearch", "Transformer"
KINDS = {RNNSEARCH: "recurrent", TRANSFORMER: "transformer"}
CONTROL = "more teacher forcing"
COVERAGE_PENALTY = 0.05
_DEV_LINES = {"tatoeba": 400, "news": 100}

# Every second stage has this schedule and keeps its last weights, so only its lessons differ.
_SECOND_STAGE = """[training]
seed = 1
learning_rate = 0.001
measure = "loss"
validations = 1
keep = "last"
weight_decay = 0
"""
_COVERAGE = '[model]\ncoverage = "both"\n'
_BLEU_ONLY = "[adversarial]\ndiscriminator_weight = 0\n"


@dataclass(frozen=True)
class Corpus:
    train: Sequence[Path]
    dev: Sequence[Path]


def split_of(data: Path, name: str, split: str) -> Path:
    return data / "parallel" / f"{name}.zh-en.{split}.tsv.gz"


def corpus_of(workshop: Workshop, data: Path, *names: str) -> Corpus:
    """Dev is a sample of the last set's, so that choosing weights takes little of the time."""
    lines = columns(split_of(data, names[-1], "dev"))
    dev = {language: sample(each, _DEV_LINES[names[-1]]) for language, each in lines.items()}
    written = write_columns(workshop.work / f"{names[-1]}.dev.tsv", dev)
    return Corpus([split_of(data, name, "train") for name in names], [written])


def base(workshop: Workshop, data: Path, architecture: str) -> Path:
    """Trained on the short sentences. Everything else starts from it."""
    config = '[model]\nattention = "additive"\n' if architecture == RNNSEARCH else ""
    corpus, name = corpus_of(workshop, data, "tatoeba"), f"zh-{architecture.lower()}"
    return workshop.train(name, KINDS[architecture], corpus.train, "zh-en", corpus.dev, config)


def second_stages(
    workshop: Workshop, architecture: str, start: Path, corpus: Corpus, minutes: float
) -> dict[str, Path]:
    """By its label, each way to spend `minutes` more on `start`."""
    kind = KINDS[architecture]
    arms = {CONTROL: (kind, ""), "adversarial": ("adversarial", "")}
    arms["BLEU-only reward"] = ("adversarial", _BLEU_ONLY)
    if architecture == RNNSEARCH:
        arms["coverage"] = (kind, _COVERAGE)
        arms["coverage, adversarial"] = ("adversarial", _COVERAGE)
    models = {}
    for label, (command, own) in arms.items():
        name = "-".join([start.name, *label.lower().replace(",", "").split()])
        models[label] = workshop.train(
            name, command, corpus.train, "zh-en", corpus.dev, _SECOND_STAGE + own, start, minutes
        )
    return models


def with_penalty(model: Path) -> Path:
    """A copy with the same weights, whose search has the coverage penalty."""
    trained = read_trained(model)
    description = Description.of(trained)
    search = replace(description.search, coverage_penalty=COVERAGE_PENALTY)
    copy = shutil.copytree(model, model.with_name(f"{model.name}-penalty"), dirs_exist_ok=True)
    replace(description, search=search).write(copy, trained.pairs, trained.generalised)
    return copy


def change(control: Scored, other: Scored) -> str:
    if other is control:
        return ""
    found = difference(control, other, "bootstrap")
    return f"{found.value:+.1f} ({found.low:+.1f} to {found.high:+.1f})"
