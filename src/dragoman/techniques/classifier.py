"""Predict and label translation techniques, without torch. See docs/techniques.md."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dragoman.errors import UnsupportedPairError, UsageError
from dragoman.languages import parse_pair
from dragoman.models.encoder import EncoderChoice, is_installed, load_encoder
from dragoman.techniques.architectures import LABEL, QUESTIONS, Question
from dragoman.techniques.features import describe
from dragoman.techniques.model import (
    SUFFIX,
    Description,
    Level,
    Model,
    all_measures,
    answer,
    network_inputs,
    read_description,
    read_model,
    unchanged_answers,
)
from dragoman.techniques.names import EXPLICITATION, GOOD, NON_LITERAL, REDUCTION, TECHNIQUES
from dragoman.techniques.network import chances
from dragoman.techniques.rows import Unit
from dragoman.techniques.sentences import check_unit, read_sides
from dragoman.techniques.states import StateReader

PACKAGED = Path(__file__).with_name("weights")

_UNITS_AT_ONCE = 4096
# A precision measured on fewer units than this is not trusted.
_LEAST_FLAGGED = 30


@dataclass(frozen=True, slots=True)
class Prediction:
    technique: str
    # They sum to 1, and `technique` has the highest. Rare techniques are weighed up in them.
    probabilities: dict[str, float]
    # The chance, not weighed, that the unit is not literal or (architectures 3 and 4) not good.
    confidence: float

    @property
    def likeliest_change(self) -> str:
        unchanged = unchanged_answers(self.probabilities)
        changes = [name for name in self.probabilities if name not in unchanged]
        return max(changes, key=self.probabilities.__getitem__)


class Classifier:
    """The packaged models, or those that `dragoman train techniques` wrote to `folder`.

    Nothing is loaded until it is needed, and then the encoder is fetched if need be.
    Threads may share one.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or PACKAGED
        self._loading = threading.Lock()
        self._descriptions: dict[str, Description] = {}
        self._models: dict[str, Model] = {}
        self._readers: dict[EncoderChoice, StateReader] = {}

    @cached_property
    def pairs(self) -> tuple[str, ...]:
        files = sorted(self._folder.glob(f"*-*{SUFFIX}"))
        if not (pairs := tuple(file.stem for file in files if parse_pair(file.stem))):
            raise UsageError(
                f"{self._folder} is not a folder that `dragoman train techniques` wrote"
            )
        return pairs

    def is_installed(self) -> bool:
        """Whether an answer can be given without a download."""
        return all(is_installed(self._describe(pair).encoder) for pair in self.pairs)

    def check_pair(self, pair: str) -> None:
        if pair not in self.pairs:
            raise UnsupportedPairError(
                f"the technique models were not trained on {pair}, only on "
                f"{' and '.join(self.pairs)}: `dragoman train techniques` makes others"
            )

    def questions(self, pair: str) -> list[Question]:
        """Those that this pair's model was trained to answer."""
        return [QUESTIONS[name] for name in self._describe(pair).emphasis]

    def check_question(self, pair: str, question: Question) -> None:
        if question.name not in self._describe(pair).emphasis:
            raise UsageError(
                f"{self._path(pair)} was trained without architecture {question.architecture}"
            )

    def check(self, unit: Unit, question: Question) -> None:
        """Raise whatever asking about this unit would raise."""
        self.check_question(unit.pair, question)
        check_unit(unit, question.sees_target)

    def predict(self, units: Sequence[Unit], architecture: int = 2) -> list[Prediction]:
        """1 and 2: the technique that each source needs. 3 and 4: `good`, or what would mend it."""
        if architecture not in (1, 2, 3, 4):
            raise UsageError(f"the architectures are 1 to 4, not {architecture}")
        return self.ask(units, [QUESTIONS[str(architecture)]])[0]

    def label(self, units: Sequence[Unit]) -> list[Prediction]:
        """The technique that each translation used."""
        return self.ask(units, [QUESTIONS[LABEL]])[0]

    def ask(self, units: Sequence[Unit], questions: Sequence[Question]) -> list[list[Prediction]]:
        """Each question's answers, from one reading. All or none of them must see the target."""
        found: dict[int, Sequence[Prediction]] = {}
        waiting: dict[str, list[int]] = {}
        for index, unit in enumerate(units):
            for question in questions:
                self.check(unit, question)
            if unit.source_span and (unit.target_span or not questions[0].sees_target):
                waiting.setdefault(unit.pair, []).append(index)
            else:
                found[index] = [_by_definition(unit, question) for question in questions]
        for pair, indices in waiting.items():
            for start in range(0, len(indices), _UNITS_AT_ONCE):
                part = indices[start : start + _UNITS_AT_ONCE]
                answers = self._run(pair, [units[index] for index in part], questions)
                found.update(zip(part, zip(*answers, strict=True), strict=True))
        return [[found[i][number] for i in range(len(units))] for number in range(len(questions))]

    def reliability(self, pair: str, architecture: int) -> tuple[Level, ...]:
        """Precision by confidence, lowest first. Empty for an architecture that is not trained."""
        return self._describe(pair).reliability.get(str(architecture), ())

    def threshold(
        self, pair: str, architecture: int, precision: float = 0.7, false_alarms: float = 1.0
    ) -> float | None:
        """The least confidence that was measured to be this precise, if any was.

        At most `false_alarms` of the units that need no change may reach it.
        """
        for level in self.reliability(pair, architecture):
            is_right = level.precision >= precision and level.false_alarms <= false_alarms
            if is_right and level.flagged >= _LEAST_FLAGGED:
                return level.confidence
        return None

    def _run(
        self, pair: str, units: list[Unit], questions: Sequence[Question]
    ) -> Iterator[list[Prediction]]:
        model, reader = self._load(pair)
        paired = questions[0].sees_target
        sides = [read_sides(unit, paired) for unit in units]
        features = describe(sides, reader, model.space)
        measures = all_measures(features, range(len(sides)), sides, model.lexicon)
        inputs = network_inputs(features, measures, model.scale, paired)
        for question in questions:
            heads = [
                chances(model.networks[network], task, inputs).mean(0)
                for network, task in question.heads
            ]
            names, rows = answer(question, model.description.classes, heads)
            emphasis = model.description.emphasis[question.name]
            yield [
                _prediction(question, dict(zip(names, row, strict=True)), emphasis)
                for row in rows.tolist()
            ]

    def _path(self, pair: str) -> Path:
        return self._folder / f"{pair}{SUFFIX}"

    def _describe(self, pair: str) -> Description:
        if pair not in self._descriptions:
            self.check_pair(pair)
            self._descriptions[pair] = read_description(self._path(pair))
        return self._descriptions[pair]

    def _load(self, pair: str) -> tuple[Model, StateReader]:
        with self._loading:
            if pair not in self._models:
                self._models[pair] = read_model(self._path(pair))
            choice = self._models[pair].description.encoder
            if choice not in self._readers:
                self._readers[choice] = StateReader(load_encoder(choice))
            return self._models[pair], self._readers[choice]


def _by_definition(unit: Unit, question: Question) -> Prediction:
    """An empty span gives its technique away, so no network is trained on one or shown one."""
    technique = REDUCTION if unit.source_span else EXPLICITATION
    if question.reviews:
        technique = GOOD  # What was added or left out is not too literal.
    return _prediction(question, {technique: 1.0}, {technique: 1.0})


def _prediction(
    question: Question, plain: dict[str, float], emphasis: dict[str, float]
) -> Prediction:
    weighed = {name: chance * emphasis[name] for name, chance in plain.items()}
    total = sum(weighed.values())
    names = (GOOD, *NON_LITERAL) if question.reviews else TECHNIQUES
    unchanged = unchanged_answers(names)
    return Prediction(
        max(weighed, key=weighed.__getitem__),
        {name: weighed.get(name, 0.0) / total for name in names},
        min(sum((chance for name, chance in plain.items() if name not in unchanged), 0.0), 1.0),
    )
