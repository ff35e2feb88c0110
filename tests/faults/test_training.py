"""After a stop at any moment, the same `train` command gives the model of an undisturbed run."""

import json
import os
import random
import shutil
import signal
from contextlib import chdir
from pathlib import Path

import pytest
import tiny_encoders
import toy_corpus
import toy_languages
from fixtures_command import write_rows
from mishaps import files, flip_a_bit, nursery_of, seeds
from project_files import write

from dragoman.engines.folders import open_local
from dragoman.errors import UsageError

NEURAL = "--data toy.tsv --pairs en-de -o model --config"
COMMANDS = {
    "transformer": f"transformer {NEURAL} small.toml",
    "recurrent": f"recurrent {NEURAL} recurrent.toml",
    "adversarial": f"adversarial {NEURAL} short.toml --init start",
    "phrase": "phrase --data pairs.tsv --pairs en-fr -o model",
    "language-model": "language-model --data pairs.tsv --dev pairs.tsv --pairs en-fr -o model "
    "--engine local:start",
    "judge": "judge rated --encoder encoder --layers 1 --steps 3 --networks 1 -o model",
    "techniques": "techniques --data units.jsonl --encoder encoder --config quick.toml -o model",
}
STARTS = {
    "adversarial": "transformer --data toy.tsv --pairs en-de -o start --config small.toml",
    "language-model": "phrase --data pairs.tsv --pairs en-fr -o start",
}
# The others run the same code as one of these, or take long to start.
KINDS = list(COMMANDS) if "FAULT_SEEDS" in os.environ else ["transformer", "phrase"]
TIMED = ("training.json", "curves.tsv", "curves.png")


@pytest.fixture(scope="module")
def nursery(tmp_path_factory):
    modules = "dragoman.training.neural.run", "matplotlib.figure", "numba", "ctranslate2.specs"
    with nursery_of(tmp_path_factory.mktemp("runs"), *modules) as made:
        yield made


def write_material(kind):
    short = {"steps": 6, "validations": 2, "checkpoint_seconds": 0}
    training = toy_languages.SMALL["training"] | short
    toy_languages.write_corpus("toy.tsv", toy_languages.sentences()[:200])
    toy_languages.config_file("small.toml", toy_languages.SMALL | {"training": training})
    toy_languages.config_file("short.toml", {"training": training})
    toy_languages.config_file("recurrent.toml", {"training": training, "model": {"width": 32}})
    toy_corpus.write_corpus("pairs.tsv", toy_corpus.toy_pairs(60))
    if kind in ("judge", "techniques"):
        tiny_encoders.encoder(Path("encoder"))
        tiny_encoders.rated_data(Path("rated"))
        write_rows("units.jsonl", units(random.Random(0)))
        write("quick.toml", "folds = 2\nreader = 8\nhidden = 16")


def units(chance):
    for source in (tiny_encoders.sentence(chance) for _ in range(20)):
        texts = {"pair": "en-de", "source": source, "target": source}
        for place, word in enumerate(source.split()):
            spans = {"source_span": [place], "target_span": [place]}
            yield texts | spans | {"technique": "literal" if word < "f" else "modulation"}


def made():
    """The model's files, but for those that record times."""
    return {name: data for name, data in files("model").items() if name not in TIMED}


@pytest.fixture(scope="module", params=KINDS)
def undisturbed(request, nursery, tmp_path_factory):
    """Its arguments, its folder, the number of its steps, and the model that it makes."""
    kind, folder = request.param, tmp_path_factory.mktemp("training")
    arguments = "train", *COMMANDS[kind].split()
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAGOMAN_HOME", "dragoman-home")
        write_material(kind)
        if kind in STARTS:
            nursery.finish("train", *STARTS[kind].split())
        steps, model = nursery.finish(*arguments), made()
        Path("model").rename("whole")
    return arguments, folder, steps, model


@pytest.fixture
def training(undisturbed, monkeypatch):
    arguments, folder, steps, model = undisturbed
    monkeypatch.chdir(folder)
    monkeypatch.setenv("DRAGOMAN_HOME", "dragoman-home")
    shutil.rmtree("model", ignore_errors=True)
    return arguments, steps, model


@pytest.mark.parametrize("seed", seeds(1))
def test_the_same_command_finishes_a_run_that_was_stopped(nursery, training, seed):
    arguments, steps, model = training
    chance = random.Random(f"{arguments[1]} {seed}")
    number = signal.SIGTERM if seed % 4 == 3 else signal.SIGKILL
    # A first run may take many steps that later ones do not, such as to keep compiled code.
    ran = nursery.run(*arguments, step=chance.randrange(min(steps, 150)), signal=number)
    assert ran.status in (0, -number, 128 + number), ran.stderr
    nursery.finish(*arguments)
    if Path("model/tables-2").exists():  # The stopped run had finished, so this one replaced it.
        Path("model/tables-2").rename("model/tables-1")
        write("model/dragoman-engine.json", model["dragoman-engine.json"])
    assert made() == model


def test_a_flipped_bit_in_a_trained_folder_is_named(training):
    _, _, model = training
    shutil.copytree("whole", "model")
    if "dragoman-engine.json" not in model:
        pytest.skip("it is no engine")
    for name in json.loads(model["dragoman-engine.json"])["checksums"]:
        flip_a_bit(f"model/{name}", random.Random(0))
        with pytest.raises(UsageError, match=f"{name} is damaged: restore it, or train"):
            open_local("model", {})
        write(f"model/{name}", model[name])


def test_with_no_room_it_says_so_and_the_same_command_works_later(nursery, training):
    arguments, _, model = training
    ran = nursery.run(*arguments, file_limit=max(map(len, model.values())) - 1)
    assert ran.status == 1, ran.stderr
    assert ran.stderr.splitlines()[-1].startswith("error: ")
    if "FAULT_SEEDS" in os.environ:
        nursery.finish(*arguments)
        assert made() == model


def test_training_again_mends_a_phrase_model_and_spares_a_folder_of_the_users(nursery):
    write_material("phrase")
    write("model/tables-1/mine.txt", "mine")
    nursery.finish("train", *COMMANDS["phrase"].split())
    write("model/dragoman-engine.json", "{")
    nursery.finish("train", *COMMANDS["phrase"].split())
    assert open_local("model", {}).pairs()
    assert sorted(path.name for path in Path("model").glob("tables-*")) == ["tables-1", "tables-3"]
