"""A disk that is full, or a folder that cannot be written, costs neither text nor money."""

import errno
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from fixtures_server import wait_until
from mishaps import Till, files, lines, query, write_settings
from project_files import read, write

from dragoman import drafts
from dragoman.memory import database
from dragoman.settings import load_settings
from dragoman.translator import Translator

NUMBERS = range(100, 400)
RUN = "translate", "in.txt", "-o", "out/de.txt"
TOO_LARGE, DENIED = os.strerror(errno.EFBIG), os.strerror(errno.EACCES)


@pytest.fixture
def till():
    write("in.txt", lines(NUMBERS))
    with Till("deepl").serving() as till:
        write_settings(till.spec, concurrency=1)
        yield till


@pytest.fixture
def read_only(tmp_path):
    def forbid(folder):
        Path(folder).mkdir(exist_ok=True)
        Path(folder).chmod(0o555)

    yield forbid
    for folder in (tmp_path, *tmp_path.rglob("*")):
        folder.chmod(0o755)


@pytest.mark.parametrize("limit", [8_000, 30_000, 60_000, 150_000])
def test_whatever_fills_up_the_next_run_pays_for_one_call_again_at_most(nursery, till, limit):
    """In turn: the output, the lock, the memory's first answers, and its later ones."""
    write("dragoman.toml", read("dragoman.toml").replace('memory = "m.db"', ""))
    ran = nursery.run(*RUN, file_limit=limit)
    assert ran.status in (0, 1, 3)
    assert ran.status == 0 or TOO_LARGE in ran.stderr or "no room" in ran.stderr
    nursery.finish(*RUN)

    assert read("out/de.txt") == lines(NUMBERS, "de")
    assert sorted(files()) == ["dragoman.lock", "dragoman.toml", "in.txt", "out/de.txt"]
    assert till.twice <= 50


def test_with_no_memory_nothing_is_bought_that_would_not_fit(nursery, till):
    nursery.run(*RUN, "--no-memory", file_limit=20_000).refused(1, "out/de.txt", TOO_LARGE)
    assert not till.billed


def test_an_output_that_no_longer_fits_is_left_as_it_was(nursery, faulty):
    write_settings("faulty:stalling")
    write("in.txt", lines(range(100, 110)))
    nursery.finish(*RUN)
    write("in.txt", lines(NUMBERS))
    before = files()
    nursery.run(*RUN, "--no-memory", file_limit=10_000).refused(1, TOO_LARGE)
    assert files() == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
@pytest.mark.parametrize("name", ["in.txt", "in.json"])
def test_a_full_standard_output_is_not_blamed_on_the_input(nursery, till, name):
    write("in.json", '{"a": "Parcel 100 has left our warehouse today."}')
    nursery.run("translate", name, stdout="/dev/full").refused(1, "make room for the output")
    assert nursery.run("translate", name, stderr="/dev/full").status == 0
    assert till.twice == 0


@pytest.mark.parametrize(("folder", "file"), [("out", "de.txt"), (".", "dragoman.lock")])
def test_a_read_only_folder_is_found_before_anything_is_bought(
    nursery, till, read_only, folder, file
):
    Path("out").mkdir()
    read_only(folder)
    nursery.run(*RUN, unprivileged=True).refused(1, file, DENIED)
    assert not till.billed


def test_a_read_only_home_costs_the_memory_and_refuses_a_new_model(nursery, till, read_only, tiny):
    write("dragoman.toml", read("dragoman.toml").replace('memory = "m.db"', ""))
    read_only("dragoman-home")
    ran = nursery.run(*RUN, unprivileged=True)
    assert (ran.status, read("out/de.txt")) == (0, lines(NUMBERS, "de"))
    assert "goes without it" in ran.stderr
    fetching = nursery.run("models", "fetch", tiny("marian"), unprivileged=True)
    fetching.refused(1, "make it writable, or set DRAGOMAN_HOME")


def test_answers_are_held_while_another_process_locks_the_memory(till, monkeypatch, caplog):
    monkeypatch.setattr(database, "_PATIENCE", 0.05)
    texts = lines(NUMBERS).splitlines()
    with Translator(settings=load_settings(Path("dragoman.toml"))) as translator:
        with closing(sqlite3.connect("m.db", isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            translator.translate(texts)
        assert "locked" in caplog.text
    assert query("SELECT count(*) FROM calls") == [(len(texts),)]


def test_waiting_for_a_locked_memory_is_told_and_can_be_interrupted(nursery, till):
    with closing(sqlite3.connect("m.db", isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        process = nursery.start(*RUN)
        wait_until(lambda: "waiting for another process" in process.messages)
        process.send(2)
        assert process.wait(50).status == 130


def test_only_a_dead_runs_draft_is_swept(nursery, till):
    dead = "out/.a.txt.dragoman-0123abcd.part"
    foreign = write("out/.a.txt.0123abcd.part", "someone else's")
    with drafts.replacing(Path("out/live.txt")) as stream:
        write(dead, "half")
        nursery.finish(*RUN)
        stream.write(b"whole")
    assert (Path(dead).exists(), Path(foreign).exists()) == (False, True)
    assert read("out/live.txt") == "whole"
