"""Decoding with CTranslate2: on a GPU, and for designs that `transformer` does not know.

Its beam cannot narrow, so a method's margin saves nothing here.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import ctranslate2

from dragoman.errors import DragomanError
from dragoman.models.decoding import (
    REPEAT_LENGTH,
    SAMPLE_CHOICES,
    Decoder,
    Hypothesis,
    Task,
    in_groups,
    length_cap,
    padded_length,
)
from dragoman.models.translation import TranslationModel

# Rows times beam times padded length: this bounds a batch's memory.
_BATCH_TOKENS = 6144
# Enough of a real sentence for a model to translate it, and so end after a few steps.
_FILLER_TOKENS = 8


def has_gpu() -> bool:
    return bool(ctranslate2.get_cuda_device_count())


class CTranslate2Decoder(Decoder):
    def __init__(self, model: TranslationModel, workers: int, on_gpu: bool = False) -> None:
        super().__init__(model)
        self._on_gpu, device = on_gpu, "cuda" if on_gpu else "cpu"
        try:
            has_int8 = "int8_float32" in ctranslate2.get_supported_compute_types(device)
            self._translator = ctranslate2.Translator(
                str(model.folder),
                device=device,
                # Activations stay in float32, since T5 overflows in half precision.
                compute_type="int8_float32" if has_int8 else "float32",
                # Single-threaded workers are about twice as fast as one with as many threads.
                inter_threads=min(2, workers) if on_gpu else workers,
                intra_threads=1,
            )
        except (RuntimeError, ValueError) as error:
            raise _gpu_error(error) if on_gpu else ValueError(str(error)) from error

    def finished(self, tasks: Sequence[Task]) -> list[list[Hypothesis]]:
        return in_groups(tasks, lambda task: (task.method, self._padded(task)), self._search_alike)

    def next_tokens(self, tasks: Sequence[Task]) -> list[dict[str, float]]:
        return list(map(self._next_tokens, tasks))

    def _next_tokens(self, task: Task) -> dict[str, float]:
        step = len(task.start) + len(task.prefix)
        (found,) = self._translate(
            [task],
            max_decoding_length=step + 1,
            num_hypotheses=SAMPLE_CHOICES,
            return_alternatives=True,
            length_penalty=0,
        )
        scored = zip(found.hypotheses, found.scores, strict=True)
        return {tokens[step]: score for tokens, score in scored if tokens[step:]}

    def _padded(self, task: Task) -> int:
        return min(padded_length(len(task.source)), self.model.max_tokens)

    def _search_alike(self, tasks: list[Task]) -> list[list[Hypothesis]]:
        most = max(1, _BATCH_TOKENS // (self._padded(tasks[0]) * tasks[0].method.beam))
        size = math.ceil(len(tasks) / math.ceil(len(tasks) / most))
        batches = (tasks[start : start + size] for start in range(0, len(tasks), size))
        return [found for batch in batches for found in self._search_batch(batch)]

    def _search_batch(self, tasks: list[Task]) -> list[list[Hypothesis]]:
        first, method, length = tasks[0], tasks[0].method, self._padded(tasks[0])
        # Rounding differs with the amount of padding, and can flip a close choice. A filler row
        # pads every batch that a sentence could be in to the same length.
        filler = []
        if max(len(task.source) for task in tasks) < length:
            opening = list(first.source[:_FILLER_TOKENS])
            filler = [Task(opening + [self.model.end_token] * (length - len(opening)), first.start)]
        scores: dict[int, list[float]] = defaultdict(list)
        is_watched = method.with_token_scores and method.beam == 1
        results = self._translate(
            tasks + filler,
            beam_size=method.beam,
            num_hypotheses=method.beam,
            no_repeat_ngram_size=REPEAT_LENGTH if method.no_repeats else 0,
            suppress_sequences=[list(run) for run in method.forbidden],
            max_decoding_length=length_cap(first, self.model),
            min_decoding_length=0,
            return_end_token=True,
            callback=(lambda step: scores[step.batch_id].append(step.log_prob))
            if is_watched
            else None,
        )
        return [
            [
                self.hypothesis(task, tokens, score, scores[row])
                for tokens, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for row, (task, result) in enumerate(zip(tasks, results, strict=False))
        ]

    def _translate(self, tasks: Sequence[Task], **options: Any) -> list[Any]:
        try:
            return list(
                self._translator.translate_batch(
                    [list(task.source) for task in tasks],
                    target_prefix=[[*task.start, *task.prefix] for task in tasks],
                    max_input_length=0,
                    disable_unk=True,
                    return_scores=True,
                    **options,
                )
            )
        except RuntimeError as error:
            if self._on_gpu:
                raise _gpu_error(error) from error
            raise


def _gpu_error(error: Exception) -> DragomanError:
    return DragomanError(
        f'CUDA failed ({error}): set device = "cpu" under [engine.local] to do without'
    )
