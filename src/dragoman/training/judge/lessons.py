"""What the estimator is taught: one loss for each kind of evidence about quality."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dragoman.models.encoder import Floats
from dragoman.training.judge.examples import Example
from dragoman.training.judge.network import ADVANTAGE, ORACLE, STANDING


@dataclass(frozen=True)
class Emphasis:
    """The weight of each lesson in the loss."""

    scored: float = 1  # A translation's standing among those of its language pair.
    rated: float = 0.5  # The same, for the strong systems of `rated`.
    advantage: float = 1  # A candidate's rating against the others of its source.
    oracle: float = 1.5  # Which of four candidates the reference-based oracle chose.
    support: float = 1  # Which tokens the references or the rival candidates bear out.
    synthetic: float = 0.1  # A sound translation beats a corrupted copy of it.


class Lessons(nn.Module):
    """Each collection has a level and a scale of its own, as its raters had."""

    def __init__(self, collections: Sequence[str], emphasis: Emphasis) -> None:
        super().__init__()
        self.emphasis = emphasis
        self.places = {name: place for place, name in enumerate(collections)}
        self.level = nn.Parameter(torch.zeros(len(collections)))
        self.log_scale = nn.Parameter(torch.zeros(len(collections)))

    def forward(self, examples: Sequence[Example], outputs: Tensor, support: Tensor) -> Tensor:
        """`outputs` is (pairs, OUTPUTS) and `support` is (translated tokens,)."""
        counts = [len(example.translations) for example in examples]
        starts = torch.tensor([0, *counts[:-1]]).cumsum(0)
        row = torch.repeat_interleave(torch.tensor(counts))
        kinds = np.repeat([example.row.kind for example in examples], counts)
        scored, rated, synthetic = (
            torch.from_numpy(kinds == kind) for kind in ("scored", "rated", "synthetic")
        )

        places = torch.tensor([self.places[example.row.collection] for example in examples])[row]
        scale = (self.log_scale - self.log_scale.mean()).exp()
        standing = outputs[:, STANDING] * scale[places] + self.level[places]
        standing_error = (standing - _joined([each.standing for each in examples], counts)) ** 2

        advantage_error = functional.huber_loss(
            _less_row_mean(outputs[:, ADVANTAGE], row),
            _less_row_mean(_joined([each.advantage for each in examples], counts), row),
            reduction="none",
            delta=1.5,
        )

        # The sound translation comes first in a synthetic row.
        faulty = synthetic & (starts[row] != torch.arange(len(row)))
        margins = (outputs[starts[row]] - outputs)[faulty][:, [STANDING, ADVANTAGE]]

        emphasis = self.emphasis
        return (
            emphasis.scored * _mean(standing_error[scored])
            + emphasis.rated * _mean(standing_error[rated])
            + emphasis.advantage * 2 * _mean(advantage_error[rated])
            + emphasis.oracle * _oracle_loss(examples, starts, outputs[:, ORACLE])
            + emphasis.support * _support_loss(examples, support)
            + emphasis.synthetic * _mean(functional.softplus(-3 * margins))
        )


def _mean(values: Tensor) -> Tensor:
    """Zero, where a step has no rows of some kind."""
    return values.sum() / max(values.numel(), 1)


def _joined(targets: Sequence[Floats | None], counts: Sequence[int]) -> Tensor:
    filled = [
        np.zeros(count, np.float32) if target is None else target
        for target, count in zip(targets, counts, strict=True)
    ]
    return torch.from_numpy(np.concatenate(filled))


def _less_row_mean(values: Tensor, row: Tensor) -> Tensor:
    sizes = torch.bincount(row)
    return values - (torch.zeros(len(sizes)).index_add(0, row, values) / sizes)[row]


def _oracle_loss(examples: Sequence[Example], starts: Tensor, scores: Tensor) -> Tensor:
    lists = [
        torch.tensor(members) + start
        for example, start in zip(examples, starts.tolist(), strict=True)
        for members in example.lists
    ]
    if not lists:
        return scores.new_zeros(())
    table = nn.utils.rnn.pad_sequence(lists, batch_first=True, padding_value=-1)
    return -scores[table].masked_fill(table < 0, -torch.inf).log_softmax(dim=1)[:, 0].mean()


def _support_loss(examples: Sequence[Example], support: Tensor) -> Tensor:
    lengths = [sum(len(c.translation.partners) for c in each.comparisons) for each in examples]
    targets = [np.concatenate(each.support) if each.support else None for each in examples]
    known = torch.from_numpy(np.repeat([target is not None for target in targets], lengths))
    # The constants bring these cosines near zero mean and unit size.
    return _mean((support - 6 * (_joined(targets, lengths) - 0.75))[known] ** 2)
