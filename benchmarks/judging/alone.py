"""The estimator without the rest of the judge, by the yardsticks that `train judge` prints."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.markdown import table
from dragoman.evaluation.contrastive import wins
from dragoman.formats.rows import Row
from dragoman.judge.estimator import Estimator
from dragoman.training.judge.data import KINDS, read_split
from dragoman.training.judge.yardsticks import figures


def estimator_alone(data: Path, contrasts: Sequence[Row], estimator: Estimator) -> Iterator[str]:
    rows = [row for kind in KINDS for row in read_split(data, kind, "test")]
    pairs = [pair for row in rows for pair in row.pairs]
    estimates = dict(zip(pairs, estimator.estimate(pairs), strict=True))
    found = figures(rows, estimates, read_split(data, "rated", "train"))

    kinds = np.array([row.text("kind") for row in contrasts])
    sides = [
        estimator.estimate([(row.text("source"), row.text(side)) for row in contrasts])
        for side in ("correct", "wrong")
    ]
    for output in ("preference", "quality"):
        won = wins(*([getattr(each, output) for each in side] for side in sides))
        found |= {f"{output} on {kind}": won[kinds == kind].mean() for kind in dict.fromkeys(kinds)}
    yield "The estimator alone, on the test files"
    yield table(["Yardstick", "Value"], [[name, f"{value:.3f}"] for name, value in found.items()])
