"""Decoding on the processor. Sentences of any lengths and methods share a batch's steps."""

from collections.abc import Iterator, Sequence

from dragoman.models.decoding import (
    SAMPLE_CHOICES,
    Decoder,
    Hypothesis,
    Method,
    Task,
    length_cap,
)
from dragoman.models.transformer.beam import Beam, Numbers, Path
from dragoman.models.transformer.network import Network
from dragoman.models.transformer.progress import Progress
from dragoman.models.translation import TranslationModel

# These bound a batch's memory: its padded source tokens, and the scores of a step at full width.
_MOST_TOKENS = 12_288
_MOST_SCORES = 16_000_000


class NarrowingDecoder(Decoder):
    def __init__(self, model: TranslationModel) -> None:
        super().__init__(model)
        self._network = Network(model)

    def finished(self, tasks: Sequence[Task]) -> list[list[Hypothesis]]:
        beams = self._search(tasks, [length_cap(task, self.model) for task in tasks])
        return [
            [self._hypothesis(task, path) for path in beam.finished]
            for task, beam in zip(tasks, beams, strict=True)
        ]

    def next_tokens(self, tasks: Sequence[Task]) -> list[dict[str, float]]:
        wide = [task._replace(method=Method(beam=SAMPLE_CHOICES)) for task in tasks]
        beams = self._search(wide, [len(task.start) + len(task.prefix) + 1 for task in tasks])
        tokens = self._network.target.tokens
        return [{tokens[path.tokens[-1]]: path.total for path in beam.finished} for beam in beams]

    def _search(self, tasks: Sequence[Task], caps: Sequence[int]) -> list[Beam]:
        beams = list(map(self._beam, tasks, caps))
        for rows in self._batches(tasks):
            self._run([self._source(tasks[row]) for row in rows], [beams[row] for row in rows])
        return beams

    def _run(self, sources: list[Numbers], beams: list[Beam]) -> None:
        progress, choices = Progress(self._network, sources), max(beam.choices for beam in beams)
        latest = [self._network.start] * len(beams)
        while True:
            tokens, scores = (each.tolist() for each in progress.step(latest, choices))
            end = 0
            for beam in beams:
                first_row, end = end, end + len(beam.live)
                beam.advance(first_row, tokens, scores)
            if not (beams := [beam for beam in beams if beam.live]):
                return
            paths = [path for beam in beams for path in beam.live]
            progress.keep([path.row for path in paths])
            latest = [path.tokens[-1] for path in paths]

    def _batches(self, tasks: Sequence[Task]) -> Iterator[list[int]]:
        most_rows = _MOST_SCORES // len(self._network.target.tokens)
        batch: list[int] = []
        rows = 0
        for number in sorted(range(len(tasks)), key=lambda number: len(tasks[number].source)):
            source, width = tasks[number].source, tasks[number].method.beam
            if batch and (rows + width > most_rows or len(source) * len(batch) >= _MOST_TOKENS):
                yield batch
                batch, rows = [], 0
            batch.append(number)
            rows += width
        if batch:
            yield batch

    def _source(self, task: Task) -> Numbers:
        end = [self.model.end_token] if self.model.layout.adds_end_token else []
        return self._network.source.numbers([*task.source, *end])

    def _beam(self, task: Task, cap: int) -> Beam:
        target = self._network.target
        forbidden = [target.numbers(run) for run in task.method.forbidden if run]
        forced = target.numbers([*task.start, *task.prefix])
        return Beam(task.method, forced, forbidden, cap, target.end, target.unknown)

    def _hypothesis(self, task: Task, path: Path) -> Hypothesis:
        tokens = [self._network.target.tokens[number] for number in path.tokens]
        return self.hypothesis(task, tokens, path.total / max(1, len(tokens)), path.scores)
