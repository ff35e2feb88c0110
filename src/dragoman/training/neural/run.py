"""A whole training run, from the corpus to the model's folder."""

import json
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

import torch
from safetensors import SafetensorError

from dragoman.errors import DragomanError, UsageError
from dragoman.formats.output import written_whole
from dragoman.models.fetching import as_folder
from dragoman.models.holding import holding
from dragoman.models.neural_folder import EXPORTED, VOCABULARIES, WEIGHTS
from dragoman.models.trained import MANIFEST, DamagedFolderError, TrainedModel, find_trained
from dragoman.neural import folder as folders
from dragoman.neural.export import export
from dragoman.neural.network import set_weights, weights_of
from dragoman.training.neural import curves, planning
from dragoman.training.neural.batches import Batches
from dragoman.training.neural.checkpoint import Checkpoint, Draft, Plan
from dragoman.training.neural.examples import Examples, read_examples
from dragoman.training.neural.lexicon import PIECES
from dragoman.training.neural.objective import Objective
from dragoman.training.neural.origin import read_origin
from dragoman.training.neural.progress import duration
from dragoman.training.neural.schedule import Schedule
from dragoman.training.neural.settings import Job, NeuralSettings, read_settings
from dragoman.training.neural.sizing import Budget, most_pairs
from dragoman.training.neural.team import Team, joined
from dragoman.training.neural.trainer import Trainer
from dragoman.training.neural.validation import Validator

log = logging.getLogger("dragoman")

RECORD = "training.json"


def train(job: Job, started: float | None = None) -> TrainedModel | None:
    """Train, or resume. `started` is when the time began to count, by `time.monotonic`.

    Under torchrun only the first process returns the model.
    """
    started = time.monotonic() if started is None else started
    asked = read_settings(job.defaults, job.settings)
    signature = planning.signature(job)
    with ExitStack() as stack:
        stack.enter_context(_naming_faults(job.output))
        team = stack.enter_context(joined(asked.training))
        stack.enter_context(holding(job.output) if team.is_leader else _silent())
        checkpoint = Checkpoint(job.output)
        stage = team.from_leader(lambda: _stage(job, signature, checkpoint))
        if stage == "finished":
            return _finished(job.output)
        corpus: list[Examples] = []
        if stage == "new":
            team.from_leader(lambda: corpus.extend(_begin(job, signature, team, checkpoint, stack)))
        plan = checkpoint.read_plan()
        settings = read_settings(plan.settings)
        pause = asked.training.checkpoint_seconds
        settings = replace(settings, training=replace(settings.training, checkpoint_seconds=pause))
        corpus = corpus or _read(job, settings, plan.most_pairs, stack)
        trainer = _assemble(job, settings, corpus, team, checkpoint, started)
        if stage == "begun":
            trainer.resume()
            log.info("resuming at step %d", trainer.standing.step)
        weights = trainer.run(plan.is_fine_tuning)
        if not team.is_leader:
            return None
        set_weights(trainer.network, weights)
        return _publish(job, plan, trainer)


def _finished(output: Path) -> TrainedModel | None:
    try:
        model = find_trained(output, checked=True)
    except DamagedFolderError as error:
        raise UsageError(f"{error}, with --restart") from error
    log.info("%s is already trained: give --restart to train it again", output)
    return model


def _stage(job: Job, signature: str, checkpoint: Checkpoint) -> str:
    """Whether the run is `new`, `begun` or `finished`. Other work in the folder is kept safe."""
    output = job.output
    has_model = (output / MANIFEST).exists()
    if not checkpoint.is_ours:
        raise UsageError(f"{checkpoint.folder} is not Dragoman's: choose another folder")
    if job.restart:
        return "new"
    if checkpoint.exists:
        if (plan := checkpoint.read_plan()).signature == signature:
            _check_init(job, plan.init_revision)
            return "begun"
        raise UsageError(
            f"{output} holds an unfinished run with other data or settings: "
            "give --restart to discard it, or choose another folder"
        )
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads((output / RECORD).read_bytes())
        if has_model and (record["signature"], record["minutes"]) == (signature, job.minutes):
            _check_init(job, record.get("init_revision"))
            checkpoint.remove()  # A kill may have come just before this.
            return "finished"
    if checkpoint.was_planned_for(signature):  # Killed before its first save, or while it ended.
        return "new"
    if has_model:
        raise UsageError(
            f"{output} already holds a model: give --restart to replace it, or name another folder"
        )
    for file in (WEIGHTS, *EXPORTED, *VOCABULARIES, PIECES, RECORD, curves.PICTURE):
        if (output / file).exists():
            raise UsageError(
                f"{output / file} would be overwritten: name another folder, or give --restart"
            )
    return "new"


