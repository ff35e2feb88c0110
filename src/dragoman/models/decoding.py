"""What is asked of a model's search, and what every way of running a model does alike."""

import math
import random
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, TypeVar

from dragoman.models.translation import TranslationModel

# One of protection's masks. Each is a single token to a model that `train` made.
MASK = re.compile(r"X\d+")
#: No run of this many tokens may come twice in a search with `no_repeats`.
REPEAT_LENGTH = 3
#: How many tokens a sample chooses among where it leaves the greedy path.
SAMPLE_CHOICES = 8
# Beam search leans to short output, which drops words. This reward for length offsets that.
_LENGTH_REWARD = 0.4

Tokens = tuple[str, ...]
Found = TypeVar("Found")


class Method(NamedTuple):
    beam: int = 1
    # A hypothesis may be dropped once its log-probability is this far below the best.
    margin: float = math.inf
    no_repeats: bool = False
    # Runs of tokens that may not be written.
    forbidden: tuple[Tokens, ...] = ()
    with_token_scores: bool = False


class Task(NamedTuple):
    source: Sequence[str]
    # The output is forced to begin with `start`, which only steers the model, and then `prefix`.
    start: Tokens = ()
    prefix: Tokens = ()
    method: Method = Method()


@dataclass(frozen=True, slots=True)
class Hypothesis:
    # Without the task's start or the end token.
    tokens: list[str]
    # The mean over all tokens. A forced one counts as certain.
    log_probability: float
    token_scores: tuple[float, ...]
    # False where it ran into the length cap.
    ended: bool


class Searcher(Protocol):
    """A task's result does not depend on the others that it is given with."""

    def search(self, tasks: Sequence[Task]) -> list[Hypothesis]: ...

    def sample(self, tasks: Sequence[Task], seeds: Sequence[int]) -> list[Hypothesis]: ...


def preference(
    hypothesis: Hypothesis, score: float, source: Sequence[str]
) -> tuple[bool, bool, float]:
    """Orders the finished hypotheses of a search that gave this one `score` for each token."""
    reward = _LENGTH_REWARD * math.log(5 + sum(map(len, hypothesis.tokens)))
    given, kept = (sorted(filter(MASK.fullmatch, each)) for each in (source, hypothesis.tokens))
    return hypothesis.ended and bool(hypothesis.tokens), given == kept, score + reward


def padded_length(tokens: int) -> int:
    """Sources with the same padded length are best decoded together."""
    step = 8 if tokens <= 64 else 32
    return max(16, -(-tokens // step) * step)


def length_cap(task: Task, model: TranslationModel) -> int:
    return min(3 * padded_length(len(task.source)) + 8, model.max_tokens)


def in_groups(
    tasks: Sequence[Task],
    key: Callable[[Task], object],
    search: Callable[[list[Task]], Sequence[Found]],
) -> list[Found]:
    """For a search that can take only tasks with equal keys at once."""
    groups = defaultdict(list)
    for row, task in enumerate(tasks):
        groups[key(task)].append(row)
    found: dict[int, Found] = {}
    for rows in groups.values():
        found.update(zip(rows, search([tasks[row] for row in rows]), strict=True))
    return [found[row] for row in range(len(tasks))]


class Decoder(ABC):
    """A loaded model in CTranslate2's format. Safe to share between threads."""

    def __init__(self, model: TranslationModel) -> None:
        self.model = model

    @abstractmethod
    def finished(self, tasks: Sequence[Task]) -> list[list[Hypothesis]]:
        """All the hypotheses that each task's search ends with."""

    @abstractmethod
    def next_tokens(self, tasks: Sequence[Task]) -> list[dict[str, float]]:
        """The likeliest tokens after each prefix, with their log-probabilities plus a constant."""

    def search(self, tasks: Sequence[Task]) -> list[Hypothesis]:
        return [
            max(found, key=lambda each: preference(each, each.log_probability, task.source))
            for task, found in zip(tasks, self.finished(tasks), strict=True)
        ]

    def sample(self, tasks: Sequence[Task], seeds: Sequence[int]) -> list[Hypothesis]:
        """Leave the greedy path at one drawn token, and go on greedily from there."""
        tasks = [task._replace(method=Method(with_token_scores=True)) for task in tasks]
        paths, chances = self.search(tasks), [random.Random(seed) for seed in seeds]
        stems = list(map(_stem, tasks, paths, chances))
        choices = self.next_tokens(stems)
        forks = list(map(self._fork, stems, paths, choices, chances))
        found = self.search([task._replace(method=Method()) for task, _ in forks])
        # The stem was forced, so a late fork would otherwise outscore any search.
        return [
            replace(each, log_probability=each.log_probability + owed / _length(task, each))
            for each, (task, owed) in zip(found, forks, strict=True)
        ]

    def hypothesis(
        self, task: Task, tokens: Sequence[str], mean: float, scores: Sequence[float]
    ) -> Hypothesis:
        """From all of the output's tokens."""
        ended = bool(tokens) and tokens[-1] == self.model.end_token
        body = list(tokens[len(task.start) : len(tokens) - ended])
        kept = scores[len(task.start) :] if task.method.with_token_scores else ()
        return Hypothesis(body, mean, tuple(kept), ended)

    def _fork(
        self, stem: Task, path: Hypothesis, choices: dict[str, float], chance: random.Random
    ) -> tuple[Task, float]:
        """The stem with another token than the path's next, and their log-probability."""
        step, best = len(stem.prefix), max(choices.values(), default=0)
        taken = (*path.tokens[step : step + 1], self.model.end_token)
        others = {token: math.exp(s - best) for token, s in choices.items() if token not in taken}
        if step >= len(path.tokens) or not sum(others.values()):
            return stem, sum(path.token_scores[:step])
        (token,) = chance.choices(list(others), list(others.values()))
        score = sum(path.token_scores[: step + 1]) + math.log(others[token])
        return stem._replace(prefix=(*stem.prefix, token)), score


def _stem(task: Task, path: Hypothesis, chance: random.Random) -> Task:
    """The task with the path up to a drawn step as its prefix. Doubtful steps come up most."""
    steps = range(len(task.prefix), len(path.tokens))
    doubts = [1 - math.exp(path.token_scores[step]) for step in steps]
    if sum(doubts) <= 0:
        return task
    (step,) = chance.choices(steps, doubts)
    return task._replace(prefix=tuple(path.tokens[:step]))


def _length(task: Task, hypothesis: Hypothesis) -> int:
    return max(1, len(task.start) + len(hypothesis.tokens) + hypothesis.ended)
