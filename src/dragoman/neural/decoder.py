"""Searching a folder's network with torch, for an engine that CTranslate2 cannot serve."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from dragoman.errors import UsageError
from dragoman.models.decoding import Hypothesis, Task, in_groups, length_cap, preference
from dragoman.models.pool import Device
from dragoman.models.trained import TrainedModel
from dragoman.neural.folder import load
from dragoman.neural.search import Found, Rules, search
from dragoman.neural.vocabulary import Vocabulary

# Samples are candidates for the best translation, so the unlikely tail is kept out of them.
_SAMPLE_TEMPERATURE = 0.6


def chosen_device(device: Device) -> torch.device:
    has_gpu = device != "cpu" and torch.cuda.is_available()
    if device == "cuda" and not has_gpu:
        raise UsageError("device is set to cuda, but torch finds no CUDA device")
    return torch.device("cuda" if has_gpu else "cpu")


def preferred(
    found: Sequence[Found], source: Sequence[int], vocabulary: Vocabulary
) -> tuple[Found, Hypothesis]:
    """The one of a search's results that the engine gives."""
    both = []
    for each in found:
        tokens = [vocabulary.target_tokens[number] for number in each.tokens]
        mean = sum(each.token_scores) / max(1, len(each.token_scores))
        both.append((each, Hypothesis(tokens, mean, tuple(each.token_scores), each.ended)))
    read = [vocabulary.source_tokens[number] for number in source]
    return max(both, key=lambda pair: preference(pair[1], pair[0].score, read))


class NetworkDecoder:
    def __init__(self, trained: TrainedModel, device: Device) -> None:
        network, self._vocabulary, description, _ = load(trained.folder)
        self._network = network.to(chosen_device(device))
        self._rules = Rules(**vars(description.search))

    def search(self, tasks: Sequence[Task]) -> list[Hypothesis]:
        return in_groups(tasks, lambda task: task.method, self._search_alike)

    def sample(self, tasks: Sequence[Task], seeds: Sequence[int]) -> list[Hypothesis]:
        """Each row draws from its own seed, so that a sample does not depend on its batch."""
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        return self._run(tasks, Rules(generator=generators, temperature=_SAMPLE_TEMPERATURE))

    def _search_alike(self, tasks: list[Task]) -> list[Hypothesis]:
        method = tasks[0].method
        runs = [self._vocabulary.target_ids(run) for run in method.forbidden]
        rules = replace(self._rules, beam=method.beam, no_repeats=method.no_repeats, forbidden=runs)
        return self._run(tasks, rules)

    def _run(self, tasks: Sequence[Task], rules: Rules) -> list[Hypothesis]:
        vocabulary = self._vocabulary
        numbers = [vocabulary.source_ids(task.source) for task in tasks]
        prefixes = [vocabulary.target_ids(task.prefix) for task in tasks]
        caps = [length_cap(task, vocabulary.model) for task in tasks]
        found = search(self._network, numbers, rules, prefixes, caps)
        return [preferred(*both, vocabulary)[1] for both in zip(found, numbers, strict=True)]