def _init_revision(job: Job) -> str | None:
    folder = as_folder(job.init) if job.init else None
    model = find_trained(folder) if folder else None
    # A run may start from its own folder, which it then replaces.
    is_other = model and not model.folder.resolve().is_relative_to(job.output.resolve())
    return model.revision if model and is_other else None


def _check_init(job: Job, started_from: str | None) -> None:
    if started_from and _init_revision(job) not in (None, started_from):
        raise UsageError(
            f"{job.init} has changed since {job.output} started from it: "
            "give --restart to start from it again, or name another folder"
        )


def _begin(
    job: Job, signature: str, team: Team, checkpoint: Checkpoint, stack: ExitStack
) -> list[Examples]:
    origin = read_origin(job.init, job.output) if job.init else None
    settings = planning.first_settings(job, origin)
    most = most_pairs(job.minutes, len(job.pairs))
    corpus = _read(job, settings, most, stack)
    checkpoint.begin()
    settings = planning.prepare(job, settings, origin, corpus, team, checkpoint)
    plan = Plan(signature, asdict(settings), most, origin is not None, _init_revision(job))
    checkpoint.write_plan(plan)
    return corpus


def _read(job: Job, settings: NeuralSettings, most: int | None, stack: ExitStack) -> list[Examples]:
    generalises = settings.data.generalise
    return read_examples(job.data, job.dev, job.pairs, generalises, most, stack, job.output)


def _assemble(
    job: Job,
    settings: NeuralSettings,
    corpus: Sequence[Examples],
    team: Team,
    checkpoint: Checkpoint,
    started: float,
) -> Trainer:
    network, vocabulary, description, trained = folders.load(checkpoint.folder)
    network.to(team.device)
    pairs = sum(map(len, corpus))
    weights = sum(weight.numel() for weight in network.parameters())
    log.info(
        "training %.1f million weights on %s pairs, with %s pieces, on %s",
        *(weights / 1e6, f"{pairs:,}", f"{network.source_size:,}", team),
    )
    dev_tokens = Budget(team, job.minutes, 0).dev_tokens(planning.hidden_weights(network))
    torch.manual_seed(settings.training.seed)
    return Trainer(
        (job.objective or Objective)(network, vocabulary, settings.training),
        Batches(corpus, vocabulary, settings),
        Validator(corpus, vocabulary, team, dev_tokens),
        Schedule(settings.training, pairs, job.minutes and 60 * job.minutes),
        team,
        checkpoint,
        Draft(checkpoint.folder, description, trained.pairs, trained.generalised),
        started,
    )


def _publish(job: Job, plan: Plan, trainer: Trainer) -> TrainedModel:
    draft, standing = trainer.draft, trainer.standing
    draft.save(weights_of(trainer.network))
    exported = export(trainer.network, trainer.objective.vocabulary, draft.folder)
    if trainer.has_time_to_draw:
        curves.draw(standing.curves, job.output / curves.PICTURE)
    else:
        (job.output / curves.PICTURE).unlink(missing_ok=True)
    model = draft.publish(job.output, exported)
    seconds = time.monotonic() - trainer.started
    record = {
        "signature": plan.signature,
        "init_revision": plan.init_revision,
        "minutes": job.minutes,
        "hardware": str(trainer.team),
        "steps": standing.step,
        "target_tokens": standing.tokens,
        "epochs": trainer.schedule.epochs(standing),
        "seconds": seconds,
        "settings": plan.settings,
    }
    with written_whole(job.output / RECORD) as stream:
        stream.write(json.dumps(record, indent=1).encode())
    trainer.checkpoint.remove()
    log.info("trained in %s: use it with --engine local:%s", duration(seconds), job.output)
    return model


@contextmanager
def _silent() -> Iterator[None]:
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)


@contextmanager
def _naming_faults(output: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, SafetensorError) as error:
        reason = getattr(error, "strerror", None) or error
        raise DragomanError(f"cannot write to {output}: {reason}") from error
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and " memory" not in str(error):
            raise
        raise DragomanError(
            "out of memory: lower 'training.batch_tokens', or the model's size"
        ) from error
