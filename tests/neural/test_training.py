"""Whole runs: resuming, stopping, limits, several processes, and what is refused."""

import json
import logging
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from fixtures_command import COMMAND
from safetensors.torch import load_file
from toy_languages import SMALL, config_file, job, sentences, write_corpus
from toy_networks import one_thread  # noqa: F401

from dragoman.errors import DragomanError, UsageError
from dragoman.neural.folder import load
from dragoman.training.neural import curves
from dragoman.training.neural.objective import Loss, Objective
from dragoman.training.neural.run import train
from dragoman.training.neural.schedule import Schedule, Standing
from dragoman.training.neural.settings import TrainingSettings, merged
from dragoman.training.neural.sizing import Budget
from dragoman.training.neural.team import Team


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch, caplog):
    """Drawing takes longer than these runs. The toy model's run draws."""
    monkeypatch.setattr(curves, "draw", lambda *_: None)
    caplog.set_level(logging.INFO, "dragoman")


def acting_at(when, act):
    class Acting(Objective):
        def loss(self, batch, step, progress):
            loss = super().loss(batch, step, progress)
            return (act(loss) if step == when else None) or loss

    return Acting


def record(folder):
    return json.loads(Path(folder, "training.json").read_bytes())


def assert_same_weights(*folders):
    weights = (load_file(Path(folder, "weights.safetensors")) for folder in folders)
    torch.testing.assert_close(*weights, atol=0, rtol=0)


def test_a_killed_run_resumes_to_the_very_same_weights():
    settings = {"steps": 40, "dropout_epochs": 0, "checkpoint_seconds": 0}
    whole = job("whole", **settings)
    train(whole)
    config_file("small.toml", whole.settings)
    options = ["--data", "toy.tsv", "--pairs", "en-de", "--config", "small.toml", "-o", "killed"]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    with subprocess.Popen([*COMMAND, "train", "transformer", *options], env=environment) as process:
        while not Path("killed/curves.tsv").exists() and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    steps = []

    class Counting(Objective):
        def loss(self, batch, step, progress):
            steps.append(step)
            return super().loss(batch, step, progress)

    train(job("killed", objective=Counting, **settings))
    assert 0 < len(steps) < 30
    assert_same_weights("whole", "killed")
    assert not Path("killed/checkpoint").exists()


