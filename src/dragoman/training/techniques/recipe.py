"""Train one language pair's architectures, and measure them on sentences that they never saw."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from dragoman.errors import UsageError
from dragoman.models.encoder import EncoderChoice, Floats
from dragoman.techniques import architectures as tasks
from dragoman.techniques.architectures import NETWORKS, QUESTIONS, Question
from dragoman.techniques.model import Description, Model, answer
from dragoman.techniques.names import GOOD, TECHNIQUES
from dragoman.training.techniques.deciding import Judged, choose_emphasis, measure_reliability
from dragoman.training.techniques.examples import Example, Indices
from dragoman.training.techniques.figures import Confusion
from dragoman.training.techniques.fitting import Lesson, fit, held_out_chances
from dragoman.training.techniques.preparing import Prepared
from dragoman.training.techniques.settings import Schedule

log = logging.getLogger("dragoman")

_CLASS_ORDER = (GOOD, tasks.GOOD_LITERAL, tasks.GOOD_NON_LITERAL, tasks.BAD, *TECHNIQUES)


@dataclass(frozen=True, slots=True)
class Trained:
    model: Model
    held_out: dict[str, Confusion]  # By question, and by each task of architecture 3.
    # By reviewing question: whether each example, held out, was called bad.
    flagged: dict[str, Indices]


def choose_questions(
    examples: Sequence[Example], architectures: Collection[int], folds: Indices
) -> list[Question]:
    """Those of `architectures`, or if there are none, all that the examples can teach."""
    pair = examples[0].unit.pair
    if not architectures and not any(example.bad for example in examples):
        log.warning("%s has no bad rows, so architectures 3 and 4 are left out", pair)
        architectures = (1, 2)
    questions = [q for q in QUESTIONS.values() if q.architecture in (architectures or range(5))]
    for question in questions:
        if question.reviews and not any(example.answer(tasks.MEND) for example in examples):
            raise UsageError(
                f"architecture {question.architecture} needs bad rows for {pair}: "
                "`dragoman techniques literalise` makes them"
            )
        for _, task in question.heads:
            if len(set(folds[[bool(example.answer(task)) for example in examples]])) < 2:
                raise UsageError(f"{pair} has too few sentences to train {question.title}")
    if len(_classes(examples, tasks.FORESEE)) < 2 or not _classes(examples, tasks.LABEL):
        raise UsageError(f"{pair} needs translated units of at least two techniques")
    return questions


def train_pair(
    prepared: Prepared, questions: Sequence[Question], encoder: EncoderChoice, schedule: Schedule
) -> Trained:
    examples, folds = prepared.examples, prepared.folds
    weights = np.array([example.weight for example in examples])
    classes: dict[str, list[str]] = {}
    networks: dict[str, dict[str, Floats]] = {}
    heads: dict[tuple[str, str], Floats] = {}
    for network in dict.fromkeys(network for q in questions for network, _ in q.heads):
        log.info("%s: training the %s network", examples[0].unit.pair, network)
        lessons = []
        for task, loss_weight in NETWORKS[network].items():
            classes[task] = _classes(examples, task)
            inputs = prepared.source_inputs if task == tasks.FORESEE else prepared.pair_inputs
            answers = _answers(examples, task, classes[task])
            lessons.append(Lesson(task, loss_weight, inputs, answers, len(classes[task]), weights))
        networks[network] = fit(lessons, folds, schedule.networks.get(network, schedule))
        for lesson in lessons:
            chances = held_out_chances(networks[network], lesson, folds, schedule.folds)
            heads[network, lesson.task] = chances

    def judged(task: str, names: list[str], chances: Floats) -> Judged:
        answers = _answers(examples, task, names)
        used = answers >= 0
        return Judged(names, answers[used], chances[used], weights[used])

    description = Description(encoder, classes, {}, {})
    held_out, flagged = {}, {}
    for question in questions:
        names, chances = answer(question, classes, [heads[head] for head in question.heads])
        outcome = judged(question.task, names, chances)
        emphasis = choose_emphasis(question.name, outcome)
        description.emphasis[question.name] = dict(zip(names, emphasis.tolist(), strict=True))
        description.reliability[question.name] = measure_reliability(outcome, emphasis)
        held_out[question.name] = outcome.decide(emphasis)
        if question.reviews:
            flagged[question.name] = (chances * emphasis).argmax(1) != names.index(GOOD)
        if len(question.heads) > 1:
            for head in question.heads:
                held_out[head[1]] = judged(head[1], classes[head[1]], heads[head]).decide()
    model = Model(description, prepared.space, prepared.lexicon, prepared.scale, networks)
    return Trained(model, held_out, flagged)


def _classes(examples: Sequence[Example], task: str) -> list[str]:
    present = {example.answer(task) for example in examples}
    return [name for name in _CLASS_ORDER if name in present]


def _answers(examples: Sequence[Example], task: str, classes: Sequence[str]) -> Indices:
    indices: dict[str | None, int] = {name: index for index, name in enumerate(classes)}
    return np.array([indices.get(example.answer(task), -1) for example in examples])
