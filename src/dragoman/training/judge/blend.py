"""Turn the network's three outputs into the two that users see, fitted on held-out rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dragoman.evaluation.scored import Numbers
from dragoman.models.encoder import Floats
from dragoman.training.judge.examples import Example
from dragoman.training.judge.network import ADVANTAGE, ORACLE, OUTPUTS, STANDING
from dragoman.training.regression import logistic

# Ratings are too noisy to weigh outputs that are so alike, so only the overall scale is fitted.
_PREFERENCE_SHARES = {ADVANTAGE: 0.5, ORACLE: 0.5}
# An MQM rating counts -5 for a major error. An ESA rating runs from 0 to 100.
_MAJOR_ERROR = -5
_ACCEPTABLE_ESA = 80


@dataclass(frozen=True, slots=True)
class Blend:
    weight: Numbers  # (2, OUTPUTS): the logit of quality, then the preference
    bias: Numbers  # (2,)

    def merged_into(self, network: Mapping[str, Floats]) -> dict[str, Floats]:
        """A network's tensors, with a last layer that gives the blend at once."""
        return {
            **network,
            "output.weight": (self.weight @ network["output.weight"]).astype(np.float32),
            "output.bias": (self.weight @ network["output.bias"] + self.bias).astype(np.float32),
        }


def fit_blend(rated: Sequence[Example], outputs: Mapping[tuple[str, str], Floats]) -> Blend:
    """`outputs` must come from networks that did not train on these rows."""
    standings, acceptable, differences, advantages = [], [], [], []
    for example in rated:
        row = example.row
        own = np.array([outputs[row.source, text] for text in example.translations])
        if example.advantage is not None:
            differences.append(own - own.mean(axis=0))
            advantages.append(example.advantage - example.advantage.mean())
        for name, text in row.candidates.items():
            if text in example.translations:
                standings.append(outputs[row.source, text][STANDING])
                acceptable.append(_is_acceptable(row.collection, row.ratings[name]))

    weight = np.zeros((2, OUTPUTS))
    weight[0, STANDING], intercept = logistic([(each, 1) for each in standings], acceptable)
    within = np.concatenate(differences)
    for column, share in _PREFERENCE_SHARES.items():
        weight[1, column] = share / within[:, column].std()
    mixed = within @ weight[1]
    weight[1] *= mixed @ np.concatenate(advantages) / (mixed @ mixed)
    return Blend(weight, np.array([intercept, 0]))


def _is_acceptable(collection: str, rating: float) -> bool:
    return rating > _MAJOR_ERROR if collection.startswith("mqm") else rating >= _ACCEPTABLE_ESA
