"""Fit one network's members side by side, each without one fold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from dragoman.models.encoder import Floats
from dragoman.techniques.network import Inputs, chances, logits
from dragoman.training.techniques.examples import Indices
from dragoman.training.techniques.settings import Schedule

_BATCH = 128
_LEAST_STEPS = 150


@dataclass(frozen=True, slots=True)
class Lesson:
    """One task's share of a network's training."""

    task: str
    loss_weight: float
    inputs: Inputs
    answers: Indices  # (rows,): a class, or -1 for a row that the task leaves out
    classes: int
    weights: NDArray[np.float64]  # (rows,)


def fit(lessons: Sequence[Lesson], folds: Indices, schedule: Schedule) -> dict[str, Floats]:
    """Member `m` never sees fold `m % schedule.folds`."""
    chance = torch.Generator().manual_seed(schedule.seed)
    members = schedule.folds * schedule.members_per_fold
    weights = _initial_weights(lessons, members, schedule, chance)
    rows = max(int((lesson.answers >= 0).sum()) for lesson in lessons)
    steps = max(_LEAST_STEPS, round(schedule.epochs * rows / _BATCH))
    matrices, biases = (
        [weight for name, weight in weights.items() if name.endswith(kind)]
        for kind in (".weight", ".bias")
    )
    groups: list[dict[str, Any]] = [{"params": matrices}, {"params": biases, "weight_decay": 0.0}]
    optimiser = torch.optim.AdamW(
        groups,
        schedule.learning_rate,
        # The decay over a whole run is fixed, so that more rows get less of it at each step.
        weight_decay=schedule.decay / schedule.learning_rate / steps,
        fused=True,
    )
    pace = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, schedule.learning_rate, steps, pct_start=0.1, cycle_momentum=False
    )
    rates = {"vectors": schedule.dropout, "hidden": schedule.dropout * 0.6, "measures": 0.1}

    def drop(values: torch.Tensor, place: str) -> torch.Tensor:
        # Members draw different rows, so they can share a mask, which is dear to make.
        kept = torch.rand(values.shape[1:], generator=chance) >= rates[place]
        return values * (kept / (1 - rates[place]))

    drills = [_Drill(lesson, folds, schedule, steps, chance) for lesson in lessons]
    for step in range(steps):
        optimiser.zero_grad()
        for drill in drills:
            inputs, answers = drill.inputs[drill.rows[:, step]], drill.answers[drill.rows[:, step]]
            scores = torch.cat(logits(weights, drill.lesson.task, inputs, torch, drop))
            # With the draw's bias added here, the weights themselves give the true chances.
            loss = torch.nn.functional.cross_entropy(
                (scores + drill.bias).flatten(0, 1), answers.repeat(2, 1).flatten()
            )
            torch.autograd.backward(drill.lesson.loss_weight * loss)
        optimiser.step()
        pace.step()
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def held_out_chances(
    weights: dict[str, Floats], lesson: Lesson, folds: Indices, count: int
) -> Floats:
    """(rows, classes): each row as the members that never saw it judge it."""
    found = np.zeros((len(folds), lesson.classes), np.float32)
    for fold in range(count):
        blind = {name: weight[fold::count] for name, weight in weights.items()}
        found[folds == fold] = chances(blind, lesson.task, lesson.inputs[folds == fold]).mean(0)
    return found


class _Drill:
    """A lesson's tensors, and the rows that each member meets at each step."""

    def __init__(
        self,
        lesson: Lesson,
        folds: Indices,
        schedule: Schedule,
        steps: int,
        chance: torch.Generator,
    ) -> None:
        self.lesson = lesson
        parts = lesson.inputs.measures, lesson.inputs.source, lesson.inputs.target
        self.inputs = Inputs(*(part if part is None else torch.from_numpy(part) for part in parts))
        self.answers = torch.from_numpy(lesson.answers)
        used = lesson.answers >= 0
        sizes = np.bincount(lesson.answers[used], lesson.weights[used], lesson.classes)
        boost = sizes**-schedule.balance
        self.bias = torch.from_numpy(np.log(boost / boost.mean())).float()
        odds = used * lesson.weights * boost[lesson.answers]
        by_fold = [odds * (folds != fold) for fold in range(schedule.folds)]
        self.rows = torch.multinomial(
            torch.from_numpy(np.array(by_fold * schedule.members_per_fold)),
            steps * _BATCH,
            replacement=True,
            generator=chance,
        ).view(-1, steps, _BATCH)


def _initial_weights(
    lessons: Sequence[Lesson], members: int, schedule: Schedule, chance: torch.Generator
) -> dict[str, torch.Tensor]:
    shapes: dict[str, tuple[int, int]] = {}
    for lesson in lessons:
        task, inputs = lesson.task, lesson.inputs
        measures = inputs.measures.shape[1]
        shapes[f"{task}.measures"] = measures, schedule.hidden
        shapes[f"{task}.output"] = schedule.hidden, lesson.classes
        shapes[f"{task}.linear"] = shapes[f"{task}.wide"] = measures, lesson.classes
        if inputs.source is not None:
            shapes["reader"] = inputs.source.shape[1], schedule.reader
            parts = 1 if inputs.target is None else 4
            if lesson.loss_weight < max(other.loss_weight for other in lessons):
                shapes[f"{task}.reader"] = shapes["reader"]
                parts *= 2
            shapes[f"{task}.reading"] = parts * schedule.reader, schedule.hidden
    weights = {}
    for name, (inward, outward) in shapes.items():
        noise = torch.rand(members, inward, outward, generator=chance) * 2 - 1
        # A linear opinion has no symmetry to break, and noise would outlast a short run.
        weights[f"{name}.weight"] = (
            noise / math.sqrt(inward) * (not name.endswith(("wide", "linear")))
        )
        weights[f"{name}.bias"] = torch.zeros(members, 1, outward)
    for lesson in lessons:
        used = lesson.answers >= 0
        sizes = np.bincount(lesson.answers[used], lesson.weights[used], lesson.classes)
        for layer in ("linear", "wide"):
            weights[f"{lesson.task}.{layer}.bias"] += torch.from_numpy(np.log(sizes / sizes.mean()))
    return {name: weight.requires_grad_() for name, weight in weights.items()}