def test_ctrl_c_saves_the_step_and_other_settings_do_not_take_it_over(caplog):
    interrupt = acting_at(4, lambda _: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        train(job("model", objective=interrupt))
    with pytest.raises(UsageError, match="unfinished run with other data or settings"):
        train(job("model", seed=1))
    state = Path("model/checkpoint/state.safetensors")
    saved = state.read_bytes()
    state.write_bytes(saved[:-100])
    with pytest.raises(UsageError, match="damaged: give --restart"):
        train(job("model"))
    state.write_bytes(saved)
    train(job("model"))
    assert "resuming at step 5" in caplog.text


def test_a_loss_that_is_not_finite_stops_it_and_the_checkpoint_can_be_trained_on():
    spoil = acting_at(6, lambda loss: Loss(loss.mean * torch.nan))
    with pytest.raises(DragomanError, match=r"not finite at step 7.*checkpoint stays"):
        train(job("model", objective=spoil, checkpoint_seconds=0))
    assert all(
        each.isfinite().all() for each in load(Path("model/checkpoint")).network.parameters()
    )
    assert train(job("model", init="model/checkpoint", restart=True))


def test_a_finished_model_is_replaced_only_when_asked(caplog):
    first = train(job("model"))
    assert train(job("model")).revision == first.revision
    assert "already trained" in caplog.text
    with pytest.raises(UsageError, match="already holds a model"):
        train(job("model", seed=1))
    assert train(job("model", seed=1, restart=True)).revision != first.revision


def test_a_model_is_not_called_trained_once_its_start_was_trained_again():
    train(job("base"))
    tuned = train(job("tuned", init="base"))
    assert train(job("tuned", init="base")).revision == tuned.revision
    train(job("base", seed=1, restart=True))

    with pytest.raises(UsageError, match=r"base has changed .* --restart"):
        train(job("tuned", init="base"))


def test_a_file_of_the_users_in_the_folder_is_not_overwritten():
    Path("work").mkdir()
    Path("work/pieces.model").write_text("mine")
    with pytest.raises(UsageError, match=r"pieces\.model would be overwritten"):
        train(job("work"))
    assert [path.read_text() for path in Path("work").iterdir()] == ["mine"]


def test_the_clock_ends_a_run_with_a_model():
    train(job("model", steps=10**9, minutes=0.02))
    assert 0 < record("model")["steps"] < 10_000
    assert Path("model/model.bin").exists()


def test_a_run_whose_time_went_on_starting_says_so_and_ends_at_once(caplog):
    train(job("model", steps=10**9, minutes=0.0001), started=time.monotonic() - 3)
    assert "give it more --minutes" in caplog.text
    assert record("model")["steps"] < 10
    assert not Path("model/curves.png").exists()


def test_it_stops_early_when_dev_only_gets_worse(caplog):
    rows = sentences()
    dev = write_corpus("dev.tsv", [(row[0], "ö ä ö ä ö ä ö") for row in rows[:9]], ("en", "de"))
    train(job("model", dev=[dev], steps=1000, validations=200, patience=2))
    assert record("model")["steps"] < 200
    assert "winds down early" in caplog.text


def test_it_learns_in_bf16():
    train(job("model", precision="bf16", steps=30))
    first, *_, last = curves.read_table(Path("model"))
    assert last["dev loss"] < first["dev loss"] - 0.2
    assert "bf16" in record("model")["hardware"]


def test_two_processes_under_torchrun_share_the_batches():
    alone = job("alone", steps=24)
    train(alone)
    config_file("small.toml", SMALL)
    launch = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    options = ["--data", "toy.tsv", "--pairs", "en-de", "--config", "small.toml", "-o", "both"]
    command = [*launch, "--nproc-per-node=2", "-m", "dragoman", "train", "transformer", *options]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("2 processes") == done.stderr.count("trained in") == 1
    assert (record("both")["steps"], record("alone")["steps"]) == (12, 24)
    assert record("both")["target_tokens"] == record("alone")["target_tokens"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("en\tde\n", "empty"),
        ("en\tde\nA dog.\tEin Hund.\nA cat.\n", "line 3 is ragged"),
        ("en\tfr\nA dog.\tUn chien.\n", "no pairs of en and de"),
    ],
)
def test_a_bad_corpus_is_named_and_leaves_nothing(text, cause):
    Path("bad.tsv").write_text(text)
    with pytest.raises(UsageError, match=cause):
        train(job("model", data=Path("bad.tsv")))
    assert not Path("model").exists()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"dropuot": 0.1}, "did you mean 'dropout'"),
        ({"dropout": 1.0}, "below 1"),
        ({"model": {"layers": 3}}, "unknown setting 'model.layers'"),
        ({"data_settings": {"max_tokens": 4}}, "more than 4 tokens"),
        ({"data_settings": {"vocabulary": 20}}, "fewer than the corpus has characters"),
        ({"minutes": float("nan")}, "above zero"),
        ({"init": "."}, "cannot be fine-tuned"),
    ],
)
def test_a_wrong_setting_is_named(changes, cause):
    with pytest.raises(UsageError, match=cause):
        train(job("model", **changes))


def test_a_single_pair_is_enough_to_run():
    data = write_corpus("one.tsv", [("Hi", "Na")], ("en", "de"))
    assert train(job("model", data=data, base=merged(SMALL, {"data": {"vocabulary": 0}}), steps=2))


def test_the_rate_rises_and_falls_and_winds_down_after_a_stall():
    schedule = Schedule(TrainingSettings(learning_rate=1.0, warmup=0.1), 100, None)
    rates = [schedule.learning_rate(Standing(done=done)) for done in (0.05, 0.1, 0.55, 1.0)]
    assert rates == pytest.approx([0.5, 1, 0.5, 0], abs=0.02)
    stalled = Standing(done=0.55, stalled_at=0.55)
    assert schedule.learning_rate(stalled) == pytest.approx(0.5)
    assert schedule.learning_rate(replace(stalled, done=stalled.end)) == 0


def test_the_network_grows_only_with_both_the_corpus_and_the_time():
    team = Team(torch.device("cpu"), torch.bfloat16)
    small, brief, large = (
        Budget(team, minutes, tokens).hidden_weights()
        for minutes, tokens in ((6000, 20_000), (1, 10**8), (6000, 10**8))
    )
    assert small == brief < large / 10
