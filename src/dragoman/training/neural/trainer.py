"""The training loop."""

import logging
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

import torch

from dragoman.errors import DragomanError
from dragoman.neural.dropout import set_dropout
from dragoman.neural.network import set_weights, weights_of
from dragoman.neural.search import Rules
from dragoman.training.neural import curves
from dragoman.training.neural.batches import Batches, Encoded, as_batch
from dragoman.training.neural.checkpoint import Checkpoint, Draft
from dragoman.training.neural.objective import Objective
from dragoman.training.neural.optimiser import Optimiser
from dragoman.training.neural.progress import Progress, listed
from dragoman.training.neural.schedule import LEAST_TRAINING, Schedule, Standing
from dragoman.training.neural.snapshots import Snapshots
from dragoman.training.neural.team import Team, average_gradients
from dragoman.training.neural.validation import Validator, Weights, since_progress

log = logging.getLogger("dragoman")

# Against the clock, validating and saving may each take this share of the time.
_CHORES = 0.04
# For exporting and leaving: a fixed part, and a part for each weight.
_FINISHING_SECONDS = 0.7
_FINISHING_SECONDS_A_WEIGHT = 1e-7
# For the picture of the curves. A run that is shorter than the second figure keeps none for it.
_DRAWING_SECONDS, _SHORT_RUN_SECONDS = 1.8, 30


