"""Train one network on all of its lessons at once."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import torch
from torch import nn

from dragoman.models.encoder import Floats
from dragoman.training.judge.examples import Example
from dragoman.training.judge.lessons import Emphasis, Lessons
from dragoman.training.judge.network import Network, collate
from dragoman.training.judge.states import StateCache
from dragoman.training.neural.team import has_bf16

_ROWS_PER_PREDICTION = 12


@dataclass(frozen=True)
class Schedule:
    steps: int = 1500
    size: int = 128
    # The network overfits within two passes unless it is held back this hard.
    dropout: float = 0.5
    weight_decay: float = 1
    learning_rate: float = 2e-3
    # How many rows of each kind make one step.
    rows: Mapping[str, int] = field(
        default_factory=lambda: {"scored": 48, "rated": 3, "replay": 12, "synthetic": 2}
    )
    emphasis: Emphasis = field(default_factory=Emphasis)


def fit(examples: Sequence[Example], cache: StateCache, schedule: Schedule, seed: int) -> Network:
    torch.manual_seed(seed)
    chance = random.Random(seed)
    network = Network(len(cache.scaler.mean), schedule.size, schedule.dropout)
    lessons = Lessons(sorted({example.row.collection for example in examples}), schedule.emphasis)
    optimiser = torch.optim.AdamW(
        [
            {"params": network.parameters(), "weight_decay": schedule.weight_decay},
            # Levels must learn faster than the network can learn to tell the languages apart.
            {"params": lessons.parameters(), "weight_decay": 0, "lr": 5 * schedule.learning_rate},
        ],
        lr=schedule.learning_rate,
        betas=(0.9, 0.98),
        fused=True,
    )
    warm_up = schedule.steps // 20 + 1
    rate = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm_up, 1 - step / schedule.steps)
    )
    streams = {
        kind: _shuffled(pool, chance)
        for kind in schedule.rows
        if (pool := [example for example in examples if example.row.kind == kind])
    }
    fast = has_bf16(on_gpu=False)
    for _ in range(schedule.steps):
        chosen = [next(streams[kind]) for kind in streams for _ in range(schedule.rows[kind])]
        optimiser.zero_grad()
        lessons(chosen, *network(collate(chosen, cache), fast)).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        rate.step()
    return network.eval()


def predict(
    network: Network, examples: Sequence[Example], cache: StateCache
) -> dict[tuple[str, str], Floats]:
    """The network's outputs for each (source, translation)."""
    outputs: dict[tuple[str, str], Floats] = {}
    with torch.no_grad():
        for start in range(0, len(examples), _ROWS_PER_PREDICTION):
            chosen = examples[start : start + _ROWS_PER_PREDICTION]
            pairs = [(each.row.source, text) for each in chosen for text in each.translations]
            outputs.update(zip(pairs, network(collate(chosen, cache))[0].numpy(), strict=True))
    return outputs


def _shuffled(pool: list[Example], chance: random.Random) -> Iterator[Example]:
    while True:
        chance.shuffle(pool)
        yield from pool
