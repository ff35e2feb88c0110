"""A model is installed whole or not at all, fetched once, and never run when damaged."""

import json
import os
import random
import shutil
import signal
import threading
from pathlib import Path

import pytest
from fixtures_server import wait_until
from mishaps import drop_checksums, files, flip_a_bit, moment, seeds

from dragoman.errors import DragomanError
from dragoman.models import checksums, store
from dragoman.translator import Translator

NAME = "Helsinki-NLP/opus-mt-en-de"
FETCH = "models", "fetch", "--from", "en", "--to", "de"
WEIGHTS = (NAME, "model.safetensors")


@pytest.fixture
def hub(mock_hub, tiny, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("HF_HOME", str(tmp_path_factory.mktemp("hub-home")))
    mock_hub.publish(NAME, tiny("marian"))
    return mock_hub


def stored():
    return {name: data for name, data in files(store.home()).items() if not name.endswith(".lock")}


@pytest.fixture(scope="module")
def _made():
    return {}


@pytest.fixture
def installed(nursery, hub, tmp_path_factory, _made):
    """The steps of an undisturbed fetch, and the store that it leaves. It is made only once."""
    if not _made:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("DRAGOMAN_HOME", str(tmp_path_factory.mktemp("home")))
            _made.update(steps=nursery.finish(*FETCH), files=stored(), home=store.home())
        hub.downloads.clear()
    return _made


@pytest.mark.parametrize("seed", seeds(2))
def test_a_fetch_that_is_stopped_is_finished_by_the_next(nursery, installed, seed):
    number = (signal.SIGKILL, signal.SIGINT, signal.SIGKILL)[seed % 3]
    # Counted from the end, as the steps before these only look at what the hub offers.
    nursery.run(*FETCH, step=installed["steps"] - 1 - moment(seed, 45), signal=number)
    assert not [each for each in store.installed() if isinstance(each, store.DamagedModelError)]
    nursery.finish(*FETCH)
    assert stored() == installed["files"]


class Stalling(dict):
    """A published model's statuses. It holds up whoever asks for the weights."""

    def __init__(self):
        self.asked, self.released = threading.Event(), threading.Event()

    def __contains__(self, file):
        if file == WEIGHTS[1]:
            self.asked.set()
            self.released.wait(300)
        return False


def test_those_who_wait_for_a_run_that_is_killed_fetch_the_model_once(nursery, hub, installed):
    stalling = hub.models[NAME].statuses = Stalling()
    first = nursery.start(*FETCH)
    assert stalling.asked.wait(300)
    others = [nursery.start(*FETCH) for _ in range(2)]
    wait_until(lambda: all("waiting for another run" in run.messages for run in others), 300)
    first.send()
    first.wait()
    stalling.released.set()

    assert [run.wait().status for run in others] == [0, 0]
    assert (hub.downloads.count(WEIGHTS), stored()) == (1, installed["files"])


def test_a_fetch_with_no_room_says_so_and_leaves_nothing(nursery, hub):
    ran = nursery.run(*FETCH, file_limit=len(hub.models[NAME].files[WEIGHTS[1]]) - 1)
    assert (ran.status, "too large" in ran.stderr.splitlines()[-1]) == (1, True), ran.stderr
    assert not stored()


def test_a_store_that_cannot_be_written_still_serves_what_it_has(installed, caplog):
    shutil.copytree(installed["home"], store.home(), ignore=shutil.ignore_patterns("routes"))
    (store.home() / "routes").write_text("a file is in the way")
    translate()
    assert "the hub is asked again" in caplog.text


def translate(engine="local"):
    with Translator("de", "en", engines=engine, effort="fast") as translator:
        return translator.translate("The lamp is on.")[0].translation


@pytest.mark.parametrize("seed", seeds(3))
def test_one_flipped_bit_in_any_file_is_named_with_its_remedy(installed, seed):
    shutil.copytree(installed["home"], store.home())
    for file in sorted(store.find(NAME).folder.iterdir()):
        sound = file.read_bytes()
        flip_a_bit(file, random.Random(seed))
        if file.name == store.MANIFEST and _as_json(file.read_bytes()) == json.loads(sound):
            continue
        with pytest.raises(DragomanError, match=f"`dragoman models remove {NAME}`|newer Dragoman"):
            translate()
        file.write_bytes(sound)


def _as_json(data):
    try:
        return json.loads(data)
    except ValueError:
        return None


def test_the_remedy_works_and_a_store_without_checksums_still_opens(nursery, installed):
    shutil.copytree(installed["home"], store.home())
    folder, before = store.find(NAME).folder, translate()
    flip_a_bit(folder / "model.bin", random.Random(0))
    ran = nursery.run("translate", "--from", "en", "--to", "de", text="The lamp is on.")
    ran.refused(1, "model.bin is not as it was written")
    nursery.finish("models", "remove", NAME)
    nursery.finish(*FETCH)
    drop_checksums(folder / store.MANIFEST)
    assert translate() == before


def test_a_large_model_is_read_again_only_when_it_changes_or_a_week_has_passed(monkeypatch):
    weights, notes, read = Path("weights"), Path("notes"), []
    weights.write_bytes(b"sound")
    record = checksums.with_checksums({}, Path(), [weights])
    monkeypatch.setattr(checksums, "_ALWAYS_READ_BYTES", 0)
    of_file = checksums._of_file
    monkeypatch.setattr(checksums, "_of_file", lambda file: read.append(file) or of_file(file))

    def in_a_new_process():
        checksums._checked.clear()
        return checksums.changed_file(record, Path(), notes), len(read)

    assert [in_a_new_process(), in_a_new_process()] == [(None, 1), (None, 1)]
    os.utime(next(notes.iterdir()), (0, 0))
    assert in_a_new_process() == (None, 2)
    weights.write_bytes(b"found")
    os.utime(weights, (0, 0))
    assert in_a_new_process() == ("weights", 3)


@pytest.mark.parametrize("wrong", ["7", "null", "[]", "[[1]]", '{"a": 1}', '["a", "b"]', "shorter"])
@pytest.mark.parametrize("family", ["quickmt", "marian"])
def test_a_vocabulary_that_is_json_but_wrong_is_named(tiny, family, wrong):
    """A folder of the user's own has no checksums."""
    folder = Path(shutil.copytree(tiny(family), "quickmt-en-de"))
    if family == "marian" and wrong in ("shorter", '{"a": 1}'):
        wrong = '{"a": "b"}'  # Its vocab.json may rightly name fewer tokens than there are rows.
    for file in folder.glob("*vocab*.json"):
        is_cut = wrong == "shorter"
        file.write_text(json.dumps(json.loads(file.read_bytes())[:-5]) if is_cut else wrong)
    with pytest.raises(DragomanError, match="vocabulary"):
        translate(f"local:{folder}")