@dataclass
class Trainer:
    objective: Objective
    batches: Batches
    validator: Validator
    schedule: Schedule
    team: Team
    checkpoint: Checkpoint
    draft: Draft
    # When the command began, by `time.monotonic`.
    started: float
    standing: Standing = field(default_factory=Standing)

    def __post_init__(self) -> None:
        self.network, self.settings = self.objective.network, self.objective.settings
        self.optimiser = Optimiser(self.network, self.settings, self.team.dtype)
        self._began = self.started
        self._snapshots = Snapshots(self.settings)
        self._weights = sum(weight.numel() for weight in self.network.parameters())
        self._validation_seconds = self._step_seconds = 0.0
        self._next_validation = self._next_save = 0.0

    def resume(self) -> None:
        self.standing, groups = self.checkpoint.load()
        try:
            set_weights(self.network, groups["weights"])
            self.optimiser.load_state_dict(groups["optimiser"])
            self.objective.load_state_dict(groups.get("objective", {}))
        except (KeyError, ValueError, RuntimeError) as error:
            raise self.checkpoint.damaged() from error
        self._snapshots.restore(groups)
        self.started -= self.standing.seconds

    def run(self, is_fine_tuning: bool) -> Weights:
        """Train to the end of the schedule, and return the weights to keep."""
        standing, team = self.standing, self.team
        self.network.train()
        self._progress = Progress(standing)
        if is_fine_tuning and not standing.curves:
            self._validate()
        standing.setup_seconds += self._clock() - standing.seconds
        self._warn_if_out_of_time()
        self._progress = Progress(standing)
        self._next_save = self._clock() + min(self.settings.checkpoint_seconds, 10)
        stream = self.batches.after(standing.place)
        with _noting_signals() as signals:
            while standing.progress < 1:
                taken = list(islice(stream, team.size))
                self._step([batch for batch, _ in taken])
                standing.place = taken[-1][1]
                turn = int(standing.done * self.settings.validations)
                standing.seconds, standing.done, is_stopped = team.from_leader(
                    lambda: (self._clock(), self._done(), bool(signals))
                )
                is_due = int(standing.done * self.settings.validations) > turn
                if standing.progress >= 1 or (is_due and standing.seconds >= self._next_validation):
                    self._validate()
                if team.is_leader and (is_stopped or self._clock() >= self._next_save):
                    self._save()
                if is_stopped:
                    log.info(
                        "stopped at step %d: run it again, without --restart, to resume",
                        standing.step,
                    )
                    raise KeyboardInterrupt
        return self._choose() if team.is_leader else {}

    @property
    def has_time_to_draw(self) -> bool:
        return not self._is_short or self._seconds_left > _DRAWING_SECONDS + _FINISHING_SECONDS

    @property
    def _is_short(self) -> bool:
        return (self.schedule.seconds or math.inf) < _SHORT_RUN_SECONDS

    @property
    def _seconds_left(self) -> float:
        return (self.schedule.seconds or math.inf) - self._clock()

    def _warn_if_out_of_time(self) -> None:
        given, left = self.schedule.seconds, self._seconds_left - _FINISHING_SECONDS
        if given and not self.standing.step and left < LEAST_TRAINING * given:
            log.warning(
                "starting took %.1f s of the %g s given, so this run ends late and hardly trained: "
                "give it more --minutes",
                *(self._clock(), round(given, 1)),
            )

    def _step(self, batches: list[list[Encoded]]) -> None:
        """`batches` has one for each process."""
        standing, settings, began = self.standing, self.settings, time.monotonic()
        # Seeding each step leaves no generator's state to be saved.
        torch.manual_seed(hash((settings.seed, standing.step, self.team.rank)))
        set_dropout(self.network, self.schedule.dropout(standing))
        batch = as_batch(batches[self.team.rank]).to(self.team.device)
        with self.team.autocast():
            loss = self.objective.loss(batch, standing.step, standing.progress)
        if loss.mean is not None:
            loss.mean.backward()  # type: ignore[no-untyped-call]
            weights = list(self.network.parameters())
            average_gradients(weights)
            norm = torch.nn.utils.clip_grad_norm_(weights, settings.clip or math.inf)
            if not (loss.mean + norm).isfinite():
                raise self._diverged("the loss or its gradient")
            self.optimiser.step(self.schedule.learning_rate(standing))
            self.network.zero_grad()
        standing.step += 1
        standing.sentences += sum(map(len, batches))
        standing.tokens += sum(len(target) for pairs in batches for _, target in pairs)
        self._step_seconds = time.monotonic() - began
        self._progress.add(loss.figures)

    def _clock(self) -> float:
        return time.monotonic() - self.started

    def _done(self) -> float:
        self.standing.seconds = self._clock()
        validations = self._snapshots.cost(self.standing.curves, self.validator)
        # On a busy machine everything takes longer.
        slowness = max(1.0, (time.monotonic() - self._began) / max(time.thread_time(), 1.0))
        fixed = _FINISHING_SECONDS + (0 if self._is_short else _DRAWING_SECONDS)
        reserve = (fixed + _FINISHING_SECONDS_A_WEIGHT * self._weights) * min(slowness, 5)
        reserve += validations * self._validation_seconds + self._step_seconds
        return self.schedule.done(self.standing, min(reserve, (self.schedule.seconds or 0) / 3))

    def _validate(self) -> None:
        standing, settings, began = self.standing, self.settings, self._clock()
        found = self.team.from_leader(
            lambda: self.validator.figures(self.network, settings.measure)
        )
        if not math.isfinite(found["dev loss"]):
            raise self._diverged("the loss on dev")
        figures = self._progress.take() | found
        where = {"step": standing.step, "seconds": began, "tokens": standing.tokens}
        standing.curves.append(where | {"epoch": self.schedule.epochs(standing)} | figures)
        self._progress.tell(figures)
        is_stalled = 0 < settings.patience <= since_progress(standing.curves, settings.measure)
        if is_stalled and standing.stalled_at is None and standing.progress < 1:
            log.info("dev has stopped improving, so the run winds down early")
            standing.stalled_at = standing.done
        if self.team.is_leader:
            self._snapshots.add(self.network, standing.curves)
            curves.write_table(standing.curves, self.checkpoint.folder.parent)
        self._validation_seconds = self.team.from_leader(lambda: self._clock() - began)
        if self.schedule.seconds:
            self._next_validation = standing.seconds + self._validation_seconds / _CHORES

    def _save(self) -> None:
        began = self.standing.seconds = self._clock()
        weights = weights_of(self.network)
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            raise self._diverged("a weight")
        groups = {
            "weights": weights,
            "optimiser": self.optimiser.state_dict(),
            "objective": self.objective.state_dict(),
            **self._snapshots.groups(),
        }
        self.draft.save(self._snapshots.best or weights)
        self.checkpoint.save(self.standing, groups)
        pause = self.settings.checkpoint_seconds
        self._next_save = self._clock() + (pause and max(pause, (self._clock() - began) / _CHORES))

    def _choose(self) -> Weights:
        rules = Rules(**vars(self.draft.description.search))
        kept = self._snapshots.choose(self.network, self.validator, self.standing.curves, rules)
        log.info("keeping %s: %s", kept.name, listed(kept.figures))
        return kept.weights

    def _diverged(self, what: str) -> DragomanError:
        kept = f"; the last good checkpoint stays in {self.checkpoint.folder}"
        return DragomanError(
            f"{what} is not finite at step {self.standing.step + 1}: lower "
            f"'training.learning_rate'{kept if self.checkpoint.exists else ''}"
        )


@contextmanager
def _noting_signals() -> Iterator[list[int]]:
    """Ctrl-C, or a scheduler's request to stop, waits for the step's end so that it is saved."""
    noted: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    kinds = (signal.SIGINT, signal.SIGTERM) if is_main else ()

    def note(number: int, _frame: object) -> None:
        if number == signal.SIGINT and number in noted:
            raise KeyboardInterrupt
        noted.append(number)

    before = {kind: signal.signal(kind, note) for kind in kinds}
    try:
        yield noted
    finally:
        for kind, handler in before.items():
            signal.signal(kind, handler)
        if noted:  # Now it takes its usual course.
            signal.raise_signal(noted[0])
