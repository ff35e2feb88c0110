"""From held-out chances to a decision rule, and to precision by confidence. Needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dragoman.models.encoder import Floats
from dragoman.techniques.architectures import LABEL
from dragoman.techniques.model import Level, unchanged_answers
from dragoman.training.techniques.examples import Indices
from dragoman.training.techniques.figures import (
    FIVE_CLASSES,
    Confusion,
    confusion,
    summarise,
)

_CONFIDENCES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98)
# A class is weighed up by its rarity to one of these powers, and "no change" by one of the factors.
_POWERS = (0.0, 0.25, 0.5, 0.75, 1.0)
_FACTORS = np.geomspace(1 / 8, 16, 29)
# The figures that a rule is chosen by, and their weights.
_LABEL_MERIT = {"two_way": 1, "five_way": 1}
_PREDICT_MERIT = {"accuracy": 3, "macro_f1": 1}


@dataclass(frozen=True, slots=True)
class Judged:
    """Units with their labels, and the chances given by networks that never saw them."""

    classes: Sequence[str]
    labelled: Indices
    chances: Floats
    weights: NDArray[np.float64]

    @property
    def unchanged(self) -> NDArray[np.bool_]:
        return np.isin(self.classes, list(unchanged_answers(self.classes)))

    def decide(self, emphasis: NDArray[np.float64] | float = 1.0) -> Confusion:
        predicted = (self.chances * emphasis).argmax(1)
        return confusion(self.classes, self.labelled, predicted, self.weights)


def choose_emphasis(question: str, judged: Judged) -> NDArray[np.float64]:
    """Most units are literal, so the likeliest answer alone would seldom name a rare technique."""
    sizes = np.bincount(judged.labelled, judged.weights, len(judged.classes))
    groups = np.array([FIVE_CLASSES.get(name, name) for name in judged.classes])
    # `label` is scored on merged classes, so each is weighed by the rarity of its group.
    if question == LABEL:
        sizes = (groups[:, None] == groups) @ sizes
    rarity = sizes.max() / np.maximum(sizes, 1)
    options: list[tuple[float, NDArray[np.float64]]] = []
    for power in _POWERS:
        rules = [rarity**power * np.where(judged.unchanged, factor, 1) for factor in _FACTORS]
        merits = np.array([_merit(question, judged.decide(rule)) for rule in rules])
        # The middle of a good stretch carries over to new text better than a lucky peak.
        smooth = np.convolve(np.pad(merits, 2, "edge"), [1, 2, 3, 2, 1], "valid")
        options += zip(smooth, rules, strict=True)
    return max(options, key=lambda option: option[0])[1]


def measure_reliability(judged: Judged, emphasis: NDArray[np.float64]) -> tuple[Level, ...]:
    changes = ~judged.unchanged
    confidences = judged.chances[:, changes].sum(1)
    changed = changes[judged.labelled]
    named = changed & ((judged.chances * emphasis * changes).argmax(1) == judged.labelled)

    def share(part: NDArray[np.bool_], whole: NDArray[np.bool_]) -> float:
        return round(float(judged.weights[part & whole].sum() / (judged.weights @ whole or 1)), 4)

    return tuple(
        Level(
            confidence,
            int(flagged.sum()),
            precision=share(changed, flagged),
            exact=share(named, flagged),
            recall=share(flagged, changed),
            false_alarms=share(flagged, ~changed),
        )
        for confidence in _CONFIDENCES
        if (flagged := confidences >= confidence).any()
    )


def _merit(question: str, table: Confusion) -> float:
    figures = summarise(question, table)
    wanted = _LABEL_MERIT if question == LABEL else _PREDICT_MERIT
    return float(sum(weight * (figures.get(name) or 0) for name, weight in wanted.items()))
